"""The commands, in the order that `--help` lists them."""

from collections.abc import Callable
from typing import Annotated

import typer

import wallwave
from wallwave.cli import (
    benchmark,
    calibrate,
    claims,
    describe,
    import_plan,
    lab,
    place,
    scenarios,
    scoring,
    signals,
    sweeps,
)
from wallwave.cli.console import with_progress
from wallwave.cli.groups import with_groups_expanded
from wallwave.cli.outputs import with_inputs_protected

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"wallwave {wallwave.__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A testbed for Wi-Fi indoor localization. Start with: wallwave run office"""


_COMMANDS: dict[str, Callable[..., None]] = {
    "run": scoring.run,
    "new": scenarios.new,
    "list": scenarios.list_bundled,
    "check": scenarios.check,
    "explain": signals.explain,
    "simulate": signals.simulate,
    "evaluate": scoring.evaluate,
    "describe": describe.describe,
    "sweep": sweeps.sweep,
    "stress": sweeps.stress,
    "benchmark": benchmark.benchmark,
    "claims": claims.claims,
    "lab": lab.lab,
    "import": import_plan.import_plan,
    "calibrate": calibrate.calibrate,
    "place": place.place,
    "schema": scenarios.schema,
}
for _name, _command in _COMMANDS.items():
    app.command(_name)(with_progress(with_inputs_protected(with_groups_expanded(_command))))
