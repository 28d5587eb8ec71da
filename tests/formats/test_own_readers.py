"""Readers that the user brings."""

import pytest

import workbench as wb


def lines(file):
    return ({"text": line} for line in file.path.read_text("utf-8").splitlines())


def test_its_files_are_cited_and_kept_up_to_date_like_any_other(memory, tmp_path):
    (log := tmp_path / "kiln.LOG").write_text("Lit at six.\nCold by noon.", "utf-8")
    (tmp_path / "van.txt").write_text("The van is parked.", "utf-8")
    options = {"readers": {".log": lines}, "forget_missing": True}
    assert memory.ingest(tmp_path, **options).added == 3
    assert memory.recall("noon", 1).passages[0].source.endswith("kiln.LOG:item 2")
    log.write_text("Lit at six.", "utf-8")
    report = memory.ingest(tmp_path, **options)
    assert (report.added, report.unchanged, report.removed) == (0, 2, 1)
    log.unlink()
    assert memory.ingest(tmp_path, **options).removed == 1


def test_it_replaces_ours_and_its_error_costs_only_that_file(memory, tmp_path):
    (tmp_path / "a.txt").write_text("One.\nTwo.", "utf-8")
    (tmp_path / "b.txt").write_bytes(b"\xff")
    report = memory.ingest(tmp_path, readers={".txt": lines})
    assert report.added == 2
    assert "codec" in report.skipped[(tmp_path / "b.txt").as_posix()]


@pytest.mark.parametrize(
    ("readers", "message"),
    [
        (lines, "readers must map"),
        ({"log": lines}, "readers must map"),
        ({".log": "lines"}, "readers must map"),
        ({".log": lambda file: "Lit at six."}, "its reader gave str"),
        ({".log": lambda file: [{"txt": "Lit."}]}, "item 1: 'text' is missing"),
    ],
)
def test_a_wrong_reader_is_explained(memory, tmp_path, readers, message):
    (tmp_path / "kiln.log").write_text("Lit at six.", "utf-8")
    with pytest.raises(wb.InvalidInputError, match=message):
        memory.ingest(tmp_path / "kiln.log", readers=readers)
