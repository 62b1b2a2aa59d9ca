import subprocess
import sys

import wallwave as ww


def test_every_public_name_loads():
    assert {"run", "Simulation", "localizer", "plot"} <= set(ww.__all__)
    assert all(getattr(ww, name) for name in ww.__all__)


def test_a_function_is_not_hidden_by_the_folder_of_its_name():
    code = "import wallwave.claims.papers, wallwave; print(wallwave.claims.__name__)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "claims"
