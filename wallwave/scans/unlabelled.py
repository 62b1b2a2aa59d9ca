"""Scans whose positions are not known, which some methods learn from beside the survey."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from simulator.arrays import Floats
from simulator.errors import InputError
from simulator.scans import Scans
from wallwave.files.paths import is_path
from wallwave.scans.access_points import match_aps
from wallwave.scans.file_layouts import expected_headers
from wallwave.scans.reader import Source, read_scans
from wallwave.scans.traces import trace_files
from wallwave.tables.columns import Columns
from wallwave.tables.formats import read_table
from wallwave.tables.input_table import frame_table

_ABOUT_READINGS = ("ap", "rss", "scan", "ap_columns", "not_heard", "unsigned", "max_age_s")


def read_unlabelled(source: "Scans | Source", survey: Scans, options: dict[str, Any]) -> Floats:
    """(scans, the survey's APs) in dBm. `options` are those that the survey was read with."""
    given: Any = source
    options = {name: options[name] for name in _ABOUT_READINGS if name in options}
    if not isinstance(source, Scans) and not trace_files(source):
        expected = expected_headers(survey.ap_names)
        given = read_table(source, expected=expected) if is_path(source) else frame_table(source)
        if not Columns(given, {}, (), "{}={}".format).pairs():  # The reader needs a position.
            zeros = [pa.chunked_array([np.zeros(len(given))])] * 2
            given = replace(
                given, names=(*given.names, "x_m", "y_m"), columns=[*given.columns, *zeros]
            )
    if not isinstance(given, Scans):
        given = read_scans(given, known_aps=survey.ap_names, **options)
    columns = match_aps(survey.ap_names, given.ap_names)
    if (columns < 0).all():
        raise InputError("`unlabelled=` shares no AP with the survey; name the APs alike in both")
    return np.where(columns < 0, np.nan, given.rss[:, columns])
