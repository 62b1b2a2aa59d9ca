import sys
from types import SimpleNamespace

import pytest

from wallwave.cli import main


@pytest.fixture
def wallwave(tmp_path, monkeypatch, capfd):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["wallwave", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_info:
            main()
        out, err = capfd.readouterr()
        return SimpleNamespace(status=exit_info.value.code, out=out, err=err)

    return run
