"""Telling a file's format from its name and content, and refusing where two readings fit."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from ..core.errors import InputError
from . import alist, arrays, edges, graph6, mtx, qrels, table
from .cells import SPACE, Row, sample, usual_width
from .names import are_numbered
from .sets import set_rows
from .source import Source
from .tokens import is_entry, is_number, is_value, whole

SUFFIXES = {
    ".alist": "alist",
    ".edgelist": "edges",
    ".edges": "edges",
    ".g6": "graph6",
    ".graph6": "graph6",
    ".jsonl": "qrels",
    ".mtx": "mtx",
    ".npy": "npy",
    ".npz": "npz",
    ".qrels": "qrels",
    ".sets": "sets",
}
_READINGS = {
    "table": 'format="table" (a matrix; other numbers need binarize="nonzero" or "positive")',
    "sets": 'format="sets" (each line lists the points of a concept)',
    "edges": 'format="edges" (each line is an edge of a graph)',
    "qrels": 'format="qrels" (each line judges a document for a query)',
}


def declared_format(source: Source) -> str | None:
    """The format that the file's first bytes or its extension leave no doubt about."""
    if source.data.startswith(arrays.NPY_MAGIC):
        return "npy"
    if source.data.startswith(arrays.ZIP_MAGIC):
        return "npz"
    if mtx.has_banner(source):
        return "mtx"
    return SUFFIXES.get(source.suffix)


def guessed_format(source: Source, any_value: bool) -> str:
    """The one format that the lines fit. With `any_value`, any number may be an entry."""
    if table.states_its_layout(source):
        return "table"
    if qrels.is_json(source):
        return "qrels"
    if source.suffix not in (".csv", ".tsv") and graph6.looks_like_graph6(source):
        return "graph6"
    if alist.starts_like_alist(source):
        return "alist"
    (rows, separator), bracketed = set_rows(source, ends_only=True)
    recent = [row for row in sample(rows) if row.cells]
    if _holds_entries(recent, share=1) or not recent:
        return "table"
    if qrels.has_qrels_header(rows) or _is_trec(recent):
        return "qrels"
    if edges.looks_like_edges(source):
        return "edges"
    if "qrels" in source.path.name.lower():
        return "qrels"
    if any_value or _holds_entries(recent, share=0.6):
        return "table"
    fitting = _fitting(recent, separator, bracketed)
    if len(fitting) > 1:
        choices = " or ".join(_READINGS[name] for name in fitting)
        raise InputError(f"the lines can be read in more than one way; pass {choices}")
    return fitting[0]


def _holds_entries(rows: Sequence[Row], share: float) -> bool:
    """Whether Boolean entries make up this share of the cells, apart from titles and labels."""
    if (
        any(table.is_run(row) and len(row.cells[0]) > 2 for row in rows)
        or (all(table.is_run(row) or not any(map(is_number, row.cells)) for row in rows)
        and any(map(table.is_run, rows)))
    ):
        if 2 * sum(map(table.is_run, rows)) >= sum(any(map(is_value, r.cells)) for r in rows):
            return True
    start = next((i for i, row in enumerate(rows) if any(map(is_entry, row.cells))), None)
    if start is None:
        return False
    rows = rows[start:]
    labelled = usual_width(rows) > 2 or not any(is_value(row.cells[0]) for row in rows)
    cells = [cell for row in rows for cell in row.cells[labelled:]]
    return sum(map(is_entry, cells)) >= share * len(cells) > 0


def _is_trec(rows: Sequence[Row]) -> bool:
    judgements = [row.cells for row in rows if qrels.is_trec(row)]
    if 2 * len(judgements) <= sum(any(map(is_number, row.cells)) for row in rows):
        return False
    if 2 * sum(not is_value(cells[2]) for cells in judgements) > len(judgements):
        return len(judgements) > 1 or judgements[0][1].upper() == "Q0"
    iterations = {cells[1].upper() for cells in judgements}
    documents = {cells[2] for cells in judgements}
    return iterations == {"Q0"} or (iterations == {"0"} and len(documents) >= 10)


def _fitting(rows: Sequence[Row], separator: str, bracketed: bool) -> list[str]:
    """The readings of lines that hold more than Boolean entries."""
    numbered = are_numbered(rows)
    if numbered:
        rows = [row for row in rows if any(map(is_number, row.cells))]
    lines = [row.cells for row in rows]
    width = usual_width(rows)
    usual = [cells for cells in lines if len(cells) == width]
    pairs = 2 * len(usual) > len(lines) and not bracketed
    if pairs and width == 2:
        return ["edges", "sets", "table"] if numbered else ["edges", "sets"]
    if pairs and width == 3 and 2 * sum(is_number(cells[2]) for cells in usual) > len(usual):
        return (
            ["sets", "edges", "qrels", "table"] if _are_sets(lines) else ["edges", "qrels", "table"]
        )
    if not _are_sets(lines):
        return ["table"]
    points = [cell for cells in lines for cell in cells]
    ragged = len(usual) < len(lines) - 1
    if not numbered:
        recur = 2 * len(set(points)) <= len(points)
        return (
            ["sets"]
            if bracketed or (ragged and recur and separator != SPACE)
            else ["sets", "table"]
        )
    if any(is_number(point) and whole(point) is None for point in points):
        return ["table"]
    increasing = all(
        (whole(a) or 0) < (whole(b) or 0) for cells in usual for a, b in pairwise(cells)
    )
    # Many long rows of counts would repeat a value somewhere; a Latin square would not.
    too_regular = len(lines) >= 7 and width < len(set(points)) <= len(points) // 3
    if (width == 1 and not ragged) or not (ragged or increasing or too_regular):
        return ["sets", "table"]
    return ["sets"]


def _are_sets(lines: Sequence[list[str]]) -> bool:
    return 20 * sum(len(set(cells)) < len(cells) for cells in lines) <= len(lines)
