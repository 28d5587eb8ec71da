from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.parallel import helpers
from workbench.encoders import models


@pytest.fixture(scope="module")
def importable():
    """A spawned process takes over this one's `sys.path`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2])
        yield


@pytest.fixture(scope="module")
def threads():
    with ThreadPoolExecutor(2) as pool:
        yield pool


@pytest.fixture(scope="module")
def processes(importable):
    with helpers.process_pool(2) as pool:
        yield pool


@pytest.fixture(scope="module")
def spare_pools(importable):
    pools = []
    yield pools
    for pool in pools:
        pool.shutdown()


@pytest.fixture
def one_process(spare_pools):
    """Starting a process is slow, so a pool serves until a test breaks it."""
    if not spare_pools or spare_pools[-1]._broken:
        spare_pools.append(helpers.process_pool(1))
    return spare_pools[-1]


@pytest.fixture(scope="module")
def dask(importable):
    from dask import config
    from distributed import Client, LocalCluster

    with (
        config.set({"distributed.worker.profile.enabled": False}),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            preload=[helpers.__name__],
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(params=["threads", "processes"])
def executor(request):
    """Dask's workers get copies as a pool's do, so only some tests take `any_executor`."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["threads", "processes", "dask"])
def any_executor(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def elsewhere(processes):
    return helpers.Elsewhere(processes)


@pytest.fixture
def diary(tmp_path):
    return helpers.Diary(tmp_path / "diary")


@pytest.fixture
def private(tmp_path, monkeypatch):
    """A folder that no worker can open. It holds the vector cache, and a model."""
    folder = tmp_path / helpers.PRIVATE
    (folder / "model" / "pooling").mkdir(parents=True)
    (folder / "model" / "pooling" / "config.json").write_text('{"dimension": 24}', encoding="utf-8")
    monkeypatch.setenv("WORKBENCH_CACHE", str(folder / "cache"))
    monkeypatch.setattr(models, "_load_from", helpers.FolderModel)
    return folder
