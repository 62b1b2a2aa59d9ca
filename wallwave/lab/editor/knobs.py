"""The sliders: each reads one number from a simulation and sets one key of its scenario."""

from collections.abc import Callable
from dataclasses import dataclass

from simulator.scenario.radio import BANDS, band_index
from simulator.simulation import Simulation
from wallwave.lab.editor.edits import Overrides


@dataclass(frozen=True)
class Knob:
    label: str
    key: str
    read: Callable[[Simulation], float]
    span: tuple[float, float, float]
    """Least, most and step."""
    text: str
    """Formats the value."""
    usual: float | None = None
    """For a term that can be switched off, to 0: its value when first switched on."""
    applies: Callable[[Simulation], bool] = lambda sim: True

    def overrides(self, sim: Simulation, value: float) -> Overrides:
        # With a mix of phones on the test day, each gets the offset.
        key = self.key.replace("device.", "device.*.") if _has_phone_mix(sim) else self.key
        return {key: value}


def _has_phone_mix(sim: Simulation) -> bool:
    return isinstance(sim.scenario.changes.device, tuple)


def _offset_db(sim: Simulation) -> float:
    return sim.scanner("test").devices[0].offset_db


def _slab_db(sim: Simulation) -> float:
    return float(sim.building.floors[-1].slab.loss_db(sim.access_points[0].carrier_ghz))


_OF_PLACES = (
    Knob(
        "Distance",
        "propagation.exponent",
        lambda sim: sim.scenario.propagation.exponent,
        (0, 5, 0.1),
        "exponent {:g}",
        usual=2,
        applies=lambda sim: "exponent" in sim.world().model.settings,
    ),
    Knob(
        "Walls",
        "propagation.wall_loss_scale",
        lambda sim: sim.scenario.propagation.wall_loss_scale,
        (0, 4, 0.1),
        "loss × {:g}",
        usual=1,
        applies=lambda sim: sim.world().model.wall_loss_db is not None,
    ),
    Knob(
        "Floors",
        "building.floors.*.slab.loss_db",
        _slab_db,
        (0, 30, 1),
        "{:.3g} dB each",
        usual=15,
        applies=lambda sim: len(sim.building.floors) > 1 and not sim.world().model.floors_loss_db,
    ),
    Knob(
        "Shadowing",
        "propagation.shadowing.sigma_db",
        lambda sim: sim.world().spread().sigma_db,
        (0, 12, 0.5),
        "σ {:g} dB",
        usual=4,
    ),
    Knob(
        "Decorrelation",
        "propagation.shadowing.decorrelation_m",
        lambda sim: sim.world().spread().decorrelation_m,
        (0.5, 20, 0.5),
        "{:g} m",
    ),
)
_OF_SCANS = (
    Knob(
        "Scan noise",
        "receiver.noise_db",
        lambda sim: sim.scenario.receiver.noise_db,
        (0, 10, 0.5),
        "σ {:g} dB",
        usual=2,
    ),
    Knob(
        "Device offset", "changes.device.offset_db", _offset_db, (-15, 15, 1), "{:+g} dB", usual=-6
    ),
)
KNOBS = {"The place": _OF_PLACES, "The scan": _OF_SCANS}


def band_of(sim: Simulation) -> str | None:
    """The band of every AP, if they share one."""
    bands = {BANDS[band_index(ap.carrier_ghz)] for ap in sim.access_points}
    return bands.pop() if len(bands) == 1 else None


def set_band(sim: Simulation, band: str) -> Overrides:
    """The powers stay, although a beacon's default is not an AP's."""
    beacons = {n: ap for n, ap in enumerate(sim.access_points) if ap.band == "ble"}
    powers = {f"access_points.{n}.power_dbm": ap.radiated_dbm for n, ap in beacons.items()}
    return powers | {"access_points.*.band": band}
