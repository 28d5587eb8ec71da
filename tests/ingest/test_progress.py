import pytest

import workbench as wb
from tests.fakes import WordEmbedder
from workbench.ingest import report


@pytest.mark.parametrize(
    ("shown", "quiet_seconds", "expected"),
    [(True, 1e6, True), (False, 0, False), (None, 1e6, False), (None, 0, True)],
)
def test_bars_show_when_asked_or_slow(
    tmp_path, capsys, monkeypatch, shown, quiet_seconds, expected
):
    monkeypatch.setattr(report, "_QUIET_SECONDS", quiet_seconds)
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text(name)
    with wb.Memory(embedder=WordEmbedder()) as memory:
        memory.ingest(tmp_path, progress=shown)
        memory.ingest([{"text": "Tea"}], progress=shown)
    out, err = capsys.readouterr()
    assert out == ""
    assert [f"{job}: 100%" in err for job in ("Ingesting", "Embedding", "Writing")] == [
        expected
    ] * 3
