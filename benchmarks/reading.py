"""Ten times the input takes about ten times as long to read, in every text format."""

from __future__ import annotations

import gc
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from timeit import timeit

import numpy as np

import embedlab as el

from .harness import finish, print_table

MOST_RATIO = 20


def _draw(lines: int, width: int, below: int) -> list[list[int]]:
    return np.random.default_rng(0).integers(0, below, (lines, width)).tolist()


def edges(lines: int) -> Iterator[str]:
    yield "# FromNodeId\tToNodeId"
    yield from (f"{3 * u}\t{3 * v}" for u, v in _draw(lines, 2, lines // 10))


def qrels(lines: int) -> Iterator[str]:
    yield from (f"q{q} 0 doc{d} {(q + d) % 3}" for q, d in _draw(lines, 2, lines // 10))


def sets(lines: int) -> Iterator[str]:
    yield from (" ".join(map(str, sorted(set(row)))) for row in _draw(lines, 10, lines))


def table(lines: int) -> Iterator[str]:
    yield ",".join(["id", *(f"x{j}" for j in range(200))])
    yield from (f"r{i}," + ",".join(map(str, row)) for i, row in enumerate(_draw(lines, 200, 2)))


def mtx(lines: int) -> Iterator[str]:
    yield f"%%MatrixMarket matrix coordinate pattern general\n{lines // 10} {lines // 10} {lines}"
    yield from (f"{i + 1} {j + 1}" for i, j in _draw(lines, 2, lines // 10))


def points(lines: int) -> Iterator[str]:
    for row in _draw(lines, 20, 1000):
        yield ",".join([*(str(value / 8) for value in row), "ab"[row[0] % 2]])


CASES: list[tuple[Callable[[int], Iterator[str]], int, Callable[[Path], object]]] = [
    (edges, 100_000, el.read),
    (qrels, 50_000, el.read),
    (sets, 10_000, el.read),
    (table, 5_000, el.read),
    (mtx, 100_000, el.read),
    (points, 10_000, el.read_points),
]


def seconds_to_read(read: Callable[[Path], object], small: Path, large: Path) -> list[float]:
    """Ten reads of the small file alternate with one of the large, so both meet the same noise."""
    rounds = [
        (
            timeit(partial(read, small), gc.enable, number=10) / 10,
            timeit(partial(read, large), gc.enable, number=1),
        )
        for _ in range(3)
    ]
    return [min(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    rows, targets = [], {}
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.txt"), Path(folder, "large.txt")
        for make, lines, read in CASES:
            small.write_text("\n".join(make(lines)))
            large.write_text("\n".join(make(10 * lines)))
            times = seconds_to_read(read, small, large)
            ratio = times[1] / times[0]
            name = make.__name__
            rows.append([name, f"{10 * lines:,}", *(f"{t:.2f}" for t in times), f"{ratio:.1f}"])
            targets[f"{name}: under {MOST_RATIO} times as long"] = ratio < MOST_RATIO
    print_table(["Format", "Lines", "A tenth (s)", "All (s)", "Ratio"], rows)
    finish(targets)


if __name__ == "__main__":
    main()
