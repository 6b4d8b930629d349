"""Telling a file's format from its content, and refusing where two readings fit."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from ...runtime.errors import InputError
from ..cells import SPACE, Row
from ..formats import graph6, libsvm, metis
from ..formats.qrels_json import is_json
from ..formats.values import BINARIZE
from ..lines import Lines, fault, shown, warn
from ..tokens import is_entry, is_number, is_value, whole
from . import edges, foreign, qrels, table
from .brackets import bracketed, last_text
from .graph_notes import has_attributes
from .names import are_numbered
from .set_names import without_assignments, without_labels
from .spelling import EntryCells, spelling_of
from .text import Grid, Text, sample, usual_width
from .words import names_an_id

# What `guessed_format` returns if the lines are sets only because nothing else fits.
PERHAPS_SETS = "perhaps sets"
_TABULAR = (".csv", ".tsv")
_READINGS = {
    "table": 'format="table" (each line is a row of entries)',
    "sets": 'format="sets" (each line lists the points of a concept)',
    "edges": 'format="edges" (each line is an edge of a graph)',
    "qrels": 'format="qrels" (each line judges a document for a query)',
}


def own_format(text: Text) -> str | None:
    """A format whose own rules the whole file, or its start, obeys too well for chance."""
    source, lines = text.source, text.lines
    if source.suffix in _TABULAR or table.layout_comment(text):
        return None
    if _is_graph6(source.lines):
        return "graph6"
    if not lines:
        return None
    if _starts_like_alist(lines):
        return "alist"
    if _is_multilabel(lines):
        return "multilabel"
    size = whole(lines[0].text.split()[0]) or 0
    if size >= len(lines) - 1 > 1 and size < len(source.lines) + 100:
        with contextlib.suppress(InputError):
            return "metis" if metis.read_metis(source).ones else None
    return None


def _is_multilabel(lines: Lines) -> bool:
    """Whether lines are as in LIBSVM, and some have several labels or none."""
    ends = [libsvm.LABEL_SET.fullmatch(f" {x.text}") for x in (*lines[:100], *lines[100:][-100:])]
    with_pairs = [found for found in ends if found and ":" in found[0]]
    has_several = any("," in (found[1] or "") for found in with_pairs)
    labelled = {bool(found[1]) for found in with_pairs}
    return all(ends[1:]) and (has_several or len(labelled) == 2)


def _is_graph6(lines: Lines) -> bool:
    codes = graph6.codes(lines[:100])
    return bool(codes) and all(graph6.is_whole(line.text) for line in codes)


def _starts_like_alist(lines: Lines) -> bool:
    """Whether the file opens with two sizes, two largest weights and a list of weights."""
    head = [line.text.split() for line in lines[:4]]
    if len(head) < 4 or len(head[0]) != 2 or len(head[1]) != 2:
        return False
    sizes, most, *weights = head
    return sizes == [str(len(side)) for side in weights] != ["2", "2"] and all(
        largest in side for largest, side in zip(most, weights, strict=True)
    )


def guessed_format(text: Text, any_value: bool) -> str:
    """The one delimited format that the lines fit. With `any_value`, any number may be an entry."""
    source = text.source
    if table.layout_comment(text):
        return "table"
    if is_json(text.lines):
        return "qrels"
    ends = [*text.lines[:20], *text.lines[20:][-100:]]
    is_marked = text.separator is None and not any(map(has_attributes, text.lines[-1:]))
    lines, assigned = without_assignments(text.lines) if is_marked else (ends, None)
    enclosed = bracketed(lines) if is_marked else None
    rows, separator = Grid(enclosed, SPACE) if enclosed else text.grid(ends)
    rows = [row._replace(cells=row.cells[:1000]) for row in (*rows[:20], *rows[20:][-100:])]
    is_spelt = not enclosed and _has_other_entries(Grid(rows, separator), any_value)
    rows = [row._replace(cells=row.filled) for row in rows]
    rows = rows if any_value else table.with_runs_spread(rows)
    recent = [row for row in sample(rows) if row.cells]
    if not recent or _holds_runs(recent):
        return "table"
    share = _share_of_entries(recent)
    foreign.check_not_sparse_entries(recent, False)
    is_sized = len(rows[0].cells) <= 3 and None not in map(whole, rows[0].cells)
    if is_sized and len({len(row.cells) for row in rows[1:]}) > 1 and not enclosed:
        foreign.check_not_weighted_sets(list(text.grid().rows))
    if qrels.has_qrels_header(rows):
        fitting = ["qrels"] + ["table"] * (share == 1)
    elif edges.looks_like_edges(text, rows):
        fitting = ["edges"] + ["table"] * (share == 1 and is_marked)
    elif share < 1 and not (is_spelt or _is_trec(recent)) and (head := _heads_two_ids(rows)):
        raise fault(
            head.number,
            'each line seems to pair two ids, as ratings do; pass format="edges" and '
            "bipartite=True to make the first the rows and the second the columns",
        )
    elif is_spelt:
        fitting = ["table"]
    elif share < 1 and (_is_trec(recent) or "qrels" in source.path.name.lower()):
        fitting = ["qrels"]
    elif not any_value and _may_be_trec(recent, share):
        fitting = ["qrels", "table"]
    elif any_value or share > 0.85:
        fitting = ["table"]
        if any_value and _may_be_weighted_edges(recent):
            warn(
                None,
                f"this is read as a table, but may list edges; pass {_choices(['table', 'edges'])}",
            )
    elif assigned or _written_as_sets(recent, last_text(lines)):
        fitting = ["sets"]
    elif source.suffix == ".graph" and re.fullmatch(r"\s*\d+\s+\d+(\s+[01]+.*)?\s*", lines[0].text):
        fitting = ["metis"]
    else:
        fitting = _fitting(recent, separator, source.suffix in _TABULAR, share)
    if len(fitting) > 1:
        raise _ambiguity(fitting, rows)
    return fitting[0]


def _choices(formats: list[str]) -> str:
    return " or ".join(_READINGS[name] for name in formats)


def _has_other_entries(grid: Grid, any_value: bool) -> bool:
    """Whether most rows are entries of one width, some of them words, marks or empty cells."""
    entries, recent = EntryCells(spelling_of(grid), any_value), sample(grid.rows)
    width = len(recent[-1].cells)
    rows = [
        row
        for row in recent
        if len(row.cells) == width and entries.are_all(row.cells[1:] or row.cells)
    ]
    others = {cell for row in rows for cell in row.cells if entries.is_other(cell)}
    # Short sets are padded with empty cells too, but only at the end.
    has_gap = any("" in row.filled for row in rows) or bool(others - {""})
    return has_gap and 2 * len(rows) >= len(recent) and any(map(entries.is_row, rows))


def _heads_two_ids(rows: Sequence[Row]) -> Row | None:
    """A header such as ``userId,movieId,rating``."""
    is_long = 3 <= usual_width(sample(rows)) <= 4 and len(rows[0].cells) > 2
    are_ids = all(names_an_id(cell) and cell.lower().endswith("id") for cell in rows[0].cells[:2])
    return rows[0] if is_long and are_ids else None


def _may_be_weighted_edges(rows: Sequence[Row]) -> bool:
    ends = [whole(cell) for row in rows[1:] or rows for cell in row.cells[:2]]
    is_loopless = all(row.cells[:1] != row.cells[1:2] for row in rows)
    return (
        usual_width(rows) in (3, 4)
        and is_loopless
        and None not in ends
        and max(filter(None, ends), default=0) > 1
    )


def _ambiguity(fitting: list[str], rows: Sequence[Row]) -> InputError:
    choices = _choices(fitting)
    numbers = ((row, cell) for row in rows for cell in row.cells if is_number(cell))
    odd = next(((row, cell) for row, cell in numbers if not is_entry(cell)), None)
    if odd and "table" in fitting:
        choices += f"; in a table, correct line {odd[0].number}: {shown(odd[1])}, or {BINARIZE}"
    return InputError(f"the lines can be read in more than one way; pass {choices}")


def _written_as_sets(rows: Sequence[Row], last: str) -> bool:
    """Whether the lines are in braces, or follow ``name:``; pairs may still be edges."""
    bare, names = without_labels(list(rows))
    marked = bool(names) or last.rstrip(" ,;]").endswith("}")
    distinct = all(len(set(row.cells)) == len(row.cells) for row in bare)
    return marked and distinct and len(rows) > 1 and any(len(row.cells) != 2 for row in bare)


def _holds_runs(rows: Sequence[Row]) -> bool:
    """Whether most lines with values are entries without separators."""
    runs = sum(table.is_run(row) and bool(row.text.strip("*.? ")) for row in rows)
    return runs > 0 and 2 * runs >= sum(any(map(is_value, row.cells)) for row in rows)


def _share_of_entries(rows: Sequence[Row]) -> float:
    """The share of Boolean entries among the cells, apart from titles and labels."""
    start = next((i for i, row in enumerate(rows) if any(map(is_entry, row.cells[-2:]))), 0)
    rows = rows[start:]
    labelled = usual_width(rows) > 2 or not any(is_value(row.cells[0]) for row in rows)
    counts = Counter(cell for row in rows for cell in row.cells[labelled:])
    return sum(count for cell, count in counts.items() if is_entry(cell)) / max(counts.total(), 1)


def _may_be_trec(rows: Sequence[Row], share: float) -> bool:
    """Whether these are TREC lines with small numbers as ids, or a table with a column of zeros."""
    queries = [row.cells[0] for row in rows if qrels.is_trec(row) and row.cells[1] == "0"]
    recur = len(set(queries)) < len(queries) == len(rows)
    return recur and (share < 1 or not any(map(is_value, queries)))


def _is_trec(rows: Sequence[Row]) -> bool:
    if qrels.is_smart(rows):
        return True
    judgements = [row.cells for row in rows if qrels.is_trec(row)]
    if 2 * len(judgements) <= sum(any(map(is_number, row.cells)) for row in rows):
        return False
    if 2 * sum(not is_value(cells[2]) for cells in judgements) > len(judgements):
        return len(judgements) > 1 or judgements[0][1].upper() == "Q0"
    iterations = {cells[1].upper() for cells in judgements}
    documents = {cells[2] for cells in judgements}
    return iterations == {"Q0"} or (iterations == {"0"} and len(documents) >= 10)


def _fitting(rows: Sequence[Row], separator: str, tabular: bool, share: float) -> list[str]:
    """The readings of lines that hold more than Boolean entries."""
    numbered = are_numbered(rows)
    if numbered:
        rows = [row for row in rows if any(map(is_number, row.cells))]
    lines = [row.cells for row in rows]
    points = [cell for cells in lines for cell in cells]
    width = usual_width(rows)
    usual = [cells for cells in lines if len(cells) == width]
    are_sets = 20 * sum(len(set(cells)) < len(cells) for cells in lines) <= len(lines)
    if any(is_number(cell) and whole(cell) is None for cells in usual for cell in cells[:2]):
        return ["table"]
    lists_fit = (are_sets or width == 2) and None not in map(whole, points)
    if share >= 0.6 and (tabular or not lists_fit):
        return ["table"]
    if any(is_number(point) and whole(point) is None for point in points):
        are_sets = False
    if len(usual) > 0.6 * len(lines):
        if width == 2:
            return ["edges", "sets"] + ["table"] * numbered
        if width == 3 and 2 * sum(is_number(cells[2]) for cells in usual) > len(usual):
            return ["sets"] * are_sets + ["edges", "qrels", "table"]
    if not are_sets or (len(lines) == 1 and not numbered):
        return ["table"]
    # One odd line may be a slip in a table, but two make the lines ragged.
    ragged = len(usual) < len(lines) - 1
    recur = 2 * len(set(points)) <= len(points)
    if not numbered:
        certain = ragged and recur and separator != SPACE
    else:
        # Many rows of counts would repeat a value in some row; those of a Latin square would not.
        increasing = all(_is_increasing(cells) for cells in usual)
        regular = len(lines) >= 7 and 1 < width < len(set(points)) and (recur or increasing)
        certain = ragged or (regular and not tabular)
    return [PERHAPS_SETS] if certain and share < 0.6 else ["sets", "table"]


def _is_increasing(cells: list[str]) -> bool:
    return all(a < b for a, b in pairwise(whole(cell) or 0 for cell in cells))
