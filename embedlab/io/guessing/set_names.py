"""The name or the count that may stand before each set."""

from __future__ import annotations

import operator
import re
from collections import Counter
from collections.abc import Sequence

from ..cells import SPACE, Row, cut
from ..lines import Line, fault, shown, warn
from ..tokens import folded, whole
from . import titles
from .words import is_counting, names_an_id

_ASSIGNMENT = re.compile(r"([^:=,\[{(]+)(?::=?|=)\s*([\[{(][^\[\]{}()]*[\]})])[\s,;]*")
_NAMED = re.compile(r"[^:]*:(?: |$)")
_SET_HEADINGS = ("basket", "block", "line", "set", "tid", "transaction")


def names_a_set(heading: str) -> bool:
    return names_an_id(heading) or folded(heading) in _SET_HEADINGS


def without_assignments(lines: Sequence[Line]) -> tuple[Sequence[Line], list[str] | None]:
    """Take off the names in lines such as ``B1 = {0, 1, 3}``, if most lines have one."""
    recent = [bool(_ASSIGNMENT.fullmatch(line.text)) for line in lines[-100:]]
    if sum(recent) < max(2, len(recent) / 2):
        return lines, None
    bare, names = [], []
    for line in lines:
        if found := _ASSIGNMENT.fullmatch(line.text):
            names.append(found[1].strip())
            bare.append(Line(line.number, found[2]))
        elif bare or re.search(r"[{}\[\]]", line.text):
            raise fault(
                line.number, f"{shown(line.text)} is not like 'name = {{1, 2}}'; correct it"
            )
        else:
            titles.check_titles(cut([line], SPACE), 2)
    return bare, names


def without_labels(rows: list[Row]) -> tuple[list[Row], list[str] | None]:
    """Take off the names in lines such as ``B1: 0 1 3`` or ``1. 0 1 3``, if every line has one."""
    firsts = _first_cells(rows)
    if not all(map(_NAMED.match, firsts)):
        return rows, None
    parts = [first.partition(":") for first in firsts]
    bare = [
        row._replace(cells=[rest.strip()] * bool(rest) + row.cells[1:])
        for row, (_, _, rest) in zip(rows, parts, strict=True)
    ]
    return bare, [name for name, _, _ in parts]


def check_none_named(rows: list[Row]) -> None:
    """Refuse a line without a name among lines with one, whose names would become points."""
    named = [bool(_NAMED.match(first)) for first in _first_cells(rows)]
    if len(rows) > sum(named) >= len(rows) / 2:
        raise fault(
            rows[named.index(False)].number,
            "this line does not start with a name, as the others do; "
            "add one, or start the line with # if it is a title",
        )


def check_first_cells(rows: list[Row], leading: str | None) -> None:
    """Warn of a first column that may name the sets, or count their points."""

    def counts_the_rest(place: int) -> bool:
        sizes = (len(row.cells) - place - 1 for row in rows)
        found = (whole(row.cells[place]) if row.cells[place:] else None for row in rows)
        return all(map(operator.eq, sizes, found))

    is_ragged = len({len(row.cells) for row in rows}) > 1
    if leading != "none" and is_ragged and len(rows) > 3 and any(map(counts_the_rest, (1, 2))):
        raise fault(
            rows[0].number,
            "each line starts with ids or a cost, and then a count, as in IBM's Quest files and "
            "the OR-Library; keep only one number before the points",
        )
    if leading is not None or len(rows) < 2 or not all(row.cells for row in rows):
        return
    firsts = [row.cells[0] for row in rows]
    if counts_the_rest(0):
        doubt = 'counts the others; pass leading="count" if that is its job'
    elif len(rows) > 2 and (is_counting(firsts) or _are_ids(firsts, rows)):
        doubt = (
            'may be its name; pass leading="label" if so, or format="adjlist" if it is a vertex '
            "before its neighbours"
        )
    else:
        return
    warn(
        None,
        f"the first cell of each line is read as a point, but {doubt}, "
        'or leading="none" if it is a point',
    )


def _are_ids(firsts: list[str], rows: list[Row]) -> bool:
    """Whether the first cells differ, and are none of the points that recur, or all of them."""
    others = Counter(cell for row in rows for cell in row.cells[1:])
    if len(set(firsts)) < len(firsts) or not others:
        return False
    if others.keys().isdisjoint(firsts):
        return len(rows) > 4 and others.total() >= 2 * len(others)
    return others.keys() <= set(firsts) and len({len(row.cells) for row in rows}) > 1


def _first_cells(rows: list[Row]) -> list[str]:
    """Each first cell, with a colon for the other marks that end the number of a set."""
    firsts = [row.cells[0] if row.cells else "" for row in rows]
    if any(" " in row.text.strip() for row in rows) and all(
        re.fullmatch(r"\d+\t[\d ]+", row.text) for row in rows
    ):
        return [f"{first}:" for first in firsts]
    if rows[-1].text.rstrip().endswith("."):  # NumPy prints 4.0 as "4."
        return firsts
    return [re.sub(r"^(\d+)[.)](?= |$)", r"\1:", first) for first in firsts]
