"""Brute force, straight from the definitions. Each takes a 2-D array of zeros and ones."""

from functools import cache, reduce
from itertools import combinations
from math import comb
from operator import and_

import numpy as np


def _as_integers(matrix):
    """Each row as an integer whose bit j is its entry in column j."""
    packed = np.packbits(np.asarray(matrix, dtype=bool), axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in packed]


def has_rectangle(matrix, s, t):
    """Whether some s rows have t ones in common, trying every subset of the shorter side."""
    matrix = np.asarray(matrix, dtype=bool)
    m, n = matrix.shape
    if s > m or t > n:
        return False
    if comb(n, t) < comb(m, s):
        matrix, s, t = matrix.T, t, s
    subsets = combinations(_as_integers(matrix), s)
    return any(reduce(and_, rows).bit_count() >= t for rows in subsets)


def is_shattered(matrix, columns):
    """Whether the rows show every pattern on these columns."""
    patterns = {row.tobytes() for row in np.asarray(matrix, dtype=bool)[:, list(columns)]}
    return len(columns) == 0 or len(patterns) == 2 ** len(columns)


def vc_dimension(matrix):
    """The size of the largest shattered set, growing every shattered set by every later column."""
    matrix = np.asarray(matrix, dtype=bool)
    columns = _as_integers(matrix.T)

    def largest(cells, start):
        if 2 * len(cells) > len(matrix):
            return 0
        sizes = [0]
        for j, column in enumerate(columns[start:], start):
            if all(0 != cell & column != cell for cell in cells):
                parts = [part for cell in cells for part in (cell & column, cell & ~column)]
                sizes.append(1 + largest(parts, j + 1))
        return max(sizes)

    return largest([2 ** len(matrix) - 1], 0)


def mistake_bound(matrix):
    """The value of the game: the adversary picks a column, and the learner the better guess."""
    matrix = np.asarray(matrix, dtype=bool)
    columns = set(_as_integers(matrix.T))

    @cache
    def value(rows):
        best = 0
        for part in {rows & column for column in columns} - {0, rows}:
            if 2 ** (best + 1) > rows.bit_count():  # A deeper tree needs more rows for its leaves.
                break
            first, second = sorted((part, rows ^ part), key=int.bit_count)
            if value(first) >= best:
                best = max(best, 1 + min(value(first), value(second)))
        return best

    return value(2 ** len(matrix) - 1)


def is_mistake_tree(matrix, nodes):
    """Whether some row follows each path of the complete tree with these columns in heap order."""
    depth = len(nodes).bit_length()
    leaves = set()
    for row in np.asarray(matrix, dtype=int).tolist():
        node = 0
        for _ in range(depth):
            node = 2 * node + 1 + row[nodes[node]]
        leaves.add(node)
    return len(nodes) == 2**depth - 1 and (depth == 0 or len(leaves) == 2**depth)
