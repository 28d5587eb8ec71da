import pytest
from playwright.sync_api import expect

from tests.browser import lab as driver

# On a busy machine the five seconds that an expectation gets are too few.
expect.set_options(timeout=driver.WAIT_MS)


@pytest.fixture(scope="package")
def browser():
    if driver.find_chromium() is None:
        pytest.skip("needs Chromium: put it on PATH, or set CHROMIUM to its path")
    with driver.chromium() as running:
        yield running


@pytest.fixture(scope="package")
def lab(browser, tmp_path_factory):
    with driver.jupyterlab(tmp_path_factory.mktemp("lab")) as running:
        yield running


@pytest.fixture(scope="package")
def shared_notebook(browser, lab):
    """One page and kernel for many tests, since opening them takes seconds."""
    with driver.offline_page(browser) as page:
        opened = driver.Notebook(page, lab, lab.write(""))
        opened.python(code="import workbench as wb")
        yield opened
        opened.shut_down()


@pytest.fixture
def notebook(shared_notebook):
    """Every test also shows that no request left the machine, and that no script failed."""
    yield shared_notebook
    page = shared_notebook.page
    escaped, errors, page.escaped, page.errors = page.escaped, page.errors, [], []
    assert escaped == []
    assert errors == []
