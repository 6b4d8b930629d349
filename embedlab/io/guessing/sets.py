"""The layout of a list of sets, and of an adjacency list."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...runtime import arguments
from ...runtime.errors import InputError
from ..cells import Row, check_width
from ..formats.sets import Layout, joined
from ..lines import fault, shown
from ..names import Naming
from ..tokens import is_number
from . import titles
from .brackets import bracketed, check_paired
from .foreign import check_not_sparse_entries, check_not_weighted_sets
from .frames import indexed_rows
from .names import are_numbered, check_first_row, naming
from .set_lines import check_not_wrapped, check_stated_count, has_size_line
from .set_names import (
    check_first_cells,
    check_none_named,
    names_a_set,
    without_assignments,
    without_labels,
)
from .text import NETWORKX_HEAD, Grid, Text, sample, usual_width
from .words import are_names, is_counting

# A list of one point or none has no comma, and so a CSV file does not quote it.
_SHORT_LIST = re.compile(r"\[[^,]*\]|\{[^,]*\}|(?:set)?\(\)")
_LIST = re.compile(r'(?:set)?[\[{(][^"]*[\]})]')
_QUOTED_LIST = re.compile(f'"{_LIST.pattern}"')
_TUPLE = re.compile(r"^(?:set)?\(([^()]*)\)$")


def set_layout(
    text: Text, *, set_size: int | None = None, names: bool = False, leading: str | None = None
) -> Layout:
    if set_size is not None:
        set_size = arguments.whole_number("set_size", set_size, minimum=1)
    led = None if leading == "none" else leading
    lines, labels = without_assignments(text.lines)
    in_cells = not names and any(_QUOTED_LIST.fullmatch(line.text) for line in lines[-100:])
    if text.separator is None and not in_cells and (enclosed := bracketed(lines)):
        if led and not all(row.cells for row in enclosed):
            raise InputError(f'an empty set has no {led}; leave out leading="{led}"')
        numbered = not names and are_numbered(enclosed, slice(bool(led), None))
        return Layout(enclosed, naming(text, names, numbered), labels, led)
    grid = text.grid()
    if text.is_told:
        rows, labels, numbered = _filled(grid.rows[bool(text.header) :]), None, False
    else:
        rows, labels, numbered = _bare_sets(grid, text.header, names, leading)
    for row in rows:
        check_width(row, len(row.cells))
    if labels is None and not text.is_told:
        rows = _checked(text, rows, grid.separator, numbered, names, set_size, leading)
    if labels is None and set_size is not None:
        rows = joined(rows, set_size + bool(led))
    if text.header and not text.is_told:
        head = next(row for row in reversed(grid.rows) if row.number < rows[0].number)
        check_stated_count(head, len(rows))
    text.check_comments(grid.rows, grid.separator, ragged=True)
    led = None if labels and led == "label" else led
    return Layout(rows, naming(text, names, numbered), labels, led)


def _filled(rows: Sequence[Row]) -> list[Row]:
    if not rows:
        raise InputError("there is a header but no data; correct the file, or pass header=False")
    return [row._replace(cells=row.filled) for row in rows]


def _bare_sets(
    grid: Grid, header: bool | None, names: bool, leading: str | None
) -> tuple[list[Row], list[str] | None, bool]:
    """The sets in lines without brackets, their names, and whether the points are numbers."""
    indexed = None if leading == "none" else indexed_rows(grid, header, names_a_set)
    rows = _filled(indexed or grid.rows)
    check_not_sparse_entries(rows, names)
    labels = [row.cells.pop(0) for row in rows] if indexed else None
    is_led = leading == "count" or (leading == "label" and not indexed)
    if not names:
        check_paired(rows[-1].number, rows[-1].text)
        rows = rows if is_led else _unpacked(rows, header is None and not indexed)
    numbered = not names and are_numbered(rows, slice(is_led, None))
    if not indexed and header is not False:
        check_not_weighted_sets(rows)
        rows = _below_titles(rows, numbered, header, leading == "label")
    if not indexed and leading in (None, "label"):
        rows, labels = without_labels(rows)
    return rows, labels, numbered


def _checked(
    text: Text,
    rows: list[Row],
    separator: str,
    numbered: bool,
    names: bool,
    set_size: int | None,
    leading: str | None,
) -> list[Row]:
    """The rows without any line of sizes, unless they may be something other than a set each."""
    is_led = leading in ("label", "count")
    if not names and leading is None:
        check_none_named(rows)
    if text.header is None and not numbered:
        check_first_row(rows, separator)
    elif text.header is None:
        points = [row._replace(cells=row.cells[is_led:]) for row in rows[1:]]
        rows = rows[has_size_line([rows[0], *points], set_size) :]
    if set_size is None:
        check_first_cells(rows, leading)
    if set_size is None and not is_led:
        check_not_wrapped(rows)
        if numbered:
            _check_separated(rows)
    return rows


def adjacency_layout(text: Text, *, names: bool = False) -> tuple[list[Row], Naming]:
    grid = text.grid()
    rows = _filled(grid.rows[bool(text.header) :])
    if not text.is_told and all(row.cells[0].endswith(":") for row in rows):
        rows = [row._replace(cells=[row.cells[0][:-1], *row.cells[1:]]) for row in rows]
    for row in rows:
        check_width(row, len(row.cells))
        if not text.is_told and re.search(r"\s\{(?:\}|'.*\})\s*$", row.text):
            raise fault(
                row.number, "networkx's multiline adjacency lists are not read; use write_adjlist"
            )
        if not text.is_told and text.separator is None and re.search(r"\(\S+, ", row.text):
            raise fault(row.number, "the spaces in a tuple cut it apart; write the list with tabs")
    numbered = not names and are_numbered(rows)
    text.check_comments(rows, grid.separator, ragged=True)
    # What a program wrote has no slips.
    return rows, naming(text, names or bool(NETWORKX_HEAD.match(text.lines.text)), numbered)


def _unpacked(rows: list[Row], may_have_header: bool) -> list[Row]:
    """The points of sets that each fill one cell, as a data frame's column of lists does."""
    recent = [row.cells for row in sample(rows)]
    packed = [
        cells for cells in recent if cells and "," in cells[-1] and "," not in "".join(cells[:-1])
    ]
    short = sum(bool(cells and _SHORT_LIST.fullmatch(cells[-1])) for cells in recent)
    widest = max(map(len, recent))
    if widest > 2 or 2 * (len(packed) + short) < len(recent):
        return rows
    if not packed and (widest > 1 or short < len(recent)):
        return rows
    if row := next((row for row in rows if len(row.cells) > 1), None):
        raise fault(
            row.number,
            f"{shown(packed[0][-1])} may be one point or several; write each line as "
            "'name: a, b, c', or pass names=True if it is one",
        )
    if may_have_header:
        is_list = [bool(_LIST.fullmatch("".join(row.cells))) for row in rows]
        if any(is_list) and all(is_list[(start := is_list.index(True)) :]):
            titles.check_titles(rows[:start], 2)
            rows = rows[start:]
    texts = (_TUPLE.sub(r"\1", "".join(row.cells)) for row in rows)
    lists = ([point.strip("[]{} '") for point in text.split(",")] for text in texts)
    return _filled([row._replace(cells=points) for row, points in zip(rows, lists, strict=True)])


def _below_titles(
    rows: list[Row], numbered: bool, header: bool | None, labelled: bool
) -> list[Row]:
    if numbered:
        start = next((i for i, row in enumerate(rows) if _is_numeric(row, labelled)), 0)
        above = rows[: max(0, start - bool(header))]
        if above and len(above[-1].cells) > 2 and are_names(above[-1].cells):
            head = above.pop()
            in_columns = header is None and re.search(r"\t|[,;]\S", head.text)
            if in_columns and not labelled and is_counting([row.cells[0] for row in rows[start:]]):
                raise fault(
                    head.number,
                    "the first column may number the sets; head it id, "
                    'or pass header=True with leading="none" if it holds points',
                )
        titles.check_titles(above, usual_width(rows[start:]))
        rows = rows[max(start, bool(header)) :]
    elif header:
        rows = rows[1:]
    return _filled(rows)


def _is_numeric(row: Row, labelled: bool) -> bool:
    """Whether the points are mostly numbers, as in a block with a point at infinity."""
    cells = row.cells[labelled or (len(row.cells) > 2 and row.cells[0].endswith(":")) :]
    return not cells or 2 * sum(map(is_number, cells)) > len(cells)


def _check_separated(rows: list[Row]) -> None:
    """Papers write the block {1, 2, 4} as 124."""
    if len(rows) > 1 and all(len(row.cells) == 1 and len(row.cells[0]) > 2 for row in rows):
        raise fault(
            rows[0].number,
            f"{shown(rows[0].cells[0])} may be one point or several; put spaces between the "
            "points, or pass names=True if each line is one point",
        )
