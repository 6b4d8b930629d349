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
    columns = sorted(set(_as_integers(matrix.T)))

    def grows(cells, start, missing):
        return missing == 0 or any(
            grows(
                [x for cell in cells for x in (cell & column, cell & ~column)], j + 1, missing - 1
            )
            for j, column in enumerate(columns[start:], start)
            if all(0 != cell & column != cell for cell in cells)
        )

    size = 0
    while 2 ** (size + 1) <= len(matrix) and grows([2 ** len(matrix) - 1], 0, size + 1):
        size += 1
    return size


def mistake_bound(matrix):
    """The most mistakes that an adversary can force, trying every column after every answer."""
    matrix = np.asarray(matrix, dtype=bool)
    columns = set(_as_integers(matrix.T))

    @cache
    def forces(rows, mistakes):
        if rows.bit_count() < 2**mistakes:  # Each leaf of the tree needs a row of its own.
            return False
        sides = (sorted((rows & x, rows & ~x), key=int.bit_count) for x in columns)
        return mistakes == 0 or any(all(forces(x, mistakes - 1) for x in two) for two in sides)

    mistakes = 0
    while forces(2 ** len(matrix) - 1, mistakes + 1):
        mistakes += 1
    return mistakes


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
