"""The package as users get it: a wheel, used from outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.browser.lab import Notebook, jupyterlab, offline_page
from tests.browser.live_view import LiveView

CHECKOUT = Path(__file__).parents[2]
QUESTION = "Who signed off the budget of the project that Mara leads?"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The `workbench` command of a built wheel, and the environment to run it in."""
    home = tmp_path_factory.mktemp("installed")
    unwanted = shutil.ignore_patterns(".*", "build", "dist", "*.egg-info", "__pycache__")
    source = shutil.copytree(CHECKOUT, home / "source", ignore=unwanted)
    offline = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    pip = [sys.executable, "-m", "pip"]
    subprocess.run([*pip, "wheel", *offline, "--wheel-dir", home, source], check=True)
    [wheel] = home.glob("*.whl")
    subprocess.run([*pip, "install", *offline, "--target", home / "site", wheel], check=True)
    shutil.rmtree(source)
    [command] = (home / "site" / "bin").glob("workbench*")
    return command, {**os.environ, "PYTHONPATH": str(home / "site")}


def test_the_wheel_holds_every_file(installed):
    site = installed[0].parents[1]
    for folder in ("workbench", "widgets", "datasets", "notebooks"):
        target = site / "workbench" / folder.removeprefix("workbench")
        for file in (CHECKOUT / folder).rglob("*.*"):
            inner = file.relative_to(CHECKOUT / folder)
            if not any(part.startswith((".", "__pycache__")) for part in inner.parts):
                assert (target / inner).exists()
    assert {path.name for path in site.iterdir() if "." not in path.name} == {"bin", "workbench"}


def test_ingest_and_recall(installed, tmp_path):
    command, env = installed

    def run(*arguments):
        options = {"cwd": tmp_path, "env": env, "check": True, "capture_output": True}
        return subprocess.run([command, *arguments], **options).stdout

    assert "dec-heron-budget" in json.loads(run("recall", QUESTION, "--json"))["ids"]
    (tmp_path / "kiln.md").write_text("# Kiln\n\nFired on Fridays.\n", encoding="utf-8")
    run("ingest", "kiln.md", "--store", "notes.db", "--embedder", "none")
    assert b"[1] Kiln (kiln.md:3)" in run("recall", "When is it fired?", "--store", "notes.db")


def test_lab_opens_the_quick_start_and_a_slider_changes_the_context(browser, installed, tmp_path):
    command, env = installed
    with jupyterlab(tmp_path, [command, "lab"], env) as lab, offline_page(browser) as page:
        assert "lab/tree/01-quick-start.ipynb" in "".join(
            file.read_text("utf-8") for file in (tmp_path / "jupyter_runtime_dir").glob("*.html")
        )
        notebook = Notebook(page, lab, "01-quick-start.ipynb")
        notebook.command("notebook:run-all-cells")
        assert notebook.failures() == []
        assert notebook.python("wb.widgets.__file__").startswith(env["PYTHONPATH"])
        view = LiveView(page)
        assert "dec-heron-budget" in view.context()
        view.slide("depth", 0)
        assert "dec-heron-budget" not in view.context()
        assert (page.escaped, page.errors) == ([], [])
