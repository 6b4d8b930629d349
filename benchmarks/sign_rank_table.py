"""The table of sign ranks, from plain shuffled arrays.

python -m benchmarks.sign_rank_table [--time-limit SECONDS] [--seed SEED] [NAME ...]
"""

from __future__ import annotations

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import networkx as nx
import numpy as np
from scipy.linalg import hadamard

import embedlab as el

from . import baselines
from .harness import finish, print_table


def adjacency(graph: nx.Graph) -> np.ndarray:
    return nx.to_numpy_array(graph, weight=None) > 0


# Each instance, with the bracket to match or beat.
INSTANCES: dict[str, tuple[Callable[[], np.ndarray], int, int]] = {
    "plane-2": (lambda: baselines.plane(2), 4, 4),
    "plane-3": (lambda: baselines.plane(3), 5, 6),
    "plane-5": (lambda: baselines.plane(5), 5, 8),
    "plane-7": (lambda: baselines.plane(7), 5, 10),
    "plane-11": (lambda: baselines.plane(11), 5, 16),
    "spheres-3": (lambda: baselines.sphere(3), 6, 6),
    "spheres-5": (lambda: baselines.sphere(5), 6, 15),
    "singletons-100": (lambda: np.eye(100, dtype=bool), 3, 3),
    "segments-100": (lambda: baselines.segments(100), 2, 2),
    "pairs-46": (lambda: baselines.pairs(46), 5, 5),
    "hadamard-8": (lambda: hadamard(8) > 0, 5, 5),
    "hadamard-16": (lambda: hadamard(16) > 0, 6, 7),
    "hadamard-32": (lambda: hadamard(32) > 0, 6, 11),
    "hadamard-64": (lambda: hadamard(64) > 0, 9, 18),
    "paley-13": (lambda: baselines.paley(13), 5, 5),
    "random-32": (lambda: baselines.random_class(32, 32), 6, 8),
    "random-64": (lambda: baselines.random_class(64, 64), 7, 14),
    "karate": (lambda: adjacency(nx.karate_club_graph()), 5, 5),
    "les-miserables": (lambda: adjacency(nx.les_miserables_graph()), 6, 6),
}


def shuffled(matrix: np.ndarray, seed: int = 0) -> np.ndarray:
    rng = np.random.default_rng(seed)
    return matrix[rng.permutation(len(matrix))][:, rng.permutation(matrix.shape[1])]


def disguised(matrix: np.ndarray, seed: int = 0) -> np.ndarray:
    """With its rows and columns shuffled, and half of them negated."""
    rng, (m, n) = np.random.default_rng(seed), matrix.shape
    return shuffled(matrix, seed) ^ (rng.random((m, 1)) < 0.5) ^ (rng.random(n) < 0.5)


def bracket(lower: int, upper: int) -> str:
    return str(lower) if lower == upper else f"{lower} to {upper}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Bracket the sign ranks of well-known matrices.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(INSTANCES))
    parser.add_argument("--time-limit", type=float, default=20, metavar="SECONDS")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.names) - set(INSTANCES):
        parser.error(f"unknown instances: {', '.join(sorted(unknown))}")
    el.sign_rank(baselines.sphere(3), rng=0)
    matched = {}

    def row(name: str) -> list[object]:
        build, lower, upper = INSTANCES[name]
        matrix = shuffled(build(), options.seed)
        start = time.perf_counter()
        B = el.sign_rank(matrix, time_limit=options.time_limit, rng=options.seed)
        seconds = time.perf_counter() - start
        with tempfile.TemporaryDirectory() as folder:
            B.save(Path(folder, "bracket.json"))
            el.verify(Path(folder, "bracket.json"), against=matrix)
        matched[name] = B.lower >= lower and B.upper <= upper and B.witness.realizes(matrix)
        methods = B.lower_reason.method, B.upper_reason.method
        return [name, bracket(B.lower, B.upper), *methods, bracket(lower, upper), f"{seconds:.2f}"]

    header = ["Class", "Sign rank", "From below", "From above", "Target", "Seconds"]
    print_table(header, map(row, options.names or INSTANCES))
    finish({"every bracket is matched or beaten, and verified": all(matched.values())})


if __name__ == "__main__":
    main()
