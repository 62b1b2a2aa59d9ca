import os
import signal
import subprocess
import sys

import pytest

pytest.importorskip("nicegui")


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_the_lab_ends_when_all_its_processes_get_sigterm_as_from_timeout(tmp_path):
    command = [sys.executable, "-m", "wallwave", "lab", "--no-browser", "--port=0", "--only=1"]
    # NiceGUI behaves differently where it finds this variable.
    env = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
    settings = {"cwd": tmp_path, "env": env, "text": True, "start_new_session": True}
    lab = subprocess.Popen(command, stderr=subprocess.PIPE, **settings)
    assert "The lab is at" in lab.stderr.readline()
    os.killpg(lab.pid, signal.SIGTERM)
    # Workers hold stderr too, so it ends only when they all have.
    assert lab.communicate(timeout=60)[1] == ""
