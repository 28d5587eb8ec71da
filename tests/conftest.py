"""Fixtures for every test, and the rule that in CI a skip is a failure."""

import os
from pathlib import Path

import pytest

import workbench as wb
from tests.fakes import fixed_clock
from tests.llm.real_server import ollama  # noqa: F401


@pytest.fixture
def memory():
    with wb.Memory(embedder=None, clock=fixed_clock) as empty:
        yield empty


@pytest.fixture(scope="session")
def demo():
    """Shared between tests, so do not write to it."""
    with wb.demo() as built_in:
        yield built_in


@pytest.fixture(scope="session")
def data_folder():
    if not os.environ.get("WORKBENCH_DATA"):
        pytest.skip("needs the public benchmarks: set WORKBENCH_DATA (see docs/evaluation.md)")
    return Path(os.environ["WORKBENCH_DATA"])


@pytest.fixture
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def private_cache(tmp_path, monkeypatch):
    """A vector cache of the test's own."""
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"In CI a skip is a failure: {report.longrepr}"
    return report
