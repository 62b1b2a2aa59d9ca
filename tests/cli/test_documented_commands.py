"""The manual's commands: all of them parse, and its walk-throughs run."""

import shlex
import shutil

import pytest
from typer.main import get_command

from tests import manual
from wallwave.cli.app import app

HASTE = {
    "place": "--effort 0.01 --trials 4",
    "stress": "--trials 2 --workers 1 --method wknn --no-optimum",
}


@pytest.mark.parametrize("page", [page for page in manual.PAGES if manual.commands(page)])
def test_every_command_parses(page):
    known = get_command(app).commands
    for name, *arguments in map(shlex.split, manual.commands(page)):
        assert known[name].make_context(name, arguments).args == []


@pytest.mark.parametrize("page", ["scenarios.md", "own-building.md"])
def test_a_walk_through_runs_and_prints_what_it_shows(wallwave, page):
    shutil.copytree(manual.ROOT / "examples", "examples")
    printed = ""
    for command in manual.commands(page):
        done = wallwave(f"{command} {HASTE.get(command.split()[0], '')}")
        assert done.status == 0, done.err
        printed += done.out
    for line in "".join(manual.blocks(page, "console")).splitlines():
        assert line.startswith("$") or line in printed
