"""Rosenblatt's perceptron, with every decision exact."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..core import display, exact
from ..core.arguments import whole_number
from ..core.budget import Budget, checkpoint
from ..core.claims import Value
from ..core.coercion import is_sparse
from ..core.concept_class import ConceptClass
from ..core.embedding import Embedding
from ..core.errors import InputError
from ..core.exact import Integers
from ..core.limits import MAX_EMBEDDING_ENTRIES, require_at_most, row_blocks
from ..core.points import as_points, as_signs
from ..core.record import Record, same
from ..core.storage import frozen

_DEFAULT_PASSES = 100_000
# In multiplications of floats. Deciding one sign in integers costs about as much as _DOUBT_WORK.
_DEFAULT_WORK = 2 * 10**9
_DOUBT_WORK = 30_000


@dataclass(frozen=True, repr=False, eq=False)
class PerceptronRun(display.Tabular):
    """Where the perceptron ended: it calls x positive if ``weights @ x > threshold``.

    Attributes
    ----------
    mistakes : int
        The number of updates.
    weights : ndarray
        Exact: integers if the points are, and otherwise Fractions. Use ``.astype(float)`` to round.
    threshold : int
    status : {"converged", "max_passes", "time_limit", "interrupted"}
    converged : bool
        Whether every point is strictly on its side. If not, the points may still be separable:
        `max_margin` decides that.
    """

    mistakes: int
    weights: NDArray[Any]
    threshold: int
    status: Literal["converged", "max_passes", "time_limit", "interrupted"]

    @property
    def converged(self) -> bool:
        return self.status == "converged"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PerceptronRun):
            return NotImplemented
        return all(same(getattr(self, f.name), getattr(other, f.name)) for f in fields(self))

    def __hash__(self) -> int:
        return hash((self.mistakes, self.threshold))

    def _table(self) -> tuple[str, display.Rows, Sequence[object] | None]:
        first: list[Value] = self.weights[:8].tolist()
        shown = [display.rounded(x, up=x > 0) for x in first] + ["..."] * (len(self.weights) > 8)
        rows: display.Rows = [["weights", ", ".join(shown)], ["threshold", self.threshold]]
        return (
            f"perceptron, {display.counted(self.mistakes, 'mistake')} ({self.status})",
            rows,
            None,
        )


def perceptron(
    points: Any,
    labels: Any,
    *,
    affine: bool = False,
    max_passes: int | None = None,
    time_limit: float | None = None,
    progress: bool | None = None,
) -> PerceptronRun:
    """Run the perceptron from zero, through the points in cyclic order, until it makes no mistake.

    A point that is on the wrong side or on the hyperplane is a mistake, and is added to the
    weights with its sign. Points of norm at most R that a hyperplane through the origin separates
    with margin g cause at most (R / g)^2 mistakes (Novikoff; Ben-David, Eiron and Simon,
    Theorem 15). Every sign is that of exact arithmetic, so dense and sparse points agree.

    Parameters
    ----------
    points : (n, d) array_like or sparse matrix
    labels : (n,) array_like
        +-1, 0/1 or True/False.
    affine : bool, optional
        Learn a threshold too, as the weight of a constant coordinate 1. The bound 4 (R / g)^2
        needs the constant R instead, which `online.play` uses.
    max_passes : int, optional
        By default it gives up after 100,000 passes or two billion multiplications.
    time_limit : float, optional
    progress : bool, optional

    Returns
    -------
    PerceptronRun
        With `.mistakes`, `.weights`, `.threshold`, `.converged` and `.status`.

    Examples
    --------
    >>> el.perceptron([[1], [2]], [-1, 1], affine=True)
    perceptron, 13 mistakes (converged)
      weights    2
      threshold  3
    >>> el.perceptron([[1], [2]], [-1, 1]).converged
    False
    """
    indptr, indices, values, dimension = _sparse_rows(points)
    signs = as_signs(labels, len(indptr) - 1)
    passes = _DEFAULT_PASSES if max_passes is None else whole_number("max_passes", max_passes, 1)
    run = None
    with Budget(time_limit, progress, "perceptron") as budget:
        integers, scale = _integers(values)
        run = _Run(Points(indptr, indices, integers, dimension, scale**2 if affine else 0), signs)
        run.train(passes, _DEFAULT_WORK if max_passes is None else math.inf)
    if run is None:
        zeros = frozen(np.zeros(dimension, dtype=np.int64))
        return PerceptronRun(0, zeros, 0, budget.status or "time_limit")
    learner = run.learner()
    weights = exact.narrow(learner.weights) if scale == 1 else learner.weights / Fraction(scale)
    status = "converged" if run.converged else budget.status or "max_passes"
    return PerceptronRun(run.mistakes, frozen(weights), -learner.offset if affine else 0, status)


def novikoff_bound(E: Embedding) -> int:
    """The most mistakes on any row: 1 / margin^2, or 4 / margin^2 with thresholds."""
    return math.floor((1 if E.is_homogeneous else 4) / E._squared_margin)


def worst_run(C: ConceptClass, E: Embedding, *, time_limit: float | None = None) -> Record:
    """The perceptron on each row in turn, over an embedding that realizes the class.

    Gives the most `mistakes` seen, a `row` that caused them, the number of `rows` that were learnt
    in time, and Novikoff's `bound`.
    """
    worst, row, finished, run = 0, 0, 0, None
    with Budget(time_limit, label="perceptron"):
        points = Points.of(E)
        for i in range(C.shape[0]):
            run = _Run(points, np.where(C._store.dense(i, i + 1)[0], 1, -1))
            run.train(math.inf, math.inf)
            if run.mistakes > worst:
                worst, row = run.mistakes, i
            finished += 1
    if run is not None and run.mistakes > worst:
        worst, row = run.mistakes, finished
    return Record(mistakes=worst, row=row, rows=finished, bound=novikoff_bound(E))


@dataclass(frozen=True, eq=False)
class Points:
    """Integer points as CSR rows, with a constant coordinate whose square is `lift`."""

    indptr: NDArray[np.int64]
    indices: NDArray[np.int64]
    values: Integers
    dimension: int
    lift: int

    @classmethod
    def of(cls, E: Embedding) -> Points:
        """An embedding's points. With thresholds, the constant is their largest norm."""
        lift = 0 if E.is_homogeneous else max(1, exact.largest(exact.squared_norms(E.points)))
        return cls(*_sparse_rows(E.points), lift)

    @cached_property
    def rounded(self) -> tuple[NDArray[np.float64], NDArray[np.float64], float, float]:
        """The kernel's values, sizes, lift and exact_below."""
        bits = max(exact.largest(self.values), math.isqrt(self.lift)).bit_length()
        values = np.empty(len(self.values))
        for start, stop in row_blocks(len(values), 8):
            checkpoint()
            # Python divides its integers without overflow, however long they are.
            part = self.values[start:stop].astype(object if bits > 62 else np.float64)
            values[start:stop] = part / 2**bits
        owners = np.repeat(np.arange(len(self.indptr) - 1), np.diff(self.indptr))
        sizes = np.bincount(owners, np.abs(values), len(self.indptr) - 1).astype(np.float64)
        return values, sizes, self.lift / 4**bits, 2.0 ** (52 - 2 * bits) if bits < 26 else 0.0


class Learner:
    """The perceptron's hypothesis, in integers."""

    def __init__(self, points: Points) -> None:
        self._points = points
        self.weights = np.zeros(points.dimension, dtype=object)
        self.offset = 0

    def score(self, point: int) -> int:
        points = self._points
        entries = slice(points.indptr[point], points.indptr[point + 1])
        product = self.weights[points.indices[entries]] @ points.values[entries].astype(object)
        return int(product) + self.offset * points.lift

    def add(self, point: int, times: int) -> None:
        points = self._points
        entries = slice(points.indptr[point], points.indptr[point + 1])
        self.weights[points.indices[entries]] += points.values[entries].astype(object) * times
        self.offset += times


class _Run:
    """Cyclic training: the kernel decides the clear signs, and a `Learner` the doubtful ones."""

    def __init__(self, points: Points, signs: NDArray[np.int64]) -> None:
        self._points, self._signs = points, signs
        self._learner = Learner(points)
        self._unapplied = np.zeros(len(signs), dtype=np.int64)
        self._state = np.zeros(4, dtype=np.int64)

    @property
    def mistakes(self) -> int:
        return int(self._state[2])

    @property
    def converged(self) -> bool:
        return int(self._state[1]) == len(self._signs)

    def learner(self) -> Learner:
        """The exact hypothesis, brought up to date."""
        for point in np.flatnonzero(self._unapplied).tolist():
            self._learner.add(point, int(self._unapplied[point]))
            self._unapplied[point] = 0
        return self._learner

    def train(self, passes: float, work: float) -> None:
        from .perceptron_kernel import train

        points, signs, state = self._points, self._signs, self._state
        data = points.indptr, points.indices, *points.rounded, signs
        progress = np.zeros(points.dimension), np.zeros(2), self._unapplied, state
        last_step, verdict = int(min(passes * max(len(signs), 1), 2**62)), 0
        while not self.converged and state[0] < last_step and work > 0:
            checkpoint()
            doubtful, spent = train(*data, *progress, last_step, verdict)
            work, verdict = work - spent, 0
            if doubtful:
                point = int(state[0]) % len(signs)
                verdict = 1 if self.learner().score(point) * int(signs[point]) > 0 else -1
                work -= _DOUBT_WORK


def _sparse_rows(points: Any) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[Any], int]:
    """Validated points as (indptr, indices, nonzero values, dimension)."""
    if not is_sparse(points):
        dense = as_points(points)
        present = dense != 0
        indptr = np.concatenate([[0], np.cumsum(present.sum(axis=1))])
        return (
            indptr,
            np.flatnonzero(present) % max(dense.shape[1], 1),
            dense[present],
            dense.shape[1],
        )
    if points.ndim != 2:
        raise InputError(f"points must be a matrix with one in each row, not shape {points.shape}")
    require_at_most("the dimension of the points", points.shape[1], MAX_EMBEDDING_ENTRIES)
    rows = points.tocsr(copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    values = exact.real_array("points", rows.data, ndim=1)
    return rows.indptr.astype(np.int64), rows.indices.astype(np.int64), values, points.shape[1]


def _integers(values: NDArray[Any]) -> tuple[Integers, int]:
    """`exact.integer_matrix`, in pieces short enough for a time limit."""
    parts = []
    for start, stop in row_blocks(len(values), 16):
        checkpoint()
        parts.append(exact.integer_matrix("points", values[start:stop]))
    scale = math.lcm(*(own for _, own in parts))
    scaled = [np.zeros(0, dtype=np.int64)]
    for integers, own in parts:
        checkpoint()
        scaled.append(exact.multiply(integers, np.array([scale // own], dtype=object)))
    return np.concatenate(scaled), scale
