"""The keys of a scenario that need no building, applied to measured scans."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from pydantic import Field, ValidationError

from localization.places import reference_points
from simulator.arrays import Floats, Ints, Mask
from simulator.changes import picked_aps
from simulator.draws import Draws, combine, lowest_share, name_keys, normal, uniform
from simulator.errors import InputError
from simulator.receiver import pick_devices, through_devices
from simulator.sampling import mislabel, numbered_points
from simulator.scans import Scans
from simulator.scenario.changes import Changes
from simulator.scenario.fields import Section, Seed, as_tuple
from simulator.scenario.measurement import Survey
from simulator.scenario.messages import explain_mistakes
from simulator.scenario.overrides import apply_overrides
from simulator.scenario.schema import Scenario
from simulator.scenario.source import Source
from wallwave.scoring.folds import fold_groups, has_several_walks, training_rows
from wallwave.scoring.sites import Site

KEYS = (
    *("changes.extra_noise_db", "changes.device", "changes.remove_aps", "changes.repower_aps"),
    *("survey.share", "survey.scans", "survey.mislabelled", "seed"),
)


class Perturbation(Section):
    """What is done to measured scans. By default, nothing."""

    seed: Seed = 0
    survey: Survey = Field(default_factory=Survey)
    changes: Changes = Field(default_factory=Changes)

    def with_overrides(self, overrides: Mapping[str, Any]) -> Self:
        changed = self
        for key, value in overrides.items():
            if key.partition(".")[0].partition("[")[0] in Scenario.model_fields.keys() - vars(self):
                raise _needs_a_building(key)
            try:
                changed = self.model_validate(apply_overrides(changed, {key: value})[0])
            except ValidationError as error:
                raise Source().error(*explain_mistakes(error, type(self))) from None
            for section in ("survey", "changes"):
                for name in getattr(changed, section).model_fields_set:
                    if f"{section}.{name}" not in KEYS:
                        raise _needs_a_building(max(key, f"{section}.{name}", key=len))
        return changed

    @property
    def most_scans(self) -> int | None:
        """At each place of the survey. A scenario's default number does not apply."""
        return self.survey.scans if "scans" in self.survey.model_fields_set else None

    @property
    def changes_the_survey(self) -> bool:
        return bool(self.survey.share < 1 or self.most_scans or self.survey.mislabelled.share)

    @property
    def is_random(self) -> bool:
        """Whether one trial differs from another."""
        changes, phones = self.changes, as_tuple(self.changes.device)
        picks = (*as_tuple(changes.remove_aps), *as_tuple(changes.repower_aps))
        spreads = [*(phone.offset_sd_db for phone in phones), *(pick.share for pick in picks)]
        return self.changes_the_survey or len(phones) > 1 or any([changes.extra_noise_db, *spreads])

    def applied_to_survey(self, site: Site, trial: int) -> Site:
        """With fewer places or walks, fewer scans at each, and some labelled wrongly."""
        if not self.changes_the_survey:
            return site
        draws, (places_m, place) = Draws(self.seed, trial), reference_points(site.survey.positions)
        spots = numbered_points(places_m[:, :2], np.zeros(len(places_m), dtype=np.int64))
        unit = fold_groups(site.survey) if has_several_walks(site.survey) else place
        keys = draws.keys("sparse survey", np.arange(unit.max() + 1))
        kept = lowest_share(keys, self.survey.share)[unit]
        is_surveyed = np.bincount(place, kept) > 0
        surveyed = mislabel(spots.take(is_surveyed), self.survey.mislabelled, draws)
        shift_m = np.zeros_like(places_m)
        shift_m[is_surveyed, :2] = surveyed.label_xy_m - surveyed.xy_m
        if self.most_scans:
            kept &= _run_of_scans(place, self.most_scans, draws)
        survey = replace(site.survey, positions=site.survey.positions + shift_m[place])
        if site.fold is None:
            return replace(site, survey=survey.take(kept))
        # What a fold would leak follows from where the scans were really taken.
        training = tuple(rows & kept for rows in training_rows(site.survey, site.fold))
        return replace(site, survey=survey, training=training)

    def applied_to_test(self, site: Site, trial: int, sensitivity_dbm: float) -> Site:
        """After the `changes`. A reading that falls below `sensitivity_dbm` is not heard."""
        changes, test, draws = self.changes, site.test, Draws(self.seed, trial)
        if not changes.model_fields_set:
            return site
        rss, names = test.rss.copy(), test.ap_names
        ap_keys = name_keys(names)
        for repower, ap in picked_aps(changes.repower_aps, "repower_aps", names, ap_keys, draws):
            rss[:, ap] += repower.by_db
        for _, ap in picked_aps(changes.remove_aps, "remove_aps", names, ap_keys, draws):
            rss[:, ap] = np.nan
        if phones := as_tuple(changes.device):
            visit = fold_groups(test)  # One phone takes all the scans of a place, or of a walk.
            phone = pick_devices(phones, draws.keys("test device", visit))
            deviation = normal(draws.keys("test offset", visit))
            rss = through_devices(rss[:, None], phones, phone, deviation)[:, 0]
        scan, column = heard = np.nonzero(~np.isnan(rss))
        keys = combine(draws.keys("test noise", scan), ap_keys[column])
        readings_dbm = rss[heard] + changes.extra_noise_db * normal(keys)
        if not (test.rss[heard] % 1).any():
            readings_dbm = np.rint(readings_dbm)
        rss[heard] = np.where(readings_dbm < sensitivity_dbm, np.nan, readings_dbm)
        return replace(site, test=_with_readings(test, rss))


def _run_of_scans(place: Ints, length: int, draws: Draws) -> Mask:
    """Successive scans at each place, from a random one on, as in a shorter stay.

    Scans picked one by one would differ more from each other than successive ones do.
    """
    counts, order = np.bincount(place), np.argsort(place, kind="stable")
    number = np.empty_like(place)
    number[order] = np.arange(len(place)) - np.repeat(np.cumsum(counts) - counts, counts)
    first = (uniform(draws.keys("first scan", np.arange(len(counts)))) * counts).astype(int)
    return (number - first[place]) % counts[place] < length


def _with_readings(scans: Scans, rss: Floats) -> Scans:
    age_s = None if scans.age_s is None else np.where(np.isnan(rss), np.nan, scans.age_s)
    return replace(scans, rss=rss, age_s=age_s)


def _needs_a_building(key: str) -> InputError:
    keys = ", ".join(KEYS)
    return InputError(f"{key} needs a simulated building; on measured scans the keys are {keys}")
