"""The error of weighted k-NN for many alternatives of one AP, the other APs staying as they are."""

import numba
import numpy as np

from simulator.arrays import Floats, Ints, Singles

NEIGHBOURS = 4
"""As in `wknn`."""


@numba.njit(nogil=True, cache=True, error_model="numpy")
def add_errors(
    shortlists: Ints,
    costs: Singles,
    survey_dbm: Singles,
    test_dbm: Singles,
    offsets_m: Singles,
    errors_m: Floats,
) -> None:
    """Add each fix's error to `errors_m` (alternatives,).

    For each fix, `shortlists` and `costs` hold the RPs in order of their squared distance over the
    other APs, and `offsets_m` where they lie from the truth. `survey_dbm` is (alternatives, RPs)
    and `test_dbm` (alternatives, fixes).
    """
    count = min(NEIGHBOURS, shortlists.shape[1])
    best_cost, best = np.empty(count, np.float32), np.zeros(count, np.int64)
    for fix in range(len(shortlists)):
        for option in range(len(errors_m)):
            best_cost[:] = np.inf
            for rank in range(shortlists.shape[1]):
                # One more AP can only add to a cost, so no later RP can be a neighbour.
                if costs[fix, rank] >= best_cost[count - 1]:
                    break
                gap_db = survey_dbm[option, shortlists[fix, rank]] - test_dbm[option, fix]
                cost, slot = costs[fix, rank] + gap_db * gap_db, count - 1
                if cost < best_cost[slot]:
                    while slot and cost < best_cost[slot - 1]:
                        best_cost[slot], best[slot] = best_cost[slot - 1], best[slot - 1]
                        slot -= 1
                    best_cost[slot], best[slot] = cost, rank
            x_m = y_m = z_m = total = 0.0
            for slot in range(count):
                weight = 1 / np.sqrt(best_cost[slot] + np.float32(1e-6))
                x_m += weight * offsets_m[fix, best[slot], 0]
                y_m += weight * offsets_m[fix, best[slot], 1]
                z_m += weight * offsets_m[fix, best[slot], 2]
                total += weight
            errors_m[option] += np.sqrt(x_m * x_m + y_m * y_m + z_m * z_m) / total
