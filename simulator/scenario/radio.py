"""Schema of `access_points`, `neighbours` and `propagation`."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from simulator.scenario.fields import (
    MAX_APS,
    UNGROUPED,
    Coordinate,
    FloorNumber,
    GainDb,
    Height,
    KeyedError,
    LossDb,
    Name,
    Point,
    Section,
    Share,
    SpreadDb,
)

BANDS = ("2.4", "5", "6")
"""In GHz. Materials have a loss for each."""
BAND_CARRIER_GHZ = {"2.4": 2.437, "5": 5.2, "6": 6.5, "ble": 2.426}
MAX_MEASURED_POINTS = 2000
MODEL_SHADOWING = {
    "free-space": (0.0, 5.0),
    "tgax-residential": (5.0, 5.0),
    "tgax-enterprise": (5.0, 5.0),
    "3gpp-inh-office": (3.0, 10.0),
}
"""`sigma_db` and `decorrelation_m` of the models that state their own, whatever the conditions."""


def band_index(frequency_ghz: float) -> int:
    """The index of the nearest of the `BANDS`."""
    # Half way from 2.4 to 5.2 GHz, and the lower edge of the 6 GHz band.
    return (frequency_ghz >= 3.8) + (frequency_ghz >= 5.925)


def _band_name(value: Any) -> Any:
    return str(value).casefold().removesuffix("ghz").strip().removesuffix(".0")


Band = Annotated[Literal["2.4", "5", "6", "ble"], BeforeValidator(_band_name)]


class Radio(Section):
    """What a transmitter is, apart from where it stands."""

    height_m: Height | None = None
    """Above its floor; by default 2.5, or just under a lower ceiling."""
    power_dbm: GainDb | None = None
    """Radiated power, antenna gain included; by default 20, or 0 for BLE."""
    band: Band | None = None
    """Stands for a carrier of 2.437 (the default), 5.2, 6.5 or 2.426 GHz."""
    frequency_ghz: Annotated[float, Field(ge=0.1, le=100)] | None = None
    """The exact carrier."""
    second_band: Band | None = None
    """A second radio in the same box, which scans list as `AP1-5GHz` or the like."""
    networks: Annotated[int, Field(ge=1, le=16)] = 1
    """Names on each radio. Scans list the further ones as `AP1-b`, `AP1-c` and so on."""

    @model_validator(mode="after")
    def _band_holds_frequency(self) -> Self:
        if self.band and band_index(BAND_CARRIER_GHZ[self.band]) != band_index(self.carrier_ghz):
            problem = (
                f"{self.frequency_ghz:g} GHz is not in band {self.band}; give only one of them"
            )
            raise KeyedError(("band",), problem)
        own = "ble" if self.band == "ble" else BANDS[band_index(self.carrier_ghz)]
        if self.second_band == own:
            raise KeyedError(
                ("second_band",), f"the first radio is in band {own} too; choose another"
            )
        return self

    @property
    def carrier_ghz(self) -> float:
        return self.frequency_ghz or BAND_CARRIER_GHZ[self.band or "2.4"]

    @property
    def radiated_dbm(self) -> float:
        if self.power_dbm is not None:
            return self.power_dbm
        return 0.0 if self.band == "ble" else 20.0


class AccessPoint(Radio):
    """One transmitter."""

    name: Name = Field("", exclude_if=lambda name: not name)
    """By default `AP1`, `AP2` and so on. Its shadowing and noise follow the name."""
    at: Point
    """x, y. It may be outside the building."""
    floor: FloorNumber = 0
    """Counted from 0."""
    copies: Name | None = None
    """Makes it an impostor, which sends under this AP's name. Scans list the stronger."""
    other_names: tuple[Name, ...] = ()
    """Further names under which scans list this radio, such as its other BSSIDs."""
    antenna_db: tuple[GainDb, GainDb, GainDb, GainDb] | None = None
    """Its gain at the bearing b: the weights of cos b, sin b, cos 2b, sin 2b. By default random."""


class Layout(Radio):
    """Access points by count, in place of a list."""

    count: Annotated[int, Field(ge=1, le=MAX_APS), UNGROUPED]
    """In the whole building, shared out evenly between the floors."""
    layout: Literal["grid", "random", "corridor", "perimeter"] = "grid"
    """How they are spread over each floor."""


class Neighbours(Radio):
    """Other people's access points, at random places around the building."""

    count: Annotated[int, Field(ge=0, le=MAX_APS), UNGROUPED] = 0
    """They are named `N1`, `N2` and so on."""
    distance_m: Annotated[float, Field(ge=1, le=1000)] = 20.0
    """They stand between half of this and this far outside the building."""
    power_dbm: GainDb | None = 0.0
    """Their power after the walls of their own building."""


class MeasuredAccessPoint(Section):
    """One AP's shadowing. It counts only while the AP of this name stands where it stood."""

    name: Name
    """As in `access_points`."""
    at: Point
    """Where it stood."""
    floor: FloorNumber = 0
    """On which floor."""
    shadowing_db: tuple[Annotated[float, Field(ge=-1000, le=1000)], ...]
    """The signal less the model's, at each of the points."""


class Measured(Section):
    """Shadowing that was measured, as `calibrate` writes it."""

    points: Annotated[
        tuple[tuple[Coordinate, Coordinate, FloorNumber], ...],
        Field(min_length=1, max_length=MAX_MEASURED_POINTS),
    ]
    """A list of [x, y, floor]."""
    access_points: Annotated[tuple[MeasuredAccessPoint, ...], Field(min_length=1)]
    """The others keep a random field."""

    @model_validator(mode="after")
    def _one_value_per_point(self) -> Self:
        if len(set(self.points)) < len(self.points):
            raise KeyedError(("points",), "a point is listed twice; keep one, with the mean value")
        for index, ap in enumerate(self.access_points):
            if len(ap.shadowing_db) != len(self.points):
                problem = f"{len(ap.shadowing_db)} values for {len(self.points)} points"
                raise KeyedError(
                    ("access_points", index, "shadowing_db"), f"{problem}; give one each"
                )
        return self


class Shadowing(Section):
    """A fixed, spatially correlated Gaussian field per access point and floor."""

    sigma_db: SpreadDb | None = None
    """Standard deviation; 0 turns it off. Under `ideal` the model's: 4 for `log-distance`."""
    decorrelation_m: Annotated[float, Field(ge=0.05, le=1000)] | None = None
    """Distance at which the correlation is 1/e. Under `ideal` the model's: 5 for `log-distance`."""
    local_share: Share = 0.0
    """The share of its variance that decorrelates within 0.1 m, as multipath does."""
    measured: Measured | None = None
    """Values that the field passes through."""
    between: Literal["likeliest", "random"] | None = None
    """Away from `measured` points: the best guess, which fades to 0, or a random field. By default
    the best guess on the survey's day, but random on the test's and wherever methods are scored."""


class Propagation(Section):
    """How a signal weakens on its way."""

    model: Literal[
        "free-space",
        "log-distance",
        "cost231",
        "itu-p1238",
        "tgax-residential",
        "tgax-enterprise",
        "3gpp-inh-office",
    ] = "log-distance"
    """The path-loss model."""
    exponent: Annotated[float, Field(ge=0, le=10)] = 2.0
    """For `log-distance`. Published exponents of 3 or more already contain the walls."""
    reference_loss_db: LossDb | None = None
    """For `log-distance`: loss at 1 m; by default free space at each AP's frequency."""
    clutter_db_per_m: Annotated[float, Field(ge=0, le=10)] = 0.0
    """For `log-distance`: a further loss for each metre, from furniture and people."""
    environment: Literal["residential", "office", "commercial"] = "office"
    """For `itu-p1238`."""
    system_loss_db: LossDb = 0.0
    """Lost on every link, in antennas, cases and the hand that holds the phone."""
    gain_sd_db: SpreadDb = 0.0
    """How far APs differ from their stated power, through their make and mounting."""
    antenna_sd_db: SpreadDb = 0.0
    """How far an AP's gain varies with the bearing."""
    wall_loss_scale: Annotated[float, Field(ge=0, le=100)] = 1.0
    """Multiplies the loss of every wall and door; 0 turns them off."""
    wall_saturation_db: Annotated[float, Field(ge=1, le=1e4)] | None = None
    """With this as S, walls that add up to W dB cost S ln(1 + W / S). With null they cost W."""
    endless_slabs: bool = False
    """Charge each slab between two floors, even where the link passes outside the outline."""
    shadowing: Shadowing = Field(default_factory=Shadowing)
    """What furniture and reflections add to a place, the same at every visit."""

    def in_a_possible_world(self) -> Self:
        """With random shadowing away from the measured points, unless `between` is stated."""
        if self.shadowing.between or not self.shadowing.measured:
            return self
        shadowing = self.shadowing.model_copy(update={"between": "random"})
        return self.model_copy(update={"shadowing": shadowing})
