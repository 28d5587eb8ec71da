"""Write the stored report of speed into docs/speed.md, which says how to make that report."""

from pathlib import Path

from workbench.evaluation.speed.report import SpeedReport

PAGE = Path(__file__).parent.parent / "docs" / "speed.md"
_START, _END = "<!-- table: speed -->\n", "<!-- end -->"


def with_table(page: str, report: SpeedReport) -> str:
    before, rest = page.split(_START)
    return f"{before}{_START}\n{report.to_markdown()}\n{_END}{rest.split(_END, 1)[1]}"


if __name__ == "__main__":
    stored = SpeedReport.load()
    if stored.record["scale"] != 1:
        raise SystemExit("The stored report is not of the full sizes. See docs/speed.md.")
    PAGE.write_text(with_table(PAGE.read_text("utf-8"), stored), "utf-8", newline="\n")
