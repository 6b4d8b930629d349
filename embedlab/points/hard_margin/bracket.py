"""The bracket on a hard margin, whose two ends are checked exactly."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np

from ...core import exact
from ...core.bounds import Bounds, Status
from ...core.claims import Claim
from ...core.evidence import TRIVIAL
from ...core.exact import Integers
from ...core.point_set import PointSet
from ...core.record import Record
from ...runtime import display
from ...runtime.budget import unlimited
from ...runtime.errors import NotSeparable
from ..evidence import bounds_on
from .exact_points import Combination, ExactPoints, whole_weights


class Bracket:
    """The best hyperplane and the shortest combination so far, with their exact squares."""

    def __init__(self, problem: ExactPoints, tol: Fraction) -> None:
        self.problem, self.tol = problem, tol
        self._bits = 60 + (tol.denominator // tol.numerator >> 50).bit_length()
        self.hyperplane: tuple[Fraction, Integers, Fraction] | None = None
        self.combination: tuple[Fraction, Combination] | None = None
        firsts = np.unique(problem.groups, return_index=True)[1].tolist()
        with unlimited():
            self.offer_combination(problem.shared_out(dict.fromkeys(firsts, Fraction(1))))

    @property
    def lower(self) -> Fraction:
        return exact.sqrt_below(self.hyperplane[0] if self.hyperplane else 0, self._bits)

    @property
    def upper(self) -> Fraction:
        assert self.combination
        return exact.sqrt_above(self.combination[0], self._bits)

    @property
    def is_close(self) -> bool:
        return self.hyperplane is not None and self.lower >= (1 - self.tol) * self.upper

    def offer_combination(self, weights: Combination) -> Integers:
        """Take the length of this combination as an upper bound, and return its direction."""
        total, scale = self.problem.combine(weights)
        squared = Fraction(int(total @ total), scale * scale)
        if not squared:
            raise not_separable(weights, self.problem.affine)
        if self.combination is None or squared <= self.combination[0]:
            self.combination = squared, weights
        return total

    def offer_normal(self, normal: Integers) -> Integers:
        """Take the margin of this normal as a lower bound, and return the scores."""
        normal = normal // (math.gcd(*normal) or 1)
        scores, scale = self.problem.scores(normal)
        groups = self.problem.groups
        least = [scores[groups == group].min() for group in range(self.problem.group_count)]
        distance = Fraction(sum(least), len(least) * scale)
        if distance > 0:
            squared = distance**2 / (normal @ normal)
            if self.hyperplane is None or squared >= self.hyperplane[0]:
                self.hyperplane = squared, normal, Fraction(least[-1] - least[0], 2 * scale)
        return scores

    def bounds(self, status: Status, subject: PointSet | None) -> Bounds:
        witness, separator = None, TRIVIAL
        if self.hyperplane and self.combination:
            (_, normal, threshold), weights = self.hyperplane, self.combination[1]
            support, separator = sorted(weights), Record(kind="separator", normal=normal)
            witness = Record(
                weights=normal,
                threshold=threshold,
                support=support,
                combination=[weights[k] for k in support],
            )
        method = "separating hyperplane" if witness else "no separating hyperplane was found"
        given = Record(affine=True) if self.problem.affine else None
        lower = Claim("hard_margin", ">=", self.lower, method, separator, given=given)
        method = "convex combination of the support points"
        upper = Claim("hard_margin", "<=", self.upper, method, self._signed_weights(), given=given)
        return bounds_on(subject, lower, upper, status, witness)

    def _signed_weights(self) -> Record:
        assert self.combination
        weights, signed = self.combination[1], np.zeros(len(self.problem.signs), dtype=object)
        signed[list(weights)] = whole_weights(weights)[0] * self.problem.signs[list(weights)]
        return Record(kind="combination", weights=signed)


def not_separable(weights: Combination, affine: bool) -> NotSeparable:
    plane = "hyperplane" if affine else "hyperplane through the origin"
    remedy = "use more features or a soft margin" if affine else "affine=True allows a threshold"
    return NotSeparable(
        f"no {plane} separates the points: label times point averages to zero over the points "
        f"{display.listed(sorted(weights))}, with the .weights of this error; {remedy}",
        dict(sorted(weights.items())),
    )
