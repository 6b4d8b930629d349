"""The search for shattered columns of a sparse matrix, by the rule of `shatter_kernels`."""

from __future__ import annotations

from embedlab.analyzers.exhaustive.tools import (
    ABANDONED,
    EXHAUSTED,
    Indices,
    Words,
    cutoff,
    scratch,
    take_task,
    zeros,
)
from embedlab.core.compiled import kernel


@kernel
def search(
    row_starts: Words,
    row_entries: Indices,
    starts: Words,
    entries: Indices,
    order: Words,
    size: int,
    lasts: Words,
    witness: Words,
    queue: Words,
    fuel: int,
) -> int:
    """Task i looks among the sets whose last column is `order[lasts[i]]`.

    Rows list their columns by place in `order`. Candidates are drawn from the rows that have every
    chosen column, which in a sparse matrix are very few.
    """
    n = len(order)
    # A row's cell has bit k set if it has the k-th chosen column. Level k's cells start at 2^k.
    cells, sizes, inside = zeros(len(row_starts)), scratch(2 << size), scratch(1 << size)
    candidates, counts, places = scratch(size * n), scratch(size), scratch(size)
    hits, floor = zeros(n), 0
    sizes[1] = len(row_starts) - 1
    while True:
        task: int = take_task(queue)
        if task >= cutoff(queue):
            return EXHAUSTED
        level, places[0], counts[0], candidates[0] = 0, 0, 1, lasts[task]
        while level >= 0:
            if fuel < 0 or task >= cutoff(queue):
                return ABANDONED
            place, bit = candidates[level * n + places[level]], 1 << level
            witness[level] = column = order[place]
            missing = size - level - 1
            if missing == 0:
                return task
            for cell in range(bit):
                sizes[2 * bit + cell], sizes[3 * bit + cell] = sizes[bit + cell], 0
            # Each step counts up from a floor of its own, so that the counts need no clearing.
            floor, need = floor + len(row_starts), 1 << (missing - 1)
            base, count = (level + 1) * n, 0
            for at in range(starts[column], starts[column + 1]):
                row = entries[at]
                sizes[2 * bit + cells[row]] -= 1
                cells[row] |= bit
                sizes[2 * bit + cells[row]] += 1
                if cells[row] == 2 * bit - 1:
                    along = row_starts[row]
                    while row_entries[along] < place:
                        other = row_entries[along]
                        hits[other] = max(hits[other], floor) + 1
                        if hits[other] == floor + need:
                            candidates[base + count] = other
                            count += 1
                        along += 1
                    fuel -= 3 * (along - row_starts[row])
            fuel -= 30 + 6 * (starts[column + 1] - starts[column])

            kept = 0
            for i in range(count if count >= missing else 0):
                if fuel < 0 or task >= cutoff(queue):
                    return ABANDONED
                candidates[base + kept] = other = candidates[base + i]
                start, stop = starts[order[other]], starts[order[other] + 1]
                for cell in range(2 * bit):
                    inside[cell] = 0
                for at in range(start, stop):
                    inside[cells[entries[at]]] += 1
                splits = True
                for cell in range(2 * bit):
                    splits &= need <= inside[cell] <= sizes[2 * bit + cell] - need
                kept += splits
                fuel -= 10 + 4 * (bit + stop - start)
                if kept and missing == 1:
                    break

            if kept >= missing:
                level += 1
                places[level], counts[level] = 0, kept
                continue
            while level >= 0:
                column = witness[level]
                for at in range(starts[column], starts[column + 1]):
                    cells[entries[at]] ^= 1 << level
                places[level] += 1
                if places[level] < counts[level]:
                    break
                level -= 1
