"""Shattered sets and mistake trees of a given size: what is asked of the kernels, in what order."""

from __future__ import annotations

from functools import cached_property, partial

import numpy as np

from ...core.storage import word_count
from . import mistake_kernels, shatter_kernels, sparse_shatter_kernels
from .layouts import (
    Bitsets,
    Lists,
    Matrix,
    largest_first,
)
from .tools import Words
from .workers import MILLISECOND, UNLIMITED, Outcome, Workers


class DimensionSearch:
    """Decides whether a dimension is at least `size`, on the distinct rows of a matrix."""

    def __init__(self, matrix: Matrix, workers: Workers) -> None:
        self._matrix, self._workers = matrix, workers
        distinct = matrix.rows.distinct()
        self._m = m = len(distinct)
        columns = matrix.columns if m == matrix.shape[0] else matrix.rows.transposed(distinct)
        self._columns = columns
        kept = columns.distinct()
        self.counting_bound = min(max(m, 1).bit_length() - 1, len(kept))
        if matrix.symmetries:  # They might take a column that is kept to a copy that is not.
            kept = np.arange(matrix.shape[1])
        smaller = np.minimum(columns.counts, m - columns.counts)[kept]
        evenest = largest_first(smaller)
        self._order, self._smaller = kept[evenest], smaller[evenest]

    def _splitting(self, size: int) -> Words:
        """The columns that leave 2^(size - 1) rows on both sides, the most even first."""
        return self._order[: np.count_nonzero(self._smaller >= 1 << (size - 1))]

    def glance(self, size: int) -> Outcome:
        """A short try, which finds most of what there is to find."""
        if size == 1:
            first = self._splitting(1)[:1]
            return Outcome(first) if len(first) else Outcome(refuted=True)
        return self._glance(size)

    def _glance(self, size: int) -> Outcome:
        columns = self._columns
        if isinstance(columns, Bitsets):  # Each node of a tree reads the words that hold its rows.
            reading = columns.words.size // 2 * min(1 << size, 64 * size)
        else:
            reading = 8 * len(columns.entries) * size
        return self.exhaust(size, MILLISECOND // 8 + reading + (8192 << size))

    def settle(self, size: int) -> Outcome:
        """The answer for a size of 2 or more, however long it takes."""
        return self.exhaust(size, UNLIMITED)

    def exhaust(self, size: int, fuel: int) -> Outcome:
        """The complete search for a size of 2 or more, as far as the fuel goes."""
        raise NotImplementedError


class ShatterSearch(DimensionSearch):
    """For shattered sets, on bitsets."""

    @property
    def _pool(self) -> int:
        """So many columns make a working set that is quick to lay out, level after level."""
        return min(max(2**21 // word_count(self._m), 64), 4096)

    def _glance(self, size: int) -> Outcome:
        return self._dive(size, 1)

    def settle(self, size: int) -> Outcome:
        """Shattered sets gather under the most even choices, so try a few of those first."""
        breadth = 2
        while 16 * breadth <= min(len(self._splitting(size)), self._pool):
            if (outcome := self._dive(size, breadth)).decided:
                return outcome
            breadth += breadth // 2
        return super().settle(size)

    def _dive(self, size: int, breadth: int) -> Outcome:
        order = self._splitting(size)[: self._pool][::-1].copy()
        lasts = self._matrix.lasts(1, order)[::-1][:breadth].copy()
        witness = self._run(order, size, breadth, lasts, UNLIMITED).witness
        return Outcome(witness, refuted=len(order) < size)

    def exhaust(self, size: int, fuel: int) -> Outcome:
        order, start, stop = self._splitting(size), 0, self._pool
        lasts, outcome = self._matrix.lasts(1, order), Outcome(refuted=True)
        while outcome.refuted and start < len(order):
            stage = lasts[(start <= lasts) & (lasts < stop)]
            outcome = self._run(order[:stop], size, 0, stage, fuel)
            start, stop = stop, 4 * stop
        return outcome

    def _run(self, order: Words, size: int, breadth: int, lasts: Words, fuel: int) -> Outcome:
        assert isinstance(self._columns, Bitsets)
        bitsets = self._columns.words, self._m, order
        kernel = partial(shatter_kernels.search, *bitsets, size, breadth, lasts)
        return self._workers.run(kernel, len(lasts), size, fuel)


class SparseShatterSearch(DimensionSearch):
    """For shattered sets, on lists."""

    def exhaust(self, size: int, fuel: int) -> Outcome:
        columns, order = self._columns, self._splitting(size)
        assert isinstance(columns, Lists)
        rows, lasts = columns.transposed(order), self._matrix.lasts(1, order)
        lists = rows.starts, rows.entries, columns.starts, columns.entries, order
        kernel = partial(sparse_shatter_kernels.search, *lists, size, lasts)
        return self._workers.run(kernel, len(lasts), size, fuel)


class TreeSearch(DimensionSearch):
    """For mistake trees, in either layout."""

    @cached_property
    def _layout(self) -> tuple[Words, Lists, Lists]:
        """The columns that are not constant, as the kernel takes them."""
        columns, order = self._columns, self._splitting(1)
        if isinstance(columns, Lists):
            rows = columns.transposed(order)
            return np.zeros(0, np.int64), rows, rows.transposed(np.arange(self._m))
        unused = Lists(np.zeros(1, np.int64), np.zeros(0, np.int32), 0)
        return columns.interleaved(order), unused, unused

    def exhaust(self, size: int, fuel: int) -> Outcome:
        order, (blocks, rows, columns) = self._splitting(1), self._layout
        places = self._matrix.lasts(1, self._splitting(size))
        roots = 2 * places + (2 * self._columns.counts[order[places]] < self._m)
        lists = rows.starts, rows.entries, columns.starts, columns.entries
        kernel = partial(mistake_kernels.search, blocks, *lists, self._m, len(order), size, roots)
        outcome = self._workers.run(kernel, len(roots), 2**size - 1, fuel)
        return outcome if outcome.witness is None else Outcome(order[outcome.witness])
