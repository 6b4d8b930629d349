"""Edge lists, read as the neighbourhoods of an undirected graph."""

from __future__ import annotations

import re

import numpy as np

from ..core import storage
from ..core.concept_class import ConceptClass
from ..core.errors import InputError
from . import titles
from .cells import SPACE, Row, check_width, sample, split, usual_width
from .entries import BINARIZE
from .names import are_numbered, check_first_row, folded, labels_of, numbers_of, positions
from .source import Line, Source, fault, shown
from .tokens import is_number, number, whole

_ENDS = re.compile(
    r"(?:source|src|from|start|head)(?:node)?(?:id)? (?:target|dst|dest|destination|to|end|tail)"
    r"(?:node)?(?:id)?|(node|vertex|id)[1a] \1[2b]"
)
_ATTRIBUTES = re.compile(r"\s\{(?:'.*)?\}\s*$")


def looks_like_edges(source: Source) -> bool:
    """Whether the file says so, in a header or in the attributes that networkx writes."""
    top = (line.text.strip("#% \t") for line in [*source.lines[:5], *source.comments[:20]])
    named = any(_names_the_ends(re.split(r"[,;\t]|\s+(?![^,;]*[,;])", text)) for text in top)
    return named or any(_ATTRIBUTES.search(line.text[:1000]) for line in source.lines[-1:])


def read_edges(
    source: Source,
    *,
    closed: bool = False,
    bipartite: bool | None = None,
    header: bool | None = None,
    names: bool = False,
    binarize: str | None = None,
) -> ConceptClass:
    if closed and bipartite:
        raise InputError("closed=True needs one set of vertices, and bipartite=True has two")
    if bipartite is None and any(re.match(r"% bip\b", line.text) for line in source.comments[:1]):
        raise InputError("the first line calls the graph bipartite; pass bipartite=True or False")
    rows, separator = split(
        [Line(x.number, _ATTRIBUTES.sub("", x.text)) if "}" in x.text else x for x in source.lines]
    )
    numbered = not names and are_numbered(rows, 2)
    width = max(2, usual_width(sample(rows)))
    rows = _below_titles(rows, width, separator, numbered, header)
    for row in rows:
        check_width(row, width)
    tails, heads = ([row.cells[side] for row in rows] for side in (0, 1))
    labels = numbers_of(rows, 2) if numbered else None
    present = _present(rows, width, binarize)
    if bipartite:
        row_labels, i = positions(tails, labels or labels_of(tails))
        column_labels, j = positions(heads, labels or labels_of(heads))
        i, j = i[present], j[present]
    else:
        row_labels, ends = positions(tails + heads, labels or labels_of(tails + heads))
        column_labels = row_labels
        ends = ends.reshape(2, -1)[:, present]
        loops = np.arange(len(row_labels) if closed else 0)
        i, j = np.concatenate([*ends, loops]), np.concatenate([*ends[::-1], loops])
    store = storage.from_pairs((len(row_labels), len(column_labels)), i, j)
    return ConceptClass(store, row_labels, column_labels)


def _names_the_ends(cells: list[str]) -> bool:
    return _ENDS.fullmatch(" ".join([*filter(None, map(folded, cells))][:2])) is not None


def _below_titles(
    rows: list[Row], width: int, separator: str, numbered: bool, header: bool | None
) -> list[Row]:
    if header is False:
        return rows
    for row in rows[:100]:
        if re.match(r"p\s+(edge|col|sp|tw)\s+\d|\*vertices", row.text, re.IGNORECASE):
            raise fault(row.number, "DIMACS and Pajek files are not read; keep only the edges")

    def is_edge(row: Row) -> bool:
        cells = row.filled
        return len(cells) == width and all(map(is_number, cells[0 if numbered else 2 :]))

    start = next((i for i, row in enumerate(rows) if is_edge(row)), 0)
    if _names_the_ends(rows[start].cells) or (header and not start):
        start, header = start + 1, True
    above, rows = rows[:start], rows[start:]
    if not rows:
        raise InputError("there is a header but no edge; pass header=False if it is the only edge")
    if above and (header or _names_the_ends(above[-1].cells)):
        above, header = above[:-1], True
    for row in above:
        if not _is_title(row, rows, separator, numbered):
            raise titles.not_a_title(row)
    if header is None and not numbered:
        check_first_row(rows, separator, 2)
    elif header is None and not above and _states_sizes(rows[0], rows[1:], exactly=False):
        raise fault(
            rows[0].number,
            f"{shown(rows[0].text)} may be an edge, or count the vertices and the edges; "
            "pass header=True to skip it, or header=False to keep it",
        )
    return rows


def _is_title(row: Row, body: list[Row], separator: str, numbered: bool) -> bool:
    if numbered:
        if not any(map(is_number, row.cells)) and len(row.filled) == len(body[0].filled):
            return titles.is_title(row, 2) or all(cell[:1].isalpha() for cell in row.filled)
        if _states_sizes(row, body, exactly=True):
            return True
        # "Graph 7" may be an edge with a slip; "Karate club, 34 members" is none.
        return titles.is_title(row, 2 if len(row.text.split()) <= 2 else 4)
    vertices = {cell for edge in body for cell in edge.cells[:2]}
    is_prose = len(row.text.split()) > (2 if separator == SPACE else 1)
    return is_prose and titles.is_title(row, 4) and vertices.isdisjoint(row.cells)


def _states_sizes(row: Row, body: list[Row], exactly: bool) -> bool:
    """Whether `row` counts the vertices and the edges; `exactly` allows no isolated vertex."""
    sizes = [whole(cell) or 0 for cell in row.filled]
    if len(sizes) > 3 or len(body) < 2 or (len(sizes) > 1 and sizes[-1] != len(body)):
        return False
    vertices = len({cell for edge in body for cell in edge.cells[:2]})
    if not exactly:
        return sizes[0] >= vertices
    return sizes == [len(body)] or set(sizes[:-1] or sizes) == {vertices}


def _present(rows: list[Row], width: int, binarize: str | None) -> list[bool] | slice:
    """Which lines are edges. A weight is passed over, unless it may say that there is none."""
    if width == 2:
        return slice(None)
    present = []
    for row in rows:
        if text := next((cell for cell in row.cells[2:width] if not is_number(cell)), None):
            raise fault(
                row.number,
                f"{shown(text)} follows the two ends of an edge but is no weight; remove it, or "
                'pass format="sets" if each line is a set',
            )
        weight = number(row.cells[2]) or 0
        if weight <= 0 and binarize is None:
            raise fault(row.number, f"an edge of weight {weight:g} may be no edge; {BINARIZE}")
        present.append(weight > 0 or (weight < 0 and binarize == "nonzero"))
    return present
