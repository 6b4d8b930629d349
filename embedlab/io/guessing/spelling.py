"""How a table spells its entries: in words or crosses, and with marks or gaps for free ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import TypeAlias

from ..cells import SPACE, Row, cut
from ..lines import warn
from ..tokens import FREE, is_entry, is_value
from .text import Grid, Text, sample, trim
from .titles import header_or_data
from .words import is_counting

Spelling: TypeAlias = Mapping[str, int] | None

_WORDS = ({"t": 1, "f": 0}, {"yes": 1, "no": 0, "y": 1, "n": 0})
_CROSSES, _NO_CROSS = ("x", "\N{CHECK MARK}", "\N{HEAVY CHECK MARK}", "\xd7"), (".", "-", "o")


def spelling_of(grid: Grid) -> Spelling:
    """The words for 1 and 0, if most entries are words. The first row may be a header."""
    rows = sample(grid.rows)
    rows = [row for row in rows[1:] or rows if len(row.cells) > 1 or len(rows[-1].cells) == 1]
    counts = Counter(cell.lower() for row in rows for cell in row.cells[1:] or row.cells)
    every = {cell.lower() for row in sample(grid.rows) for cell in row.cells}
    present = sum(count for cell, count in counts.items() if cell not in FREE)
    zero = max(_NO_CROSS, key=counts.__getitem__)
    zero = zero if counts[zero] else ""
    crosses = [{cross: 1, zero: 0} for cross in _CROSSES if zero or grid.separator != SPACE]
    for words in (*_WORDS, *crosses):
        found = sum(counts[word] for word in words if word)
        # A list of pairs may well have the name x or y in all its lines.
        values = {words[word] for word in every & words.keys()}
        is_table = len(values) == 2 or len(grid.rows[-1].cells) > 2 or every <= words.keys()
        if is_table and 2 * found > present and (1 in values or words in _WORDS):
            return words
        if "" in words and not present and 1 in values:
            return words  # Only the first row or column has a cross.
    return None


class EntryCells:
    """Tells the rows of entries from the lines around them, however they are spelt."""

    def __init__(self, spelling: Spelling, any_value: bool) -> None:
        self.spelling, self._is_number = spelling, is_value if any_value else is_entry
        self._others = FREE | set(spelling or ())

    def is_other(self, cell: str) -> bool:
        """Whether this is an entry that is not spelt as a number."""
        return cell.lower() in self._others

    def are_all(self, cells: Sequence[str]) -> bool:
        """Whether all these cells are entries."""
        return all(
            self.is_other(cell) or (not self.spelling and self._is_number(cell))
            for cell in set(cells)
        )

    def is_row(self, row: Row) -> bool:
        """Whether the row is entries, but for any label, and more than empty cells."""
        rest = row.cells[1:] or row.cells
        return self.are_all(rest) and (
            any(rest) or (bool(row.cells[0]) and self.are_all(row.cells))
        )

    def as_digits(self, rows: Sequence[Row], header: bool | None, gaps: bool) -> Sequence[Row]:
        """The rows with 0 for each entry that is no number, so that the layout shows."""
        if not any(map(self.is_other, set(chain.from_iterable(row.cells for row in rows)))):
            return rows
        chosen = [row for row in rows if self.is_row(row)]
        width = max((len(row.cells if gaps else row.filled) for row in chosen), default=0)
        if chosen and _heads_an_index(chosen, header, gaps):
            del chosen[0]
        if not chosen:
            return rows
        is_labelled = not self.are_all([row.cells[0] for row in chosen[1:] or chosen])
        start = next(k for k, row in enumerate(rows) if row is chosen[0])
        # A row of nothing but empty cells is one of the table if it touches the others.
        while gaps and start and _is_blank(rows[start - 1], width, is_labelled):
            start -= 1

        def digits(row: Row) -> Row:
            if len(row.cells) < width or not self.are_all(row.cells[1:]):
                return row
            cells = ["0" if self.is_other(cell) else cell for cell in row.cells[is_labelled:width]]
            return row._replace(cells=row.cells[:is_labelled] + cells + row.cells[width:])

        return [*rows[:start], *map(digits, rows[start:])]


def _heads_an_index(rows: list[Row], header: bool | None, gaps: bool) -> bool:
    """Whether the first row is a data frame's ``,0,1``, rather than entries after a free one."""
    (corner, *cells), firsts = rows[0].cells, [row.cells[0] for row in rows[1:]]
    if corner or header is False or not (cells and is_counting(cells)):
        return False
    if gaps and header is None and 0 < len(firsts) <= 2 >= len(cells) and is_counting(firsts):
        raise header_or_data(rows[0], "this may number the columns")
    return bool(header) or len(set(firsts)) == len(firsts)


def _is_blank(row: Row, width: int, is_labelled: bool) -> bool:
    return len(row.cells) == width and not any(row.cells[1:]) and bool(row.cells[0]) == is_labelled


def with_gaps(text: Text, grid: Grid, entries: EntryCells) -> Grid:
    """The grid with the empty rows and columns that may be part of the table."""
    kept = {row.number for row in grid.rows}
    lines = (line for line in text.with_empty_lines if line.text.strip(" "))
    rows = [r for r in cut(lines, grid.separator) if r.number in kept or not any(r.cells)]
    first = next((row for row in rows if sum(map(bool, row.cells)) > 1), rows[0])
    has_header = not entries.are_all([cell for cell in first.cells if cell][1:])
    if has_header or text.header or grid.separator == "|":
        trim(rows)
        rows = [row for row in rows if row.cells]
    start = next((k for k, row in enumerate(rows) if entries.is_row(row)), 0)
    while start and not any(rows[start - 1].cells):
        start -= 1
    if not entries.are_all([row.cells[0] for row in rows[start:]]):
        start = len(rows)  # The rows have labels, so one without a label is none of them.
    width = max(len(row.cells) for row in sample(rows))
    rows = [r for k, r in enumerate(rows) if any(r.cells) or (k >= start and len(r.cells) == width)]
    return Grid(rows, grid.separator)


def check_gaps(body: list[Row], width: int, has_head: bool, labelled: bool) -> None:
    """Warn of a row or a column that is nothing but separators, and has no name."""
    suspects = body if not labelled else [] if has_head else body[:1]
    if row := next((row for row in suspects if not any(row.cells[labelled:])), None):
        advice = "delete it if it is none"
        warn(row.number, f"this holds only empty cells, and is read as a row; {advice}")
    for k in () if has_head else sorted({0, width - 1}):
        if not any(any(row.cells[k : k + 1]) for row in body):
            advice = "delete the separators if it is none"
            warn(None, f"cell {k + 1} is empty in every line, and is read as a column; {advice}")
