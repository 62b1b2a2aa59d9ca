import shlex
import sys
from types import SimpleNamespace

import pytest

from wallwave.cli import main


@pytest.fixture
def wallwave(tmp_path, monkeypatch, capfd):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(words, *more):
        """`words` are split as a shell would; each of `more` is one argument."""
        monkeypatch.setattr(sys, "argv", ["wallwave", *shlex.split(words), *map(str, more)])
        with pytest.raises(SystemExit) as exit_info:
            main()
        out, err = capfd.readouterr()
        return SimpleNamespace(status=exit_info.value.code, out=out, err=err)

    return run
