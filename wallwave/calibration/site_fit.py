"""The whole fit: the APs' places and the regression, in turn."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from simulator.arrays import Floats, Mask
from simulator.scans import Scans
from simulator.scenario.schema import Scenario
from simulator.simulation import Simulation
from wallwave.calibration.ap_places import UNLISTED, PlaceSearch, with_places
from wallwave.calibration.calibrated_scenario import calibrated_scenario
from wallwave.calibration.correspondence import Match
from wallwave.calibration.detection import Detection
from wallwave.calibration.links import build_links
from wallwave.calibration.parameters import Parameters, scenario_parameters
from wallwave.calibration.place_means import PlaceMeans
from wallwave.calibration.receiver_effects import ReceiverEffects
from wallwave.calibration.receiver_habits import receiver_habits, without_copies
from wallwave.calibration.regression import Fit
from wallwave.calibration.variogram import Variogram
from wallwave.display.progress import Progress

ROUNDS = 3
"""Of searching and fitting. They stop earlier if no AP moves."""
_FIRST_NUGGET_DB = 5.0
"""Wide, since the first search has only the scenario's own values to go by."""


@dataclass(frozen=True, eq=False)
class SiteFit:
    match: Match
    fresh: Scans
    """The matched scans, less the cached copies."""
    means: PlaceMeans
    search: PlaceSearch
    """The last one, which gave the `places`."""
    places: dict[str, Floats]
    fit: Fit
    estimates: Parameters
    scenario: Scenario
    """Without measured shadowing."""

    @classmethod
    def of(cls, match: Match, guessed: set[str], progress: Progress) -> Self:
        """`guessed` are the keys whose values only the conditions chose."""
        sim, receiver = match.sim, match.sim.scenario.receiver
        fresh, repeats = (
            without_copies(match.scans) if receiver.repeat_share else (match.scans, None)
        )
        gradual = sim.scenario.conditions == "field" and receiver.detection_width_db > 0
        means = PlaceMeans.of(fresh, ReceiverEffects.of(receiver), gradual=gradual)
        heard = {
            name for name, n in zip(means.ap_names, means.heard_count.T, strict=True) if n.any()
        }
        boxes = [(trust, [n for n in names if n in heard]) for trust, names in match.boxes]
        boxes = [box for box in boxes if box[1]]
        search = PlaceSearch(
            sim,
            means,
            [box for box in boxes if box[0] == UNLISTED],
            Variogram.initial(sim.world().spread(), _FIRST_NUGGET_DB),
            Detection(means.weakest_dbm, means.weakest_dbm, _FIRST_NUGGET_DB, dropout=0.1),
            np.zeros(len(means)),
            match.plain.scenario.propagation.antenna_sd_db,
        )
        rough = bool(search.boxes)  # While unlisted APs are still moving, a rough fit will do.
        site: Self | None = None
        for done in range(ROUNDS):
            progress(done, ROUNDS)
            places = search.places(np.ones(len(means), bool)) if search.boxes else {}
            moved = with_places(sim, places)
            if (
                site
                and not rough
                and np.array_equal(moved.ap_positions, with_places(sim, site.places).ap_positions)
            ):
                return replace(site, search=search, places=places)
            fit = _initial(match, moved, means, site.fit if site else None)
            if rough and done < ROUNDS - 1:
                fit = fit.converged(fit.prior, fit.used)
            else:
                fit = fit.with_selected_terms(guessed, _nugget_db(sim, means))
                box = np.unique(moved.world().ap_positions_m, axis=0, return_inverse=True)[1]
                fit = fit.with_robust_intervals(box)
            habits = receiver_habits(moved, fresh, means, fit, guessed, repeats)
            estimates = scenario_parameters(moved, means, fit, guessed, habits)
            scenario = calibrated_scenario(match.plain, sim, estimates)
            model = Simulation(scenario)
            scenario = with_places(model, places).scenario
            site = cls(match, fresh, means, search, places, fit, estimates, scenario)
            phones_db = means.phone_shares @ fit.estimate.values[fit.links.phones]
            search = replace(
                search,
                sim=model,
                boxes=boxes,
                variogram=fit.variogram,
                detection=fit.detection,
                phones_db=phones_db,
            )
        assert site is not None
        return site

    def refitted(self, used: Mask) -> Fit:
        """The fit to some of the places. They alone choose where the APs stand."""
        moved = with_places(self.match.sim, self.search.places(used))
        fit = _initial(self.match, moved, self.means, self.fit)
        prior = fit.prior.like(self.fit.prior)
        return fit.converged(prior, fit.links.valid & used[fit.links.place])


def _initial(match: Match, moved: Simulation, means: PlaceMeans, earlier: Fit | None) -> Fit:
    links = build_links(moved, means, match.plain.scenario.propagation.antenna_sd_db)
    fit = Fit.initial(moved, links, means)
    return fit.starting_from(earlier) if earlier else fit


def _nugget_db(sim: Simulation, means: PlaceMeans) -> float:
    """By the scenario: the SD of what near places do not share, and repeats do not remove."""
    local_db2 = sim.world().spread().sigma_db ** 2 * sim.scenario.propagation.shadowing.local_share
    noise_db2 = 0 if means.noise else sim.scenario.receiver.noise_db**2
    return float(np.sqrt(local_db2 + means.effects.place_variance_db2 + noise_db2))
