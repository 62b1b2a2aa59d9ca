"""Which column of a table plays which role, and in what unit: one way for every kind of table.

A header is compared without its letter case, punctuation and unit. Where two columns could be
meant, the table is refused with both names, and the columns that are left over are listed.
"""

import itertools
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from simulator.arrays import Floats
from simulator.errors import InputError
from wallwave.tables.cells import list_names, name_key, parse_floor, shown
from wallwave.tables.input_table import InputTable

Names = tuple[str, ...]
"""Regular expressions for a role's usual headers, best first. Those in one are equally good."""

METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001, "km": 1000.0}
METRES_PER_UNIT |= {"in": 0.0254, "ft": 0.3048, "yd": 0.9144}
UNIT_WORDS = {
    **{
        f"{prefix}{word}": unit
        for prefix, unit in (("", "m"), ("centi", "cm"), ("milli", "mm"))
        for word in ("metre", "metres", "meter", "meters")
    },
    **{"feet": "ft", "foot": "ft", "inch": "in", "inches": "in", "yards": "yd"},
    **{"pixel": "px", "pixels": "px", "deg": "degrees", "degree": "degrees", "°": "degrees"},
}
_UNITS = [*METRES_PER_UNIT, *UNIT_WORDS, "px|degrees|db/c?m|db[mi]?|m?w|%|[kmg]?hz|[mun]?s"]
# The unit follows punctuation ("x_ft"), a digit ("x0mm") or a change of case ("FreqMHz").
_HEADER = re.compile(
    rf"(.+?)(?:[\W_]+(?:in[ _])?|(?<=\d)|(?<=[a-z])(?=[A-Z]))(?i:({'|'.join(_UNITS)}))\W*"
)
_LONGEST_HEADER = 100
_MOST_UNUSED_LISTED = 40

NUMBERING = "(id|no|nr|num|number|index|idx|name|label)?"
_FLOOR = "(floor|storey|story|[eé]tage|stockwerk|geschoss|piso|planta|楼层)"
FLOOR_NAMES = (
    _FLOOR,
    f"{_FLOOR}(level)?(no|nr|num|number|index|idx)?",
    f"{_FLOOR}id",
    "(level|lvl)(no|nr|num|number|index|idx)?",
    f"({_FLOOR}|level){NUMBERING}",
)
FLOOR_HINT = r"^(?!.*(noise|height|area|plan|elev)).*(floor|storey|\bflr\b|\bdeck\b)"
DEGREE_AXES = (("longitude", "latitude"), ("long", "lat"), ("lon", "lat"), ("lng", "lat"))
COMPASS_AXES = ("east", "north")  # APs are called so too.
_PLANE_AXES = (("x", "y"), ("ecoord", "ncoord"), ("easting", "northing"), COMPASS_AXES)
POSITION_WORDS = (
    "pos|position|coord|coords|coordinate|loc|location|true|truth|ground|gt|real|actual|ref"
    "|reference|map|plan|local|world|utm|gps|point|rp"
)
POSITION_HEADER = (
    f"({POSITION_WORDS})*({'|'.join(sum(_PLANE_AXES + DEGREE_AXES, ()))})({POSITION_WORDS})*"
)
_NOT_A_POSITION = re.compile(
    r"^([magbqv]|w?ap\d*|tx|beacon|router|anchor|est.*|pred.*)$"
    r"|mag|acc|gyr|grav|rot|quat|orient|vel|speed|err|std|sigma|delta"
)
_SAME_DISTANCE_M = 0.02


class Header(NamedTuple):
    key: str
    """The name without its letter case, punctuation and unit."""
    unit: str | None


@lru_cache(maxsize=4096)
def split_unit(name: str) -> Header:
    """Read a header: "X (cm)" is x in cm, and "Tx power [dBm]" is txpower in dbm."""
    if len(name) > _LONGEST_HEADER or not (match := _HEADER.fullmatch(name)):
        return Header(name_key(name), None)
    unit = match[2].casefold()
    return Header(name_key(match[1]), UNIT_WORDS.get(unit, unit))


def header_words(name: str) -> list[str]:
    """The words and numbers of a header: "magZ_2" is mag, z, 2."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z]*\b)", " ", name).lower())


def is_expected(patterns: Iterable[str], given: Iterable[str] = ()) -> Callable[[str], bool]:
    """A test of whether a cell is a usual header or a `given` one, for finding the header's row."""
    usual = re.compile("|".join([*patterns, *(re.escape(split_unit(n).key) for n in given)]))

    @lru_cache(maxsize=4096)
    def test(cell: str) -> bool:
        named = any(map(str.isalpha, cell)) and len(cell) <= _LONGEST_HEADER
        return named and bool(usual.fullmatch(split_unit(cell).key))

    return test


class ColumnSet(NamedTuple):
    """Columns whose headers differ only in their axis, such as map_x and map_y."""

    columns: tuple[int, ...]
    axes: tuple[str, ...]
    stem: str
    """What the headers share: "map"."""


class Columns:
    """The roles of a table's columns. What the user `stated` is never replaced by a guess.

    `option(role, name)` words the option that gives a column a role or, as "skip", leaves it out.
    `filler` matches the words that may stand beside any name, such as "wall" in "Wall height".
    """

    def __init__(
        self,
        table: InputTable,
        stated: Mapping[str, int],
        skipped: Collection[int],
        option: Callable[[str, str], str],
        filler: str = "",
    ) -> None:
        self.table, self.option, self.filler = table, option, filler
        self.roles, self.stated = dict(stated), frozenset(stated)
        taken = {*skipped, *stated.values()}
        self.free = {c: split_unit(name) for c, name in enumerate(table.names) if c not in taken}

    def _take(self, role: str, column: int) -> None:
        self.roles[role] = column
        self.free.pop(column, None)

    def candidates(self, names: Names, unless: Callable[[int], bool] | None = None) -> list[int]:
        """The free columns that have the best of `names`."""
        for name in names:
            fits = re.compile(f"({self.filler})*({name})({self.filler})*").fullmatch
            found = [column for column, header in self.free.items() if fits(header.key)]
            if found := [column for column in found if not (unless and unless(column))]:
                return found
        return []

    def match(self, role: str, names: Names, unless: Callable[[int], bool] | None = None) -> None:
        """Give a role to the column with a usual name, if there is one; ask if there are two."""
        if role in self.roles or not (found := self.candidates(names, unless)):
            return
        first, *others = found
        rivals = [c for c in others if not self.table.columns[c].equals(self.table.columns[first])]
        if rivals:
            raise self._question([role], [(first,), (rivals[0],)])
        self._take(role, first)

    def match_unit(self) -> str | None:
        """The unit of length in a column called "unit". One that says "dBm" or "4B" stays free."""
        for column in self.candidates((f"({POSITION_WORDS}|xy?|length)*(units?|uom)",)):
            words = filter(None, map(name_key, self.table.distinct(column)[0]))
            units = {UNIT_WORDS.get(word, word) for word in words}
            if units and units <= {*METRES_PER_UNIT, "px", "degrees"}:
                if len(units) > 1:
                    raise self.table.error("it has several units; convert to one", column=column)
                self._take("unit", column)
                return units.pop()
        return None

    def ask_about(self, role: str, hint: str, unless: Callable[[int], bool] | None = None) -> None:
        """Refuse an unused column of numbers whose header matches `hint`, if `role` has none."""
        for column in () if role in self.roles else self.free:
            name = self.table.names[column]
            hinted = re.search(hint, " ".join(header_words(name))) and self._has_numbers(column)
            if hinted and not (unless and unless(column)):
                raise self.doubt(f"it may be the {role}", role, column)

    def doubt(self, problem: str, role: str, column: int) -> InputError:
        """An error for a column that may not be what its header suggests."""
        skip, use = (self.option(r, self.table.names[column]) for r in ("skip", role))
        cure = f"leave it out with {skip}, or use it with {use}"
        return self.table.error(f"{problem}; {cure}", column=column)

    def sets(self, spellings: Iterable[tuple[str, ...]], roles: Sequence[str]) -> list[ColumnSet]:
        """The sets that have each axis of a spelling, and whatever was stated of `roles`."""
        stated = [self.roles[role] for role in roles if role in self.roles]
        headers = self.free | {column: split_unit(self.table.names[column]) for column in stated}
        by_key: dict[str, list[int]] = {}
        for column, header in headers.items():
            by_key.setdefault(header.key, []).append(column)

        def member(role: str, key: str, unit: str | None) -> int | None:
            named = [c for c in by_key.get(key, ()) if self.roles.get(role, c) == c]
            named = [column for column in named if headers[column].unit == unit] or named
            if len(named) > 1:
                raise self.table.repeated(*named[:2])
            return named[0] if named else None

        found: dict[tuple[int, ...], ColumnSet] = {}
        for axes, (key, unit) in itertools.product(spellings, headers.values()):
            if axes[0] not in key:
                continue
            before, _, after = (key.rpartition if key.endswith(axes[0]) else key.partition)(axes[0])
            keys = [before + other + after for other in axes]
            if all(other in by_key for other in keys):
                members = map(member, roles, keys, itertools.repeat(unit))
                if len(columns := tuple(c for c in members if c is not None)) == len(axes):
                    found.setdefault(columns, ColumnSet(columns, axes, before + after))
        return list(found.values())

    def choose(self, roles: Sequence[str], sets: Sequence[ColumnSet]) -> None:
        """Give roles to the only one of `sets`; ask if there are several, or none."""
        if len(sets) > 1:
            raise self._question(roles, [choice.columns for choice in sets])
        for role, column in zip(roles, sets[0].columns if sets else (), strict=False):
            self._take(role, column)
        if missing := [self.option(role, "NAME") for role in roles if role not in self.roles]:
            raise self.table.error(
                f"no columns for the position ({', '.join(roles)}) among "
                f"{list_names(self.table.names)}; name them with {' and '.join(missing)}"
            )

    def pairs(self) -> list[ColumnSet]:
        """The columns that come as two coordinates, of a position or of anything else."""
        return self.sets((*_PLANE_AXES, *DEGREE_AXES), "xy")

    def match_position(self, is_an_ap: Callable[[int], bool] = lambda _: False) -> None:
        """Find x and y. Columns of just those names beat degrees, APs and copies of themselves."""
        usual = re.compile(f"({POSITION_WORDS}|{self.filler})*").fullmatch
        pairs = [p for p in self.pairs() if usual(p.stem) or not _NOT_A_POSITION.search(p.stem)]
        lengths = [p for p in pairs if split_unit(self.table.names[p.columns[0]]).unit != "px"]
        pairs = lengths or pairs
        if len(pairs) > 1:
            pairs = list(filter(self._is_filled, pairs)) or pairs
        plain = next((p for p in pairs if (p.axes, p.stem) == (_PLANE_AXES[0], "")), None)
        if plain and len(pairs) > 1:
            rivals = (p for p in pairs if usual(p.stem) and p.axes not in DEGREE_AXES)
            rivals = (p for p in rivals if p.axes != COMPASS_AXES or not is_an_ap(p.columns[0]))
            others = (p for p in rivals if not self.congruent(plain.columns, p.columns))
            pairs = [plain, *others]
        elif len(pairs) == 1 and not usual(pairs[0].stem) and not self.stated & {"x", "y"}:
            raise self._question("xy", [pairs[0].columns])
        self.choose("xy", pairs)

    def floors(self, *, whole: bool = True) -> Floats:
        """The floors' numbers, also from labels such as G, B1, 2F and "Floor 3"."""
        column = self.roles["floor"]
        texts, codes = self.table.distinct(column)
        floors = np.array([parse_floor(text) for text in texts])
        wrong = ~(np.abs(floors) < 10_000) | (whole & (floors != floors.round()))
        if wrong.any():
            skip = self.option("skip", self.table.names[column])
            problem = f"{shown(texts[wrong.argmax()])} is not a floor's number"
            self.table.refuse_any(wrong[codes], f"{problem}; correct it, or give {skip}", column)
        return floors[codes]

    def describe(self) -> str:
        """The roles that were given: "x = 'map_x', y = 'map_y'"."""
        return ", ".join(f"{role} = {shown(self.table.names[c])}" for role, c in self.roles.items())

    def unused(self) -> str:
        """The columns that were given no role, as a list for a note; "" if there are none."""
        return list_names([self.table.names[column] for column in self.free], _MOST_UNUSED_LISTED)

    def _question(self, roles: Sequence[str], choices: Sequence[Sequence[int]]) -> InputError:
        names = [[self.table.names[column] for column in choice] for choice in choices]
        if len(names) > 1 and names[0] == names[1]:
            return self.table.repeated(choices[0][0], choices[1][0])
        listed = " or ".join(", ".join(map(shown, choice)) for choice in names)
        options = ", or ".join(" ".join(map(self.option, roles, choice)) for choice in names)
        return self.table.error(f"{', '.join(roles)} could be {listed}; say so with {options}")

    def _has_numbers(self, column: int) -> bool:
        is_scalar = self.table.columns[column].type.num_fields == 0
        return is_scalar and any(re.search(r"\d", text) for text in self.table.distinct(column)[0])

    def _metres(self, pair: Sequence[int]) -> Floats:
        unit_m = METRES_PER_UNIT.get(split_unit(self.table.names[pair[0]]).unit or "m", 1)
        return unit_m * np.column_stack([self.table.numbers(c, lenient=True) for c in pair])

    def _is_filled(self, pair: ColumnSet) -> bool:
        """False for a GPS that never had a fix, and for APs called East and North with gaps."""
        known = np.isfinite(self._metres(pair.columns))
        return bool(known.all() if pair.axes == COMPASS_AXES else known.any())

    def congruent(self, first: Sequence[int], second: Sequence[int]) -> bool:
        """Whether the rows are equally far apart in both, so that either gives the same errors."""
        both_m = np.array([self._metres(first), self._metres(second)])
        with np.errstate(all="ignore"):  # An absurd coordinate is refused when it is read.
            apart_m = np.linalg.norm(both_m[:, :, None] - both_m[:, None, [0, -1]], axis=-1)
            return not (np.abs(apart_m[0] - apart_m[1]) > _SAME_DISTANCE_M).any()
