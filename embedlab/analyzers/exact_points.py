"""Exact arithmetic on labelled points, dense or sparse."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from ..core import exact
from ..core.budget import checkpoint
from ..core.exact import Integers
from ..core.limits import row_blocks

# Weights by point index. Each group holds an equal share, and they add up to 1.
Combination: TypeAlias = dict[int, Fraction]


def _times(matrix: Any, vector: Integers) -> tuple[Integers, int]:
    """(integers, scale) with ``matrix @ vector == integers / scale``, converted block by block."""
    rows = matrix.shape[0]
    parts = []
    entries = 2**22 // (64 + exact.largest(vector).bit_length() // 8)
    for start, stop in row_blocks(rows, matrix.size // max(rows, 1), entries):
        if start:
            checkpoint()
        block = matrix[start:stop]
        if sp.issparse(block):
            values, scale = exact.integer_matrix("points", block.data)
            sums = np.cumsum(np.append(np.zeros(1, object), values * vector[block.indices]))
            parts.append((np.diff(sums[block.indptr]), scale))
        else:
            values, scale = exact.integer_matrix("points", block)
            parts.append((values.astype(object) @ vector, scale))
    common = math.lcm(*(scale for _, scale in parts))
    return np.concatenate([part * (common // scale) for part, scale in parts]), common


class ExactPoints:
    """Signed points (label times point), in one group, or with a threshold one for each label.

    There is at least one point and one coordinate.
    """

    def __init__(self, points: Any, signs: NDArray[np.int64], *, affine: bool) -> None:
        self.points, self.signs, self.affine = points, signs, affine
        self.group_count = 2 if affine else 1
        self.groups = ((signs > 0) & affine).astype(np.intp)

    def scores(self, normal: Integers) -> tuple[Integers, int]:
        """The products of the signed points with `normal`, as integers over one scale."""
        products, scale = _times(self.points, normal)
        return products * self.signs, scale

    def combine(self, weights: Combination) -> tuple[Integers, int]:
        """The weighted sum of the signed points, as integers over one scale."""
        common = math.lcm(*(weight.denominator for weight in weights.values()))
        whole = [w.numerator * (common // w.denominator) for w in weights.values()]
        support = list(weights)
        columns = self.points[support].T
        columns = columns.tocsr() if sp.issparse(columns) else columns
        total, scale = _times(columns, np.array(whole, dtype=object) * self.signs[support])
        return total, scale * common

    def shared_out(self, weights: Combination) -> Combination:
        """Positive weights, scaled so that each group holds its share."""
        totals = [Fraction(0)] * self.group_count
        for index, weight in weights.items():
            totals[self.groups[index]] += self.group_count * weight
        return {k: weight / totals[self.groups[k]] for k, weight in weights.items() if weight}

    def settle(self, weights: Combination) -> Combination:
        """Drop points until the nearest point of their affine hull is in their convex hull.

        This is the minor cycle of Wolfe's algorithm, and the result is that nearest point.
        """
        while True:
            checkpoint()
            system = self._system(list(weights))
            try:
                target = dict(zip(weights, self._nearest_in_hull(system), strict=True))
            except ZeroDivisionError:
                # Only a start from floating point can be dependent. Any part of it will do.
                echelon, _, rank = exact.to_flint(system.T).rref()
                pivots = np.argmax(exact.from_flint(echelon)[:rank] != 0, axis=1)
                kept = np.array(list(weights))[pivots].tolist()
                weights = self.shared_out(dict.fromkeys(kept, Fraction(1)))
                continue
            blocked = [w / (w - target[k]) for k, w in weights.items() if target[k] < 0]
            step = min(blocked, default=Fraction(1))
            moved = (
                target if step == 1 else {k: w + step * (target[k] - w) for k, w in weights.items()}
            )
            weights = {k: weight for k, weight in moved.items() if weight}
            if not blocked:
                return weights

    def _system(self, support: list[int]) -> Integers:
        """For each point: the indicator of its group, then its coordinates that are in use."""
        rows = self.points[support]
        if sp.issparse(rows):
            rows = rows[:, np.unique(rows.indices)].toarray()
        whole = exact.integer_matrix("points", rows[:, (rows != 0).any(axis=0)])[0]
        indicators = np.eye(self.group_count, dtype=np.int64)[self.groups[support]]
        return np.hstack([indicators, whole * self.signs[support, None]])

    def _nearest_in_hull(self, system: Integers) -> list[Fraction]:
        """The weights of the point of the affine hull that is nearest to the origin."""
        size, groups = len(system), self.group_count
        if size == system.shape[1]:  # The hull is the whole space, so the point is the origin.
            matrix = system.T
        else:
            indicators, rows = system[:, :groups], system[:, groups:]
            corner = np.zeros((groups, groups), dtype=np.int64)
            matrix = np.block([[indicators.T, corner], [exact.product(rows, rows), indicators]])
        shares = (np.arange(len(matrix)) < groups).astype(np.int64)[:, None]
        solution = exact.to_flint(matrix).solve(exact.to_flint(shares)) / groups
        return [Fraction(int(x.p), int(x.q)) for x in solution.entries()[:size]]
