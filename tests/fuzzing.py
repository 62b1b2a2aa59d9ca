"""What the fuzzing tests share.

They are seeded and short. With WALLWAVE_FUZZ_EXAMPLES=2000, each tries so many new examples.
"""

import copy
import math
import os

from hypothesis import settings
from hypothesis import strategies as st

DELETED = "<deleted>"
ODD_NUMBERS = [0, -1, 0.5, 1, 3, 200, 1e-9, 1e11, 1e308, math.nan]
ODD_VALUES = [DELETED, None, True, "", "x", "\x1b", "\ud800", "1", [], [0], [[0, 0]], {}, {"x": 1}]


def fuzz(examples):
    if longer := os.environ.get("WALLWAVE_FUZZ_EXAMPLES"):
        return settings(max_examples=int(longer), derandomize=False)
    return settings(max_examples=examples)


def damaged(document, values=(*ODD_NUMBERS, *ODD_VALUES), most=2):
    """Copies of nested dicts and lists, in which a few members are replaced or deleted."""

    def edited(edits):
        result = copy.deepcopy(document)
        # From the end backwards, so that no edit moves the place of another.
        for number, value in sorted(edits.items(), reverse=True):
            *steps, last = paths[number]
            holder = result
            for step in steps:
                holder = holder[step]
            if value == DELETED:
                del holder[last]
            else:
                holder[last] = copy.deepcopy(value)
        return result

    paths = list(_paths(document))
    places = st.sampled_from(range(len(paths)))
    return st.dictionaries(places, st.sampled_from(values), min_size=1, max_size=most).map(edited)


def _paths(node):
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield (key,)
            yield from ((key, *path) for path in _paths(node[key]))


def spliced(content, inserts=()):
    """Copies of some bytes, in which a short stretch is replaced."""
    inserted = st.binary(max_size=4) | st.sampled_from([b"", *inserts])
    return st.builds(
        lambda start, length, new: content[:start] + new + content[start + length :],
        st.integers(0, len(content)),
        st.integers(0, 4) | st.integers(0, 40),
        inserted,
    )
