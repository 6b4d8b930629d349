"""Searches for `height` >= 2 rows with `width` common ones. Each leaves those rows in `witness`."""

from __future__ import annotations

from typing import Any

from embedlab.analyzers.exhaustive.lanes import (
    LANES,
    above,
    load,
    lowest,
    ones,
    spread,
    store,
    total,
)
from embedlab.analyzers.exhaustive.tools import (
    ABANDONED,
    EXHAUSTED,
    Indices,
    Words,
    compiled,
    cutoff,
    inlined,
    padded,
    scratch,
    take_task,
    unsigned,
    zeros,
)
from embedlab.core.compiled import kernel, trailing_zeros

COUNTER_LIMIT = 16  # Four bit planes count this far.
TILE = 64 * LANES


@inlined
def _frequent(
    columns: Words,
    stride: int,
    offset: int,
    listed: Words | Indices,
    start: int,
    stop: int,
    times: int,
) -> Any:
    """Of 512 rows, those in at least `times` of the listed columns, by bit-sliced counters."""
    reached = spread(0)
    if times <= 3:
        once, twice = spread(-(times < 3)), spread(0)
        for at in range(unsigned(start), unsigned(stop)):
            column = load(columns, listed[at] * stride + offset)
            reached = reached | (twice & column)
            once, twice = once | column, twice | (once & column)
        return reached
    preset = COUNTER_LIMIT - times
    units, twos = spread(-(preset & 1)), spread(-(preset >> 1 & 1))
    fours, eights = spread(-(preset >> 2 & 1)), spread(-(preset >> 3 & 1))
    for at in range(unsigned(start), unsigned(stop)):
        carry = load(columns, listed[at] * stride + offset)
        units, carry = units ^ carry, units & carry
        twos, carry = twos ^ carry, twos & carry
        fours, carry = fours ^ carry, fours & carry
        eights, reached = eights | carry, reached | (eights & carry)
    return reached


@inlined
def _list_bits(words: Words, start: int, count: int, listed: Words, end: int) -> int:
    """Append to `listed[:end]` the set bits of the `count` words from `start` on."""
    for group in range(0, count, 64):
        occupied = 0
        for first in range(0, min(count - group, 64), LANES):
            occupied |= above(load(words, start + group + first), spread(0)) << first
        while occupied:
            word = group + trailing_zeros(occupied)
            occupied &= occupied - 1
            bits = words[unsigned(start + word)]
            # Most words hold one bit or two, which are taken without a branch to mispredict.
            while True:
                listed[unsigned(end)] = 64 * word + trailing_zeros(bits)
                bits &= bits - 1
                listed[unsigned(end + 1)] = 64 * word + trailing_zeros(bits)
                end += 1 + (bits != 0)
                bits &= bits - 1
                if not bits:
                    break
    return end


@compiled
def _extend(
    rows: Words,
    columns: Words,
    m: int,
    n: int,
    height: int,
    width: int,
    row: int,
    witness: Words,
    queue: Words,
    task: int,
    fuel: int,
) -> tuple[int, int]:
    """Join earlier rows to `row`, depth first. Give the outcome and the fuel that is left."""
    row_words, column_words = padded(n), padded(m)
    # Level k holds the columns common to k chosen rows, and the earlier rows that keep `width`
    # of them: `joining[starts[k] : starts[k + 1]]`, of which `places[k]` is being tried.
    common, joining = scratch(height * row_words), scratch(height * m)
    starts, places = scratch(height + 1), scratch(height)
    listed, frequent = scratch(n), scratch(column_words)
    for earlier in range(row + 1):
        joining[earlier] = earlier
    starts[0], starts[1], places[0] = 0, row + 1, row
    for first in range(0, row_words, LANES):
        store(common, first, spread(-1))
    level = 0
    while fuel >= 0 and task < cutoff(queue):
        witness[level] = row = joining[places[level]]
        missing = height - level - 1
        if missing == 0:
            return task, fuel
        shared, counts = (level + 1) * row_words, spread(0)
        for first in range(0, row_words, LANES):
            lanes = load(common, shared - row_words + first) & load(rows, row * row_words + first)
            store(common, shared + first, lanes)
            counts = counts + ones(lanes)

        end = starts[level + 1]
        by_columns = total(counts) * (padded(row) // 4 + 4)
        by_rows = (places[level] - starts[level]) * (row_words // LANES + 2)
        if width <= COUNTER_LIMIT and by_columns < by_rows:
            count = _list_bits(common, shared, row_words, listed, 0)
            for first in range(0, padded(row), LANES):
                lanes = _frequent(columns, column_words, first, listed, 0, count, width)
                store(frequent, first, lanes & lowest(row - 64 * first))
            end = _list_bits(frequent, 0, padded(row), joining, end)
            fuel -= 50 + by_columns
        else:
            for place in range(unsigned(starts[level]), unsigned(places[level])):
                joining[unsigned(end)] = other = joining[place]
                counts = spread(0)
                for first in range(0, row_words, LANES):
                    lanes = load(common, shared + first) & load(rows, other * row_words + first)
                    counts = counts + ones(lanes)
                end += total(counts) >= width
            fuel -= 50 + by_rows

        level += 1
        starts[level + 1], places[level] = end, starts[level] + missing - 1
        while places[level] >= starts[level + 1]:
            level -= 1
            if level == 0:
                return EXHAUSTED, fuel
            places[level] += 1
    return ABANDONED, fuel


@kernel
def search_bitsets(
    rows: Words,
    columns: Words,
    m: int,
    n: int,
    height: int,
    width: int,
    lasts: Words,
    witness: Words,
    queue: Words,
    fuel: int,
) -> int:
    """Task i looks among the rectangles whose last row is `lasts[i]`. The bitsets come flat."""
    while True:
        task: int = take_task(queue)
        if task >= cutoff(queue):
            return EXHAUSTED
        outcome, fuel = _extend(
            rows, columns, m, n, height, width, lasts[task], witness, queue, task, fuel
        )
        if outcome != EXHAUSTED:
            return outcome


@kernel
def search_lists(
    starts: Words,
    entries: Indices,
    order: Words,
    column_starts: Words,
    column_entries: Indices,
    height: int,
    width: int,
    lasts: Words,
    witness: Words,
    queue: Words,
    fuel: int,
) -> int:
    """Task i looks among the rectangles whose last row is `order[lasts[i]]`.

    It cuts out that row's columns, and the earlier rows that keep `width` of them, as bitsets.
    Earlier rows have no fewer ones, so the cut has no more entries than the matrix has ones.
    """
    hits, near, floor = zeros(len(order)), scratch(len(order)), 0
    while True:
        task: int = take_task(queue)
        if task >= cutoff(queue):
            return EXHAUSTED
        last = lasts[task]
        start, stop = starts[order[last]], starts[order[last] + 1]
        # Each task counts up from a floor of its own, so that the counts need no clearing.
        floor, m, n = floor + len(column_starts), 0, stop - start
        for at in range(start, stop):
            place = first = column_starts[entries[at]]
            while column_entries[unsigned(place)] < last:
                row = unsigned(column_entries[unsigned(place)])
                hits[row] = count = max(hits[row], floor) + 1
                if count == floor + width:
                    near[m] = row
                    m += 1
                place += 1
            fuel -= 10 + 2 * (place - first)
        if fuel < 0:
            return ABANDONED
        if m + 1 < height:
            continue

        near[m] = last
        m += 1
        for local in range(m):
            hits[near[local]] = -1 - local
        row_words, column_words = padded(n), padded(m)
        rows, columns = zeros(m * row_words), zeros(n * column_words)
        for column in range(n):
            crossing = entries[start + column]
            for at in range(column_starts[crossing], column_starts[crossing + 1]):
                if column_entries[at] > last:
                    break
                local = -1 - hits[column_entries[at]]
                if local >= 0:
                    rows[local * row_words + (column >> 6)] |= 1 << (column & 63)
                    columns[column * column_words + (local >> 6)] |= 1 << (local & 63)
        for local in range(m):
            hits[near[local]] = 0
        outcome, fuel = _extend(
            rows, columns, m, n, height, width, m - 1, witness, queue, task, fuel
        )
        if outcome == task:
            for level in range(height):
                witness[level] = near[witness[level]]
        if outcome != EXHAUSTED:
            return outcome


@kernel
def search_pairs(
    starts: Words, entries: Indices, n: int, width: int, witness: Words, queue: Words, fuel: int
) -> int:
    """Task i looks for two rows, the earlier of them in the i-th tile of 512 rows.

    The tile's columns are one vector each, so they stay in the cache and need no transposed matrix.
    """
    while True:
        task: int = take_task(queue)
        if task >= cutoff(queue):
            return EXHAUSTED
        tile, frequent = zeros(n * LANES), scratch(LANES)
        for row in range(task * TILE, len(starts) - 1):
            start, stop = starts[row], starts[row + 1]
            fuel -= 10 + 2 * (stop - start)
            if fuel < 0 or task >= cutoff(queue):
                return ABANDONED
            lanes = _frequent(tile, LANES, 0, entries, start, stop, width)
            occupied = above(lanes, spread(0))
            if occupied:
                store(frequent, 0, lanes)
                word = trailing_zeros(occupied)
                witness[0] = row
                witness[1] = task * TILE + 64 * word + trailing_zeros(frequent[word])
                return task
            local = row - task * TILE
            if local < TILE:
                for at in range(start, stop):
                    tile[entries[at] * LANES + (local >> 6)] |= 1 << (local & 63)
