"""Upper bounds from the rank and from the numerical search, one dimension after another."""

from __future__ import annotations

import math
from collections.abc import Generator

import numpy as np

from ...core.budget import checkpoint
from ...core.limits import MAX_EMBEDDING_ENTRIES, row_blocks
from ...embeddings import search
from ...embeddings.search import Fit, Signs, Vectors
from .bracket import Bracket, Steps
from .essential import Essential

# A soft start finds the regular solutions of Hadamard matrices, and a sharp one suits sparse ones.
_SHARPNESSES = (32.0, 8.0, 64.0, 8.0, 16.0, 8.0)
_LARGE_ENTRIES = 2**15


class Descent:
    """Solve, drop a dimension, and solve again; after a failure start afresh from higher up.

    Coming down gently ends lower than any number of restarts in the last dimension does.
    """

    def __init__(
        self, signs: Signs, limit: int, rng: np.random.Generator, start: Vectors | None
    ) -> None:
        self._signs, self._limit, self._rng = signs, limit, rng
        self._lengths = search.vector_lengths(signs)
        self._large = signs.size > _LARGE_ENTRIES
        self._guess = _easy_dimension(signs)
        self._rounds = 0
        self._sharpness = _SHARPNESSES[0]
        self._solution: Vectors | None = None
        self._stride = limit
        self._fit = None if start is None else self._begin(start)
        self.found: Vectors | None = None
        self.seconds = 0.0

    def _begin(self, vectors: Vectors) -> Fit:
        return Fit(self._signs, self._lengths, vectors, self._sharpness)

    def advance(self, low: int, wanted: int, target: int | None, seconds: float) -> Descent:
        """Work for about so many seconds. A solution in `wanted` dimensions or fewer is `found`."""
        self.found, self.seconds = None, 0.0
        while self.seconds < seconds:
            fit = self._fit = self._fit or self._restart(low, wanted, target)
            self.seconds += fit.advance()
            if not fit.finished:
                continue
            if fit.solved:
                self._solution = fit.vectors
                self._stride = min(self._stride, self._next_stride(fit))
                if fit.dimension <= wanted:
                    self.found, wanted = fit.vectors, fit.dimension - 1
            elif self._solution is not None:
                self._stride = (self._solution.shape[1] - fit.dimension) // 2
            self._fit = self._lower(low)
            if fit.solved and fit.dimension <= (target or low):
                break
        return self

    def _next_stride(self, fit: Fit) -> int:
        """On a large matrix, skip dimensions for as long as they come easily."""
        return max(1, fit.dimension // (4 + fit.evaluations // 16)) if self._large else 1

    def _lower(self, low: int) -> Fit | None:
        if self._solution is None or self._stride == 0 or self._solution.shape[1] <= low:
            return None
        dimension = max(low, self._solution.shape[1] - self._stride)
        self.seconds += 1e-4 + 1e-9 * self._solution.size * dimension
        return self._begin(search.truncated(self._solution, len(self._signs), dimension))

    def _restart(self, low: int, wanted: int, target: int | None) -> Fit:
        if self._rounds and self._solution is None:
            self._guess += 1 + self._guess // 2
        if self._rounds == 0:
            dimension = min(self._guess, wanted)
        else:
            self._sharpness = _SHARPNESSES[self._rng.integers(len(_SHARPNESSES))]
            aim = min(self._guess, wanted, target or wanted)
            dimension = aim + int(self._rng.integers(2 + (aim // 8 if self._large else aim)))
        if self._large:
            self._sharpness = max(self._sharpness, _sparse_sharpness(self._signs))
        self._rounds += 1
        self._solution, self._stride = None, self._limit
        dimension = min(max(dimension, low), self._limit)
        self.seconds += 2e-4 + 1e-10 * self._signs.size * (dimension + 30)
        return self._begin(search.random_start(self._signs, dimension, self._rng))


def _minority_share(signs: Signs) -> float:
    return float(1 - abs(signs.sum(axis=1)).mean() / signs.shape[1]) / 2


def _sparse_sharpness(signs: Signs) -> float:
    """Below this, the soft tails of the many zeros outweigh the few ones."""
    return min(128.0, 12 * _minority_share(signs) ** -0.4)


def _easy_dimension(signs: Signs) -> int:
    """A dimension that a random matrix of this density fits with room to spare."""
    share = _minority_share(signs)
    entropy = -share * math.log2(share) - (1 - share) * math.log2(1 - share)
    return 6 + int(signs.size * entropy / sum(signs.shape) / 1.5)


def _spectral_start(
    signs: Signs, low: int, high: int, rng: np.random.Generator
) -> Generator[float, None, tuple[Vectors | None, bool]]:
    """The singular vectors before the widest gap, if there is one, and whether that is the rank."""
    m, n = signs.shape
    width = min(m, n, high + 8, 256, max(24, 2**28 // signs.size))
    basis = rng.standard_normal((n, width), dtype=np.float32)
    for side in (signs, signs.T, signs, signs.T):
        basis = np.linalg.qr(basis)[0]
        previous = basis
        basis = np.vstack([side[start:stop] @ basis for start, stop in row_blocks(*side.shape)])
        yield 5e-11 * width * (signs.size + 10 * width * (m + n))
    right, values, turn = np.linalg.svd(basis, full_matrices=False)
    values = np.maximum(values, 1e-5 * values[0])
    gaps = (values[:-1] / values[1:])[low - 1 : high]
    if gaps.max(initial=0) < 1.5:
        return None, False
    dimension = low + int(gaps.argmax())
    factors = np.vstack([previous @ turn.T, right]) * np.sqrt(values)
    return factors[:, :dimension], bool(values[dimension] == values[-1] < 2e-5 * values[0])


def _offer(bracket: Bracket, part: Essential, vectors: Vectors, method: str) -> None:
    """Round to the shortest integers that keep every sign."""
    units = search.unit_rows(vectors.astype(np.float64))
    normals, points = np.split(units, [part.matrix.shape[0]])
    floats = points, normals, np.zeros(len(normals))
    if part.affine:
        pole = normals[part.rows.kinds[-1]] * (-1 if part.rows.negated[-1] else 1)
        if not (points @ pole > 0).all():
            return
        floats = search.with_thresholds(normals, points, pole)
    for E in search.roundings(*floats):
        if E.realizes(part.matrix):
            bracket.embed(part.lift(E), method)
            return
        checkpoint()


def search_dimensions(
    bracket: Bracket, part: Essential, rng: np.random.Generator, jobs: int
) -> Steps:
    """Try the rank, and then run one descent for each job."""
    import joblib

    limit = search.largest_dimension(part.matrix.shape)
    limit = min(limit, MAX_EMBEDDING_ENTRIES // sum(bracket.C.shape), *part.matrix.shape)
    if limit < bracket.low:
        return
    signs = search.signs_of(part.matrix)
    start, is_rank = yield from _spectral_start(signs, bracket.low, min(bracket.wanted, limit), rng)
    if start is not None and is_rank:
        _offer(bracket, part, start, "rank")
    descents = []
    for job, seed in enumerate(rng.integers(2**63, size=jobs)):
        yield 1e-9 * signs.size
        descents.append(Descent(signs, limit, np.random.default_rng(seed), None if job else start))
    seconds = 0.01 if jobs == 1 else 0.06
    with joblib.Parallel(jobs, prefer="threads") as parallel:
        while bracket.low <= limit:
            goal = bracket.low, bracket.wanted, bracket.target, seconds
            descents = parallel(joblib.delayed(each.advance)(*goal) for each in descents)
            found = [each.found for each in descents if each.found is not None]
            if found:
                _offer(bracket, part, min(found, key=lambda v: v.shape[1]), "numerical search")
            yield max(each.seconds for each in descents)
