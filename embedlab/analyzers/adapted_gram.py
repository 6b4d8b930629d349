"""Eigenvalues of the second moment of many points, from their smaller Gram matrix."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from ..core.arguments import fraction
from ..core.budget import checkpoint
from ..core.errors import InputError
from ..core.limits import require_at_most
from ..core.points import as_points
from .adapted_proofs import afford

MAX_SIDE = 12_000
MAX_DENSE_ENTRIES = 2**27
_BLOCK_ENTRIES = 2**20
# The rough cost of all eigenvalues, over the cube of the side.
_EIGENVALUE_SECONDS = 1e-10
# Rounding blurs a Gram matrix by 1e-16 of its norm: eigenvalues above this share have ten digits.
_RESOLVED = 1e-6
# Below this share of the largest eigenvalue there is only the rounding of the points themselves.
_NOISE = 1e-27


def as_data(points: Any) -> Any:
    """At least one point, as a CSR or dense numeric array. A memory map stays unread."""
    if sp.issparse(points) and points.ndim == 2:
        points = sp.csr_array(points)
        as_points(points.data[None])
    elif not (isinstance(points, np.memmap) and points.ndim == 2 and points.dtype.kind in "biuf"):
        points = as_points(points)
        if points.dtype == object:
            points = as_floats("points", points)
    if 0 in points.shape:
        raise InputError(f"give at least one point with a coordinate, not shape {points.shape}")
    return points


def as_floats(name: str, values: NDArray[Any]) -> NDArray[np.float64]:
    """A float64 copy of an array that may hold fractions or huge integers."""
    if values.dtype == object:
        exact = [fraction(f"each entry of {name}", value) for value in values.flat]
        if max(map(abs, exact), default=0) > 1e300:
            raise InputError(f"{name} must be below 1e300: scale them and the margin down alike")
    return values.astype(float)


def second_moment_eigenvalues(points: Any) -> NDArray[np.float64]:
    """The min(n, d) largest eigenvalues of X'X / n, in descending order.

    Directions too small for one Gram matrix to resolve get another pass on their own, so one
    huge feature or offset does not drown the rest.
    """
    eigenvalues = np.zeros(min(points.shape))
    tall = _tall(points)
    remedy = "use a random subset of the points"
    require_at_most("the side of the smaller Gram matrix", tall.shape[1], MAX_SIDE, remedy)
    gram = _gram(tall, None)
    _check_range(tall, gram)
    found, directions = 0, None
    while gram.size:
        afford(len(gram) ** 3 * _EIGENVALUE_SECONDS)
        values = np.linalg.eigvalsh(gram)[::-1]
        if values[0] <= _NOISE * eigenvalues[0]:
            break
        resolved = int(np.count_nonzero(values > _RESOLVED * values[0]))
        eigenvalues[found : found + resolved] = values[:resolved]
        found += resolved
        if resolved == len(values):
            break
        afford(2 * len(gram) ** 3 * _EIGENVALUE_SECONDS)
        small = np.linalg.eigh(gram)[1][:, :-resolved]
        directions = small if directions is None else directions @ small
        gram = _gram(tall, directions)
    eigenvalues[eigenvalues <= _NOISE * eigenvalues[0]] = 0
    return np.sort(eigenvalues / int(points.shape[0]))[::-1]


def used_columns(points: Any) -> Any:
    """A CSR array without its empty columns, at a cost that ignores how many there are."""
    used, indices = np.unique(points.indices, return_inverse=True)
    return sp.csr_array((points.data, indices, points.indptr), (points.shape[0], len(used)))


def dense(points: Any) -> NDArray[np.float64]:
    """Dense or sparse points as a float64 array, which must not be huge."""
    what, remedy = "the number of coordinates", "use fewer points or features"
    require_at_most(what, math.prod(points.shape), MAX_DENSE_ENTRIES, remedy)
    return np.asarray(points.toarray() if sp.issparse(points) else points, dtype=float)


def _tall(points: Any) -> Any:
    """The points or their transpose, whichever has fewer columns."""
    if not sp.issparse(points):
        return points if points.shape[0] >= points.shape[1] else points.T
    points = used_columns(points[np.diff(points.indptr) > 0])
    return points if points.shape[0] >= points.shape[1] else points.T.tocsr()


def _blocks(tall: Any) -> Iterator[Any]:
    rows = max(256, _BLOCK_ENTRIES // max(tall.shape[1], 1))
    if sp.issparse(tall) and tall.nnz < tall.shape[0] * tall.shape[1] / 32:
        # Each block costs a pass over the dense Gram matrix, so thin blocks must be long.
        rows = max(rows, tall.shape[1] // 2)
        yield from (tall[i : i + rows].astype(float) for i in range(0, tall.shape[0], rows))
        return
    for start in range(0, tall.shape[0], rows):
        yield dense(tall[start : start + rows])


def _gram(tall: Any, directions: NDArray[np.float64] | None) -> NDArray[np.float64]:
    side = (tall if directions is None else directions).shape[1]
    gram = np.zeros((side, side))
    with np.errstate(over="ignore", invalid="ignore"):
        for block in _blocks(tall):
            checkpoint()
            if directions is not None:
                block = block @ directions
            product = block.T @ block
            gram += product.toarray() if sp.issparse(product) else product
    return gram


def _check_range(tall: Any, gram: NDArray[np.float64]) -> None:
    """The diagonal shows every bad entry, which saves good data a pass of its own."""
    largest_square = gram.diagonal().max(initial=0)
    if 1e-200 < largest_square < 1e300:
        return
    largest = np.max([0, *(abs(block).max() for block in _blocks(tall))])
    if not np.isfinite(largest):
        raise InputError("the points hold NaN or infinity; drop those points or fill the values in")
    if largest:
        raise InputError(
            f"the largest coordinate is {largest:.3g}, whose square is out of floating-point "
            "range; scale the points and the margin by the same factor"
        )
