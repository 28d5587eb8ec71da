"""The `workbench` command."""

import os
import sys
from collections.abc import Sequence

from workbench.cli import console
from workbench.cli.arguments import parser_of_commands
from workbench.cli.notebooks import lab
from workbench.errors import WorkbenchError


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        console.leave_ascii_locale()
    console.print_any_text()
    parser = parser_of_commands()
    arguments, rest = parser.parse_known_args(argv)
    if rest and arguments.run is not lab:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    arguments.rest = rest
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
