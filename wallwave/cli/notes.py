"""Choosing the notes to print when there are several sites."""

import re
from collections.abc import Collection

_ROUTINE = re.compile(
    r"[^:]*: (Layout: |This is the \w+ half|Positions are |Degrees became |z = |They are "
    r"|Not heard: (?!.*\d \(judged)|Cross-validated in |Trackers are given |Frequencies are known"
    r"|[\d,]+ (APs: |readings .*make |AP\(s\) of the survey are never)|.*Times are in )"
)
"""Notes that only say how a file was read. One that is not listed here is always printed."""


def worth_printing(notes: Collection[str], sites: int) -> list[str]:
    """Of several sites' notes, as "SITE: NOTE", those that need attention.

    >>> worth_printing(["a: z = 3 m x floor.", "b: Columns not used: SPACEID."], sites=2)
    ['b: Columns not used: SPACEID.']
    """
    return [note for note in notes if sites == 1 or not _ROUTINE.match(note)]
