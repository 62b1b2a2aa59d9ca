"""Reading labelled scans from the public surveys' layouts and from users' own tables."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from simulator.errors import InputError
from simulator.scans import Scans
from wallwave.files.paths import FilePath, is_path
from wallwave.scans.alignment import align
from wallwave.scans.clock import UNITS_PER_S
from wallwave.scans.file_layouts import (
    COLLECTION,
    DSI,
    RSS_FILE,
    FileLayout,
    expected_headers,
    recognise,
)
from wallwave.scans.measured import ReadOptions
from wallwave.scans.public_surveys import (
    DSI_FILES,
    halves_in,
    has_halves,
    numbered_aps,
    read_matlab,
)
from wallwave.scans.scan_table import interpret
from wallwave.scans.separate_positions import (
    sibling_file,
    with_position_cells,
    with_positions,
    without_pandas_header,
)
from wallwave.scans.traces import read_traces, trace_files
from wallwave.tables.formats import read_table
from wallwave.tables.input_table import InputTable, frame_table

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "FilePath | pd.DataFrame"
Column: TypeAlias = str | int
_POSITION_FILES = ("crd", "coordinates", "coords")


def read_scans(
    path: Source,
    *,
    part: str | None = None,
    sheet: str | None = None,
    x: Column | None = None,
    y: Column | None = None,
    z: Column | None = None,
    floor: Column | None = None,
    building: Column | None = None,
    room: Column | None = None,
    device: Column | None = None,
    ap: Column | None = None,
    rss: Column | None = None,
    scan: Column | None = None,
    time: Column | None = None,
    walk: Column | None = None,
    last_seen: Column | None = None,
    position: Column | None = None,
    positions_file: "Source | Sequence[Source] | None" = None,
    ap_columns: Column | Sequence[Column] | None = None,
    ignore: Column | Sequence[Column] | None = None,
    not_heard: float | Sequence[float] | None = None,
    floor_height_m: float | None = None,
    unit: str | float | None = None,
    unsigned: bool = False,
    time_unit: str | None = None,
    max_age_s: float | None = None,
    same_site: bool = False,
    known_aps: Sequence[str] = (),
) -> Scans:
    """Read labelled scans. `Scans.notes` says what the file was taken to mean.

    Args:
        path: CSV or TSV (also gzipped), Parquet, xlsx, a .mat file of the public collection, a
            DataFrame, or a trace of the Indoor Location Competition or a folder of them.
        part: "train" (the default) or "test", for a survey that holds both.
        sheet: The sheet of a workbook that has several tables.
        x: The column of that role, by name or by number from 1, if it has no usual name.
        y: Likewise.
        z: Likewise, for the height.
        floor: Likewise.
        building: Likewise.
        room: Likewise.
        device: Likewise, for the phone.
        ap: The column of APs' names, in a table with one row per reading.
        rss: The column of readings in such a table, in dBm.
        scan: The column that says which of its rows belong to one scan.
        time: The column that says when a scan was taken.
        walk: The column that says on which walk.
        last_seen: The column that says when a reading was really taken, with one row per reading.
        position: A column whose cells hold x and y together, such as "[1.5, 2]".
        positions_file: A second table with the positions: a row for each scan, or for each
            value of a column that both have. `read_split` takes a list, with one for each file.
        ap_columns: The APs' columns, by name, by a pattern such as "rssi_*" or by numbers such
            as "4-9,12". A lone "*" takes every column that may be an AP.
        ignore: Columns to leave out, named in the same way.
        not_heard: The value or values that stand for "not heard"; NaN for none.
        floor_height_m: Makes z the floor's number times this.
        unit: That of the positions: "m", "cm", "mm", "in", "ft", "degrees", or the metres in
            one cell or pixel.
        unsigned: Whether the readings lack their minus, so that 65 is -65 dBm.
        time_unit: That of times that are numbers: "s", "ms", "us", "ns", "min" or "days".
        max_age_s: Readings that were last seen longer than this before their scan are dropped.
            The default is 5 s, and `math.inf` keeps them all.
        same_site: Lets `align` pair these scans with others whose APs are very unlike theirs.
        known_aps: The APs of a survey that these scans test; columns of those names are APs.

    Returns:
        `Scans`, with RSS in dBm and positions in metres.

    Example:
        >>> import pandas as pd
        >>> import wallwave as ww
        >>> frame = pd.DataFrame({"x_ft": [10], "y_ft": [0], "AP1": [-50]})
        >>> ww.read_scans(frame).positions
        array([[3.048, 0.   ]])
    """
    if part not in (None, "train", "test"):
        raise InputError(f"`part=` is 'train' or 'test', not {part!r}")
    if part and not has_halves(path):
        raise InputError("only a .mat file or a DSI folder holds two halves; leave out `part=`")
    if floor_height_m is not None and not 0 < floor_height_m < 1000:
        raise InputError(f"`floor_height_m=` must be a height above 0 m, not {floor_height_m}")
    if max_age_s is not None and not max_age_s >= 0:
        raise InputError(f"`max_age_s=` must be 0 s or more, not {max_age_s}")
    if time_unit not in (None, *UNITS_PER_S):
        raise InputError(f"`time_unit=` is one of {', '.join(UNITS_PER_S)}; not {time_unit!r}")
    if z and floor_height_m:
        raise InputError("`z=` and `floor_height_m=` both give the height; leave one out")
    if ap_columns and (ap or rss):
        raise InputError("give `ap_columns=` for a column per AP or `ap=` and `rss=`, not both")
    named = {"ap": ap, "rss": rss, "scan": scan, "x": x, "y": y, "z": z, "floor": floor}
    named |= {"building": building, "room": room, "device": device, "time": time}
    named |= {"walk": walk, "last_seen": last_seen}
    stated = {role: str(name) for role, name in named.items() if name not in (None, "")}
    files = _as_files(positions_file)
    if len(files) > 1:
        raise InputError("give one `positions_file=` for each file of scans")
    options = ReadOptions(
        columns=stated,
        ap_columns=_as_list(ap_columns),
        ignore=_as_list(ignore),
        not_heard=_as_markers(not_heard),
        floor_height_m=floor_height_m,
        unit=unit,
        unsigned=unsigned,
        same_site=same_site,
        max_age_s=max_age_s,
        time_unit=time_unit,
        known_aps=known_aps,
    )
    if is_path(path) and (traces := trace_files(path)):
        for_tables: dict[str, Any] = {**stated, "sheet": sheet, "position": position, "unit": unit}
        for_tables |= {"ap_columns": ap_columns, "ignore": ignore, "unsigned": unsigned}
        for_tables |= {"positions_file": files, "time_unit": time_unit}
        for name in filter(for_tables.get, for_tables):
            raise InputError(f"{path} holds traces, whose layout is fixed; leave out `{name}=`")
        return read_traces(Path(path), traces, options)
    part, halves = part or "train", path if is_path(path) and has_halves(path) else None
    if halves and Path(halves).is_dir():
        path = halves_in(Path(halves))[part]
    if halves and path is halves:
        table, layout = read_matlab(Path(halves), part), COLLECTION
    else:
        table, layout = _open(path, sheet, files[0] if files else None, stated)
    if halves:
        table = replace(table, notes=(f"This is the {part} half.",))
    if position is not None:
        table = with_position_cells(table, str(position), stated)
    return interpret(table, layout, options)


def _open(
    source: Source, sheet: str | None, positions_file: "Source | None", stated: dict[str, str]
) -> tuple[InputTable, FileLayout]:
    """The table of scans, with the columns of a file of positions if there is one."""

    def read(source: Source, sheet: str | None = None) -> InputTable:
        if isinstance(source, InputTable):
            return source
        expected = expected_headers(stated.values())
        return (
            read_table(source, expected=expected, sheet=sheet)
            if is_path(source)
            else frame_table(source)
        )

    path = Path(source) if is_path(source) else Path()
    if is_path(source) and path.is_dir():
        raise InputError(
            f"{path} is a folder without traces of walks; give one of the files in it, or the "
            "folder of one floor's walks"
        )
    table = read(source, sheet)
    if not table.has_header and positions_file is None:
        if rss_path := sibling_file(path, "|".join(_POSITION_FILES), ("rss",)):
            return _open(rss_path, sheet, path, stated)
        positions_file = sibling_file(path, "rss", _POSITION_FILES)
    if positions_file is None:
        return table, recognise(table)
    table, positions = without_pandas_header(table), without_pandas_header(read(positions_file))
    if table.has_header:
        table = with_positions(table, positions, stated)
        return table, recognise(table)
    layout = DSI if path.name in DSI_FILES.values() else RSS_FILE
    if "crd" in Path(positions.source).name.casefold():
        layout = replace(layout, floor_height_m=COLLECTION.floor_height_m)
    # A last column is no AP if it has the only empty cells: every line ends in a delimiter.
    count = len(table.names)
    count -= table.columns[-1].null_count == len(table) == sum(c.null_count for c in table.columns)
    table = replace(table, names=(*numbered_aps(count), *table.names[count:]))
    return with_positions(table, positions, stated), layout


def read_split(
    train_path: Source,
    test_path: "Source | None" = None,
    **options: Any,
) -> tuple[Scans, Scans | None]:
    """Read a survey and its test scans, and `align` them.

    Args:
        train_path: The survey, in any form that `read_scans` takes.
        test_path: The test. A survey that holds both halves needs none.
        **options: Those of `read_scans`, for both files.

    Returns:
        The survey and the test, as `Scans`. The test is None if there is none.

    Example:
        >>> import tempfile
        >>> import wallwave as ww
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     ww.read_split(*ww.simulate("two-rooms", folder))
        (Scans(1,200 scans of 10 APs), Scans(500 scans of 10 APs))
    """
    if part := options.pop("part", None):
        if test_path is not None:
            raise InputError("`part=` picks one half of one file; with two files, leave it out")
        return read_scans(train_path, part=part, **options), None
    whole = {Path(p).resolve() for p in (train_path, test_path) if is_path(p) and has_halves(p)}
    if len(whole) > 1 and not options.get("same_site"):
        raise InputError(
            f"{train_path} and {test_path} each hold a survey and its test, so this would train "
            "at one site and test at another; give one at a time or, if they are of one site and "
            "have the same APs in the same order, add `same_site=True`"
        )
    if test_path is None and not has_halves(train_path):
        return read_scans(train_path, **options), None
    if len(files := _as_files(options.pop("positions_file", None))) not in (0, 2):
        raise InputError("give `positions_file=` twice: for the survey, and then for the test")
    train = read_scans(train_path, positions_file=files[:1], **options)
    source = train_path if test_path is None else test_path
    options |= {"part": "test" if has_halves(source) else None, "known_aps": train.ap_names}
    return align(train, read_scans(source, positions_file=files[1:], **options))


def _as_list(names: Column | Sequence[Column] | None) -> list[str]:
    return list(map(str, [names] if isinstance(names, Column) else names or ()))


def _as_files(given: Any) -> list[Source]:
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


def _as_markers(not_heard: float | Sequence[float] | None) -> list[float]:
    try:
        return [] if not_heard is None else np.array(not_heard, dtype=float).ravel().tolist()
    except ValueError:
        raise InputError(f"`not_heard=` takes numbers, not {not_heard!r}") from None
