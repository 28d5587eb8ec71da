from functools import cache

import pytest

from tests.store.faults import work


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """Shared between tests, so write only to copies."""
    return work.build(tmp_path_factory.mktemp("template") / "team.db")


@pytest.fixture(scope="session")
def states_of(template, tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    return cache(lambda name: work.states_through(name, work.copy_of(template, folder)))


@pytest.fixture
def path(template, tmp_path):
    return work.copy_of(template, tmp_path / "store")
