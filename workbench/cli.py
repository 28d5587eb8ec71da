"""The `workbench` command."""

import argparse
import io
import json
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from workbench.answer.support import WEIGHTS
from workbench.builtin import demo
from workbench.errors import InvalidInputError, WorkbenchError
from workbench.evaluation.comparison import compare
from workbench.evaluation.loading import CREDITS, load_benchmark
from workbench.evaluation.methods import METHODS
from workbench.evaluation.writing import FORMATS, as_text
from workbench.files import path_of
from workbench.memory import Memory
from workbench.recall.trace import Trace
from workbench.settings import RULES
from workbench.shipped import shipped
from workbench.speed.running import QUICK, ROWS, bench

_KNOBS = {"decay": float, "threshold": float, "depth": int, "budget": int}
_LARGEST_UPLOAD = 200 * 2**20


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments, rest = parser.parse_known_args(argv)
    if rest and arguments.run is not _lab:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    arguments.rest = rest
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would flush again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except WorkbenchError as error:
        print(f"workbench: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("workbench", description="Graph memory for language models.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Any, summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.set_defaults(run=run)
        return sub

    command("lab", _lab, "Copy the notebooks here and open JupyterLab, which gets any other flags.")

    ingest = command("ingest", _ingest, "Read files and folders into a store.")
    ingest.add_argument("paths", nargs="+", metavar="PATH")
    ingest.add_argument("--store", required=True, metavar="FILE")
    ingest.add_argument("--chunk-size", type=int, metavar="TOKENS")
    ingest.add_argument("--column", action="append", default=[], metavar="NAME=ROLE")
    ingest.add_argument("--day-first", action=argparse.BooleanOptionalAction, help="in 01/02/2026")
    ingest.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="in 1,234")
    ingest.add_argument("--forget-missing", action="store_true", help="erase files that are gone")

    export = command("export", _export, "Write a store's records to a file.")
    export.add_argument("path", metavar="PATH", help=".jsonl, .json, .graphml, .parquet or .csv")
    export.add_argument("--store", required=True, metavar="FILE")
    export.add_argument("--table", help="for .parquet and .csv: nodes, synapses or hyperedges")
    export.set_defaults(embedder=None)

    recall = command("recall", _recall, "Construct the context for a question.")
    ask = command("ask", _ask, "Answer a question, with checked citations.")
    ask.add_argument("--llm", metavar="PROVIDER:MODEL", help="default: quote the best evidence")
    ask.add_argument("--min-support", type=float, metavar="0..1", help="abstain under this")
    ask.add_argument("--prompt", default="answer", help="a stored prompt's name, or a template")
    ask.add_argument("--judge", choices=WEIGHTS, help="what weighs the evidence")
    ask.add_argument("--read-only", action="store_true", help="write no audit record")
    for sub in (recall, ask):
        sub.add_argument("question", metavar="QUESTION")
        sub.add_argument("--store", metavar="FILE", help="default: the built-in demo")
        sub.add_argument("--json", action="store_true", help="print one JSON object")
        sub.add_argument("-k", "--k", type=int, help="how many passages (default: 5)")
        sub.add_argument("--focus", action="append", metavar="ID_OR_NAME")
        sub.add_argument("--confine", action="store_true", help="stay near the focus")

    evaluate = command("eval", _evaluate, "Score SCE against baselines.")
    evaluate.add_argument("name", metavar="NAME", help=f"{', '.join(CREDITS)}, or a path")
    evaluate.add_argument("--corpus", metavar="PATH", help="what your own questions are asked of")
    evaluate.add_argument("--methods", nargs="+", choices=METHODS, help="default: all")
    evaluate.add_argument(
        "--export",
        action="append",
        default=[],
        metavar="FILE",
        help=f"ending in {', '.join(FORMATS)} or .parquet",
    )

    _bench_arguments(command("bench", _bench, "Time the engine against its baselines."))

    for sub in (ingest, export, recall, ask):
        sub.add_argument("--workspace", default="default")
    for sub in (ingest, recall, ask, evaluate):
        sub.add_argument("--embedder", help="a model's name or folder, or 'none' for words only")
    for sub in (recall, ask, evaluate):
        sub.add_argument("--rule", choices=RULES)
        for name, kind in _KNOBS.items():
            sub.add_argument(f"--{name}", type=kind)
    return parser


def _bench_arguments(sub: argparse.ArgumentParser) -> None:
    which, size = sub.add_mutually_exclusive_group(), sub.add_mutually_exclusive_group()
    which.add_argument("rows", nargs="*", default=[], metavar="ROW", help=", ".join(ROWS))
    which.add_argument("--profile", metavar="ROW", help="also print where our side's time goes")
    size.add_argument(
        "--scale", type=float, default=QUICK, help=f"share of the full sizes (default: {QUICK})"
    )
    size.add_argument("--full", action="store_const", dest="scale", const=1.0, help="--scale 1")
    sub.add_argument("--stores", metavar="FOLDER", help="keep the synthetic stores here")
    sub.add_argument("--save", metavar="FILE.json", help="add each row to this file as it ends")
    sub.add_argument("--format", choices=["text", "markdown", "json"], default="text")


def _embedder(arguments: argparse.Namespace) -> Any:
    if arguments.embedder is None:
        return ...
    return None if arguments.embedder.lower() == "none" else arguments.embedder


def _knobs(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in (*_KNOBS, "rule")}


def _open(arguments: argparse.Namespace, *, read_only: bool) -> Memory:
    options = {"workspace": arguments.workspace, "embedder": _embedder(arguments)}
    return Memory(arguments.store, read_only=read_only, **options)


def copy_notebooks(folder: Path) -> Path:
    """Copy the notebooks that the folder lacks, and return the first."""
    originals = sorted(shipped("notebooks").glob("*.ipynb"))
    for original in originals:
        copy = folder / original.name
        try:
            if not os.path.lexists(copy):
                shutil.copyfile(original, copy)
            elif copy.read_bytes() != original.read_bytes():
                print(f"Kept your {copy.name}. For a fresh one, rename yours.", flush=True)
        except OSError as error:
            raise InvalidInputError(
                f"{copy} cannot be written ({error.strerror}). Run this in a folder of your own."
            ) from None
    return folder / originals[0].name


def _lab(arguments: argparse.Namespace) -> None:
    from jupyterlab.labapp import LabApp

    first = copy_notebooks(Path.cwd())
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    sys.argv = ["jupyter-lab", first.name, *as_root, *arguments.rest]
    # An upload is one message, and the server drops those over 10 MB.
    LabApp.serverapp_config = {
        **LabApp.serverapp_config,
        "tornado_settings": {"websocket_max_message_size": _LARGEST_UPLOAD},
    }
    LabApp.launch_instance()  # type: ignore[no-untyped-call]


def _ingest(arguments: argparse.Namespace) -> None:
    is_new = not os.path.lexists(Path(arguments.store).expanduser())
    names = ("chunk_size", "day_first", "decimal", "forget_missing")
    options = {name: getattr(arguments, name) for name in names}
    columns = dict(map(_column_and_role, arguments.column))
    with _open(arguments, read_only=False) as memory:
        try:
            print(memory.ingest(arguments.paths, columns=columns, **options))
        except WorkbenchError:
            if is_new and memory.path and memory.revision == 0:
                memory.close()
                memory.path.unlink()
            raise


def _column_and_role(given: str) -> tuple[str, str]:
    column, _, role = given.rpartition("=")
    if not column:
        raise InvalidInputError(f"--column takes NAME=ROLE, such as Notes=text; got {given!r}.")
    return column, role


def _export(arguments: argparse.Namespace) -> None:
    with _open(arguments, read_only=True) as memory:
        memory.export(arguments.path, table=arguments.table)


def _store_or_demo(arguments: argparse.Namespace, *, read_only: bool) -> Memory:
    if arguments.store is None:
        return demo(embedder=_embedder(arguments))
    if not read_only:
        # Opened to write, a mistyped store or workspace would be created.
        _open(arguments, read_only=True).close()
    return _open(arguments, read_only=read_only)


def _recall_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in ("k", "focus", "confine")} | _knobs(
        arguments
    )


def _ask(arguments: argparse.Namespace) -> None:
    options = {name: getattr(arguments, name) for name in ("llm", "min_support", "prompt", "judge")}
    with _store_or_demo(arguments, read_only=arguments.read_only) as memory:
        answer = memory.ask(arguments.question, **options, **_recall_options(arguments))
    print(json.dumps(answer.to_dict(), indent=2) if arguments.json else answer)


def _recall(arguments: argparse.Namespace) -> None:
    with _store_or_demo(arguments, read_only=True) as memory:
        trace = memory.recall(arguments.question, **_recall_options(arguments))
    print(json.dumps(trace.to_dict(), indent=2) if arguments.json else _as_text(trace))


def _as_text(trace: Trace) -> str:
    if not trace.ids:
        return "Nothing found."
    reasons = (f"[{number}] {trace.why(i)}" for number, i in enumerate(trace.ids, 1))
    return "\n".join([trace.context, "", "Why:", *reasons])


def _evaluate(arguments: argparse.Namespace) -> None:
    benchmark = load_benchmark(arguments.name, corpus=arguments.corpus)
    options = {"methods": arguments.methods, "embedder": _embedder(arguments), **_knobs(arguments)}
    files = [path_of(file, ".parquet", *FORMATS) for file in arguments.export]
    report = compare(benchmark, **options)
    print(as_text(report, timings=True))
    for file in files:
        (report.save if file.suffix.lower() == ".parquet" else report.export)(file)


def _bench(arguments: argparse.Namespace) -> None:
    options = {name: getattr(arguments, name) for name in ("scale", "stores", "save")}
    is_profiled = arguments.profile is not None
    if is_profiled and arguments.format != "text":
        raise InvalidInputError("A profile is printed as text. Leave out --format.")
    rows = arguments.profile if is_profiled else arguments.rows or None
    report = bench(rows, profile=is_profiled, **options)
    shown = {"text": report.__repr__, "markdown": report.to_markdown, "json": report.to_json}
    print(shown[arguments.format]())
