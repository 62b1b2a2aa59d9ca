"""Methods that users wrote: loading them, finding their files, and pointing at their mistakes."""

import hashlib
import importlib
import runpy
import sys
import sysconfig
import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

_OURS = ("wallwave", "simulator", "localization")
_PICKLED_WHOLE = ("__main__", "__mp_main__")


def names_in(where: str) -> Mapping[str, Any]:
    """What a `file.py` or a `package.module` defines."""
    is_file = where.endswith(".py")
    folder = str(Path(where).resolve().parent if is_file else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    if not is_file:
        return vars(importlib.import_module(where))
    # Under a name that cannot be imported, its classes travel to workers whole, not by name.
    digest = hashlib.sha256(Path(where).read_bytes()).hexdigest()[:16]
    return runpy.run_path(where, run_name=f"wallwave_method_{digest}")


def users_files(estimators: Sequence[Any]) -> list[Path]:
    """The files that users' methods may run: their own packages, and all code not installed."""
    packages = {type(estimator).__module__.partition(".")[0] for estimator in estimators}
    files = set()
    for name, module in list(sys.modules.items()) if estimators else ():
        package, file = name.partition(".")[0], vars(module).get("__file__") if module else None
        if package in (*_OURS, *_PICKLED_WHOLE, "sklearn") or not isinstance(file, str):
            continue
        if Path(file).is_file() and (package in packages or not _is_installed(file)):
            files.add(Path(file))
    return sorted(files)


def users_line(error: BaseException) -> str:
    """Where the user's own code last was, if it was involved."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        file, package = frame.f_code.co_filename, frame.f_globals.get("__package__") or ""
        if package.partition(".")[0] not in _OURS and not _is_installed(file):
            return f" ({Path(file).name}, line {line})"
    return ""


def _is_installed(file: str) -> bool:
    homes = (sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    return any(Path(file).is_relative_to(home) for home in homes)
