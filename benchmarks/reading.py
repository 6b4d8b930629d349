"""Ten times the input takes about ten times as long to read, in every text format."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import embedlab as el

from .harness import best_time, finish, print_table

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


def main() -> None:
    rows, targets = [], {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "input.txt"
        for make, lines, read in CASES:
            times = []
            for count in (lines, 10 * lines):
                path.write_text("\n".join(make(count)))
                times.append(best_time(partial(read, path), seconds=4, repeats=3))
            ratio = times[1] / times[0]
            name = make.__name__
            rows.append([name, f"{10 * lines:,}", *(f"{t:.2f}" for t in times), f"{ratio:.1f}"])
            targets[f"{name}: under {MOST_RATIO} times as long"] = ratio < MOST_RATIO
    print_table(["Format", "Lines", "A tenth (s)", "All (s)", "Ratio"], rows)
    finish(targets)


if __name__ == "__main__":
    main()
