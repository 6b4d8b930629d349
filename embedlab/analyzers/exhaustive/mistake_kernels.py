"""The search for a mistake tree.

A set of rows has a tree of depth d if some column splits it into two that have trees of depth
d - 1, and so 2^(d - 1) rows each. The most even column goes first, and its smaller side.
"""

from __future__ import annotations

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
    mix,
    pop_least,
    scratch,
    take_task,
    word_start,
    zeros,
)
from embedlab.core.compiled import kernel, popcount, trailing_zeros

MEMORY_WORDS = 1 << 22  # For the sets of rows that have failed.


@register_jitable
def _key(column: int, inside: int, size: int) -> int:
    """Sorts the most even column first. The last bit is the answer of its smaller side."""
    return abs(2 * inside - size) << 32 | column << 1 | (2 * inside < size)


@kernel
def search(
    blocks: Words,
    row_starts: Words,
    row_entries: Indices,
    starts: Words,
    entries: Indices,
    m: int,
    n: int,
    depth: int,
    roots: Words,
    witness: Words,
    queue: Words,
    fuel: int,
) -> int:
    """Task i looks for a tree whose first column and answer are `divmod(roots[i], 2)`.

    The matrix comes either as `blocks`, its columns' bitsets interleaved in eights, or as the lists
    of its rows and of its columns. The other form is empty.
    """
    words, sparse = (m + 63) // 64, len(blocks) == 0
    # Level k holds a set of rows, as a bitset with the list of the words in use, and the heap of
    # the columns not yet tried on it. `moves` has the column and answer that are being tried.
    members, used, lengths = zeros(depth * words), scratch(depth * words), zeros(depth)
    keys, untried = scratch(depth * n), scratch(depth)
    moves, sides, nodes = scratch(depth), scratch(depth), scratch(depth)
    sizes, slots = scratch(depth), scratch(depth)
    hits, touched, lanes = zeros(n), scratch(n), scratch(LANES)
    # Many paths lead to one set of rows. A slot has the whole set, so a hit is never by chance.
    capacity = max(min(MEMORY_WORDS // words, fuel >> 9, 1 << 16), 1)
    failed, labels = scratch(capacity * words), zeros(capacity)

    for word in range(words):
        members[word] = -1 if 64 * word + 64 <= m else (1 << (m & 63)) - 1
        used[word] = word
    lengths[0], nodes[0] = words, 0
    while True:
        task = take_task(queue)
        if task >= cutoff(queue):
            return EXHAUSTED
        level, moves[0], sides[0] = 0, roots[task], 0
        while True:
            if fuel < 0 or task >= cutoff(queue):
                return ABANDONED
            column, answer = moves[level] >> 1, (moves[level] ^ sides[level]) & 1
            witness[nodes[level]] = column
            parent, level = level * words, level + 1
            child, length, missing = level * words, 0, depth - level
            nodes[level] = 2 * nodes[level - 1] + 1 + answer

            for at in range(lengths[level]):
                members[child + used[child + at]] = 0
            if not (sparse and answer):
                for at in range(lengths[level - 1]):
                    word = used[parent + at]
                    mask = members[parent + word]
                    if not sparse:
                        mask &= blocks[word_start(column, words) + word * LANES] ^ (answer - 1)
                    members[child + word], used[child + length] = mask, word
                    length += mask != 0
            if sparse:
                for at in range(starts[column], starts[column + 1]):
                    word, bit = entries[at] >> 6, 1 << (entries[at] & 63)
                    if members[parent + word] & bit:
                        if members[child + word] == 0:
                            used[child + length] = word
                            length += 1
                        members[child + word] ^= bit
                fuel -= 3 * (starts[column + 1] - starts[column])
            size, digest = 0, 0
            for at in range(length):
                word = used[child + at]
                size += popcount(members[child + word])
                digest += mix(members[child + word], word)
            lengths[level], sizes[level] = length, size
            slots[level] = slot = (digest >> 20) % capacity
            fuel -= 60 + 8 * lengths[level - 1]

            known = labels[slot] >> 8 == size and labels[slot] & 255 <= missing
            for at in range(length if known else 0):
                word = used[child + at]
                known &= failed[slot * words + word] == members[child + word]
            need, count, base = 1 << (missing - 1), 0, level * n
            if not known and sparse:
                seen = 0
                for at in range(length):
                    word = used[child + at]
                    bits = members[child + word]
                    while bits:
                        row = 64 * word + trailing_zeros(bits)
                        bits &= bits - 1
                        for along in range(row_starts[row], row_starts[row + 1]):
                            touched[seen] = other = row_entries[along]
                            seen += hits[other] == 0
                            hits[other] += 1
                        fuel -= 10 + 5 * (row_starts[row + 1] - row_starts[row])
                for at in range(seen):
                    other = touched[at]
                    if need <= hits[other] <= size - need:
                        keys[base + count] = _key(other, hits[other], size)
                        count += 1
                    hits[other] = 0
            elif not known:
                for first in range(0, n, LANES):
                    inside = spread(0)
                    for at in range(np.uint64(child), np.uint64(child + length)):
                        rows = spread(members[np.uint64(child + used[at])])
                        inside = inside + ones(
                            load(blocks, first * words + used[at] * LANES) & rows
                        )
                    fuel -= 4 + 2 * length
                    alive = above(spread(size - 2 * need + 1), inside - spread(need))
                    store(lanes, 0, inside)
                    while alive:
                        lane = trailing_zeros(alive)
                        alive &= alive - 1
                        keys[base + count] = _key(first + lane, lanes[lane], size)
                        count += 1
                    if count and missing == 1:
                        break
            heapify(keys, base, count)
            untried[level] = count
            fuel -= 10 * count

            if count and missing == 1:
                witness[nodes[level]] = (keys[base] & 0xFFFFFFFF) >> 1
                level -= 1
                while sides[level]:
                    if level == 0:
                        return task
                    level -= 1
                sides[level] = 1
                continue
            while level and not untried[level]:
                labels[slots[level]] = sizes[level] << 8 | depth - level
                for at in range(words):
                    failed[np.uint64(slots[level] * words + at)] = members[
                        np.uint64(level * words + at)
                    ]
                fuel -= words // 4
                level -= 1
            if level == 0:
                break
            moves[level] = pop_least(keys, level * n, untried[level]) & 0xFFFFFFFF
            untried[level] -= 1
            sides[level] = 0
