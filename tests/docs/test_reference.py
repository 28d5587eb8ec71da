"""The pages that list what the code has are held to it."""

import re
import tomllib
from argparse import _SubParsersAction
from functools import reduce

import pytest

import workbench as wb
from tests.docs.pages import PAGES, ROOT, code_spans, name_of, rows
from workbench.cli.arguments import parser_of_commands
from workbench.formats.readers import READERS
from workbench.llm.hosts import PROVIDERS

DOCS = ROOT / "docs"
API = DOCS / "api.md"
HELP = {"--help"}


def test_every_public_name_is_listed():
    listed = {span.partition("(")[0] for span in code_spans(API)}
    assert {f"wb.{name}" for name in wb.__all__} - listed == set()


def test_every_member_of_memory_is_listed():
    listed = {name for _, names, _ in rows(API, "Members of `Memory`") for name in names}
    assert listed == {name for name in dir(wb.Memory) if not name.startswith("_")}


def test_every_command_is_listed_with_its_flags():
    listed = {usage[0].split()[0]: set(flags) for usage, _, flags in rows(API, "Its own flags")}
    for flags, commands in rows(API, "Shared flags"):
        for command in commands:
            listed[command].update(flags)
    (chooser,) = (a for a in parser_of_commands()._actions if isinstance(a, _SubParsersAction))
    assert listed == {
        parser.prog.split()[-1]: {f for f in parser._option_string_actions if f[1] == "-"} - HELP
        for parser in chooser.choices.values()
    }


def test_the_architecture_is_that_which_import_linter_checks():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    contract, *_ = project["tool"]["importlinter"]["contracts"]
    listed = [names for names, _ in rows(DOCS / "architecture.md", "Layer")]
    assert listed == [layer.split(" | ") for layer in contract["layers"]]


def test_every_suffix_and_provider_is_listed():
    assert READERS.keys() - set(code_spans(DOCS / "formats.md")) == set()
    assert [row[0][0] for row in rows(DOCS / "models.md", "Provider")] == list(PROVIDERS)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_names_in_the_prose_exist(page, memory):
    memory.add("The kiln is fired on Fridays.")
    owners = {"wb": wb, "memory": memory, "trace": memory.recall("kiln")}
    owners["answer"] = memory.ask("When is the kiln fired?")
    for span in code_spans(page):
        for dotted in re.findall(rf"(?<![\w./])(?:{'|'.join(owners)})(?:\.\w+)+", span):
            owner, *names = dotted.split(".")
            assert hasattr(reduce(getattr, names[:-1], owners[owner]), names[-1]), dotted
