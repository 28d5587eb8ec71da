"""The `workbench` command."""

import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import nullcontext

from workbench.cli import console
from workbench.cli.arguments import parser_of_commands
from workbench.cli.commands import lab
from workbench.errors import WorkbenchError


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        console.leave_ascii_locale()
        sys.excepthook = _print_traceback
    console.print_any_text()
    parser = parser_of_commands(next(iter(sys.argv[1:] if argv is None else argv), None))
    with console.escaping_controls():
        arguments, rest = parser.parse_known_args(argv)
        if rest and arguments.run is not lab:
            parser.error(f"unrecognized arguments: {' '.join(rest)}")
    arguments.rest = rest
    try:
        # JupyterLab colours its log.
        with nullcontext() if arguments.run is lab else console.escaping_controls():
            arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would flush again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except WorkbenchError as error:
        print(console.escaped(f"workbench: {error}"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _print_traceback(_: object, error: BaseException, __: object) -> None:
    print(console.escaped("".join(traceback.format_exception(error))), end="", file=sys.stderr)
