"""Areas, sampling, generators and layouts."""

import numpy as np
import pytest
import shapely
from scipy import stats
from scipy.spatial.distance import pdist

import wallwave as ww
from simulator.cautions import model_cautions, plan_cautions
from tests.support import RELEASED, bundled, simulation, wall

KINDS = ["office", "school", "apartment", "warehouse", "mall"]


def generated(kind, trial=0, aps=None, **sizes):
    data = {"building": {"generate": {"kind": kind, **sizes}}, "access_points": aps or {"count": 4}}
    return ww.Simulation(ww.Scenario.from_data(data), trial)


def area_m2(**floor):
    return simulation(outline=None, **floor).building.floors[0].area.area


def test_without_an_outline_the_area_is_rooms_and_corridors_or_the_hull():
    assert area_m2(rooms=[{"rect": [0, 0, 20, 5]}, {"rect": [0, 8, 20, 12]}]) == pytest.approx(240)
    assert area_m2(rooms=[{"rect": [0, 0, 30, 5]}, {"rect": [0, 5, 5, 30]}]) == pytest.approx(275)
    assert area_m2(walls=[wall(0, 0, 10, 0), wall(0, 0, 0, 6)]) == pytest.approx(30)


@pytest.mark.parametrize("name", sorted(path.stem for path in RELEASED.iterdir()))
def test_points_lie_inside_and_off_the_walls(name):
    sim = bundled(name, {"survey.scans": 1})
    for scans in (sim.survey(), sim.test()):
        plan, points = sim.building.floors[0], shapely.points(scans.positions[scans.floor == 0, :2])
        assert shapely.dwithin(plan.area, points, 0).all()
        assert not shapely.dwithin(shapely.multilinestrings(plan.wall_ends), points, 0.1).any()
        assert scans.positions.shape[1] == (3 if len(sim.building.floors) > 1 else 2)


def test_test_points_are_uniform_round_a_courtyard():
    outline = {"rect": [0, 0, 30, 30], "holes": [[[10, 10], [20, 10], [20, 20], [10, 20]]]}
    xy_m = simulation(overrides={"test.points": 16_000}, outline=outline).test().positions
    counts = np.histogram2d(*xy_m.T, bins=6, range=[(0, 30)] * 2)[0]
    assert not counts[2:4, 2:4].any()
    assert stats.chisquare(counts[counts > 0]).pvalue > 0.001


def test_the_grid_steps_off_walls_and_keeps_a_narrow_corridor():
    sim = simulation(outline={"rect": [0, 0, 10, 10]}, walls=[wall(0, 3, 10, 3), wall(0, 5, 10, 5)])
    assert np.unique(sim.survey_points()[:, 1]).tolist() == [1, 3.25, 5.25, 7, 9]


def test_floors_have_heights_and_rooms():
    survey = simulation(
        repeat=3, height_m=4, rooms=[{"name": "Lab", "rect": [0, 0, 4, 4]}]
    ).survey()
    np.testing.assert_allclose(survey.positions[:, 2], 4 * survey.floor + 1.2)
    in_lab = ((survey.positions[:, :2] > 0) & (survey.positions[:, :2] < 4)).all(axis=1)
    np.testing.assert_array_equal(survey.room, np.where(in_lab, "Lab", ""))


def test_survey_faults():
    def survey(**settings):
        return bundled("office", {"survey": {"scans": 1, **settings}}).survey()

    whole, half, fifth = survey(), survey(share=0.5), survey(share=0.2)
    assert (len(whole), len(half), len(fifth)) == (200, 100, 40)
    assert {*map(tuple, fifth.positions)} < {*map(tuple, half.positions)}
    assert set(survey(only="corridors").room) == {""}
    assert "" not in survey(only="rooms").room
    assert survey(points=[[1, 2], [3, 4, 0]]).positions.tolist() == [[1, 2], [3, 4]]
    wrong = survey(mislabelled={"share": 0.1, "by_m": 3})
    off_m = np.linalg.norm(wrong.positions - whole.positions, axis=1)
    assert sorted(off_m) == pytest.approx([0] * 180 + [3] * 20)
    np.testing.assert_array_equal(wrong.rss, whole.rss)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "sizes",
    [{}]
    + [{"width_m": w, "depth_m": d} for w, d in ((33, 71), (20, 26), (30, 8), (8, 30), (8, 8))],
)
def test_every_generated_room_can_be_walked_to(kind, sizes):
    for trial in range(2):
        sim = generated(kind, trial, **sizes)
        plan = sim.building.floors[0]
        solid = [shapely.LineString([w.start, w.end]) for w in plan.walls if w.kind != "door"]
        walkable = plan.area.difference(shapely.union_all(shapely.buffer(solid, 0.2)))
        assert shapely.get_num_geometries(walkable) == 1
        assert all(walkable.intersects(room.shape) for room in plan.rooms)
        assert not plan_cautions(sim)


@pytest.mark.parametrize("kind", KINDS)
def test_generators_are_seeded(kind):
    def walls(trial, **settings):
        return generated(kind, trial, **settings).building.walls

    assert walls(0) == walls(0) != walls(1)
    assert walls(0, seed=5) == walls(1, seed=5)


@pytest.mark.parametrize("name", ["school", "office-later", "warehouse"])
def test_a_plain_scenario_gives_the_same_scans(name):
    sim = bundled(name)
    text = sim.plain_scenario().to_yaml(defaults=False)
    assert "generate" not in text and "count" not in text
    np.testing.assert_array_equal(ww.Simulation(ww.parse_scenario(text)).test().rss, sim.test().rss)


def test_layouts():
    def places_m(layout, count):
        return generated("office", aps={"count": count, "layout": layout}).ap_positions[:, :2]

    grid_m = [(x, y) for y in (5, 15) for x in (5, 15, 25, 35)]
    np.testing.assert_allclose(places_m("grid", 8), grid_m, atol=0.4)
    np.testing.assert_allclose(
        places_m("corridor", 4), [(5, 10), (15, 10), (25, 10), (35, 10)], atol=0.5
    )
    edge = shapely.box(0, 0, 40, 20).boundary
    assert shapely.dwithin(edge, shapely.points(places_m("perimeter", 9)), 1.3).all()
    np.testing.assert_array_equal(places_m("random", 9)[:4], places_m("random", 4))


def test_aps_along_branching_corridors_do_not_pair_up():
    sim = generated("office", aps={"count": 36, "layout": "corridor"}, width_m=120, depth_m=57)
    assert pdist(sim.ap_positions).min() > 5


def test_aps_are_shared_between_floors_and_neighbours_stand_outside():
    sim = bundled("apartments")
    assert np.bincount(sim.world().ap_floor[:32]).tolist() == [8] * 4
    outside_m = shapely.distance(
        sim.building.floors[0].area, shapely.points(sim.ap_positions[32:, :2])
    )
    assert len(outside_m) == 8 and ((outside_m > 9.9) & (outside_m < 20.1)).all()


@pytest.mark.parametrize(
    ("floor", "words"),
    [
        ({"walls": [wall(5, 0, 5, 5), wall(5.2, 0, 5.2, 5)]}, "count as two"),
        ({"walls": [wall(0, 0, 9, 0), wall(4, 0.08, 4, 5)]}, "just misses"),
        ({"outline": {"rect": [10, 10, 20, 20]}}, "outside the building: AP1"),
        ({"rooms": [{"rect": [0, 0, 5, 5]}, {"rect": [3, 3, 9, 9]}]}, "rooms overlap"),
        ({"walls": [wall(0, 0, 9, 0)], "doors": [{"at": [4, 0], "width_m": 90}]}, "past the end"),
    ],
)
def test_near_misses_are_pointed_out(floor, words):
    sim = simulation(**floor)
    (caution,) = plan_cautions(sim) + model_cautions(sim)
    assert words in caution


def test_a_long_wall_takes_thousands_of_doors():
    doors = [{"at": [x + 0.5, 0], "width_m": 0.5} for x in range(3000)]
    sim = simulation(outline={"rect": [0, -1, 3000, 1]}, walls=[wall(0, 0, 3000, 0)], doors=doors)
    assert [piece.kind for piece in sim.building.walls] == ["wall", *["door", "wall"] * 3000]


def test_a_deep_stack_of_walls_is_refused():
    stack = [wall(-10, 0, n / 200, 0) for n in range(3000)]
    assert len(simulation(walls=stack[:100]).building.walls) == 100
    with pytest.raises(ww.InputError, match="walls lie on each other"):
        simulation(walls=stack)


def test_scans_at_points_with_a_height_are_on_that_floor():
    sim = bundled("school")
    upstairs = sim.scan_at([(20, 4)], floor=1)
    np.testing.assert_array_equal(sim.scan_at(upstairs.positions).rss, upstairs.rss)
