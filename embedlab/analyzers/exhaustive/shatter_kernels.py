"""Searches for `size` shattered columns. Each leaves them in `witness`.

The chosen columns cut the rows into cells. With r columns still to choose, a column stays a
candidate only if it leaves 2^(r - 1) rows on both sides of every cell.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numba.extending import register_jitable

from embedlab.analyzers.exhaustive.lanes import LANES, above, load, ones, spread, store
from embedlab.analyzers.exhaustive.tools import (
    ABANDONED,
    EXHAUSTED,
    Indices,
    Words,
    cutoff,
    heapify,
    pop_least,
    scratch,
    take_task,
    word_start,
    zeros,
)
from embedlab.core.compiled import kernel, popcount, trailing_zeros

FEW_WORDS = 4  # Up to here cells keep their empty words, as loops of one length are predicted.


@kernel
def search_bitsets(
    columns: Words,
    m: int,
    order: Words,
    size: int,
    breadth: int,
    lasts: Words,
    witness: Words,
    queue: Words,
    fuel: int,
) -> int:
    """Task i looks among the sets whose last column is `order[lasts[i]]`.

    A candidate is only ever joined by those before it. With `breadth` zero the search is complete,
    and the most even candidates come first, so that the uneven ones prune their many successors.
    Otherwise the most even come last, and only that many of them are tried.
    """
    n, words = len(order), (m + 63) // 64
    stride = (n + LANES - 1) // LANES * LANES
    # Level k has its candidates, and their bitsets interleaved in blocks of eight.
    candidates, blocks = scratch(size * stride), scratch(size * stride * words)
    places, stops, keys = scratch(size), scratch(size), scratch(n)
    # Cell c splits into the cells 2c and 2c + 1. It is the list of its nonempty words, from
    # `ends[c - 1]` to `ends[c]`: the word's offset in a block, and its rows.
    ends, sizes = scratch(1 << size), scratch(1 << size)
    capacity = min(words << size, size * m + (FEW_WORDS << size)) + 1
    offsets, masks = scratch(capacity), scratch(capacity)
    survivors, scores = scratch(stride), scratch(LANES)
    ends[0], ends[1], sizes[1] = 0, words, m
    for word in range(words):
        offsets[word] = word * LANES
        masks[word] = -1 if 64 * word + 64 <= m else (1 << (m & 63)) - 1
    for place in range(n):
        candidates[place] = order[place]
        _interleave(columns, order[place], words, blocks, place)

    while True:
        task = take_task(queue)
        if task >= cutoff(queue):
            return EXHAUSTED
        level, places[0] = 0, lasts[task]
        while True:
            place, base = places[level], level * stride
            witness[level] = candidates[base + place]
            missing = size - level - 1
            chosen = word_start(base + place, words)
            end, first_cell = ends[(2 << level) - 1], 2 << level
            for cell in range(np.uint64(first_cell), np.uint64(2 * first_cell)):
                parent, count = cell >> np.uint64(1), 0
                flip = -np.int64(cell & np.uint64(1))
                for at in range(np.uint64(ends[parent - np.uint64(1)]), np.uint64(ends[parent])):
                    offsets[np.uint64(end)] = offset = offsets[at]
                    masks[np.uint64(end)] = mask = masks[at] & (
                        blocks[np.uint64(chosen + offset)] ^ flip
                    )
                    count += popcount(mask)
                    end += (mask != 0) | (words <= FEW_WORDS)
                ends[cell], sizes[cell] = end, count
            fuel -= 50 + 3 * (end - ends[first_cell - 1])

            need, count = 1 << (missing - 1), 0
            for first in range(0, place, LANES):
                if fuel < 0 or task >= cutoff(queue):
                    return ABANDONED
                alive, cell = (1 << min(place - first, LANES)) - 1, np.uint64(first_cell)
                while alive and cell < np.uint64(2 * first_cell):
                    inside = _inside(blocks, (base + first) * words, ends, offsets, masks, cell)
                    alive &= ~above(inside - spread(need), spread(sizes[cell] - 2 * need))
                    cell += np.uint64(1)
                fuel -= 5 + 2 * (ends[cell - np.uint64(1)] - ends[first_cell - 1])
                if alive and missing == 1:
                    witness[level + 1] = candidates[base + first + trailing_zeros(alive)]
                    return task
                survivors[first >> 3] = alive
                count += popcount(alive)

            if count >= missing:
                count = 0
                for first in range(0, place, LANES):
                    alive, score = survivors[first >> 3], spread(0)
                    if alive and missing > 2:
                        for cell in range(np.uint64(first_cell), np.uint64(2 * first_cell)):
                            inside = _inside(
                                blocks, (base + first) * words, ends, offsets, masks, cell
                            )
                            excess = inside + inside - spread(sizes[cell])
                            weight = np.int64(65536.0 / (sizes[cell] - 1.5 * need))
                            score = score + excess * excess * spread(weight)
                        fuel -= 2 * (end - ends[first_cell - 1])
                    store(scores, 0, score)
                    while alive:
                        lane = trailing_zeros(alive)
                        alive &= alive - 1
                        keys[count] = min(scores[lane] >> 8, (1 << 31) - 1) << 32 | first + lane
                        count += 1
                heapify(keys, np.int64(0), count)
                for rank in range(count):
                    source = pop_least(keys, np.int64(0), count - rank) & 0xFFFFFFFF
                    target = base + stride + (count - 1 - rank if breadth else rank)
                    candidates[target] = column = candidates[base + source]
                    _interleave(columns, column, words, blocks, target)
                fuel -= count * (20 + words)
                level += 1
                if breadth:
                    places[level], stops[level] = count, max(count - breadth, missing - 1) - 1
                else:
                    places[level], stops[level] = missing - 2, count

            while level:
                places[level] += -1 if breadth else 1
                if places[level] != stops[level]:
                    break
                level -= 1
            if level == 0:
                break


@register_jitable
def _interleave(columns: Words, column: int, words: int, blocks: Words, place: int) -> None:
    for word in range(words):
        blocks[np.uint64(word_start(place, words) + word * LANES)] = columns[
            np.uint64(column), word
        ]


@register_jitable
def _inside(blocks: Words, block: int, ends: Words, offsets: Words, masks: Words, cell: int) -> Any:
    """How many rows of the cell each of eight candidates has."""
    inside = spread(0)
    for at in range(np.uint64(ends[cell - np.uint64(1)]), np.uint64(ends[cell])):
        inside = inside + ones(load(blocks, block + offsets[at]) & spread(masks[at]))
    return inside


@kernel
def search_lists(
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
        task = take_task(queue)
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
