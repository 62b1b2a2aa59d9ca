"""What an import gives, and writing it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from simulator.arrays import Floats
from simulator.simulation import Simulation
from wallwave.files.output import check_free, new_file, new_results
from wallwave.files.paths import FilePath
from wallwave.files.scenarios import is_scenario_path
from wallwave.plans.layers import Layer
from wallwave.simulation.scenario import Scenario, as_scenario

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Written(NamedTuple):
    scenario: Path
    preview: Path


@dataclass(frozen=True, eq=False)
class ImportedPlan:
    """What `import_plan` returns: a `scenario`, and how it was made of the drawing.

    Attributes:
        simulation: Of the scenario.
        layers: All that were found, the skipped ones too, and what each was taken for.
        notes: What to check, and what was left out.
        drawn_m: For each floor, (n, 2, 2): the lines that its walls were traced from.
        picture: If the ground floor was a picture: its file, width and lower left corner.

    Example:
        >>> import tempfile
        >>> import wallwave as ww
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     with open(f"{folder}/walls.csv", "w") as file:
        ...         for line in ["x1_m,y1_m,x2_m,y2_m", "0,0,20,0", "0,8,20,8"]:
        ...             print(line, file=file)
        ...     imported = ww.import_plan(file.name)
        ...     imported.save(f"{folder}/hall.yaml", preview=imported.preview()).preview.name
        'hall.preview.png'
        >>> imported.to_dict()["walls"]
        2
    """

    simulation: Simulation
    layers: tuple[Layer, ...]
    notes: tuple[str, ...]
    drawn_m: tuple[Floats, ...] = field(repr=False)
    picture: tuple[Path, float | None, Sequence[float]] | None = field(default=None, repr=False)

    @property
    def scenario(self) -> Scenario:
        """The `Scenario`, ready for `run` or `place`."""
        return as_scenario(self.simulation.scenario)

    def to_dict(self) -> dict[str, Any]:
        """Its size, counts, layers and notes, as plain data."""
        building = self.simulation.building
        x0, y0, x1, y1 = building.bounds_m
        return {
            "name": self.scenario.name,
            "description": self.scenario.description,
            "floors": len(building.floors),
            "size_m": [round(x1 - x0, 3), round(y1 - y0, 3)],
            "area_m2": round(sum(plan.area.area for plan in building.floors), 1),
            "walls": sum(wall.kind == "wall" for plan in building.floors for wall in plan.drawn),
            "rooms": sum(len(plan.rooms) for plan in building.floors),
            "doors": sum(len(plan.doors) for plan in building.floors),
            "access_points": self.simulation.own_ap_count,
            "layers": [asdict(layer) for layer in self.layers],
            "notes": list(self.notes),
        }

    def preview(
        self,
        image: FilePath | None = None,
        width_m: float | None = None,
        origin_m: tuple[float, float] = (0.0, 0.0),
    ) -> "Figure":
        """A Matplotlib figure of the walls over the drawing's lines.

        Args:
            image: A picture of the ground floor, to lay under them.
            width_m: The width of that picture.
            origin_m: The x and y of its lower left corner.
        """
        from wallwave.plans.preview import Underlay, preview_figure

        picture = self.picture if image is None else (Path(image), width_m, origin_m)
        underlay = None if picture is None else Underlay.read(*picture)
        return preview_figure(self.simulation, self.drawn_m, underlay)

    def save(
        self,
        out: FilePath | None = None,
        *,
        preview: "Figure | None" = None,
        force: bool = False,
    ) -> Written:
        """Write the scenario and its preview, and return their paths, `scenario` and `preview`.

        Args:
            out: A folder, by default a new one in `results/`. Or NAME.yaml, which gets
                NAME.preview.png beside it.
            preview: A figure from `preview`, in place of the plain one.
            force: Replace the files if they exist.
        """
        from wallwave.display.style import render

        picture = render(preview or self.preview(), "png")
        if out is not None and is_scenario_path(out):
            written = Written(Path(out), Path(out).with_suffix(".preview.png"))
            check_free(written.scenario, force=force)
            with new_file(written.preview, force=force) as draft:
                draft.write_bytes(picture)
                self.scenario.save(written.scenario, force=force)
            return written
        with new_results(self.scenario.name, out, self.to_dict(), force=force) as (draft, final):
            self.scenario.save(draft / "scenario.yaml")
            (draft / "preview.png").write_bytes(picture)
        return Written(final / "scenario.yaml", final / "preview.png")
