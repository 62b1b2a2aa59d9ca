"""Writing results so that nothing is lost: whole or not at all, and never over other work."""

import hashlib
import itertools
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from simulator.errors import InputError, suggest
from wallwave.files.manifest import MANIFEST_NAME, read_manifest, stamped, to_json
from wallwave.files.paths import FilePath

RESULTS_FOLDER = Path("results")
FIGURE_FORMATS = ("png", "pdf", "svg")
_FILE_NAME = re.compile(r".*\.(csv|gz|parquet|xlsx|json|html|png|pdf|svg|ya?ml)", re.IGNORECASE)
STAGING_PREFIX = ".wallwave-"
_inputs: ContextVar[tuple[Path, ...]] = ContextVar("inputs", default=())


def slug(name: str) -> str:
    """A user's name for something, made safe as part of a file name."""
    return re.sub(r"\W+", "-", name.casefold()).strip("-")[:60] or "unnamed"


def fresh_path(name: str, suffix: str = "") -> Path:
    """The first `results/<name>-<n>` that does not exist."""
    paths = (RESULTS_FOLDER / f"{slug(name)}-{number}{suffix}" for number in itertools.count(1))
    return next(path for path in paths if not os.path.lexists(path))


def check_figure_formats(formats: Sequence[str]) -> None:
    for name in formats:
        if name not in FIGURE_FORMATS:
            raise InputError(f"figures cannot be '{name}'; {suggest(name, FIGURE_FORMATS)}")


def check_free(path: Path, *, force: bool, folder: bool = False) -> None:
    """Refuse a destination that is taken or holds an input. Call it before the work is done."""
    _check_not_inputs([path, *(path / name for name in read_manifest(path).get("files", ()))])
    if folder and _FILE_NAME.fullmatch(path.name) and not path.is_dir():
        raise InputError(
            f"{path} names a file, but this writes a folder of several; drop the suffix"
        )
    if not path.exists() or (folder and path.is_dir() and not _holds_anything(path)):
        return
    if path.is_dir() != folder:
        found, wanted = ("file", "folder") if folder else ("folder", "file")
        raise InputError(f"{path} is a {found}; give the name of a {wanted}")
    if folder and not read_manifest(path):
        _check_not_inputs(path.iterdir())
        raise InputError(f"{path} holds files that wallwave did not write; choose a new folder")
    if not force:
        raise InputError(f"{path} exists; choose another name, or replace it with `force=True`")


@contextmanager
def protecting(inputs: Iterable[Path]) -> Iterator[None]:
    """Within the block, nothing here replaces one of these files, even under `force`."""
    token = _inputs.set((*_inputs.get(), *inputs))
    try:
        yield
    finally:
        _inputs.reset(token)


def _check_not_inputs(replaced: Iterable[Path]) -> None:
    """Files are compared, not names, so that links and letter case make no difference."""
    for path, source in itertools.product(replaced, _inputs.get()):
        if path.exists() and source.exists() and path.samefile(source):
            raise InputError(f"{source} is an input, and is never overwritten; write elsewhere")


def _holds_anything(folder: Path) -> bool:
    return any(not entry.name.startswith(STAGING_PREFIX) for entry in folder.iterdir())


@contextmanager
def _staging(folder: Path, destination: Path) -> Iterator[Path]:
    """A scratch folder inside `folder`, because a rename is atomic only within one file system."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=STAGING_PREFIX) as scratch:
            yield Path(scratch)
    except OSError as error:
        # A full disk names no file, and the draft's name would mean nothing to the user.
        if error.errno and STAGING_PREFIX in str(error.filename or STAGING_PREFIX):
            raise OSError(error.errno, os.strerror(error.errno), str(destination)) from error
        raise


@contextmanager
def new_file(path: FilePath, *, force: bool = False) -> Iterator[Path]:
    """Yield a draft to write; it becomes `path` only if the block ends without an error."""
    path = Path(path)
    check_free(path, force=force)
    with _staging(path.parent, path) as scratch:
        yield scratch / path.name
        (scratch / path.name).replace(path)


@contextmanager
def new_results(
    name: str,
    folder: FilePath | None,
    summary: dict[str, Any],
    *,
    force: bool = False,
    update: bool = False,
    checksums: bool = False,
) -> Iterator[tuple[Path, Path]]:
    """Yield a draft folder to fill, and the folder that it will become, with `summary.json` added.

    That happens only if the block ends without an error. Over earlier results, files that the draft
    does not have (a user's notes, say) are kept. `update` replaces earlier results without `force`,
    but then no file that the user has edited, which it tells from the `checksums` stored before.
    """
    with _claimed(name) if folder is None else nullcontext(Path(folder)) as path:
        check_free(path, force=force or update, folder=True)
        with _staging(path if path.exists() else path.parent, path) as scratch:
            draft = scratch / "new"
            draft.mkdir()
            yield draft, path
            manifest = stamped(summary) | {"files": _files_in(draft)}
            if checksums:
                manifest["sha256"] = {file: sha256_of(draft / file) for file in manifest["files"]}
            (draft / MANIFEST_NAME).write_text(to_json(manifest), encoding="utf-8")
            check_free(path, force=force or update, folder=True)
            if path.exists():
                _move_into(path, draft, scratch, set() if force else _edits_to_keep(path, draft))
            else:
                draft.rename(path)


def _edits_to_keep(folder: Path, draft: Path) -> set[str]:
    """The files that the user has edited. Refuse if the draft has anything new for one."""
    manifest, edited = read_manifest(folder), set()
    written = manifest.get("sha256", {})
    # Results without checksums are updated only by resuming a sweep that began with `force`.
    unchecked = {MANIFEST_NAME, *manifest.get("files", ())} - written.keys()
    for name in sorted({*written, *_files_in(draft)} - unchecked):
        if (folder / name).is_file() and sha256_of(folder / name) != written.get(name):
            if (draft / name).exists() and sha256_of(draft / name) != written.get(name):
                problem = f"{folder / name} has your edits, and new results would replace it"
                raise InputError(f"{problem}; rename it and run again: the trials are kept")
            edited.add(name)
    return edited


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _move_into(folder: Path, draft: Path, old: Path, kept: set[str]) -> None:
    """Swap our earlier files for the draft's; if one cannot be moved, move them all back."""
    new = [name for name in _files_in(draft) if name not in kept]
    earlier = {*new, *read_manifest(folder).get("files", ())} - kept
    _check_not_inputs(folder / name for name in earlier)
    with ExitStack() as undo:
        for number, name in enumerate(sorted(earlier.intersection(_files_in(folder)))):
            undo.callback((folder / name).rename(old / str(number)).rename, folder / name)
        for name in new:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            undo.callback((draft / name).rename(folder / name).rename, draft / name)
        undo.pop_all()


def _files_in(folder: Path) -> list[str]:
    return sorted(
        file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()
    )


@contextmanager
def _claimed(name: str) -> Iterator[Path]:
    """A fresh folder, made at once so that a run beside this one takes another."""
    RESULTS_FOLDER.mkdir(exist_ok=True)
    while True:
        with suppress(FileExistsError):
            (path := fresh_path(name)).mkdir()
            break
    try:
        yield path
    finally:
        with suppress(OSError):
            path.rmdir()  # Succeeds only if the run failed and left it empty.
