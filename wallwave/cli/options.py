"""What several commands take: a scenario, changes to it, methods and numbers."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from simulator.errors import InputError

if TYPE_CHECKING:
    from wallwave.simulation.scenario import Scenario

Methods = Annotated[
    list[str] | None,
    typer.Option(
        "--method",
        "-m",
        metavar="NAME",
        help="A built-in name, 'knn(k=1)', or your own: file.py:Class, module:Class. Repeatable.",
    ),
]
Workers = Annotated[
    int | None,
    typer.Option("--workers", "--jobs", "-j", metavar="N", help="By default one per core."),
]


@dataclass(kw_only=True)
class Overrides:
    sets: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="Change a key: receiver.noise_db=4. Repeatable."
        ),
    ] = None
    seed: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Replace the scenario's seed.")
    ] = None

    def by_key(self) -> dict[str, Any]:
        from simulator.scenario.overrides import parse_assignment

        assigned = dict(map(parse_assignment, self.sets or ()))
        return assigned if self.seed is None else assigned | {"seed": self.seed}


@dataclass(kw_only=True)
class NamedScenario(Overrides):
    name: Annotated[
        str, typer.Argument(metavar="SCENARIO", help="A YAML file, or a name from `wallwave list`.")
    ]

    def open(self) -> "Scenario":
        from wallwave.simulation.scenario import load_scenario

        return load_scenario(self.name, self.by_key())


def by_key(assignments: list[str] | None, option: str, example: str) -> dict[str, str]:
    """The texts of a repeatable option of the form KEY=TEXT."""
    texts: dict[str, str] = {}
    for key, equals, text in (assignment.partition("=") for assignment in assignments or ()):
        if not equals or key.strip() in texts:
            raise InputError(f"{option} takes each key once with its values, as in {key}={example}")
        texts[key.strip()] = text
    return texts


def metres(text: str, option: str, *forms: str) -> list[float]:
    """The numbers of an option that has one of the `forms`, such as X,Y."""
    try:
        numbers = [float(number) for number in text.strip("[]() ").split(",")]
    except ValueError:
        numbers = []
    counts = [len(form.split(",")) for form in forms]
    if len(numbers) not in counts or not all(abs(number) < 1e8 for number in numbers):
        raise InputError(f"{option} takes {' or '.join(forms)} in metres; not '{text}'")
    return numbers
