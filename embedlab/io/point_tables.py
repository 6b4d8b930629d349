"""Tables with one point a row."""

from __future__ import annotations

import contextlib
import math
import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..core import arguments
from ..core.display import listed
from ..core.errors import InputError
from . import titles
from .cells import SPACE, Grid, Row, sample, split, usual_width, wrong_width
from .point_labels import is_text, label_index, names_labels, signs_of
from .source import Source, fault, shown
from .tokens import MISSING, are_names, is_counting, is_name, is_number, names_an_id, number

Column: TypeAlias = int | str

_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def read_csv(
    source: Source,
    *,
    label_column: Column | None = None,
    id_columns: Column | Iterable[Column] | None = None,
    positive: object = None,
    missing: str | None = None,
    header: bool | None = None,
) -> tuple[NDArray[np.float64], NDArray[np.int64] | None]:
    grid = split(source.lines)
    names, rows = _header_and_rows(grid, header)
    titles.check_comments(source, grid.separator, rows[-1])
    titles.check_no_totals(rows[-1])
    lines = [row.number for row in rows]
    columns: dict[int, Sequence[str]] = dict(enumerate(zip(*(r.cells for r in rows), strict=True)))
    width = len(columns)

    if isinstance(id_columns, str) or not isinstance(id_columns, Iterable):
        id_columns = None if id_columns is None else [id_columns]
    for column in id_columns or ():
        if (index := _index("id_columns", column, names, width)) is not None:
            columns.pop(index, None)
    label = None if label_column is None else _index("label_column", label_column, names, width)
    if label is not None and label not in columns:
        raise InputError("label_column is one of the id_columns; leave it out of them")
    if id_columns is None:
        _check_no_ids({k: cells for k, cells in columns.items() if k != label}, names)
    if label_column is None:
        label = label_index(columns, names)
    classes = None if label is None else columns.pop(label)
    if classes is None and positive is not None:
        raise InputError("positive needs labels, and no column looks like them; pass label_column")
    if not columns:
        raise InputError("no column is left for the coordinates; check label_column and id_columns")

    _check_decimal_marks(columns.values(), lines)
    points = np.column_stack([_floats(cells, k, names, lines) for k, cells in columns.items()])
    kept = _complete(points, classes, lines, missing)
    if classes is None:
        return points[kept], None
    return points[kept], signs_of([classes[k] for k in kept], [lines[k] for k in kept], positive)


def _header_and_rows(grid: Grid, header: bool | None) -> tuple[list[str] | None, list[Row]]:
    """The names of the columns, if any, and the rows of data, all of one width."""
    rows = grid.rows
    numeric = [row for row in sample(rows) if any(map(is_number, row.cells))]
    if not numeric:
        raise fault(rows[-1].number, "there is no row of numbers")
    width = usual_width(numeric)
    if grid.separator != SPACE:
        # Cells at the end of a row may be missing values, which one full row then shows.
        stated = len(numeric[-1].cells)
        width = stated if all(len(row.cells) == stated for row in numeric) else width
    wordy = [is_text([r.cells[k] for r in numeric if len(r.cells) > k]) for k in range(width)]

    def is_data(row: Row) -> bool:
        """Whether the row has its numbers, but for gaps and at most one slip."""
        cells = [cell for cell, text in zip(row.cells, wordy, strict=False) if not text]
        slips = [cell for cell in cells if not is_number(cell) and cell.lower() not in MISSING]
        if not len(row.cells) >= width >= len(row.filled) or len(slips) > 1:
            return False
        return any(map(is_number, cells)) or (not slips and any(row.cells[1:]))

    start = next((index for index, row in enumerate(rows) if is_data(row)), rows.index(numeric[0]))
    head = None
    if header is not False:
        if start and _is_header(rows[start - 1], rows[start:], wordy, header):
            head = rows[start - 1]
        elif header or _is_numeric_header(rows[start], rows[start + 1 :]):
            head, start = rows[start], start + 1
    for row in reversed(rows[: start - (head is not None)]):
        cells = row.filled if grid.separator != SPACE else []
        has_cells = len(cells) > 1 and (len(cells) >= width or any(map(is_number, cells)))
        caption = width > 1 and not wordy[0] and titles.is_caption(row, grid.separator)
        if has_cells or not (caption or titles.is_title(row, wordy.count(False))):
            raise titles.refusal(row, width, grid.separator)
    body = rows[start:]
    if not body:
        raise InputError("there is a header but no point; pass header=False if it is the only one")
    for row in body:
        if len(row.cells) < width or any(row.cells[width:]):
            raise wrong_width(row, width)
        del row.cells[width:]
    if head is None:
        return None, body
    if len(head.filled) not in (width - 1, width):
        raise wrong_width(head, width)
    return [""] * (width - len(head.filled)) + head.filled, body


def _is_header(row: Row, below: list[Row], wordy: list[bool], header: bool | None) -> bool:
    cells = row.filled
    if len(cells) == len(wordy) - 1 and len(row.cells) < len(wordy):
        # R leaves out the heading of its row names, and quotes the others.
        return row.text.startswith('"') and len(cells) > 1 and are_names(cells)
    if len(cells) != len(wordy):
        return False
    above_numbers = [cell for cell, text in zip(cells, wordy, strict=True) if not text and cell]
    # With one coordinate, a point whose number is mistyped still has a class that others have.
    has_a_class = len(above_numbers) == 1 and any(
        cell and cell == same
        for other in below
        for cell, same in zip(cells, other.cells, strict=False)
    )
    return bool(header) or (are_names(above_numbers) and not has_a_class)


def _is_numeric_header(row: Row, rest: list[Row]) -> bool:
    """Whether a row with numbers is the header, as a data frame's 0, 1, 2, label is."""
    cells = row.filled
    if len(cells) < 2 or not rest:
        return False
    if any(names_labels(cells[k]) and all(r.filled[k] != cells[k] for r in rest) for k in (0, -1)):
        return True
    if names_an_id(cells[0]):
        return bool(cells[0]) or (len(cells) > 2 and is_counting(cells[1:3]))
    if is_name(cells[-1]) and all(other.filled[-1] != cells[-1] for other in rest):
        cells = cells[:-1]
    fractions_below = all(re.search(r"\d[.,]\d", other.cells[0]) for other in rest)
    if is_counting(cells) and len(cells) >= (2 if fractions_below else 3 if cells[0] == "0" else 5):
        raise fault(row.number, "this may number the columns; pass header=True or header=False")
    return False


def _index(option: str, column: object, names: list[str] | None, width: int) -> int | None:
    """The position of a column that is given by name or by index; None for "none"."""
    if isinstance(column, str):
        wanted = column.strip().casefold()
        found = [k for k, name in enumerate(names or ()) if name.casefold() == wanted]
        if len(found) == 1:
            return found[0]
        if wanted == "none":
            return None
        if not re.fullmatch(r"-?[0-9]{1,9}", wanted):
            known = f"one of {listed(names)}, or " if names else ""
            raise InputError(
                f"{option}={shown(column)} does not name one column; pass {known}an index from 0"
            )
        column = int(wanted)
    return arguments.index(option, column, width)


def _described(index: int, names: list[str] | None) -> str:
    return f"column {index}" + (f" ({shown(names[index])})" if names and names[index] else "")


def _check_no_ids(columns: dict[int, Sequence[str]], names: list[str] | None) -> None:
    for index, cells in columns.items():
        named = names is not None and names_an_id(names[index])
        if (named and 2 * len(set(cells)) > len(cells)) or (index == 0 and _are_ids(columns)):
            raise InputError(
                f"{_described(index, names)} looks like an id; pass id_columns={index} to leave it "
                'out, or id_columns="none" if it is a coordinate'
            )


def _are_ids(columns: dict[int, Sequence[str]]) -> bool:
    """Whether the first column is nearly all different, and counts up or dwarfs the others."""
    cells, *others = columns.values()
    if len(cells) < 5 or len(set(cells)) < 0.8 * len(cells):
        return False
    if not all(cell.isascii() and cell.isdigit() for cell in cells):
        return is_text(cells)
    values = np.array(list(map(float, cells)))
    rest = [abs(number(column[k]) or 0) for column in others for k in (0, 1, -2, -1)]
    dwarfs = bool(rest) and np.median(values) > 100 * max(10, np.median(rest))
    counts = values[-1] - values[0] < 1.5 * len(values) and np.all(values[1:] > values[:-1])
    return bool(dwarfs or counts)


def _check_decimal_marks(columns: Iterable[Sequence[str]], lines: list[int]) -> None:
    """Refuse 1,234 unless another number shows the comma to be decimal, and 1.234 beside it."""
    commas: list[tuple[int, str]] = []
    points: list[tuple[int, str]] = []
    columns = list(columns)
    if not any("," in "".join(cells) for cells in columns):
        return
    for cells in columns:
        for line, cell in zip(lines, cells, strict=True):
            if is_number(cell) and ("," in cell or "." in cell):
                (commas if "," in cell else points).append((line, cell))
    if commas and (points or all(_THOUSANDS.fullmatch(cell) for _, cell in commas)):
        line, cell = min(points if 0 < len(points) < len(commas) else commas)
        raise fault(
            line,
            f"the mark in {shown(cell)} may be decimal or may separate thousands; "
            "save the numbers with decimal points, and without separators of thousands",
        )


def _floats(
    cells: Sequence[str], index: int, names: list[str] | None, lines: list[int]
) -> NDArray[np.float64]:
    """A column of coordinates, with NaN for missing values."""
    text = "".join(cells)
    if text.isascii() and "_" not in text:
        with contextlib.suppress(ValueError):
            values = np.fromiter(map(float, cells), np.float64, len(cells))
            if np.isfinite(values).all():
                return values
    found = [math.nan if cell.lower() in MISSING else number(cell) for cell in cells]
    for line, cell, value in zip(lines, cells, found, strict=True):
        if value is None or math.isinf(value):
            remedy = "correct it" + ", or pass header=True" * (names is None and line == lines[0])
            if re.fullmatch(r"[-+]?\d{1,3}([.,'\s]\d{3})+([.,]\d+)?", cell):
                remedy = "save the numbers without separators of thousands"
            elif is_text(cells):
                remedy = f"pass id_columns={index} to leave it out, or label_column={index}"
            where = _described(index, names)
            raise fault(line, f"{shown(cell)} in {where} is not a finite number; {remedy}")
    return np.array(found, dtype=np.float64)


def _complete(
    points: NDArray[np.float64], classes: Sequence[str] | None, lines: list[int], how: str | None
) -> list[int]:
    """The rows to keep. With ``how="mean"`` the gaps in `points` are filled in."""
    gaps = np.isnan(points)
    lacking = np.array([cell.lower() in MISSING for cell in classes or ["0"] * len(lines)])
    if how != "drop" and lacking.any():
        raise fault(lines[lacking.argmax()], 'the label is missing; add it, or pass missing="drop"')
    incomplete = gaps.any(axis=1) | lacking
    if how is None and incomplete.any():
        raise fault(
            lines[incomplete.argmax()],
            f'a value is missing ({gaps.sum():,} in the whole file); pass missing="drop" to leave '
            'out such points, or missing="mean" to fill in the mean of the column',
        )
    if gaps.all(axis=0).any() or (how == "drop" and incomplete.all()):
        raise InputError("every point lacks a value; leave the emptiest out with id_columns")
    if how == "mean":
        means = np.nansum(points / np.count_nonzero(~gaps, axis=0), axis=0)
        np.copyto(points, means, where=gaps)
        return list(range(len(lines)))
    return [int(k) for k in np.flatnonzero(~incomplete)]
