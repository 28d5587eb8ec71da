"""Ways to save an export and look at its turns."""

import json
import zipfile

import pytest


def _encoded(content):
    return (content if isinstance(content, str) else json.dumps(content)).encode()


@pytest.fixture
def write(tmp_path):
    def write(content, name="conversations.json"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(_encoded(content))
        return tmp_path / name

    return write


@pytest.fixture(params=["folder", "zip"])
def export(request, tmp_path, write):
    """Saves files by their paths, unpacked or as the service hands them out."""

    def export(files, name="export"):
        if request.param == "folder":
            for path, content in files.items():
                write(content, f"{name}/{path}")
            return tmp_path / name
        with zipfile.ZipFile(tmp_path / f"{name}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for path, content in files.items():
                archive.writestr(path, _encoded(content))
        return tmp_path / f"{name}.zip"

    return export


@pytest.fixture
def read(memory):
    """The turns that a source gives, and the report's notes as one text."""

    def read(source, **options):
        report = memory.ingest(source, **options)
        return [memory.get(i) for i in report.ids], " ".join(report.notes)

    return read
