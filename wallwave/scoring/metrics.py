"""Scoring fixes against the truth."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from localization.storeys import find_storeys, nearest_storey
from simulator.arrays import Floats, Ints, Mask
from simulator.building.building import Building
from simulator.scans import Scans

WITHIN_M = (1, 2, 3, 5)
PLACES = ("floor", "building", "room")
"""The labels that a fix can get right or wrong."""
IPIN_FLOOR_PENALTY_M = 15.0
"""What the IPIN competition adds to a fix's horizontal error for each floor that it is off."""


def error_metrics(errors_m: Floats) -> dict[str, float]:
    """Mean, percentiles, RMSE and the share of fixes within a few distances."""
    median_m, p75_m, p90_m, p95_m = np.percentile(errors_m, [50, 75, 90, 95]).tolist()
    return {
        "mean_m": float(errors_m.mean()),
        "median_m": median_m,
        "p75_m": p75_m,
        "p90_m": p90_m,
        "p95_m": p95_m,
        "rmse_m": float(np.sqrt(np.mean(errors_m**2))),
        **{f"within_{reach_m}m": float(np.mean(errors_m <= reach_m)) for reach_m in WITHIN_M},
    }


@dataclass(frozen=True, eq=False)
class GroundTruth:
    """Knows the truth, and which floor, building and room a fix lands in."""

    survey: Scans
    test: Scans
    building: Building | None = None
    first_floor: int = 0
    """The number of the simulated building's lowest floor."""

    def metrics(self, fixes_m: Floats, own_floor: Ints | None = None) -> dict[str, float]:
        """Errors are 3-D where there are floors. A hit rate is left out where it has no meaning.

        `own_floor` is the floor that the method names for each fix, in place of the nearest.
        """
        offsets_m = fixes_m - self.test.positions
        metrics = error_metrics(np.linalg.norm(offsets_m, axis=1))
        horizontal_m = np.linalg.norm(offsets_m[:, :2], axis=1)
        floors_off = abs(self.fix_floor(fixes_m, own_floor) - self.true_floor)
        metrics["mean_2d_m"] = float(horizontal_m.mean())
        metrics["ipin_m"] = float(
            np.percentile(horizontal_m + IPIN_FLOOR_PENALTY_M * floors_off, 75)
        )
        hits = self.hits(fixes_m, own_floor)
        return metrics | {f"{place}_hit_rate": float(hit.mean()) for place, hit in hits.items()}

    def hits(self, fixes_m: Floats, own_floor: Ints | None = None) -> dict[str, Mask]:
        """For each of the `PLACES`: which fixes are in the right one."""
        survey, test, hits = self.survey, self.test, {}
        if fixes_m.shape[1] == 3:
            hits["floor"] = self.fix_floor(fixes_m, own_floor) == self.true_floor
        if (
            survey.building is not None
            and test.building is not None
            and len({*survey.building}) > 1
        ):
            hits["building"] = survey.building[self._nearest_scan(fixes_m)] == test.building
        if test.room is None or survey.room is None or not any(test.room):
            return hits
        if self.building is None:
            room = survey.room[self._nearest_scan(fixes_m)]
        else:
            room = self.building.room_at(fixes_m[:, :2], self.floor_of(fixes_m))
        return hits | {"room": np.logical_and.reduce([room == test.room, *hits.values()])}

    def fix_floor(self, fixes_m: Floats, own_floor: Ints | None) -> Ints:
        """Counted as `true_floor` is."""
        if own_floor is None or fixes_m.shape[1] < 3:
            return self.floor_of(fixes_m)
        return own_floor - self.first_floor

    def floor_number(self, floor: Ints) -> Ints:
        """Floors as the scans label them."""
        return floor + self.first_floor

    def floor_of(self, positions_m: Floats) -> Ints:
        """The floor of the nearest surveyed storey."""
        if positions_m.shape[1] < 3:
            return np.zeros(len(positions_m), dtype=np.int64)
        heights_m, floors = self._storeys
        return floors[nearest_storey(heights_m, positions_m[:, 2])]

    @cached_property
    def true_floor(self) -> Ints:
        if self._floors_are_labelled and self.test.floor is not None:
            return self._floor_labels(self.test)
        return self.floor_of(self.test.positions)

    def _floor_labels(self, scans: Scans) -> Ints:
        """In a simulation, counted from 0 as its building's floors are."""
        if self.building is None:
            return np.asarray(scans.floor)
        return self.building.floor_at(scans.positions[:, 2])

    @property
    def _floors_are_labelled(self) -> bool:
        labelled = self.survey.floor is not None and self.test.floor is not None
        return labelled and self.survey.positions.shape[1] == 3

    @cached_property
    def _storeys(self) -> tuple[Floats, Ints]:
        """The height of each storey, from the lowest, and its floor number."""
        positions_m = self.survey.positions
        if not self._floors_are_labelled:
            heights_m = find_storeys(positions_m)[0]
            return heights_m, np.arange(len(heights_m))
        # One floor number may lie at several heights, in several buildings.
        labels = self._floor_labels(self.survey)
        numbers = np.unique(labels)
        found_m = [find_storeys(positions_m[labels == number])[0] for number in numbers]
        heights_m, first = np.unique(np.concatenate(found_m), return_index=True)
        return heights_m, np.repeat(numbers, [len(each) for each in found_m])[first]

    @cached_property
    def _survey_tree(self) -> tuple[KDTree, Ints]:
        places_m, first = np.unique(self.survey.positions, axis=0, return_index=True)
        return KDTree(places_m), first

    def _nearest_scan(self, fixes_m: Floats) -> Ints:
        tree, first = self._survey_tree
        return first[tree.query(fixes_m)[1]]
