import asyncio
import base64
import io
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
from matplotlib import colormaps
from PIL import Image

import wallwave as ww
from tests.support import released
from wallwave.lab.editor import ap_edits, drawing, floor_edits, knobs, tools
from wallwave.lab.editor.bench import Bench, editable
from wallwave.lab.editor.uploads import open_plan, open_upload
from wallwave.lab.panels import panel_html
from wallwave.lab.worker import Worker

HALL = "building: {floors: [{outline: {rect: [0, 0, 20, 10]}}]}\naccess_points: [{at: [2, 8]}]\n"
CROWDED = """
building: {floors: [{outline: {rect: [0, 0, 20, 10]}}]}
access_points:
  - {at: [2, 8], second_band: 5, networks: 2}
  - {at: [10, 2]}
  - {name: Rogue, at: [18, 2], copies: AP1}
neighbours: [{at: [-15, 5]}]
changes: {remove_aps: [AP1], repower_aps: [{names: [AP1, AP2], by_db: 3}]}
"""
KNOBS = {knob.label: knob for group in knobs.KNOBS.values() for knob in group}


def bench_of(name, overrides=None):
    """Of an ideal building whose numbers are fixed."""
    return Bench.of(editable(released(name, overrides)))


def bench_from(text, overrides=None):
    return Bench.of(editable(ww.parse_scenario(text, overrides)))


def edit(bench, tool, *arguments, **options):
    return bench.edited(tool(bench.sim, *arguments, **options))


def piece_at(bench, point, floor=0):
    walls = bench.sim.building.floors[floor].walls
    return min(walls, key=lambda wall: np.linalg.norm(np.mean([wall.start, wall.end], 0) - point))


def wall_loss_db(bench, ap, at, floor=0):
    return bench.sim.budget(at, floor).wall_loss_db[0, bench.sim.ap_names.index(ap)]


@pytest.mark.parametrize(
    ("piece_m", "ap", "behind_m", "loss_db", "erased_db"),
    [
        ((6, 4), "AP1", (7, 3.5), 2, 0),  # A side that two rooms share.
        ((0, 10), "AP1", (-1, 3.5), 4, 2),  # A drawn wall, over a room's side.
        ((8, 17.5), "AP7", (8.1, 17.5), 4, 0),  # A free-standing screen.
        ((20, 8), "AP2", (21, 9), 20, 24),  # A metal door, behind a side of the concrete stairs.
    ],
)
def test_painting_and_erasing_any_kind_of_wall(piece_m, ap, behind_m, loss_db, erased_db):
    bench = bench_of("office")
    piece = piece_at(bench, piece_m)
    assert wall_loss_db(bench, ap, behind_m) == loss_db
    painted = edit(bench, floor_edits.paint, 0, piece, "glass")
    assert wall_loss_db(painted, ap, behind_m) == loss_db - piece.material.loss_db() + 1
    assert wall_loss_db(edit(bench, floor_edits.erase, 0, piece), ap, behind_m) == erased_db


def test_a_wall_replaces_the_stretch_that_it_is_drawn_along():
    glazed = edit(bench_of("office"), floor_edits.add_wall, 0, (2, 0), (4, 0), "glass")
    assert [wall_loss_db(glazed, "AP1", (x_m, -0.1)) for x_m in (1, 3, 5)] == [4, 1, 4]
    opened = edit(glazed, floor_edits.erase, 0, piece_at(glazed, (6, 4)))
    closed = edit(opened, floor_edits.add_wall, 0, (6, 3), (6, 4), "metal")
    assert [wall_loss_db(closed, "AP1", (6.1, y_m)) for y_m in (3.5, 6)] == [8, 0]


def test_erasing_a_wall_over_a_rooms_side_brings_back_the_side_and_its_door():
    bench = bench_of("office")
    covered = edit(bench, floor_edits.add_wall, 0, (0, 8), (6, 8), "concrete")
    assert [wall_loss_db(covered, "AP1", (x_m, 8.1)) for x_m in (2, 4.5)] == [12, 4]
    erased = edit(covered, floor_edits.erase, 0, piece_at(covered, (2, 8)))
    assert erased.sim.building.walls == bench.sim.building.walls


def test_a_wall_or_a_room_takes_its_doors_and_gaps_with_it():
    walled = edit(bench_from(HALL), floor_edits.add_wall, 0, (9, 0), (9, 10), "brick")
    walled = edit(walled, floor_edits.add_door, 0, (9, 8), 0.9, "wood")
    assert edit(walled, floor_edits.erase, 0, piece_at(walled, (9, 3))).sim.building.walls == ()
    roomy = edit(bench_from(HALL), floor_edits.add_room, 0, [(9, 9), (5, 5)], "", "brick")
    roomy = edit(roomy, floor_edits.add_door, 0, (5, 7), 0.9, "wood")
    roomy = edit(roomy, floor_edits.erase, 0, piece_at(roomy, (9, 7)))
    floor = edit(roomy, floor_edits.erase_room, 0, 0).scenario.building.floors[0]
    assert floor.rooms == floor.walls == floor.doors == ()


def test_a_door_is_moved_to_fit_its_wall_and_a_window_has_a_sill():
    bench = bench_from(HALL, {"conditions": "ideal"})
    bench = edit(bench, floor_edits.add_room, 0, [(5, 0), (9, 0), (9, 9), (5, 9)], "", "concrete")
    bench = edit(bench, floor_edits.add_door, 0, (5.1, 0.2), 1, "wood")
    bench = edit(bench, floor_edits.add_door, 0, (4.9, 8), 1.2, "glass", window=True)
    assert [door.at for door in bench.scenario.building.floors[0].doors] == [(5, 0.5), (5, 8)]
    through_db = bench.sim.budget([(5.1, 8, 1.2), (5.1, 8, 0.3)]).wall_loss_db
    assert through_db.ravel().tolist() == [1, 12]
    with pytest.raises(ww.InputError, match="corners in order"):
        floor_edits.set_outline(bench.sim, 0, [(0, 0), (9, 9), (9, 0), (0, 9)])


def test_one_storey_of_a_repeated_plan_is_edited_alone():
    bench = bench_from(HALL.replace("outline", "repeat: 3, outline"))
    edited = edit(bench, floor_edits.add_wall, 1, (5, 0), (5, 10), "brick")
    assert [len(plan.walls) for plan in edited.sim.building.floors] == [0, 1, 0]


@pytest.mark.parametrize("name", ["school", "mall", "office-later"])
def test_writing_a_scenario_out_changes_no_scan_and_neighbours_stay_neighbours(name):
    original = ww.Simulation(ww.load_scenario(name))
    downloaded = ww.Simulation(
        ww.parse_scenario(editable(original.scenario).to_yaml(defaults=False))
    )
    np.testing.assert_array_equal(downloaded.test().rss, original.test().rss)
    assert downloaded.own_ap_count == original.own_ap_count


@pytest.mark.parametrize("name", ["office", "school", "apartments", "mall"])
def test_every_slider_reads_back_what_it_set_and_every_switch_restores_the_scenario(name):
    bench = Bench.of(editable(ww.load_scenario(name)))
    for knob in (knob for knob in KNOBS.values() if knob.applies(bench.sim)):
        assert knob.read(knob.turned(bench, 3).sim) == 3
        was_on = bool(knob.read(bench.sim))
        if knob.usual is not None:
            flipped = knob.switched(bench, not was_on)
            assert bool(knob.read(flipped.sim)) != was_on
            assert knob.switched(flipped, was_on).scenario.to_data() == bench.scenario.to_data()


def test_a_term_that_is_switched_on_again_follows_the_band_and_the_conditions():
    bench = bench_of("school", {"conditions": "field"})
    for label in ("Floors", "Shadowing", "System loss"):
        bench = KNOBS[label].switched(KNOBS[label].switched(bench, False), True)
    bench = edit(bench, ap_edits.set_band, ["AP1"], "5")
    bench = bench.edited({"conditions": "ideal"})
    assert [KNOBS[label].read(bench.sim) for label in ("Floors", "Shadowing")] == [18, 4]
    assert KNOBS["System loss"].read(bench.sim) == 0
    assert KNOBS["System loss"].read(KNOBS["System loss"].switched(bench, True).sim) > 0


def test_the_noise_slider_shows_the_noise_of_beacons():
    bench = bench_from(HALL, {"access_points.0.band": "ble", "receiver.ap_noise_spread": 0})
    for shown in (bench, KNOBS["Scan noise"].turned(bench, 1)):
        assert KNOBS["Scan noise"].read(shown.sim) == shown.sim.scanner().ap_noise_db.item()


def test_a_model_that_ignores_materials_is_named_and_so_are_effects_without_a_slider():
    assert knobs.about_materials(bench_of("office").sim) == ""
    assert "tgax-residential charges any wall 5 dB" in knobs.about_materials(
        bench_of("apartments").sim
    )
    bench = bench_from(HALL, {"receiver": {"fading": "rayleigh", "noise_db": 1}})
    assert knobs.other_settings(bench) == ["fading: rayleigh"]


@pytest.mark.parametrize("name", ["AP1", "AP1-5GHz", "N1", None])
def test_both_maps_show_a_column_of_the_surveys_day(name):
    quiet = {
        "conditions": "ideal",
        "receiver": {"noise_db": 0, "step_db": 0, "sensitivity_dbm": -200},
    }
    bench = bench_from(CROWDED, quiet).looking(ap=name)
    for shown in (bench, replace(bench, one_scan=True)):
        map_dbm = drawing.map_dbm(shown)
        corner_m = np.array([20, 0]) + np.array([-10, 5]) / map_dbm.shape[::-1]
        mean_dbm = dict(zip(bench.sim.ap_names, bench.sim.mean_rss(corner_m)[0], strict=True))
        assert map_dbm[-1, -1] == pytest.approx(mean_dbm.get(name, max(mean_dbm.values())))


def test_the_map_after_a_drag_is_that_of_the_moved_scenario():
    bench = bench_from(CROWDED).looking(ap=None)
    for x_m in (4, 15):
        bench = tools.with_ap_moved(bench, "AP1", (x_m, 5), gesture=1)
        afresh = Bench.of(bench.scenario).looking(ap=None)
        np.testing.assert_allclose(drawing.map_dbm(bench), drawing.map_dbm(afresh))


def test_impostors_and_neighbours_are_drawn_moved_and_kept():
    bench = bench_from(CROWDED).choosing("Rogue")
    marks = drawing.signal_drawing(bench)["aps"]
    assert [mark["label"] for mark in marks if mark["foreign"]] == ["Rogue as AP1", "N1"]
    assert (bench.view.ap, bench.chosen_ap.name) == ("AP1", "Rogue")
    assert bench.looking(ap="AP2").choosing("AP1").chosen_ap.name == "AP1"
    bench = edit(edit(bench, ap_edits.change, "N1", at=(-5, 5)), ap_edits.add, 0, (5, 5))
    assert [ap.name for ap in bench.scenario.access_points] == ["AP1", "AP2", "Rogue", "AP3"]
    assert [(ap.name, ap.at) for ap in bench.scenario.neighbours] == [("N1", (-5, 5))]
    assert edit(bench, ap_edits.delete, "N1").scenario.neighbours == ()


def test_an_aps_name_and_band_change_wherever_the_scenario_has_them():
    bench = bench_from(CROWDED)
    renamed = edit(bench, ap_edits.rename, "AP1", "Hall")
    assert renamed.scenario.access_points[2].copies == "Hall"
    assert "Hall" in renamed.sim.world("test").silent
    assert edit(bench, ap_edits.delete, "AP1").sim.ap_names == ("AP2", "N1")
    swapped = edit(bench, ap_edits.set_band, ["AP1"], "5")
    assert "AP1-2.4GHz" in swapped.sim.ap_names
    beacon = edit(bench, ap_edits.set_band, ["AP2"], "ble")
    assert beacon.sim.access_points[1].radiated_dbm == 20


def test_messages_name_no_override():
    bench = bench_from(CROWDED)
    for mistake in ({"access_points.0.power_dbm": 500}, ap_edits.rename(bench.sim, "AP2", "N1")):
        with pytest.raises(ww.InputError, match=r"^access_points\[\d\]"):
            bench.edited(mistake)
    with pytest.raises(ww.InputError, match="Add another"):
        ap_edits.delete(bench_from(HALL).sim, "AP1")


def test_a_drag_is_one_step_and_a_new_edit_ends_the_redos():
    start = bench = bench_of("office")
    for gesture, x_m in ((1, 4), (1, 5), (2, 6), (2, 7)):
        bench = bench.edited(ap_edits.change(bench.sim, "AP1", at=(x_m, 3)), gesture)
    assert bench.undone().sim.access_points[0].at == (5, 3)
    assert bench.undone().undone().undone().scenario == start.scenario
    assert bench.undone().redone().scenario == bench.scenario
    assert bench.undone().edited({"seed": 9}).future == ()


def test_the_view_lets_go_of_what_is_gone():
    bench = bench_of("office")
    assert edit(bench, ap_edits.delete, "AP1").view.ap is None
    upstairs = bench.opened(bench_of("school").scenario).looking(floor=1)
    assert upstairs.undone().view.floor == 0


def test_the_map_is_the_right_way_up_on_the_fixed_scale():
    bench = bench_from(HALL, {"conditions": "ideal"})
    bench = bench.edited({"propagation.shadowing.sigma_db": 0, "access_points.0.power_dbm": 0})
    png = base64.b64decode(drawing.signal_drawing(bench)["image"].partition(",")[2])
    image = Image.open(io.BytesIO(png)).convert("RGB")
    friis_dbm = -40.18 - 20 * np.log10(np.linalg.norm([10 - 2, 2 - 8, 1.3]))
    wanted = tuple(map(int, colormaps["viridis"]((friis_dbm + 95) / 70, bytes=True)[:3]))
    assert image.getpixel((image.width // 2, image.height * 8 // 10)) == pytest.approx(
        wanted, abs=2
    )


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("methods: ['own.py:Method']", "cannot load code"),
        ("seed: !!python/name:math.pi", "only data"),
        ("neighbours: {count: 5000}", "over the lab's limit"),
    ],
)
def test_an_upload_is_only_data_of_bounded_size(more, message):
    with pytest.raises(ww.InputError, match=message):
        open_upload((HALL + more).encode(), "upload.yaml")


def test_an_upload_is_never_taken_for_a_path(tmp_path):
    (tmp_path / "secret.yaml").write_text(HALL)
    with pytest.raises(ww.InputError, match="has the keys building"):
        open_upload(str(tmp_path / "secret.yaml").encode(), str(tmp_path / "secret.yaml"))


def test_an_uploaded_robot_map_reads_no_picture_from_elsewhere(tmp_path):
    (tmp_path / "upload").mkdir()
    Image.new("L", (50, 50)).save(tmp_path / "private.png")
    robot_map = tmp_path / "upload/map.yaml"
    robot_map.write_text("image: ../private.png\nresolution: 0.05")
    with pytest.raises((ww.InputError, OSError)):
        open_plan([robot_map], {})
    assert "image: private.png" in robot_map.read_text()


def test_after_a_job_that_overruns_dies_or_raises_the_next_is_served():
    async def jobs(worker):
        with pytest.raises(ww.InputError, match="over the lab's limit"):
            await worker.do(time.sleep, 3600, limit_s=0.1)
        with pytest.raises(ww.InputError, match="ended the lab's worker"):
            await worker.do(sys.exit)
        with pytest.raises(ValueError, match="three"):
            await worker.do(int, "three")
        return await worker.do(abs, -3)

    worker = Worker()
    assert asyncio.run(jobs(worker)) == 3
    worker.stop()


def test_the_legend_of_many_methods_stays_in_its_figure(monkeypatch):
    methods = ["wknn", "knn", "multilateration", "bayes", "centroid"]
    figures = []
    monkeypatch.setattr(
        "wallwave.lab.panels.layered_svg", lambda figure, _: figures.append(figure) or b""
    )
    panel_html(bench_of("two-rooms", {"methods": methods}).scene, "fixes")
    (figure,) = figures
    figure.draw_without_rendering()
    legend = figure.axes[0].get_legend()
    assert len(legend.texts) == 5
    assert all(
        figure.bbox.count_contains(t.get_window_extent().corners()) == 4 for t in legend.texts
    )
