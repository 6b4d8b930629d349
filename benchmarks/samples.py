"""The Gram-eigenvalue sample bound, and the spectrum of a million memory-mapped points."""

from __future__ import annotations

import tempfile
from pathlib import Path

import numpy as np

import embedlab as el

from . import baselines
from .harness import best_time, finish, peak_megabytes, print_table

POINTS, DIMENSION = 1_000_000, 256


def lower_bound() -> tuple[list[object], bool]:
    def ours() -> float:
        source = el.distributions.Gaussian(np.ones(400))
        return el.sample_lower_bound(source, 1.0, trials=100, rng=0, progress=False).value

    answers = [ours()]
    slow = best_time(lambda: answers.append(baselines.sample_bound_by_scan(400, 1.0, 100)))
    fast = best_time(ours)
    name = f"sample bound, d = 400, 100 trials ({answers[0]:g}; by scan {answers[1]:g})"
    row = [name, f"{fast:.3f} s", f"{slow:.2f} s", f"{slow / fast:.0f} times faster"]
    return row, slow >= 30 * fast and abs(answers[0] - answers[1]) <= 1


def write_points(path: Path) -> None:
    rng = np.random.default_rng(0)
    points = np.lib.format.open_memmap(path, "w+", np.float32, (POINTS, DIMENSION))
    for block in np.array_split(points, 100):
        block[:] = rng.standard_normal(block.shape, np.float32) / np.arange(1, DIMENSION + 1)
    points.flush()


def spectrum_time(path: Path) -> tuple[list[object], bool]:
    mapped = np.load(path, mmap_mode="r")
    loaded = np.array(mapped, dtype=np.float64)
    gram = best_time(lambda: loaded.T @ loaded, seconds=5)
    ours = best_time(lambda: el.Spectrum.of(mapped), seconds=5)
    expected = np.linalg.eigvalsh(loaded.T @ loaded / POINTS)[::-1]
    agrees = np.allclose(el.Spectrum.of(mapped).eigenvalues, expected, rtol=1e-9, atol=0)
    name = f"spectrum of {POINTS:,} x {DIMENSION}, against a float64 Gram product in memory"
    row = [name, f"{ours:.2f} s", f"{gram:.2f} s", f"{ours / gram:.2f} times as long"]
    return row, agrees and ours <= 2 * gram


def spectrum_memory(path: Path) -> tuple[list[object], bool]:
    load = f"numpy.load({str(path)!r}, mmap_mode='r')"
    peak = peak_megabytes(f"import embedlab, numpy\nembedlab.Spectrum.of({load})")
    file = path.stat().st_size / 1e6
    row = ["its peak memory, against the file", f"{peak:.0f} MB", f"{file:.0f} MB"]
    return [*row, f"{peak - file:.0f} MB more"], peak - file < 500


def main() -> None:
    results = {"the sample bound is at least 30 times faster than a scan": lower_bound()}
    with tempfile.TemporaryDirectory() as folder:
        write_points(path := Path(folder) / "points.npy")
        results["the spectrum takes at most two Gram products"] = spectrum_time(path)
        results["the spectrum needs under 500 MB beyond the file"] = spectrum_memory(path)
    print_table(["task", "embedlab", "baseline", "result"], [row for row, _ in results.values()])
    finish({target: met for target, (_, met) in results.items()})


if __name__ == "__main__":
    main()
