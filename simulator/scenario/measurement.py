"""Schema of `receiver`, `survey`, `test` and `walking`: what measures, and where."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from simulator.scenario.fields import (
    MAX_POINTS,
    MAX_SCANS_PER_POINT,
    UNGROUPED,
    Coordinate,
    GainDb,
    Height,
    Name,
    OneOrList,
    Section,
    Share,
    SpreadDb,
)


def _check_spot(spot: tuple[float, ...]) -> tuple[float, ...]:
    if len(spot) not in (2, 3) or (len(spot) == 3 and spot[2] != int(spot[2])):
        raise ValueError("give [x, y], or [x, y, floor] with a whole floor number")
    return spot


Spot = Annotated[tuple[Coordinate, ...], AfterValidator(_check_spot)]
ScanCount = Annotated[int, Field(ge=1, le=MAX_SCANS_PER_POINT), UNGROUPED]


class Device(Section):
    """A phone. In a list of them, each point is measured by one, drawn by `share`."""

    name: Name | None = None
    """Its label in data sets."""
    offset_db: GainDb = 0.0
    """Added to every reading."""
    offset_sd_db: SpreadDb = 0.0
    """Phones of this kind differ: each point gets a further Gaussian offset."""
    slope: Annotated[float, Field(ge=0.1, le=3)] = 1.0
    """Stretches readings about -65 dBm."""
    share: Annotated[float, Field(gt=0, le=1e6)] = 1.0
    """Its weight in a mix."""


class Outliers(Section):
    """Readings that are now and then far off."""

    share: Share = 0.0
    """Chance that a reading is an outlier."""
    sigma_db: SpreadDb = 15.0
    """Standard deviation of its extra error."""


class Receiver(Section):
    """What turns the mean signal at a place into a scan."""

    height_m: Height = 1.2
    """Above the floor."""
    noise_db: SpreadDb = 2.0
    """Standard deviation of Gaussian noise, fresh for each scan and AP, on the median link."""
    ble_noise_db: SpreadDb | None = None
    """The same for BLE beacons, which hop between channels. With null it is `noise_db`."""
    noise_spread: Annotated[float, Field(ge=0, le=2)] = 0.0
    """Links differ: each AP's noise at each point is times exp(this x a normal variate)."""
    ap_noise_spread: Annotated[float, Field(ge=0, le=2)] = 0.0
    """Radios differ: the same, drawn once for each, on both days."""
    noise_correlation: Share = 0.0
    """Correlation of that noise between successive scans at a point."""
    sensitivity_dbm: Annotated[float, Field(ge=-1000, le=0)] = -95.0
    """Weaker signals are not heard."""
    detection_width_db: SpreadDb = 0.0
    """A signal x dB above the sensitivity is missed with chance exp(-x / width)."""
    miss_share: Share = 0.0
    """Chance that a scan misses an AP however strong it is."""
    repeat_share: Share = 0.0
    """Chance that a scan is a cached copy of the one before it at that point."""
    step_db: Annotated[float, Field(ge=0, le=50)] = 1.0
    """Readings are rounded to this; 0 turns it off."""
    fading: Literal["none", "rayleigh", "rician"] = "none"
    """Narrowband fading, fresh for each scan and AP."""
    rician_k_db: Annotated[float, Field(ge=-30, le=60)] = 7.0
    """Power of the direct path over the scattered ones."""
    body_loss_db: SpreadDb = 0.0
    """Loss to an AP straight behind the user; half of it at the side, none ahead."""
    body_centred: bool = False
    """Leave out the body's mean loss, which a measured `system_loss_db` already contains."""
    heading_deg: Annotated[float, Field(ge=-360, le=360)] | None = None
    """Where the user faces, anticlockwise from +x; by default random at each point."""
    outliers: Outliers = Field(default_factory=Outliers)
    """Rare large errors."""
    device: OneOrList[Device, Device] = Field(default_factory=Device)
    """One phone, or a list for a mix."""

    @property
    def body_mean_loss_db(self) -> float:
        """What the body costs on average over all headings."""
        return 0.0 if self.body_centred else self.body_loss_db / 2

    @property
    def rician_k(self) -> float:
        """As a ratio of powers; 0 is Rayleigh fading."""
        return 10 ** (self.rician_k_db / 10) if self.fading == "rician" else 0.0


class Mislabelled(Section):
    """Survey points whose position was written down wrongly."""

    share: Share = 0.0
    """Share of the points."""
    by_m: Annotated[float, Field(ge=0, le=1000)] = 5.0
    """How far off the label is, in a random direction."""


class Route(Section):
    """A walk of your own."""

    waypoints: Annotated[tuple[Spot, ...], Field(min_length=1)]
    """[x, y] or [x, y, floor], in order. The walker finds the way from each to the next."""


def _not_empty(walks: int | tuple[Route, ...]) -> int | tuple[Route, ...]:
    if not walks:
        raise ValueError("the list is empty; give a number, or at least one {waypoints: [...]}")
    return walks


WalkCount = Annotated[int, Field(ge=1, le=100_000), UNGROUPED]
Walks = Annotated[OneOrList[WalkCount, Route], AfterValidator(_not_empty)]
Seconds = Annotated[float, Field(ge=0, le=3600)]


class Walking(Section):
    """How people walk, and what their phones record, on the walks of the survey and the test."""

    duration_s: Annotated[float, Field(gt=0, le=86_400)] = 60.0
    """Of a random walk. A listed one lasts until its last waypoint."""
    only: Literal["corridors", "rooms"] | None = None
    """Random walks start, and have their destinations, only in this part of each floor."""
    stairs_share: Share = 0.1
    """Chance that the next destination is on the floor above or below, if stairs are near."""
    speed_m_s: Annotated[float, Field(ge=0.05, le=10)] = 1.2
    """Of the median walker."""
    speed_spread: Share = 0.2
    """Walkers differ: each one's speed is times exp(this x a normal variate)."""
    pause_s: Seconds = 2.0
    """Mean of the exponentially distributed pause at each destination or waypoint."""
    scan_period_s: Annotated[float, Field(ge=0.01, le=3600)] = 2.0
    """Time from one scan to the next."""
    delay_s: Seconds = 0.0
    """Age of a fresh reading when its scan is reported."""
    stale_share: Share = 0.0
    """Chance that a scan does not measure an AP again, on top of the receiver's misses."""
    cache_s: Seconds = 0.0
    """The phone lists a missed AP with its last reading, until that is this old."""
    max_age_s: Seconds = 5.0
    """Stale readings that are older are dropped, as they are when real walks are read."""
    step_sd: Share = 0.0
    """Each counted step's length is times exp(this x a normal variate)."""
    heading_sd_deg: Annotated[float, Field(ge=0, le=180)] = 0.0
    """Standard deviation of the error in each counted step's direction."""


class Survey(Section):
    """The reference points that methods learn from."""

    spacing_m: Annotated[float, Field(ge=0.01)] = 2.0
    """Of a square grid, centred on the floor."""
    scans: ScanCount = 30
    """At each point."""
    only: Literal["corridors", "rooms"] | None = None
    """Survey only this part of each floor."""
    share: Share = 1.0
    """Keep a random share of the points."""
    points: tuple[Spot, ...] | None = None
    """In place of the grid: a list of [x, y] or [x, y, floor]."""
    walks: Walks | None = None
    """In place of points: how many random walks, or a list of routes."""
    mislabelled: Mislabelled = Field(default_factory=Mislabelled)
    """Errors in the survey's positions."""
    unlabelled: Annotated[int, Field(ge=0, le=100_000), UNGROUPED] = 1000
    """Scans at random places, without positions. Only a method that asks for them gets them."""


class Test(Section):
    """The points that methods are scored on."""

    points: OneOrList[Annotated[int, Field(ge=1, le=MAX_POINTS), UNGROUPED], Spot] = 500
    """How many, uniformly at random; or a list of [x, y] or [x, y, floor]."""
    scans: ScanCount = 1
    """At each point; each scan is one fix."""
    walks: Walks | None = None
    """In place of points: how many random walks, or a list of routes."""
