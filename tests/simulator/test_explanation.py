import numpy as np
import pytest

from simulator.propagation.models import MODELS
from tests.support import NO_SHADOWING, bundled, simulation, wall

SLABS = {
    "materials.brick": {"itu": "brick", "thickness_m": 0.12},
    "materials.concrete-floor": {"itu": "concrete", "thickness_m": 0.2},
}


@pytest.mark.parametrize("model", MODELS)
def test_the_items_sum_to_mean_rss_on_any_floor(model):
    sim = bundled("apartments", {"propagation.model": model, "access_points.count": 8} | SLABS)
    random = np.random.default_rng(0)
    for floor in range(4):
        point_m = random.uniform(0, [36, 18])
        expected = dict(zip(sim.ap_names, sim.mean_rss([point_m], floor)[0], strict=True))
        for link in sim.explain(point_m, floor):
            losses_db = link.distance_loss_db + sum(each.loss_db for each in link.obstacles)
            assert link.power_dbm - losses_db + link.shadowing_db == pytest.approx(
                expected.pop(link.ap)
            )
        assert not expected


def test_obstacles_come_in_order_with_their_places():
    walls = [wall(6, -1, 6, 1, material="brick", name="W"), wall(1, -1, 1, 1, material="glass")]
    (link,) = simulation(overrides=NO_SHADOWING, walls=walls, repeat=2).explain((8.5, 0), floor=1)
    found = [(o.kind, o.material, o.floor, o.loss_db) for o in link.obstacles]
    assert found == [
        ("wall", "glass", 0, 1),
        ("floor", "concrete-floor", 1, 15),
        ("wall", "brick", 1, 4),
    ]
    np.testing.assert_allclose(
        [o.at_m for o in link.obstacles], [(1, 0, 2.7), (2.5, 0, 3), (6, 0, 3.7)]
    )
