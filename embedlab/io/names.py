"""The names of points, vertices, queries and documents, and the class that pairs of them make."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ..core.coercion import natural_order
from .cells import SPACE, Row, sample
from .source import fault, shown
from .tokens import is_number, is_word, whole

_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")


def are_numbered(rows: Sequence[Row], stop: int | None = None) -> bool:
    """Whether most names, in the cells before `stop`, are numbers. Titles do not count."""
    numbers = others = 0
    for row in sample(rows):
        cells = row.filled[:stop]
        found = sum(map(is_number, cells))
        if found or numbers:
            numbers, others = numbers + found, others + len(cells) - found
        else:
            others += 1
    return numbers > others


def numbers_of(rows: Sequence[Row], stop: int | None = None) -> dict[str, Hashable]:
    """The value of each name, where any that is no whole number is a slip."""
    values: dict[str, Hashable] = {
        cell: whole(cell) for cell in set(chain.from_iterable(row.cells[:stop] for row in rows))
    }
    if None in values.values():
        line, cell = next(
            (row.number, cell) for row in rows for cell in row.cells[:stop] if values[cell] is None
        )
        raise fault(
            line,
            f"{shown(cell)} is not a whole number from 0 up, as the other names are; "
            "correct it, or pass names=True to take every name as text",
        )
    return values


def labels_of(cells: Sequence[str]) -> dict[str, Hashable]:
    """Each name as a label: an integer if they all print as integers, and otherwise itself."""
    distinct = set(cells)
    convert = int if all(map(_PLAIN_INTEGER.fullmatch, distinct)) else str
    return {cell: convert(cell) for cell in distinct}


def positions(
    cells: Sequence[str], labels: dict[str, Hashable]
) -> tuple[list[Hashable], NDArray[np.int64]]:
    """The labels in natural order, and the place of each cell among them."""
    ordered = natural_order({labels[cell] for cell in set(cells)})
    place = {label: index for index, label in enumerate(ordered)}
    index = {cell: place[label] for cell, label in labels.items() if label in place}
    return ordered, np.fromiter(map(index.__getitem__, cells), np.int64, len(cells))


def check_first_row(rows: Sequence[Row], separator: str, stop: int | None = None) -> None:
    """Refuse a first row of words that never recur: among names, that may be a header or title."""
    first = rows[0].filled[:stop]
    if len(rows) < 3 or not any(map(is_word, first)):
        return
    counts = Counter(chain.from_iterable(row.filled[:stop] for row in rows))
    others_recur = any(count > 1 for count in counts.values())
    if all(counts[cell] == 1 for cell in first) and (others_recur or separator != SPACE):
        raise fault(
            rows[0].number,
            f"no name in {shown(rows[0].text)} occurs again, so it may be a header or a title; "
            "pass header=True to skip it, or header=False to keep it",
        )


def folded(cell: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", cell.lower())
