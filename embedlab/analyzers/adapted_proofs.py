"""Exact bounds on eigenvalues and on distances to a subspace, guided by floating point."""

from __future__ import annotations

import itertools
import math
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core import exact
from ..core.budget import Budget, OutOfTime, checkpoint
from ..core.exact import Integers
from ..core.limits import row_blocks

_UNIT = 2**50
_TILE = 256
# Singular values below this share of the largest are lost in the rounding of their directions.
RESOLUTION = 1e-12
# Rough costs in seconds: of one entry in a pass over large integers, and of one step of an SVD.
PASS_SECONDS, _SVD_SECONDS = 3e-7, 1e-9


def afford(seconds: float) -> None:
    """Leave the open budget now if a step that cannot be interrupted would overrun it."""
    checkpoint()
    if seconds > Budget().remaining + 0.2:
        raise OutOfTime


def afford_svd(shape: tuple[int, ...]) -> None:
    """The same for rounding a matrix of large integers and decomposing it."""
    afford(math.prod(shape) * (2 * PASS_SECONDS + min(shape) * _SVD_SECONDS))


def exact_points(points: NDArray[Any]) -> tuple[Integers, int]:
    """(integers, scale) with ``points == integers / scale``, within the open budget."""
    parts = []
    for start, stop in row_blocks(len(points), points.shape[1], 2**16) or [(0, 0)]:
        checkpoint()
        parts.append(exact.integer_matrix("points", points[start:stop]))
    scale = math.lcm(*(own for _, own in parts))
    blocks = []
    for integers, own in parts:
        checkpoint()
        blocks.append(exact.multiply(integers, np.array([scale // own], dtype=object)))
    return np.vstack(blocks), scale


def unit_floats(integers: Integers) -> NDArray[np.float64]:
    """The integers divided by the largest of them in size."""
    return np.asarray(integers / (exact.largest(integers) or 1), dtype=float)


def rounded(values: NDArray[np.float64], unit: int = _UNIT) -> Integers:
    """The nearest integers to `unit` times values that are at most 1 in size."""
    return np.rint(values * unit).astype(np.int64)


def product(left: Integers, right: Integers) -> Integers:
    """``left @ right.T`` in Python integers, by tiles so as to honour the open budget."""
    result = np.zeros((len(left), len(right)), dtype=object)
    for rows, columns, inner in itertools.product(*map(_tiles, (*result.shape, left.shape[1]))):
        checkpoint()
        result[rows, columns] += exact.product(left[rows, inner], right[columns, inner])
    return result


def _tiles(size: int) -> list[slice]:
    return [slice(start, start + _TILE) for start in range(0, size, _TILE)]


def gram_eigenvalue_floors(matrix: Integers) -> list[Fraction]:
    """Lower bounds on the largest eigenvalues of X'X, in descending order; the rest may be zero.

    For any V, the j-th eigenvalue of X'X is at least that of V'X'XV over |V|^2 (Ostrowski). With
    rounded singular vectors for V that matrix is nearly diagonal, and it stays positive
    semidefinite when its diagonal is lowered to the sums of Gershgorin's theorem.
    """
    afford_svd(matrix.shape)
    tall = matrix if matrix.shape[0] >= matrix.shape[1] else matrix.T
    _, singular, directions = np.linalg.svd(unit_floats(tall), full_matrices=False)
    basis = rounded(directions[singular > RESOLUTION * singular[0]])
    if not len(basis):
        return []
    rotated = product(product(basis, product(tall.T, tall.T)), basis)
    diagonal = rotated.diagonal()
    # Weighting each disc by its own size keeps the large eigenvalues from swamping the small.
    sizes = np.array([math.isqrt(entry) + 1 for entry in diagonal], dtype=object)
    stretch = int(np.abs(product(basis, basis)).sum(axis=1).max())
    floors = []
    for row, entry, size in zip(rotated, diagonal, sizes, strict=True):
        checkpoint()
        floors.append(Fraction(max(0, 2 * entry + (-np.abs(row) * size // sizes).sum()), stretch))
    return sorted(floors, reverse=True)


def largest_residual(points: Integers, basis: Integers) -> Fraction:
    """An upper bound on the squared distance from any point to the span of the rows of `basis`.

    It is tight when `basis` holds `rounded` orthonormal directions.
    """
    largest = 0
    for rows in _tiles(len(points)):
        coefficients = product(points[rows], basis)
        squares: Any = 0
        for columns in _tiles(points.shape[1]):
            shadows = product(coefficients, basis.T[columns])
            squares += exact.squared_norms(
                points[rows, columns].astype(object) * _UNIT**2 - shadows
            ).astype(object)
        largest = max(largest, squares.max())
    return Fraction(largest, _UNIT**4)
