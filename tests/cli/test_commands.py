import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import wallwave as ww
from tests.support import DESIGN_EXAMPLE, bundled
from wallwave.cli import console
from wallwave.display.progress import counted

CHATTY_METHOD = """
from sklearn.dummy import DummyRegressor
print("loading")

class Mine(DummyRegressor):
    def fit(self, rss, positions):
        print("fitting")
        return super().fit(rss, positions)
"""


def test_new_check_run(wallwave):
    assert wallwave("new mine").status == 0
    assert "is valid" in wallwave("check mine.yaml").out
    first = wallwave("run mine.yaml -m wknn")
    assert first.status == 0 and "median" in first.out
    assert Path("results/two-rooms-1/report.html").exists()
    assert wallwave("new mine.yaml").status == 2


def test_json_is_one_document_even_if_a_method_prints(wallwave):
    Path("own.py").write_text(CHATTY_METHOD)
    ran = wallwave("run two-rooms --json --seed 3 --set test.points=50 -m own.py:Mine -m wknn")
    methods = json.loads(ran.out)["methods"]
    expected = ww.run("two-rooms", "wknn", overrides={"seed": 3, "test.points": 50})
    assert list(methods) == ["Mine", "wknn"] and "fitting" in ran.err
    assert methods["wknn"]["p90_m"] == expected.metrics["wknn"]["p90_m"]


def test_list_and_schema(wallwave):
    listed = json.loads(wallwave("list --json").out)
    assert "office" in listed["scenarios"] and "fcm-rdfl" in listed["methods"]
    assert "concrete" in wallwave("list").out
    assert json.loads(wallwave("schema").out)["required"] == ["building", "access_points"]


def test_explain(wallwave):
    links = json.loads(wallwave("explain school --at 20,4 --floor 1 --json").out)["links"]
    sim = ww.Simulation(ww.load_scenario("school"))
    (expected_dbm,) = sim.mean_rss([(20, 4)], 1).tolist()
    networks = sim.networks()  # Further names of one radio share its link.
    radios = [networks.radios.access_points[number].name for number in networks.radio]
    assert [links[name]["rss_dbm"] for name in radios] == expected_dbm
    assert "concrete wall 12" in wallwave("explain office --at 20,4 --set conditions=ideal").out


def test_check_writes_a_generated_building_out(wallwave):
    assert wallwave("check warehouse --write plain.yaml --out plan.svg").status == 0
    assert ww.load_scenario("plain.yaml").building.floors and Path("plan.svg").exists()


def test_simulate_then_evaluate(wallwave):
    files = json.loads(wallwave("simulate two-rooms --format uji --json").out)
    scored = json.loads(
        wallwave("evaluate", files["survey"], files["test"], "-m", "knn", "--json").out
    )
    assert scored["methods"]["knn"]["mean_m"] == ww.run("two-rooms", "knn").metrics["knn"]["mean_m"]


def test_force_never_costs_an_input(wallwave):
    wallwave("simulate two-rooms --out data")
    for command in ("evaluate data/survey.csv data/test.csv", "run data/scenario.yaml"):
        failed = wallwave(f"{command} --out data --force")
        assert failed.status == 2 and "never overwritten" in failed.err
    with pytest.raises(ww.InputError, match="never overwritten"):
        ww.evaluate("data/survey.csv", "data/test.csv", "wknn").save("data", force=True)
    assert Path("data/survey.csv").exists()


@pytest.mark.parametrize(
    "command",
    [
        "check s.yaml --write s.yaml",
        "check link.yaml --write ./data/../s.yaml",
        "check s.yaml --write link.yaml",
        "new s.yaml --from s.yaml",
        "sweep data/scenario.yaml --vary seed=1,2 --out data",
        "stress data/scenario.yaml --out data",
        "evaluate s.yaml --ap-positions data/scenario.yaml --out data",
        "import walls.csv --aps data/test.csv --out data",
        "lab --lesson data/scenario.yaml --export data",
    ],
)
def test_no_command_writes_over_an_input(wallwave, command):
    wallwave("new s.yaml")
    wallwave("simulate s.yaml --out data --set survey.scans=1")
    Path("link.yaml").symlink_to("s.yaml")
    before = {file: file.read_bytes() for file in Path().rglob("*.*")}
    failed = wallwave(f"{command} --force")
    assert failed.status == 2 and "never overwritten" in failed.err
    assert {file: file.read_bytes() for file in Path().rglob("*.*")} == before


def test_results_never_replace_the_file_of_a_loaded_scenario(wallwave):
    wallwave("simulate two-rooms --out data")
    sim = ww.Simulation(ww.load_scenario("data/scenario.yaml", {"seed": 2}))
    for write in (
        lambda: ww.simulate(sim, "data", force=True),
        lambda: ww.run(sim, "knn", optimum=False).save("data", force=True),
        lambda: ww.sweep(sim, {"knn.k": [1]}, out="data", force=True),
    ):
        with pytest.raises(ww.InputError, match="never overwritten"):
            write()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run offise", "did you mean 'office'?"),
        ("run office --sede 1", "--sede"),
        ("run", "SCENARIO"),
        ("rnu office", "rnu"),
        ("place office --count 0", "--count is 1 to"),
        ("evaluate missing.csv", "missing.csv"),
    ],
)
def test_an_error_under_json_is_a_document(wallwave, arguments, words):
    failed = wallwave(f"{arguments} --json")
    assert failed.status == 2 and words in json.loads(failed.out)["error"] and words in failed.err


def test_a_sweep_of_two_keys(wallwave):
    vary = "--vary knn.metric=euclidean,manhattan --vary receiver.noise_db=1..2"
    swept = wallwave(f"sweep two-rooms {vary} -m knn --trials 2 -j 1 --no-optimum -o out")
    assert swept.status == 0 and swept.out.count("±") == 5
    assert Path("out/figures/heat-map-knn.png").exists()
    assert "scan noise" in Path("out/table.tex").read_text("utf-8")


@pytest.mark.filterwarnings("ignore::localization.base.CollapseWarning")
def test_claims_on_a_users_survey(wallwave):
    ww.write_scans(bundled("office", {"survey": {"scans": 3, "spacing_m": 3}}).survey(), "hall.csv")
    printed = json.loads(wallwave("claims A3 --trials 2 -j 1 --survey hall.csv -o out --json").out)
    assert {row["site"] for row in printed["findings"]} == {"site-a", "hall"}
    assert printed["verdicts"]["A3"] in Path("out/report.html").read_text("utf-8")


def test_a_missing_extra_gets_a_cure(wallwave, monkeypatch):
    monkeypatch.setitem(sys.modules, "nicegui", None)
    assert 'pip install ".[lab]"' in wallwave("lab").err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run offise", "did you mean 'office'?"),
        ("run bad.yaml", "bad.yaml:24: receiver.nosie_db"),
        ("run office --set receiver.noise_db", "not KEY=VALUE"),
        ("run office -m wkn", "did you mean 'wknn'?"),
        ("run office -m missing.py:Mine", "cannot load the method"),
        ("run office --format gif", "png, pdf, svg"),
        ("run office --out bad.yaml", "names a file"),
        ("run office --out . --force", "wallwave did not write"),
        ("explain office --at 3", "--at takes X,Y"),
        ("explain office --at nan,1", "--at takes X,Y"),
        ("explain office --at 3,3 --floor 2", "no floor 2"),
        ("check office --floor 2", "no floor 2"),
        ("check office --write bad.yaml", "--force"),
        ("simulate office --format xls", "unknown format"),
        ("evaluate missing.csv", "missing.csv"),
        ("sweep office --vary receiver.noise_db", "--vary takes"),
        ("sweep office --vary seed=1,2 --trials 1", "from 2"),
    ],
)
def test_a_mistake_is_status_2_a_message_and_no_output(wallwave, arguments, words):
    Path("bad.yaml").write_text(DESIGN_EXAMPLE.replace("noise_db", "nosie_db"))
    failed = wallwave(arguments)
    assert (failed.status, failed.out) == (2, "") and words in failed.err
    assert [file.name for file in Path().iterdir()] == ["bad.yaml"]


def test_it_works_beside_a_students_simulator_py(tmp_path):
    for name in ("simulator.py", "localization.py"):
        (tmp_path / name).write_text("raise SystemExit('the wrong module')")
    command = [sys.executable, "-m", "wallwave", "list"]
    assert "kpca-apc-ml" in subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")


def test_files_are_written_when_nobody_reads_what_is_printed(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "wallwave", "explain", "distance", "--at=1,1", "--out=a.png"]
    subprocess.run(command, cwd=tmp_path, stdout=writer, stderr=writer, check=True)
    os.close(writer)
    assert (tmp_path / "a.png").exists()


def test_a_terminal_shows_the_librarys_tasks_and_then_only_the_result(monkeypatch, capsys):
    @console.with_progress
    def command():
        for name in counted("Reading [b]walks", "abcd"):
            if name == "d":
                console._board._live.refresh()
        console.show("done")

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(console, "_board", None)
    monkeypatch.setattr("wallwave.cli.board._QUICK_S", -1)
    command()
    out, err = capsys.readouterr()
    assert out == "done\n" and "Reading [b]walks" in err and "3/4" in err


def test_for_several_sites_only_notes_that_need_attention_are_printed(wallwave):
    for name, more in (("a", ""), ("b", "6,0,,,x\n")):
        rows = "".join(f"{x},0,{-40 - 5 * x},{-80 + 5 * x},x\n" for x in range(6))
        Path(f"{name}.csv").write_text(f"x,y,AP1,AP2,comment\n{rows}{more}")
    ran = wallwave("benchmark a.csv b.csv -m knn --json")
    assert [line for line in ran.err.splitlines() if line.startswith("note:")] == [
        "note: a: Columns not used: 'comment'.",
        "note: b: Columns not used: 'comment'.",
        "note: b: 1 survey scans hear nothing and were dropped.",
        "note: b: 1 test scans hear nothing; they count, at the survey's centre.",
    ]
    assert "a: Positions are in m." in json.loads(ran.out)["notes"]


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "wallwave", "--help"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Simulate a scenario" in shown.stdout
    assert "numpy" not in shown.stderr and "pydantic" not in shown.stderr
