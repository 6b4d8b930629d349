"""Rows and columns that do not affect the margin."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core import exact, storage
from ...core.embedding import Embedding
from ...core.exact import Integers
from ...core.storage import Bools, Indices, Store

# Up to this many entries the dense pass does everything at once.
_SMALL_ENTRIES = 2**23
# Past this many entries only plain repeats are merged, which needs no dense array.
_DENSE_ENTRIES = 2**25


class Lines(NamedTuple):
    """Row (or column) k is `signs[k]` times the row `kept[kinds[k]]`."""

    kept: Indices
    kinds: Indices
    signs: NDArray[np.int64]

    def distinct(self) -> int:
        """The number of different lines, counting a line and its negation as two."""
        return int(np.count_nonzero(np.bincount(2 * (self.kinds + 1) + (self.signs > 0))))

    def then(self, later: Lines) -> Lines:
        """These lines, merged further."""
        signs = self.signs * later.signs[self.kinds]
        return Lines(self.kept[later.kept], later.kinds[self.kinds], signs)


class Part(NamedTuple):
    """A reduced submatrix, and where it lies in the original matrix."""

    store: Store
    rows: Indices
    columns: Indices


@dataclass(frozen=True)
class Reduction:
    """A submatrix with the same margin.

    A constant row that was left out has the kind -1, and the sign of its entries.
    """

    store: Store
    rows: Lines
    columns: Lines

    def expand(self, points: Integers, normals: Integers, thresholds: Integers) -> Embedding:
        """An embedding of the whole matrix with the margin of this one of the submatrix."""
        rows, columns = self.rows, self.columns
        thresholds = thresholds[rows.kinds]
        if (constant := rows.kinds < 0).any():
            # These rows borrow the last normal, with a threshold that is a radius beyond the ball.
            squared = exact.largest(exact.squared_norms(normals[-1:]))
            squared *= exact.largest(exact.squared_norms(points))
            thresholds = thresholds.astype(object)
            thresholds[constant] = -2 * (math.isqrt(squared) + 1)
        return Embedding(
            points[columns.kinds] * columns.signs[:, None],
            normals[rows.kinds] * rows.signs[:, None],
            thresholds * rows.signs,
        )


def reduce(store: Store, *, affine: bool) -> Reduction:
    """Merge repeated and negated lines of a matrix that is not empty.

    With thresholds a negated column is a new point, but constant rows cost nothing.
    """
    if math.prod(store.shape) <= _SMALL_ENTRIES:
        return _reduce_dense(store.dense(), affine)
    rows, columns = _repeats(store), _repeats(store.transposed())
    if (len(rows.kept), len(columns.kept)) != store.shape:
        store = store.select(rows.kept, columns.kept)
    if math.prod(store.shape) > _DENSE_ENTRIES:
        return Reduction(store, rows, columns)
    further = _reduce_dense(store.dense(), affine)
    return Reduction(further.store, rows.then(further.rows), columns.then(further.columns))


def sampled_shape(store: Store, *, affine: bool) -> tuple[int, int]:
    """The reduced shape of a random submatrix: quick, and at most that of the whole."""
    side = min(*store.shape, math.isqrt(_SMALL_ENTRIES))
    rng = np.random.default_rng(0)
    rows, columns = (
        np.sort(rng.choice(count, min(count, _SMALL_ENTRIES // side), replace=False))
        for count in store.shape
    )
    return reduce(store.select(rows, columns), affine=affine).store.shape


def _repeats(store: Store) -> Lines:
    return Lines(*store.distinct_rows(), np.ones(store.shape[0], dtype=np.int64))


def _bits(matrix: Bools) -> Store:
    return storage.Bits((len(matrix), matrix.shape[1]), storage.pack(matrix))


def _up_to_negation(matrix: Bools) -> Lines:
    kept, kinds = _bits(matrix ^ matrix[:, :1]).distinct_rows()
    return Lines(kept, kinds, np.where(matrix[:, 0] == matrix[kept[kinds], 0], 1, -1))


def _reduce_dense(matrix: Bools, affine: bool) -> Reduction:
    rows = _up_to_negation(matrix)
    distinct = matrix[rows.kept]
    constant = (distinct == distinct[:, :1]).all(axis=1)
    if affine and constant.any() and not constant.all():
        dropped = rows.kinds == constant.argmax()
        kinds = np.where(dropped, -1, rows.kinds - (rows.kinds > constant.argmax()))
        rows = Lines(
            rows.kept[~constant], kinds, np.where(dropped, 2 * matrix[:, 0] - 1, rows.signs)
        )
        distinct = distinct[~constant]
    by_column = np.ascontiguousarray(distinct.T)
    columns = _repeats(_bits(by_column)) if affine else _up_to_negation(by_column)
    return Reduction(_bits(distinct.take(columns.kept, axis=1)), rows, columns)


def rich_part(whole: Reduction, shape: tuple[int, int], *, affine: bool) -> Part:
    """A hard submatrix of at most this shape: the most balanced rows, and columns on them."""

    def most_balanced(lines: Store, count: int) -> Indices:
        imbalance = np.abs(2 * lines.row_counts() - lines.shape[1])
        return np.sort(np.argsort(imbalance, kind="stable")[:count])

    store = whole.store
    rows = most_balanced(store, shape[0])
    columns = most_balanced(store.select(rows, np.arange(store.shape[1])).transposed(), shape[1])
    part = reduce(store.select(rows, columns), affine=affine)
    rows, columns = rows[part.rows.kept], columns[part.columns.kept]
    return Part(part.store, whole.rows.kept[rows], whole.columns.kept[columns])
