"""Compiled changes of layout, which would otherwise take longer than most searches."""

from __future__ import annotations

import numpy as np

from embedlab.analyzers.exhaustive.lanes import LANES, load, spread, store
from embedlab.analyzers.exhaustive.tools import Indices, Words, mix, scratch, zeros
from embedlab.core.compiled import kernel


@kernel
def transpose_bits(rows: Words, order: Words, columns: Words) -> None:
    """Set bit i of each of `columns` from `rows[order[i]]`, eight 64 x 64 squares at a time."""
    squares = scratch(64 * LANES)
    for word in range(0, rows.shape[1], LANES):
        for first in range(0, len(order), 64):
            for i in range(64):
                lanes = spread(0)
                if first + i < len(order):
                    lanes = load(rows, order[first + i] * rows.shape[1] + word)
                store(squares, i * LANES, lanes)
            mask = (1 << 32) - 1
            for stage in range(6):
                half = 32 >> stage
                for pair in range(32):
                    i = pair + (pair & -half)
                    upper, lower = load(squares, i * LANES), load(squares, (i + half) * LANES)
                    swapped = ((upper >> spread(half)) ^ lower) & spread(mask)
                    store(squares, i * LANES, upper ^ (swapped << spread(half)))
                    store(squares, (i + half) * LANES, lower ^ swapped)
                mask ^= mask << (half >> 1)
            for j in range(min(64 * LANES, len(columns) - 64 * word)):
                columns[64 * word + j, first >> 6] = squares[(j & 63) * LANES + (j >> 6)]


@kernel
def transpose_lists(
    starts: Words, entries: Indices, order: Words, column_starts: Words, column_entries: Indices
) -> None:
    """List for each column the places in `order` of its rows. `column_starts` comes zeroed."""
    for i in range(len(order)):
        for at in range(starts[order[i]], starts[order[i] + 1]):
            column_starts[entries[at]] += 1
    for column in range(1, len(column_starts)):
        column_starts[column] += column_starts[column - 1]
    for i in range(len(order) - 1, -1, -1):
        for at in range(starts[order[i]], starts[order[i] + 1]):
            column_starts[entries[at]] -= 1
            column_entries[column_starts[entries[at]]] = i


@kernel
def first_occurrences(starts: Words, entries: Indices, firsts: Words) -> int:
    """List the slices `entries[starts[i] : starts[i + 1]]` that repeat no earlier one."""
    slots = 2 * len(starts)
    table, count = zeros(slots), 0
    for line in range(len(starts) - 1):
        start, size = starts[line], starts[line + 1] - starts[line]
        digest = size
        for at in range(size):
            digest += mix(np.int64(entries[np.uint64(start + at)]), at)
        slot, new = (digest >> 20) % slots, True
        while new and table[slot]:
            other = starts[table[slot] - 1]
            new, at = starts[table[slot]] - other != size, 0
            while not new and at < size:
                new, at = entries[start + at] != entries[other + at], at + 1
            slot = (slot + 1) % slots
        if new:
            table[slot], firsts[count] = line + 1, line
            count += 1
    return count
