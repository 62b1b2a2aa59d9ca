"""Opening a scenario, from a file or from text."""

import os
from collections.abc import Mapping
from inspect import cleandoc
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from simulator.errors import InputError
from simulator.scenario import schema
from simulator.scenario.source import Source
from simulator.scenario.yaml_reading import MAX_BYTES, read_yaml
from wallwave.files.output import new_file
from wallwave.files.paths import FilePath
from wallwave.files.scenarios import find_scenario

if TYPE_CHECKING:
    from simulator.simulation import Simulation


class Scenario(schema.Scenario):
    """A building, its access points (APs), and how it is measured. It cannot be changed.

    `load_scenario` and `parse_scenario` make one. Its attributes are the keys of a scenario file:
    `to_yaml()` shows every key with its value, and the command `wallwave schema` describes each.

    Example:
        >>> import tempfile
        >>> import wallwave as ww
        >>> floors = [{"outline": {"rect": [0, 0, 20, 8]}}]
        >>> data = {"building": {"floors": floors}, "access_points": {"count": 4}}
        >>> noisy = ww.Scenario.from_data(data).with_overrides({"receiver.noise_db": 4})
        >>> noisy.receiver.noise_db, noisy.to_data()["access_points"]["count"]
        (4.0, 4)
        >>> ww.parse_scenario(noisy.to_yaml()).receiver == noisy.receiver
        True
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     noisy.save(f"{folder}/noisy.yaml")
    """

    def save(self, path: FilePath, *, defaults: bool = False, force: bool = False) -> None:
        """Write it as YAML.

        Args:
            path: The file to write.
            defaults: Include the keys that were left at their defaults.
            force: Replace the file if it exists.
        """
        with new_file(path, force=force) as draft:
            draft.write_text(self.to_yaml(defaults=defaults), encoding="utf-8")

    def _repr_png_(self) -> bytes:
        """Jupyter shows the plan."""
        from wallwave.display.floor_plan import plan_figure
        from wallwave.display.style import render

        return render(plan_figure(as_simulation(self)), "png")


# `help` does not show the docstrings under the fields, so they are listed here.
Scenario.__doc__ = f"{cleandoc(Scenario.__doc__ or '')}\n\nAttributes:\n" + "\n".join(
    f"    {name}: {field.description}" for name, field in Scenario.model_fields.items()
)


def load_scenario(source: FilePath, overrides: Mapping[str, Any] | None = None) -> Scenario:
    """Open a `Scenario`. Its geometry is checked when a `Simulation` is made of it.

    Args:
        source: A YAML file, or the name of a bundled scenario such as "office" or "two-rooms". The
            command `wallwave list` lists those.
        overrides: New values by dotted key, as in `Scenario.with_overrides`.

    Example:
        >>> import wallwave as ww
        >>> ww.load_scenario("two-rooms", {"survey.spacing_m": 1}).survey.spacing_m
        1.0
    """
    path = find_scenario(source)
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    return parse_scenario(content, overrides, name=os.fspath(source))


def parse_scenario(
    text: bytes | str, overrides: Mapping[str, Any] | None = None, *, name: str = "scenario"
) -> Scenario:
    """Make a `Scenario` of YAML text.

    Args:
        text: What a scenario file holds. Only `building` and `access_points` are required.
        overrides: New values by dotted key, as in `Scenario.with_overrides`.
        name: What messages call the text, and the scenario's name if it has none.

    Example:
        >>> import wallwave as ww
        >>> text = '''
        ... building: {generate: {kind: office, width_m: 40, depth_m: 20}}
        ... access_points: {count: 6}
        ... '''
        >>> ww.parse_scenario(text).access_points.count
        6
    """
    content = text.encode(errors="replace") if isinstance(text, str) else text
    data = read_yaml(content, name)
    if not isinstance(data, dict):
        problem = "a scenario has the keys building and access_points"
        cure = "`wallwave new` starts one, and `wallwave import` makes one of a floor plan"
        raise InputError(f"{name}:1: {problem}; {cure}")
    if data.keys() >= {"predict", "answer"}:
        raise InputError(f"{name}:1: this is a lesson; open it with `wallwave lab --lesson {name}`")
    # A section left empty, as when its keys are commented out, takes its defaults.
    sections = {key: value for key, value in data.items() if value is not None}
    return Scenario.from_data(
        {"name": Path(name).stem} | sections, overrides, Source(name, content)
    )


def as_scenario(
    source: schema.Scenario | FilePath, overrides: Mapping[str, Any] | None = None
) -> Scenario:
    """For functions that take a scenario, a path or a bundled name."""
    if not isinstance(source, schema.Scenario):
        return load_scenario(source, overrides)
    # The simulator knows only the base class, but every scenario is made as this one.
    return cast(Scenario, source.with_overrides(overrides) if overrides else source)


def as_simulation(
    source: "Simulation | schema.Scenario | FilePath",
    overrides: Mapping[str, Any] | None = None,
) -> "Simulation":
    """For functions that also take a simulation."""
    from simulator.simulation import Simulation

    if not isinstance(source, Simulation):
        return Simulation(as_scenario(source, overrides))
    return source.variant(source.scenario.with_overrides(overrides)) if overrides else source
