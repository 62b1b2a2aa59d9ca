"""A table of finished text, shown alike in the terminal, in HTML and in LaTeX."""

import html
import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import TypeVar

from wallwave.display.latex import DEFINITIONS, to_tex

Key = TypeVar("Key")

# Widths in characters of \footnotesize type, with two between columns.
_COLUMN_WIDTH, _PAGE_WIDTH = 54, 78  # Of IEEE's two-column layout, and of the article class.
_WIDEST_CELL = 26
_LINES_PER_PAGE, _LINES_OF_HEADER = 50, 4


def lowest(values: Mapping[Key, float], decimals: int = 2) -> list[Key]:
    """The keys whose value, as printed, is the lowest. NaN never is, nor a value with no rival."""
    shown = {key: round(value, decimals) for key, value in values.items() if not math.isnan(value)}
    return [key for key in shown if len(values) > 1 and shown[key] == min(shown.values())]


@dataclass(frozen=True)
class Table:
    headers: list[str]
    """A line break parts a heading from its unit."""
    rows: list[list[str]]
    caption: str = ""
    text_columns: tuple[int, ...] = (0,)
    """These are set to the left; the others hold numbers and are set to the right."""
    bold: Collection[tuple[int, int]] = ()
    """The (row, column) of each best value."""
    key_columns: int = 1
    """So many first columns say what a row is. Each block of a wide table repeats them."""

    def blocks(self, widths: list[int], room: int) -> list[list[int]]:
        """The columns, in as many blocks as it takes to fit them into the `room`."""
        keys = list(range(self.key_columns))
        blocks = [[*keys]]
        for column in range(len(keys), len(widths)):
            if blocks[-1] != keys and sum(widths[c] for c in (*blocks[-1], column)) > room:
                blocks.append([*keys])
            blocks[-1].append(column)
        return blocks

    def to_html(self) -> str:
        def cell(row: int, column: int, text: str) -> str:
            tag, text = "th" if row < 0 else "td", html.escape(text).replace("\n", "<br>")
            text = f"<b>{text}</b>" if (row, column) in self.bold else text
            side = "left" if column in self.text_columns else "right"
            return f'<{tag} style="text-align:{side}">{text}</{tag}>'

        head, *body = (
            f"<tr>{''.join(cell(row, *each) for each in enumerate(cells))}</tr>"
            for row, cells in enumerate([self.headers, *self.rows], -1)
        )
        return f"<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"

    def to_latex(self) -> str:
        """Floats that fit the page. They need the package booktabs, and no other."""
        needs = [
            max(map(_width, [*header.split("\n"), *cells]))
            for header, *cells in zip(self.headers, *self.rows, strict=True)
        ]
        widths = [2 + min(need, _WIDEST_CELL) for need in needs]
        blocks = self.blocks(widths, _PAGE_WIDTH)
        kind = "table" if sum(widths) <= _COLUMN_WIDTH else "table*"
        lines_per_row = sum(1 + max(needs[c] for c in block) // _WIDEST_CELL for block in blocks)
        step = max(1, (_LINES_PER_PAGE - _LINES_OF_HEADER * len(blocks)) // lines_per_row)
        floats = []
        for first in range(0, max(len(self.rows), 1), step):
            rows = range(first, min(first + step, len(self.rows)))
            lines = [
                rf"\begin{{{kind}}}",
                r"\centering",
                rf"\caption{{{'Continued.' if first else to_tex(self.caption)}}}",
                r"\smallskip\footnotesize\setlength{\tabcolsep}{4pt}",
                "\n\\par\\medskip\n".join("\n".join(self._tabular(rows, b)) for b in blocks),
                rf"\end{{{kind}}}",
            ]
            floats.append("\n".join(lines) + "\n")
        text = "\\clearpage\n".join(floats)
        return f"{DEFINITIONS}\n{text}" if r"\wwunicode" in text else text

    def _tabular(self, rows: range, columns: list[int]) -> Iterator[str]:
        def cell(text: str, bold: bool = False) -> str:
            tex = rf"\textbf{{{to_tex(text)}}}" if bold else to_tex(text)
            if _width(text) > _WIDEST_CELL:
                return rf"\parbox[t]{{{_WIDEST_CELL / 2:g}em}}{{\raggedright {tex}\strut}}"
            return tex

        sides = "".join("l" if column in self.text_columns else "r" for column in columns)
        yield from (rf"\begin{{tabular}}{{{sides}}}", r"\toprule")
        for line in zip_longest(*(self.headers[c].split("\n") for c in columns), fillvalue=""):
            yield " & ".join(map(cell, line)) + r" \\"
        yield r"\midrule"
        for row in rows:
            yield (
                " & ".join(cell(self.rows[row][c], (row, c) in self.bold) for c in columns) + r" \\"
            )
        yield from (r"\bottomrule", r"\end{tabular}")


def _width(text: str) -> int:
    """In digits. Points and spaces are narrower, and a letter shown as its code point takes 8."""
    return (
        len(text) - (text.count(".") + text.count(" ")) // 3 + 7 * to_tex(text).count(r"\wwunicode")
    )
