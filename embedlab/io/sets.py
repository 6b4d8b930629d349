"""One concept a line, as a list of its points."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np

from ..core import arguments, storage
from ..core.concept_class import ConceptClass
from ..core.errors import InputError
from . import labels, titles
from .brackets import bracketed
from .cells import Row, check_width, sample, split, usual_width
from .names import are_numbered, check_first_row, positions
from .source import Source, fault, shown
from .tokens import is_number, whole


def read_sets(
    source: Source, *, set_size: int | None = None, header: bool | None = None, names: bool = False
) -> ConceptClass:
    if set_size is not None:
        set_size = arguments.whole_number("set_size", set_size, minimum=1)
    enclosed = bracketed(source.lines)
    rows, separator = enclosed or split(source.lines)
    numbered = not names and are_numbered(rows)
    row_labels = None
    if not enclosed:
        rows = [row._replace(cells=row.filled) for row in rows]
        rows, row_labels = _without_labels(_below_titles(rows, numbered, header))
    for row in rows:
        check_width(row, len(row.cells))
    if not enclosed and not row_labels:
        if header is None and not numbered:
            check_first_row(rows, separator)
        elif header is None and _has_size_line(rows, set_size):
            rows = rows[1:]
        if set_size is None:
            _check_not_wrapped(rows)
        else:
            rows = _joined(rows, set_size)
    points, places = positions(rows, numbered=numbered, as_typed=names)
    owners = np.repeat(np.arange(len(rows)), [len(row.cells) for row in rows])
    store = storage.from_pairs((len(rows), len(points)), owners, places)
    _check_sizes(rows, store.row_counts().tolist(), set_size)
    return ConceptClass(store, row_labels and labels.from_cells(row_labels), points)


def _below_titles(rows: list[Row], numbered: bool, header: bool | None) -> list[Row]:
    if header is False:
        return rows
    if numbered:
        start = next((i for i, row in enumerate(rows) if _is_numeric(row)), 0)
        titles.check_titles(rows[: max(0, start - bool(header))], usual_width(rows[start:]))
        rows = rows[max(start, bool(header)) :]
    elif header:
        rows = rows[1:]
    if not rows:
        raise InputError("there is a header but no set; pass header=False if it is the only set")
    return rows


def _is_numeric(row: Row) -> bool:
    cells = row.cells[1:] if row.cells[0].endswith(":") and len(row.cells) > 2 else row.cells
    return all(map(is_number, cells))


def _without_labels(rows: list[Row]) -> tuple[list[Row], list[str] | None]:
    """Take off the names in lines such as ``B1: 0 1 3``, if every line has one."""
    parts = [row.cells[0].partition(":") if row.cells else ("", "", "") for row in rows]
    if not all(colon and (not rest or rest[0] == " ") for _, colon, rest in parts):
        return rows, None
    bare = [
        row._replace(cells=[rest.strip()] * bool(rest) + row.cells[1:])
        for row, (_, _, rest) in zip(rows, parts, strict=True)
    ]
    return bare, [name for name, _, _ in parts]


def _has_size_line(rows: list[Row], set_size: int | None) -> bool:
    """Whether the first line counts the sets and points, as in ``27 117``, and is not a set."""
    first, *rest = rows
    if len(first.cells) > 3 or len(rest) < 2:
        return False
    stated = [whole(cell) or 0 for cell in first.cells]
    points = {whole(cell) or 0 for cell in set(chain.from_iterable(row.cells for row in rest))}
    point_counts = {len(points), max(points), max(points) + 1}
    sizes = {set_size} if set_size else {len(row.cells) for row in rest}
    count = sum(len(row.cells) for row in rest) // set_size if set_size else len(rest)
    others = list(stated)
    if count in others:
        others.remove(count)
    if len(stated) == 1:
        fits = stated[0] in {count, *point_counts}
    else:
        fits = count in stated and bool(point_counts & set(others))
        fits = fits and set(others) <= point_counts | sizes
    unlike_the_rest = len(sizes) == 1 and len(stated) not in sizes
    beyond_the_rest = max(stated) > max(points)
    if fits and unlike_the_rest and (beyond_the_rest or len(rest) > 5):
        return True
    if fits:
        doubtful = beyond_the_rest or unlike_the_rest or len(rest) > 5
    else:
        doubtful = unlike_the_rest and max(stated) >= max(points) and len(rest) > 2
    if doubtful:
        raise fault(
            first.number,
            f"{shown(first.text)} may be a set or a line of sizes ({count} sets on {len(points)} "
            "points follow); pass header=True to skip it, or header=False to keep it",
        )
    return False


def _joined(rows: list[Row], size: int) -> list[Row]:
    """Sets of `size` points, each from as many whole lines as it takes."""
    joined: list[Row] = []
    for row in rows:
        if joined and len(joined[-1].cells) < size:
            joined[-1].cells.extend(row.cells)
        else:
            joined.append(row._replace(cells=list(row.cells)))
    return joined


def _check_not_wrapped(rows: list[Row]) -> None:
    # Looking at both ends finds the pattern even if a slip breaks it at one of them.
    for end in (rows[:60], sample(rows)[::-1]):
        if size := _wrapped_size(end):
            raise fault(
                rows[0].number,
                f"the sets seem to run over several lines, with {size} points each; pass "
                f"set_size={size}, or put each line in braces if it is a set by itself",
            )


def _wrapped_size(rows: Sequence[Row]) -> int | None:
    """The size of the sets, if long lines of unlike form add up to it time and again."""
    widths = [len(row.cells) for row in rows]
    if max(widths) < 5:
        return None
    ends = list(accumulate(widths))
    for size in ends[1:12]:
        stops = [i + 1 for i, end in enumerate(ends) if end % size == 0][:5]
        groups = [rows[a:b] for a, b in zip([0, *stops], stops, strict=False)]
        if len(groups) >= max(2, min(5, ends[-1] // size)) and all(
            _is_one_set(group, size) for group in groups
        ):
            return size
    return None


def _is_one_set(group: Sequence[Row], size: int) -> bool:
    first, *rest = sorted(group, key=lambda row: row.number)
    points = [cell for row in group for cell in row.cells]
    if not rest or not len(set(points)) == len(points) == size:
        return False
    indented = not first.text[0].isspace() and all(row.text[0].isspace() for row in rest)
    return indented or len(rest[-1].cells) < len(first.cells)


def _check_sizes(rows: list[Row], sizes: list[int], set_size: int | None) -> None:
    """Refuse sets of the wrong size, and repeated points unless they are as rare as in baskets."""
    repeats = [row for row, size in zip(rows, sizes, strict=True) if size < len(row.cells)]
    for row in rows if set_size else ():
        if len(row.cells) != set_size:
            raise fault(
                row.number,
                f"the set that starts here has {len(row.cells)} points by the end of a line, "
                f"but set_size={set_size}; correct one of them",
            )
    if repeats and (len({len(row.cells) for row in rows}) == 1 or 20 * len(repeats) > len(rows)):
        raise fault(
            repeats[0].number,
            'this set lists a point twice; correct it, or pass format="table" for a matrix',
        )
