"""A bracket on the adapted dimension of a set, narrowed step by step and proved in integers."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np

from ...core import exact
from ...core.bounds import Bounds
from ...core.claims import Claim
from ...core.exact import Integers
from ...core.half_spaces import Floats
from ...core.quantities import Relation
from ...core.record import Record
from ...core.storage import frozen
from ...runtime.budget import Budget
from ...runtime.waiting import in_thread
from .. import exact_matrices as matrices
from .subspaces import hardest_weights, least_dimension, nearest_subspace, tails

_ORIGIN = np.zeros(0, dtype=np.int64)


def _near(basis: Integers) -> Record:
    """The evidence that the points are near the span of these rounded directions."""
    return Record(kind="subspace", basis=basis, unit=np.array([matrices.UNIT]))


class SetBracket:
    """What is known so far. Every attribute is true whenever the budget stops `narrow`.

    Attributes
    ----------
    spectral, pca : int or None
        The two ends as the principal directions alone give them.
    fat_shattering : int
        The least value of `fat_shattering_bound`'s formula over the subspaces that were checked.
    """

    def __init__(self, shape: tuple[int, ...], margin: Fraction) -> None:
        side, self._given = max(1, min(shape)), Record(margin=margin)
        # At 1 there is nothing to refute, so any factors and basis will do.
        first = np.eye(1, side, dtype=np.int64)
        anything = Record(kind="spectrum", factors=np.ones(shape[0], np.int64), basis=first)
        self.lower = self._claim(">=", 1, "it is positive by definition", anything)
        self.upper = self._claim("<=", side, "the points span no more dimensions", _near(_ORIGIN))
        self.basis: Integers | None = None
        self.spectral: int | None = None
        self.pca: int | None = None
        self.fat_shattering = 3 * (side + 1) // 2

    def bounds(self, budget: Budget) -> Bounds:
        return Bounds(self.lower, self.upper, budget.status or "stalled", self.basis)

    def _claim(self, relation: Relation, k: int, method: str, evidence: Record | None) -> Claim:
        return Claim("set_adapted_dimension", relation, k, method, evidence, given=self._given)

    def use_norms(self, points: Integers, square: Fraction) -> None:
        """Begin with the bound from the largest norm. `square` is the squared margin."""
        self._points, self._square = points, square
        ratio = matrices.squared_radius(points) / square
        self._offer_upper(
            max(1, math.ceil(ratio)), "the largest squared norm over the squared margin", _ORIGIN
        )
        self._bound_shattering(0, ratio)
        if self.upper.value == 1:
            self.spectral = self.pca = 1

    def narrow(self, budget: Budget) -> None:
        """Try the principal directions, then other weights and other subspaces."""
        if self.upper.value == 1:
            return
        floats = matrices.unit_floats(self._points)
        square = float(self._square / matrices.largest(self._points) ** 2)
        _, singular, directions = matrices.svd(floats)
        coordinates = in_thread(floats.size * len(directions), np.matmul, floats, directions.T)
        rank = int(np.count_nonzero(singular > matrices.RESOLUTION * singular[0]))
        self._use_principal(coordinates, directions, square, rank)
        self.pca = int(self.upper.value)
        self._offer_weights(np.ones(len(floats), dtype=np.int64), "the spectrum of the points")
        self.spectral = int(self.lower.value)
        # The searches subtract squares, which leaves them half the digits.
        if square > 1e-14:
            self._search(coordinates[:, :rank], directions[:rank], square, budget)

    def _use_principal(self, points: Floats, directions: Floats, square: float, rank: int) -> None:
        residuals = tails(np.square(points)).max(axis=0)
        guess = least_dimension(residuals, square)
        for k in (guess, guess + 1):
            if k < self.upper.value and self._offer_subspace(
                directions[:k], "the principal directions"
            ):
                break
        if rank < self.upper.value:
            exact_rank = matrices.rank(self._points)
            self._offer_upper(exact_rank, "the rank of the points")
            self._bound_shattering(exact_rank, Fraction(0))
        k = int(np.argmin(residuals + square * np.arange(len(residuals))))
        if k:
            self._offer_subspace(directions[:k], "the principal directions")

    def _search(self, points: Floats, directions: Floats, square: float, budget: Budget) -> None:
        work = 10 * points.size * points.shape[1]
        if self.lower.value < self.upper.value:
            ceiling = int(self.upper.value)
            dimension, weights = in_thread(work, hardest_weights, points, square, ceiling)
            if dimension > self.lower.value:
                roots = matrices.rounded(np.sqrt(weights / weights.max()), 2**16)
                self._offer_weights(roots, "the spectrum of the points under other weights")
        low = int(self.lower.value)
        while low < (high := min(int(self.upper.value), len(directions))):
            budget.show(f"{self.lower.value} to {self.upper.value}")
            k = (low + high - 1) // 2
            basis = in_thread(work, nearest_subspace, points, k, square * k)
            if basis is None or not self._offer_subspace(
                basis @ directions, "a subspace found by search"
            ):
                low = k + 1

    def _offer_subspace(self, directions: Floats, method: str) -> bool:
        """Whether the span of these directions is proved near enough to every point."""
        basis = matrices.rounded(directions)
        ratio = matrices.largest_residual(self._points, basis) / self._square
        self._bound_shattering(len(basis), ratio)
        if ratio <= len(basis):
            self._offer_upper(len(basis), method, frozen(basis))
        return ratio <= len(basis)

    def _offer_upper(self, k: int, method: str, basis: Integers | None = None) -> None:
        if k < self.upper.value:
            self.upper = self._claim("<=", k, method, None if basis is None else _near(basis))
            self.basis = None if basis is _ORIGIN else basis

    def _bound_shattering(self, k: int, ratio: Fraction) -> None:
        self.fat_shattering = min(self.fat_shattering, math.floor(3 * (ratio + k + 1) / 2))

    def _offer_weights(self, roots: Integers, method: str) -> None:
        """The largest residual is at least the mean residual under the weights ``roots**2``."""
        floors, evidence = matrices.gram_eigenvalue_floors(self._points, roots)
        allowed = self._square * int(exact.squared_norms(roots[None])[0])
        k, tail = 1, sum(floors[1:])
        while tail > allowed * k:
            k, tail = k + 1, tail - floors[k]
        if k > self.lower.value:
            self.lower = self._claim(">=", k, method, evidence)
