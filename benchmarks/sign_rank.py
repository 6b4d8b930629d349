"""The sign rank: against logistic PCA, on planted ranks and on large matrices."""

from __future__ import annotations

import itertools
import statistics
import time
from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
from scipy.optimize import OptimizeResult, minimize
from scipy.special import expit
from threadpoolctl import threadpool_limits

import embedlab as el

from . import baselines
from .harness import finish, peak_megabytes, print_table
from .sign_rank_table import INSTANCES, bracket, shuffled

EQUAL_SECONDS, PLANTED_SECONDS, LARGE_SECONDS = 3, 4, 10
TABLE = {name: build for name, (build, _, _) in INSTANCES.items()}
LARGER = {
    "random-128": lambda: baselines.random_class(128, 128),
    "plane-13, thinned": lambda: baselines.thinned(baselines.plane(13)),
    "preferential-300": lambda: baselines.preferential(300, 3).toarray(),
}


def logistic_pca_fits(
    signs: np.ndarray, dimension: int, deadline: float, rng: np.random.Generator
) -> bool:
    """Whether L-BFGS on the logistic loss, from a random start, gets every sign right."""
    m, solved = len(signs), False

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal solved
        normals, points = np.split(flat.reshape(-1, dimension), [m])
        scores = signs * (normals @ points.T)
        solved |= bool(scores.min() > 0)
        slopes = -signs * expit(-scores)
        gradient = np.vstack([slopes @ points, slopes.T @ normals])
        return np.logaddexp(0, -scores).sum(), gradient.ravel()

    def stop(intermediate_result: OptimizeResult) -> None:
        if solved or time.perf_counter() > deadline:
            raise StopIteration

    start = rng.uniform(-1, 1, sum(signs.shape) * dimension)
    minimize(loss, start, jac=True, method="L-BFGS-B", callback=stop, options={"maxiter": 2000})
    return solved


def dimension_by_logistic_pca(matrix: np.ndarray, seconds: float) -> int:
    """Bisect on the dimension, and spend what time is left on restarts just below the best."""
    signs, rng = np.where(matrix, 1.0, -1.0), np.random.default_rng(0)
    failed, best, deadline = 0, min(matrix.shape), time.perf_counter() + seconds
    while time.perf_counter() < deadline and best > 1:
        dimension = min((failed + best + 1) // 2, best - 1)
        if logistic_pca_fits(signs, dimension, deadline, rng):
            best = dimension
        else:
            failed = dimension
    return best


def against_logistic_pca(
    group: str, classes: dict[str, Callable[[], np.ndarray]]
) -> dict[str, bool]:
    reached: list[tuple[int, int]] = []

    def row(name: str) -> list[object]:
        matrix = shuffled(classes[name]())
        ours = el.sign_rank(matrix, time_limit=EQUAL_SECONDS, rng=0).upper
        reached.append((ours, dimension_by_logistic_pca(matrix, EQUAL_SECONDS)))
        return [name, *reached[-1]]

    print_table([f"Dimension in {EQUAL_SECONDS} s", "embedlab", "Logistic PCA"], map(row, classes))
    ours, theirs = map(statistics.mean, zip(*reached, strict=True))
    print(f"| mean | {ours:.2f} | {theirs:.2f} |")
    print(f"\nEach class is {statistics.mean(1 - a / b for a, b in reached):.0%} lower on average.")
    return {
        f"{group}: never a higher dimension than logistic PCA": all(a <= b for a, b in reached),
        f"{group}: the mean is a quarter lower ({1 - ours / theirs:.0%})": ours <= 0.75 * theirs,
    }


def planted_ranks() -> dict[str, bool]:
    rows = []
    for rank in range(1, 7):
        results, times = [], []
        for seed, (m, n) in enumerate(itertools.product((36, 40, 44), repeat=2)):
            rng = np.random.default_rng(seed)
            matrix = rng.normal(size=(m, rank)) @ rng.normal(size=(rank, n)) > 0
            start = time.perf_counter()
            results.append(el.sign_rank(matrix, time_limit=PLANTED_SECONDS, rng=seed))
            times.append(time.perf_counter() - start)
        recovered, settled = sum(B.upper <= rank for B in results), sum(B.is_exact for B in results)
        rows.append([rank, len(results), recovered, settled, f"{max(times):.2f}"])
    print_table(["Planted rank", "Matrices", "Recovered", "Settled", "Most seconds"], rows)
    return {f"planted ranks recovered in {PLANTED_SECONDS} s": all(r[1] == r[2] for r in rows)}


def large_matrix(name: str) -> sp.sparray:
    if name == "preferential":
        return baselines.preferential(3000, 3)
    return sp.random_array((3000, 3000), density=0.003, rng=0).astype(bool)


def large_matrices() -> dict[str, bool]:
    rows, true, punctual = [], True, True
    for name in ("random", "preferential"):
        matrix, start = large_matrix(name), time.perf_counter()
        B = el.sign_rank(matrix, time_limit=LARGE_SECONDS, rng=0)
        seconds = time.perf_counter() - start
        true &= B.witness.dimension == B.upper and B.witness.realizes(matrix)
        punctual &= seconds <= LARGE_SECONDS + 0.5
        rows.append([name, matrix.nnz, bracket(B.lower, B.upper), f"{seconds:.2f}"])
    print_table(["3,000 x 3,000", "Ones", "Sign rank", "Seconds"], rows)
    megabytes = peak_megabytes(
        "import embedlab as el\nfrom benchmarks.sign_rank import large_matrix\n"
        f"el.sign_rank(large_matrix('random'), time_limit={LARGE_SECONDS}, rng=0)"
    )
    return {
        "the witnesses of the large matrices are right": true,
        "within the time limit plus half a second": punctual,
        f"within 2 GB: {megabytes:.0f} MB": megabytes < 2000,
    }


def main() -> None:
    el.sign_rank(baselines.sphere(3), rng=0)
    with threadpool_limits(1):
        finish(
            against_logistic_pca("the table", TABLE)
            | against_logistic_pca("larger classes", LARGER)
            | planted_ranks()
            | large_matrices()
        )


if __name__ == "__main__":
    main()
