"""Coordinate descent on the surrogate: one AP at a time moves to the best of many mounts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simulator.arrays import Floats, Singles
from wallwave.display.progress import Progress
from wallwave.placement.mounts import Mounts
from wallwave.placement.surrogate import Surrogate

_METRES_PER_SHARE_UNCOVERED = 500.0
"""So high that no gain in error pays for missing the coverage."""
_UNCOVERED_MARGIN = 0.8
"""The search leaves only this much of the allowed share uncovered, to hold on other draws too."""


class Coverage(NamedTuple):
    """A requirement: at this share of places, the strongest AP is at least this strong."""

    least_dbm: float
    share: float


class Halving(NamedTuple):
    """Successive halving among mounts for one AP: some from anywhere, and some from around it."""

    far_mounts: int
    near_mounts: int
    fixes: tuple[int, ...]
    """The budget of each round, after which only the best mounts go on."""


COARSE = Halving(far_mounts=70, near_mounts=20, fixes=(300, 1200))
FINE = Halving(far_mounts=60, near_mounts=50, fixes=(600, 2500, 8000))
_REDUCTION_FACTOR = 5
"""One mount in this many goes on to the next round."""
_STAGES = ((COARSE,) * 4, (FINE,) * 2, (FINE,) * 3)
"""The passes over all APs in each stage. A quarter of the starts go on to the next stage."""
_FINALISTS = 3
_SEARCH_BUDGET = 40_000
"""Starts x APs x reference points."""


@dataclass(frozen=True, eq=False)
class Search:
    """A layout is (n, 3): the x, y and floor of each AP that may move."""

    surrogate: Surrogate
    mounts: Mounts
    coverage: Coverage | None
    effort: float

    def quickly(self, start: Floats, count: int, *, settled: bool) -> Floats:
        """A good layout of `count` APs, from one that may have fewer.

        Coarse passes would spoil a start that is `settled`, being the result of a search.
        """
        layout = self._grown(start, count)
        coarse = () if settled else (COARSE, COARSE)
        for halving in (*coarse, FINE) if self._starts(count) > 1 else coarse[:1]:
            layout = self._improved(layout, halving)
        return layout

    def thoroughly(self, known: Floats, advance: Progress) -> list[Floats]:
        """The best few layouts from many starts, the best first. Poor starts drop out early."""
        starts = self._starts(len(known))
        layouts = [known, *(self._scattered(len(known)) for _ in range(starts - 1))]
        stages = _STAGES if starts > 1 else _STAGES[-1:]
        sizes = [max(min(starts, _FINALISTS), starts // 4**n) for n in range(len(stages) + 1)]
        done = 0
        for passes, survivors in zip(stages, sizes[1:], strict=True):
            for number in range(len(layouts)):
                for halving in passes:
                    layouts[number] = self._improved(layouts[number], halving)
                advance(done := done + 1, sum(sizes[:-1]))
            fixes = 20 * passes[-1].fixes[-1]
            layouts = sorted(layouts, key=lambda layout: self._cost_m(layout, fixes))[:survivors]
        return layouts

    def _grown(self, layout: Floats, count: int) -> Floats:
        """With `count` APs, each new one where it helps most."""
        signals_dbm = self.surrogate.signals_at(layout)
        while len(layout) < count:
            place, signal_dbm = self._best_option(
                signals_dbm, self._scattered(COARSE.far_mounts), COARSE
            )
            layout, signals_dbm = np.vstack([layout, place]), np.vstack([signals_dbm, [signal_dbm]])
        return layout

    def _scattered(self, count: int) -> Floats:
        return self.surrogate.random.choice(self.mounts.places, count)

    def _improved(self, layout: Floats, halving: Halving) -> Floats:
        """After one move of every AP."""
        layout, random = layout.copy(), self.surrogate.random
        signals_dbm = self.surrogate.signals_at(layout)
        for ap in random.permutation(len(layout)):
            near = self.mounts.near(layout[ap], 8 * halving.near_mounts)
            # Crowded towards the nearest, to settle which side of a wall or door it is on.
            near = near[(random.random(halving.near_mounts) ** 2 * len(near)).astype(int)]
            others = np.unique(np.vstack([near, self._scattered(halving.far_mounts)]), axis=0)
            options = np.vstack([layout[ap], others])
            layout[ap], signals_dbm[ap] = self._best_option(
                np.delete(signals_dbm, ap, 0), options, halving
            )
        return layout

    def _cost_m(self, layout: Floats, fixes: int) -> float:
        signals_dbm = self.surrogate.signals_at(layout)
        return float(self._costs_m(signals_dbm[1:], signals_dbm[:1], fixes)[0])

    def _starts(self, count: int) -> int:
        """As many as a fixed amount of work allows, so that a seed always gives one answer."""
        work = max(count, 4) * max(self.surrogate.rp_count, 200)
        return max(1, int(self.effort * _SEARCH_BUDGET / work))

    def _best_option(
        self, others_dbm: Singles, options: Floats, halving: Halving
    ) -> tuple[Floats, Singles]:
        """The best of the options, by successive halving. The first stays in every round."""
        signals_dbm = self.surrogate.signals_at(options)
        running, totals_m = np.arange(len(options)), np.zeros(len(options))
        for fixes in halving.fixes:
            totals_m[running] += fixes * self._costs_m(others_dbm, signals_dbm[running], fixes)
            ranked = running[np.argsort(totals_m[running])]
            running = np.union1d(0, ranked[: len(ranked) // _REDUCTION_FACTOR + 1])
        return options[ranked[0]], signals_dbm[ranked[0]]

    def _costs_m(self, others_dbm: Singles, options_dbm: Singles, fixes: int) -> Floats:
        costs_m = self.surrogate.errors_m(others_dbm, options_dbm, fixes)
        if self.coverage is None:
            return costs_m
        covered = self.surrogate.coverage(others_dbm, options_dbm, self.coverage.least_dbm)
        uncovered = np.maximum((1 - covered) - _UNCOVERED_MARGIN * (1 - self.coverage.share), 0)
        return costs_m + _METRES_PER_SHARE_UNCOVERED * uncovered
