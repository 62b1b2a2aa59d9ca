"""The floor plan as people meet it. One server and one browser serve this whole file."""

import http.client
import json
import re
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from PIL import Image, ImageDraw

import wallwave as ww
from tests.support import RELEASED, released

pytest.importorskip("nicegui")
expect = pytest.importorskip("playwright.sync_api").expect

from benchmarks._lab import OFFICE_M, pixel, running_lab  # noqa: E402
from wallwave.lab.editor.tools import TOOLS  # noqa: E402

NASTY = "<img src=x onerror=alert(1)>{{7*7}}$x^"


def wallwave(*arguments, cwd):
    command = [sys.executable, "-m", "wallwave", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """It starts with an ideal office, whose numbers are fixed."""
    folder = tmp_path_factory.mktemp("lecturer")
    with running_lab(str(RELEASED / "office.yaml"), cwd=folder) as served_at:
        yield served_at
    assert not any(folder.iterdir()), "the lab wrote into the folder"


@pytest.fixture
def plan(page, address):
    page.goto(address)
    page.wait_for_selector(".map")
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def take(page, tool):
    press(page, tool)
    key = next(key for key, each in TOOLS.items() if each.label == tool)
    expect(page.locator(".hint").first).to_have_text(TOOLS[key].hint)
    expect(page.locator(".plan")).to_have_attribute("data-tool", key)


def choose(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()
    expect(page.get_by_role("option")).to_have_count(0)


def drag(page, start_m, end_m, size_m=OFFICE_M, button="left"):
    start, end = pixel(page, *start_m, size_m), pixel(page, *end_m, size_m)
    page.mouse.move(*start)
    page.mouse.down(button=button)
    page.mouse.move(*end, steps=4)
    page.mouse.up(button=button)


def start_anew(page, name, size_m):
    press(page, "New")
    page.get_by_label("Name", exact=True).fill(name)
    for label, metres in zip(("Width (m)", "Depth (m)"), size_m, strict=True):
        page.get_by_role("dialog").get_by_label(label, exact=True).fill(str(metres))
    press(page, "Create")
    expect(page.locator(".title")).to_have_text(name)
    expect(page.locator(".wall")).to_have_count(0)
    expect(page.locator(".q-dialog")).to_have_count(0)


def download(page, folder):
    with page.expect_download() as started:
        press(page, "Download YAML")
    started.value.save_as(folder / "edited.yaml")
    return ww.load_scenario(folder / "edited.yaml")


def assert_scores_as_run_does(page, folder):
    """Returns the downloaded scenario."""
    press(page, "Score")
    methods = page.get_by_role("combobox", name="Methods")
    methods.click()
    page.get_by_role("option", name="auto", exact=True).click()
    expect(methods).to_have_value("wknn, fcm-rdfl, kpca-apc-ml")
    page.keyboard.press("Escape")
    press(page, "Score it")
    expect(page.locator(".score img")).to_have_count(2)
    scenario = download(page, folder)
    scores = json.loads(wallwave("run", "edited.yaml", "--json", cwd=folder).stdout)["methods"]
    shown = [row.split("\t") for row in page.locator(".summary tbody tr").all_inner_texts()]
    assert shown == [
        [method, *(f"{score[key]:.2f}" for key in ("mean_m", "median_m", "p90_m"))]
        for method, score in scores.items()
    ]
    return scenario


def test_methods_follow_a_drawn_route(plan, tmp_path):
    take(plan, "Route")
    press(plan, "Walk")
    plan.get_by_role("combobox", name="Follow with").click()
    plan.get_by_role("option", name="auto-track", exact=True).click()
    plan.keyboard.press("Escape")
    expect(plan.get_by_role("option")).to_have_count(0)
    for count, at_m in enumerate([(3, 5), (10, 5), (10, 10)], start=1):
        plan.mouse.click(*pixel(plan, *at_m))
        expect(plan.locator(".waypoint")).to_have_count(count)
    plan.mouse.click(*pixel(plan, 20, 20.8))
    expect(plan.locator(".toast")).to_contain_text("outside the floor")

    result = ww.run(download(plan, tmp_path), ["wknn", "kalman"])
    means = [f"{result.metrics[name]['mean_m']:.2f}" for name in ("wknn", "kalman")]
    expect(plan.locator(".following tbody td:nth-child(2)")).to_have_text(means)
    expect(plan.locator(".walkers output")).to_have_text(f"{result.test.time_s[-1]:g} s")
    expect(plan.locator(".walkers button")).to_have_text("Play")
    for name, end_m in (("walker", (10, 10)), ("kalman", result.positions["kalman"][-1])):
        box = plan.locator(f".walkers [data-name={name}] circle").bounding_box()
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        assert middle == pytest.approx(pixel(plan, *end_m), abs=3)

    press(plan, "Clear the route")
    expect(plan.locator(".walkers, .waypoint")).to_have_count(0)
    assert download(plan, tmp_path).test == released("office").test


def rss_cell(page, ap):
    row = page.locator(".budget tr", has=page.get_by_role("cell", name=ap, exact=True))
    return row.locator("td").nth(-2)


def rss_text(at, ap=0, **overrides):
    return f"{ww.Simulation(released('office', overrides)).mean_rss(at)[0, ap]:.1f}"


def upload(page, text, name="mine.yaml"):
    file = {"name": name, "mimeType": "text/yaml", "buffer": text.encode()}
    press(page, "Open")
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Your own scenario").click()
    chooser.value.set_files(file)


def test_dragging_an_ap_changes_the_map_and_the_rss_in_this_tab_only(plan, context, address):
    before, after = rss_text([20, 10]), rss_text([20, 10], **{"access_points.AP1.at": [16, 10]})
    expect(rss_cell(plan, "AP1")).to_have_text(before)
    image = plan.locator(".map").get_attribute("src")
    drag(plan, (3, 3.5), (16, 10))
    expect(rss_cell(plan, "AP1")).to_have_text(after)
    expect(plan.locator(".map")).not_to_have_attribute("src", image)
    assert float(after) > float(before) + 10

    with context.new_page() as other:
        other.goto(address)
        expect(rss_cell(other, "AP1")).to_have_text(before)
    plan.reload()
    expect(rss_cell(plan, "AP1")).to_have_text(after)
    press(plan, "Undo")
    expect(rss_cell(plan, "AP1")).to_have_text(before)
    expect(plan.get_by_role("button", name="Undo")).to_be_disabled()


def test_a_wall_costs_exactly_its_loss(plan, tmp_path):
    clear_dbm = float(rss_text([20, 10], ap=4))
    take(plan, "Wall")
    drag(plan, (14.1, 8.1), (13.9, 11.9))
    expect(rss_cell(plan, "AP5")).to_have_text(f"{clear_dbm - 12:.1f}")
    plan.keyboard.press("Control+z")
    expect(rss_cell(plan, "AP5")).to_have_text(f"{clear_dbm:.1f}")
    press(plan, "Redo")
    expect(rss_cell(plan, "AP5")).to_have_text(f"{clear_dbm - 12:.1f}")

    take(plan, "Paint")
    choose(plan, "Material", "brick")
    plan.mouse.click(*pixel(plan, 14, 11))
    expect(rss_cell(plan, "AP5")).to_have_text(f"{clear_dbm - 4:.1f}")
    take(plan, "Add AP")
    plan.mouse.dblclick(*pixel(plan, 20, 4))
    expect(rss_cell(plan, "AP11")).to_be_visible()
    take(plan, "Erase")
    plan.locator(".ap[data-name=AP2]").click()
    expect(rss_cell(plan, "AP2")).to_have_count(0)
    assert plan.locator(".ap").count() == 10, "a double click adds one AP"

    drawn = download(plan, tmp_path).to_yaml(defaults=False)
    assert "{from: [14, 8], to: [14, 12], material: brick}" in drawn


def test_a_flat_with_doors_is_drawn_from_nothing_and_scores_as_run_does(plan, tmp_path):
    size_m = (12, 8)

    def click(*places_m):
        for place_m in places_m:
            plan.mouse.click(*pixel(plan, *place_m, size_m))

    start_anew(plan, "Flat", size_m)
    take(plan, "Room")
    plan.get_by_label("Room name").fill("Kitchen")
    drag(plan, (0, 0), (5, 4), size_m)
    drag(plan, (5, 4), (0, 8), size_m)
    corners_m = ((5, 0), (12, 0), (12, 5), (9, 8), (5, 8))
    click(*corners_m, corners_m[0])
    expect(plan.locator(".room")).to_have_text(["Kitchen", "Room 2", "Room 3"])
    take(plan, "Door")
    click((5, 2), (5, 6))
    take(plan, "Window")
    click((2, 0))
    expect(plan.locator(".door")).to_have_count(3)
    take(plan, "Add AP")
    click((10, 1), (8, 7), (1, 7))
    name = plan.get_by_label("AP name")
    expect(name).to_have_value("AP4")
    name.fill("Router")
    name.press("Enter")
    expect(rss_cell(plan, "Router")).to_be_visible()
    plan.get_by_label("Power (dBm)").fill("14")
    choose(plan, "Band", "5 GHz")
    take(plan, "Outline")
    click((0, 0), *corners_m[1:4], (0, 8), (0, 0))
    expect(plan.locator(".title.unsaved")).to_be_visible()

    flat = assert_scores_as_run_does(plan, tmp_path)
    expect(plan.locator(".title.unsaved")).to_have_count(0)
    (floor,) = ww.Simulation(flat).building.floors
    assert flat.conditions == "field" and floor.area.area == 12 * 8 - 3 * 3 / 2
    assert [room.shape.area for room in floor.rooms] == [20, 20, 7 * 8 - 3 * 3 / 2]
    doors = [(door.at, door.material) for door in flat.building.floors[0].doors]
    assert doors == [((5, 2), "wood"), ((5, 6), "wood"), ((2, 0), "glass")]
    router = flat.access_points[-1]
    assert (router.name, router.at, router.power_dbm, router.band) == ("Router", (1, 7), 14, "5")


def test_a_picture_is_scaled_by_two_points_and_traced(plan, tmp_path):
    """The picture has 50 pixels to the metre, and shows a room of 12 x 6 m."""
    picture = Image.new("L", (800, 500), "white")
    ImageDraw.Draw(picture).rectangle((100, 100, 700, 400), outline="black", width=3)
    picture.save(tmp_path / "sketch.png")
    Image.new("1", (8000, 8000)).save(tmp_path / "huge.png")

    def click(x_px, y_px):
        box = plan.locator(".picture").bounding_box()
        plan.mouse.click(
            box["x"] + box["width"] * x_px / 800, box["y"] + box["height"] * y_px / 500
        )

    start_anew(plan, "Traced", (20, 15))
    take(plan, "Picture")
    plan.locator(".panel [type=file]").set_input_files(tmp_path / "huge.png")
    expect(plan.locator(".toast")).to_contain_text("huge.png is over the lab's limit")
    plan.locator(".panel [type=file]").set_input_files(tmp_path / "sketch.png")
    click(100, 400)
    click(700, 400)
    plan.get_by_label("Between these points").fill("12")
    press(plan, "Scale")
    plan.reload()
    take(plan, "Wall")
    for corner_px in ((100, 400), (700, 400), (700, 100)):
        click(*corner_px)
    expect(plan.locator(".wall")).to_have_count(2)

    traced = download(plan, tmp_path)
    walls = [(wall.start, wall.end) for wall in traced.building.floors[0].walls]
    assert walls == [((2, 2), (14, 2)), ((14, 2), (14, 8))]
    assert "sketch" not in traced.to_yaml()


def test_zoom_and_pan_keep_places_and_an_ap_out_of_view_can_be_erased(plan):
    take(plan, "Add AP")
    before = pixel(plan, 30, 5)
    plan.mouse.move(*before)
    plan.mouse.wheel(0, -300)
    plan.wait_for_function("document.querySelector('.map').width > innerWidth * 0.7")
    assert pixel(plan, 30, 5) == pytest.approx(before, abs=2)
    drag(plan, (30, 5), (28, 6), button="right")
    assert pixel(plan, 32, 4) == pytest.approx(before, abs=2)
    plan.mouse.click(*pixel(plan, 31, 6))
    expect(plan.locator(".ap[data-name=AP11] title")).to_have_text("AP11, at 31, 6")

    hall = "building: {floors: [{outline: {rect: [0, 0, 9, 6]}}]}\n"
    upload(plan, hall + "access_points: [{at: [2, 2]}, {at: [90, 3]}]\nneighbours: {count: 1}")
    expect(plan.locator(".ap.far")).to_have_count(2)
    take(plan, "Erase")
    for name in ("N1", "AP2"):
        plan.locator(f".ap[data-name={name}] circle").click(force=True)
        expect(rss_cell(plan, name)).to_have_count(0)


def test_a_lesson_brings_its_sliders_state_at_each_visit_and_a_reload_keeps_edits(page, address):
    for _ in range(2):
        page.goto(f"{address}/?lesson=4&position=1-0")
        expect(page.locator(".settings")).to_contain_text("scans averaged")
        expect(page.locator(".knob", has_text="Distance")).to_contain_text("exponent 2")
        page.get_by_role("switch", name="Distance").click()
        expect(page.locator(".title.unsaved")).to_be_visible()
        page.reload()
        expect(page.locator(".knob", has_text="Distance")).to_contain_text("off")


def test_it_opens_what_import_reads(plan, tmp_path):
    walls = "x1,y1,x2,y2\n0,0,12000,0\n12000,0,12000,8000\n0,8000,0,0\n"
    upload(plan, "nonsense", "hut.dwg")
    expect(plan.locator(".toast")).to_contain_text(re.compile("^hut.dwg: DWG files are not read"))
    upload(plan, walls, "hut.csv")
    plan.get_by_label("Unit of the drawing").fill("mm")
    press(plan, "Open it")
    expect(plan.locator(".title.unsaved")).to_have_text("hut")
    (tmp_path / "hut.csv").write_text(walls)
    assert (
        download(plan, tmp_path).building
        == ww.import_plan(tmp_path / "hut.csv", units="mm").scenario.building
    )


def test_a_drawing_outlives_the_server_and_the_tab(context):
    with context.new_page() as page:
        with running_lab("distance") as address:
            page.goto(address)
            start_anew(page, "Shed", (12, 8))
            take(page, "Room")
            drag(page, (1, 1), (5, 4), (12, 8))
            page.wait_for_function("localStorage['wallwave work Shed']?.includes('Room 1')")
        with running_lab("distance", port=urlsplit(address).port):
            expect(page.locator(".toast")).to_have_text("Shed was brought back from this browser.")
            expect(page.locator(".room")).to_have_text("Room 1")
            with context.new_page() as other:
                other.goto(address)
                press(other, "Open")
                other.get_by_text("Shed, not downloaded").click()
                expect(other.locator(".title.unsaved")).to_have_text("Shed")


def test_switches_and_sliders_set_terms_and_a_click_inspects_a_spot(plan):
    plan.mouse.click(*pixel(plan, 27, 15))
    plan.get_by_role("switch", name="Walls").click()
    no_walls = {"propagation.wall_loss_scale": 0}
    expect(rss_cell(plan, "AP1")).to_have_text(rss_text([27, 15], **no_walls))
    plan.get_by_role("switch", name="Walls").click()
    plan.locator("[data-key='propagation.exponent'] .q-slider").click()
    press(plan, "5 GHz")
    changes = {"propagation.exponent": 2.5, "access_points.*.band": 5}
    expect(rss_cell(plan, "AP1")).to_have_text(rss_text([27, 15], **changes))

    expect(plan.get_by_alt_text("Histogram")).to_be_visible()
    press(plan, "Position")
    expect(plan.get_by_alt_text("Where each method puts")).to_be_visible()
    assert plan.evaluate("document.documentElement.scrollHeight <= innerHeight")


def test_the_conditions_switch_moves_the_sliders_and_names_what_it_leaves(plan):
    shadowing = plan.locator("[data-key='propagation.shadowing.sigma_db']")
    press(plan, "field")
    field = released("office", {"conditions": "field"})
    expect(shadowing).to_contain_text(f"σ {field.propagation.shadowing.sigma_db:g} dB")
    expect(rss_cell(plan, "AP1")).to_have_text(rss_text([20, 10], conditions="field"))
    expect(plan.locator(".budget thead")).to_contain_text("system")

    plan.get_by_role("switch", name="Shadowing").click()
    expect(shadowing).to_contain_text("off")
    plan.reload()
    press(plan, "ideal")
    expect(plan.locator(".toast")).to_contain_text("propagation.shadowing.sigma_db")
    plan.get_by_role("switch", name="Shadowing").click()
    expect(rss_cell(plan, "AP1")).to_have_text(rss_text([20, 10]))


def test_each_touch_of_a_slider_is_one_step_to_undo(plan):
    row = plan.locator("[data-key='propagation.exponent']")
    box = row.locator(".q-slider").bounding_box()
    for exponent in (3, 4):
        plan.mouse.click(box["x"] + box["width"] * exponent / 5, box["y"] + box["height"] / 2)
        expect(row).to_contain_text(f"exponent {exponent}")
    press(plan, "Undo")
    expect(row.locator(".quiet")).not_to_have_text("exponent 4")
    assert row.locator(".quiet").inner_text() == "exponent 3"


def test_bad_uploads_and_edits_keep_the_last_good_state_and_names_stay_text(plan):
    good = (
        f"name: '{NASTY}'\n"
        f"materials: {{'{NASTY}': {{loss_db: 3}}}}\n"
        "building: {first_floor: 3, floors: [{repeat: 2, rooms: "
        f"[{{name: '{NASTY}', rect: [0, 0, 9, 6], material: '{NASTY}'}}]}}]}}\n"
        f"access_points: [{{name: '{NASTY}', at: [2, 2]}}]\n"
    )
    upload(plan, good)
    for place in (".title", ".room", ".ap .name", ".materials", ".budget td >> nth=0"):
        expect(plan.locator(place)).to_have_text(NASTY)
    expect(plan.locator(".figures:not(.stale) img")).to_have_count(2)

    upload(plan, good + "receiver: {noise: 3}\n")
    with pytest.raises(ww.InputError) as mistake:
        ww.parse_scenario(good + "receiver: {noise: 3}\n", name="mine.yaml")
    expect(plan.locator(".toast")).to_have_text(str(mistake.value))
    take(plan, "Erase")
    plan.locator(".ap").click()
    expect(plan.locator(".toast")).to_contain_text("A building needs an access point")
    expect(plan.locator(".ap")).to_have_count(1)

    choose(plan, "Floor", "4")
    expect(plan.locator(".ap")).to_have_count(0)
    expect(plan.locator(".budget")).to_contain_text("floor 15")


def status_of(address, path="/lessons/1/file", method="GET", **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=60)
    connection.request(method, path, headers={k.replace("_", "-"): v for k, v in headers.items()})
    status = connection.getresponse().status
    connection.close()
    return status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:9000"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "[broken"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "image"}, 403),
        ({"Sec_Fetch_Site": "same-site", "Sec_Fetch_Dest": "iframe"}, 403),
        ({"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "document"}, 200),
        ({"Content_Length": "30000000"}, 403),
    ],
)
def test_requests_from_other_sites_are_refused(address, headers, status):
    assert status_of(address, **headers) == status


def test_the_websocket_is_guarded_too(address):
    def handshake(**headers):
        return status_of(
            address,
            "/_nicegui_ws/socket.io/?EIO=4&transport=websocket",
            Connection="Upgrade",
            Upgrade="websocket",
            Sec_WebSocket_Version="13",
            Sec_WebSocket_Key="AAAAAAAAAAAAAAAAAAAAAA==",
            **headers,
        )

    assert handshake(Origin=address) == 101
    assert handshake(Origin="http://other.example") == 403
    assert handshake(Origin="http://other.example", Host="other.example") == 403


def test_it_listens_on_loopback_and_a_busy_port_gets_a_cure(address, tmp_path):
    assert urlsplit(address).hostname == "127.0.0.1"
    port = urlsplit(address).port
    second = wallwave("lab", "--port", port, "--no-browser", cwd=tmp_path)
    assert second.returncode == 2
    (line,) = second.stderr.splitlines()
    assert f"port {port} is in use" in line and "--port 0" in line
