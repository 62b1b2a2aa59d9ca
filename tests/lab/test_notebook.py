import json
from pathlib import Path

import matplotlib
import pytest

NOTEBOOK = Path(__file__).parents[2] / "examples" / "first-experiment.ipynb"


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_the_notebook_runs_and_shows_a_plan_and_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names = {}
    for cell in json.loads(NOTEBOOK.read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    names["plt"].close("all")
    assert names["scenario"]._repr_png_().startswith(b"\x89PNG")
    mean_m = names["result"].summary.loc["wknn", "mean_m"]
    assert f">{mean_m:.2f}</td>" in names["result"]._repr_html_()
    assert names["errors"]["wknn"].idxmin() == 0
