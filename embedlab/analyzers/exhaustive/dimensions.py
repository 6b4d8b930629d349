"""Shattered sets and mistake trees of a given size: what is asked of the kernels, in what order."""

from __future__ import annotations

from functools import cached_property, partial

import numpy as np

from embedlab.analyzers.exhaustive import mistake_kernels, shatter_kernels
from embedlab.analyzers.exhaustive.lanes import LANES
from embedlab.analyzers.exhaustive.layouts import Bitsets, Lists, Matrix, aligned_zeros
from embedlab.analyzers.exhaustive.tools import Words
from embedlab.analyzers.exhaustive.workers import MILLISECOND, UNLIMITED, Outcome, Workers
from embedlab.core.storage import word_count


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
        evenest = np.argsort(-smaller, kind="stable")
        self._order, self._smaller = kept[evenest], smaller[evenest]
        self._short = MILLISECOND // 4 + 64 * int(
            columns.words.size if isinstance(columns, Bitsets) else len(columns.entries)
        )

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
        return self.exhaust(size, self._short)

    def settle(self, size: int) -> Outcome:
        """The answer for a size of 2 or more, however long it takes."""
        return self.exhaust(size, UNLIMITED)

    def exhaust(self, size: int, fuel: int) -> Outcome:
        """The complete search for a size of 2 or more, as far as the fuel goes."""
        raise NotImplementedError


class ShatterSearch(DimensionSearch):
    def _glance(self, size: int) -> Outcome:
        if isinstance(self._columns, Lists):
            return super()._glance(size)
        return self._search(size, 1, UNLIMITED)

    def settle(self, size: int) -> Outcome:
        """Shattered sets gather under the most even choices, so try a few of those first."""
        breadth = 2
        while isinstance(self._columns, Bitsets) and 16 * breadth <= len(self._splitting(size)):
            if (outcome := self._search(size, breadth, UNLIMITED)).decided:
                return outcome
            breadth += breadth // 2
        return super().settle(size)

    def exhaust(self, size: int, fuel: int) -> Outcome:
        return self._search(size, 0, fuel)

    def _search(self, size: int, breadth: int, fuel: int) -> Outcome:
        columns, order = self._columns, self._splitting(size)
        if len(order) < size:
            return Outcome(refuted=True)
        if breadth:
            order = order[::-1].copy()
        lasts = self._matrix.lasts(1, order)
        if breadth:
            lasts = lasts[::-1][:breadth].copy()
        if isinstance(columns, Bitsets):
            bitsets = columns.words, self._m, order
            kernel = partial(shatter_kernels.search_bitsets, *bitsets, size, breadth, lasts)
        else:
            rows = columns.transposed(order)
            lists = rows.starts, rows.entries, columns.starts, columns.entries, order
            kernel = partial(shatter_kernels.search_lists, *lists, size, lasts)
        outcome = self._workers.run(kernel, len(lasts), size, fuel)
        return Outcome(outcome.witness) if breadth else outcome


class TreeSearch(DimensionSearch):
    @cached_property
    def _layout(self) -> tuple[Words, Lists, Lists]:
        """The columns that are not constant, as the kernel takes them."""
        columns, order = self._columns, self._splitting(1)
        if isinstance(columns, Lists):
            rows = columns.transposed(order)
            return np.zeros(0, np.int64), rows, rows.transposed(np.arange(self._m))
        words = word_count(self._m)
        blocks = aligned_zeros(-(-len(order) // LANES), words * LANES)
        for lane in range(LANES):
            lines = order[lane::LANES]
            blocks[: len(lines), lane::LANES] = columns.words[lines, :words]
        unused = Lists(np.zeros(1, np.int64), np.zeros(0, np.int32), 0)
        return blocks.ravel(), unused, unused

    def exhaust(self, size: int, fuel: int) -> Outcome:
        order, (blocks, rows, columns) = self._splitting(1), self._layout
        places = self._matrix.lasts(1, self._splitting(size))
        roots = 2 * places + (2 * self._columns.counts[order[places]] < self._m)
        lists = rows.starts, rows.entries, columns.starts, columns.entries
        kernel = partial(mistake_kernels.search, blocks, *lists, self._m, len(order), size, roots)
        outcome = self._workers.run(kernel, len(roots), 2**size - 1, fuel)
        return outcome if outcome.witness is None else Outcome(order[outcome.witness])
