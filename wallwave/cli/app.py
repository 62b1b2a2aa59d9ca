"""The commands, in the order that `--help` lists them."""

from typing import Annotated

import typer

import wallwave
from wallwave.cli import calibrating, claims, importing, lab, placing, scenarios, scoring, sweeps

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


app.command("run")(scoring.run)
app.command("new")(scenarios.new)
app.command("list")(scenarios.list_bundled)
app.command("check")(scenarios.check)
app.command("explain")(scenarios.explain)
app.command("simulate")(scenarios.simulate)
app.command("evaluate")(scoring.evaluate)
app.command("sweep")(sweeps.sweep)
app.command("stress")(sweeps.stress)
app.command("claims")(claims.claims)
app.command("lab")(lab.lab)
app.command("import")(importing.import_plan)
app.command("calibrate")(calibrating.calibrate)
app.command("place")(placing.place)
app.command("schema")(scenarios.schema)
