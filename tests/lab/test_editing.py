import asyncio
import base64
import io
import time

import numpy as np
import pytest
from matplotlib import colormaps
from PIL import Image

import wallwave as ww
from wallwave.lab.editor import drawing, edits, knobs
from wallwave.lab.editor.bench import Bench, editable
from wallwave.lab.editor.uploads import open_upload
from wallwave.lab.worker import Worker

HALL = "building: {floors: [{outline: {rect: [0, 0, 20, 10]}}]}\naccess_points: [{at: [2, 8]}]\n"


def bench_of(name):
    return Bench.of(editable(ww.load_scenario(name)))


def piece_at(bench, point, floor=0):
    walls = bench.sim.building.floors[floor].walls
    return min(walls, key=lambda wall: np.linalg.norm(np.mean([wall.start, wall.end], 0) - point))


def wall_loss_db(bench, ap, at, floor=0):
    return bench.sim.budget(at, floor).wall_loss_db[0, bench.sim.ap_names.index(ap)]


@pytest.mark.parametrize(
    ("piece_m", "ap", "behind_m", "loss_db"),
    [
        ((6, 4), "AP1", (7, 3.5), 2),  # A side that two rooms share.
        ((0, 10), "AP1", (-1, 3.5), 4),  # A drawn wall, over a room's side.
        ((8, 17.5), "AP7", (8.1, 17.5), 4),  # A free-standing screen.
        ((24, 8), "AP3", (23.5, 8.75), 4),  # A door.
    ],
)
def test_painting_and_erasing_any_kind_of_wall(piece_m, ap, behind_m, loss_db):
    bench = bench_of("office")
    assert wall_loss_db(bench, ap, behind_m) == loss_db
    painted = bench.edited(edits.paint(bench.sim, 0, piece_at(bench, piece_m), "glass"))
    assert wall_loss_db(painted, ap, behind_m) == 1
    for before in (bench, painted):
        erased = before.edited(edits.erase(before.sim, 0, piece_at(before, piece_m)))
        assert wall_loss_db(erased, ap, behind_m) == 0
        redrawn = erased.edited(
            edits.add_wall(erased.sim, 0, *piece_at(bench, piece_m)[:2], "metal")
        )
        assert wall_loss_db(redrawn, ap, behind_m) == 8


def test_a_wall_takes_its_door_with_it():
    walls = "walls: [{from: [9, 0], to: [9, 10]}], doors: [{at: [9, 8]}], outline"
    bench = Bench.of(open_upload(HALL.replace("outline", walls).encode(), "hall.yaml"))
    erased = bench.edited(edits.erase(bench.sim, 0, piece_at(bench, (9, 3))))
    assert erased.sim.building.walls == ()


def test_one_storey_of_a_repeated_plan_is_edited_alone():
    bench = Bench.of(open_upload(HALL.replace("outline", "repeat: 3, outline").encode(), "h.yaml"))
    edited = bench.edited(edits.add_wall(bench.sim, 1, (5, 0), (5, 10), "brick"))
    assert [len(plan.walls) for plan in edited.sim.building.floors] == [0, 1, 0]


@pytest.mark.parametrize("name", ["school", "mall", "office-later"])
def test_writing_a_generated_scenario_out_changes_no_scan(name):
    downloaded = ww.parse_scenario(bench_of(name).scenario.to_yaml(defaults=False))
    original = ww.Simulation(ww.load_scenario(name))
    np.testing.assert_array_equal(ww.Simulation(downloaded).test().rss, original.test().rss)


@pytest.mark.parametrize("name", ["office", "school", "mall"])
def test_every_slider_reads_back_what_it_set(name):
    bench = bench_of(name)
    for knob in (knob for group in knobs.KNOBS.values() for knob in group):
        if knob.applies(bench.sim):
            assert knob.read(bench.edited(knob.overrides(bench.sim, 3)).sim) == 3
    moved = bench.edited(knobs.set_band(bench.sim, "5"))
    assert knobs.band_of(moved.sim) == "5"
    np.testing.assert_array_equal(moved.sim.world().power_dbm, bench.sim.world().power_dbm)


def test_a_drag_is_one_step_and_a_new_edit_ends_the_redos():
    start = bench = bench_of("office")
    for gesture, x_m in ((1, 4), (1, 5), (2, 6), (2, 7)):
        bench = bench.edited(edits.move_ap(0, (x_m, 3)), gesture)
    assert bench.undone().sim.access_points[0].at == (5, 3)
    assert bench.undone().undone().undone().scenario == start.scenario
    assert bench.undone().redone().scenario == bench.scenario
    assert bench.undone().edited({"seed": 9}).future == ()


def test_the_view_lets_go_of_what_is_gone():
    bench = bench_of("office")
    assert bench.edited(edits.delete_ap(bench.sim, "AP1")).view.ap is None
    upstairs = bench.opened(bench_of("school").scenario).looking(floor=1)
    assert upstairs.undone().view.floor == 0


def test_the_map_is_the_right_way_up_on_the_fixed_scale():
    bench = Bench.of(open_upload(HALL.encode(), "hall.yaml"))
    bench = bench.edited({"propagation.shadowing.sigma_db": 0, "access_points.0.power_dbm": 0})
    png = base64.b64decode(drawing.signal_drawing(bench)["image"].partition(",")[2])
    image = Image.open(io.BytesIO(png)).convert("RGB")
    friis_dbm = -40.18 - 20 * np.log10(np.linalg.norm([10 - 2, 2 - 8, 1.3]))
    wanted = colormaps["viridis"]((friis_dbm + 95) / 70, bytes=True)[:3]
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


def test_a_job_that_overruns_is_stopped_and_the_next_is_served():
    async def two_jobs(worker):
        with pytest.raises(ww.InputError, match="over the lab's limit"):
            await worker.do(time.sleep, 3600, limit_s=0.1)
        return await worker.do(abs, -3)

    worker = Worker()
    assert asyncio.run(two_jobs(worker)) == 3
    worker.stop()
