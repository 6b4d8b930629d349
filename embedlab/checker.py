"""Check an embedlab certificate in exact arithmetic, trusting none of the solvers.

    python -I checker.py FILE [--time-limit SECONDS]

Exit 0: every claim is proved. 1: one is not. 2: the file is malformed or past a limit.
3: time ran out. 4: the checker itself failed.

This file stands alone and uses only the standard library. Floats appear only in the clock. Rows
are concepts and columns are points; S is the matrix with its zeros written as -1. Each function
under "Evidence" states why its test proves the claim. Only "matrix" and "claims" are judged:
"unchecked", "labels", "result" and each "method" are there for people and for `embedlab.load`.
"""

from __future__ import annotations

import argparse
import base64
import json
import math
import os
import re
import struct
import sys
import time
import traceback
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from itertools import accumulate, chain, pairwise
from operator import le, mul
from typing import Any, NamedTuple

FORMAT, VERSION = "embedlab-certificate", 1

MAX_SIDE = 10**7  # rows or columns
MAX_BYTES = 2**29  # of the file, and of all its packed arrays once unpacked
MAX_ENTRIES = 2**26  # in all packed arrays
MAX_WIDTH = 2**12  # bytes of one packed integer
MAX_DIGITS = 4000  # of any other integer
MAX_DEPTH = 32  # of nesting
MAX_CELLS = 2**21  # in a packed parity cycle

DIMENSIONS = ("vc_dimension", "mistake_bound", "sign_rank", "affine_dimension")
MARGINS = ("margin", "affine_margin")
# "rectangles" counts the all-ones s x t submatrices; "zarankiewicz" is z(m, n, s, t).
SIZED = ("rectangles", "zarankiewicz")


class Rejected(Exception):
    """A claim is not proved."""


class Malformed(Exception):
    """The file is not a certificate."""


class Oversized(Malformed):
    """The file is past a limit."""


class OutOfTime(Exception):
    """The time limit was reached."""


def require(condition: object, complaint: str, error: type[Exception] = Rejected) -> None:
    if not condition:
        raise error(complaint)


# Reading


def read_document(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Parse the file, and refuse it if it is past a limit before anything is unpacked."""

    def no_float(text: str) -> None:
        raise Malformed(f"a certificate holds no floats, but this one holds {text[:20]}")

    def short_integer(text: str) -> int:
        require(len(text) <= MAX_DIGITS, f"an integer has over {MAX_DIGITS} digits", Oversized)
        return int(text)

    def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        require(len(dict(pairs)) == len(pairs), "an object repeats a key", Malformed)
        return dict(pairs)

    too_long = f"the file is larger than {MAX_BYTES:,} bytes"
    with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
        require(os.fstat(file.fileno()).st_size <= MAX_BYTES, too_long, Oversized)
        data = file.read(MAX_BYTES + 1)
    require(len(data) <= MAX_BYTES, too_long, Oversized)
    try:
        document = json.loads(
            data,
            parse_float=no_float,
            parse_constant=no_float,
            parse_int=short_integer,
            object_pairs_hook=unique_keys,
        )
    except RecursionError:
        raise Oversized(f"the file nests deeper than {MAX_DEPTH} levels") from None
    except ValueError as error:
        raise Malformed(f"the file is cut short or is not JSON ({error})") from None
    check_outline(document)
    return dict(document)


def check_outline(document: Any) -> None:
    is_ours = isinstance(document, dict) and document.get("format") == FORMAT
    require(is_ours, f'the file does not say "format": "{FORMAT}"', Malformed)
    version = document.get("version")
    require(type(version) is int and version == VERSION, "unknown format version", Malformed)
    needed = {"format", "version", "matrix", "claims"}
    known = needed | {"unchecked", "labels", "result"}
    require(needed <= document.keys() <= known, "a top-level key is missing or unknown", Malformed)
    for key in ("claims", "unchecked"):
        require(isinstance(document.get(key, []), list), f'"{key}" must be a list', Malformed)
    entries = size = 0
    level = [document]
    for _ in range(MAX_DEPTH):
        for packed in (item for item in level if isinstance(item, dict) and "packed" in item):
            shape, width = packed_layout(packed)
            count = math.prod(max(side, 1) for side in shape)
            lists = 8 * shape[0] * (len(shape) - 1)  # A row takes the memory of eight entries.
            entries, size = entries + count + lists, size + count * width
        inner = chain.from_iterable(x.values() if isinstance(x, dict) else x for x in level)
        level = [item for item in inner if isinstance(item, dict | list)]
    require(not level, f"the file nests deeper than {MAX_DEPTH} levels", Oversized)
    too_big = f"the arrays unpack to more than {MAX_ENTRIES:,} integers or {MAX_BYTES:,} bytes"
    require(entries <= MAX_ENTRIES and size <= MAX_BYTES, too_big, Oversized)
    try:
        for data in document.get("unchecked", []):
            read_statement(data)
    except Rejected as error:
        raise Malformed(f'an entry of "unchecked" cannot be read: {error}') from None


def packed_layout(packed: dict[str, Any]) -> tuple[list[int], int]:
    shape, width = packed.get("shape"), packed.get("width")
    if not (
        packed.keys() == {"packed", "shape", "width"}
        and isinstance(packed["packed"], str)
        and isinstance(shape, list)
        and len(shape) in (1, 2)
        and all(type(side) is int and side >= 0 for side in shape)
        and type(width) is int
        and width > 0
    ):
        raise Malformed("a packed array needs a text, a shape and a width")
    require(width <= MAX_WIDTH, f"packed integers are wider than {MAX_WIDTH} bytes", Oversized)
    return shape, width


def packed_bytes(packed: dict[str, Any]) -> bytes:
    """A packed array is base64 of zlib of signed little-endian integers, row after row."""
    shape, width = packed_layout(packed)
    size, stream = math.prod(shape) * width, zlib.decompressobj()
    try:
        data = stream.decompress(base64.b64decode(packed["packed"], validate=True), size + 1)
    except (ValueError, zlib.error):
        raise Malformed("a packed array is damaged") from None
    whole = len(data) == size and stream.eof and not stream.unused_data
    require(whole, "a packed array does not have its stated size", Malformed)
    return data


def unpacked(value: Any, *most: float) -> Any:
    """A packed array as nested lists, and anything else as it is.

    A packed shape is compared with the `most` that is expected before any memory is spent on it.
    """
    if not (isinstance(value, dict) and "packed" in value):
        return value
    shape, width = packed_layout(value)
    require(len(shape) == len(most) and all(map(le, shape, most)), "an array has the wrong size")
    data = packed_bytes(value)
    if code := {1: "b", 2: "h", 4: "i", 8: "q"}.get(width):
        flat = list(struct.unpack(f"<{len(data) // width}{code}", data))
    else:
        cuts = range(0, len(data), width)
        flat = [int.from_bytes(data[k : k + width], "little", signed=True) for k in cuts]
    if len(shape) == 1:
        return flat
    return [flat[i * shape[1] : (i + 1) * shape[1]] for i in range(shape[0])]


def vector(value: Any, length: int | None = None, most: float = math.inf) -> list[int]:
    value = unpacked(value, most if length is None else length)
    require(isinstance(value, list) and {*map(type, value)} <= {int}, "expected a list of integers")
    require(length in (None, len(value)), f"expected {length} integers, found {len(value)}")
    return list(value)


def table(value: Any, rows: int, columns: int | None = None) -> list[list[int]]:
    value = unpacked(value, rows, columns or math.inf)
    require(isinstance(value, list) and len(value) == rows, "an array has the wrong size")
    require(all(isinstance(row, list) for row in value), "a table must be a list of lists")
    columns = len(value[0]) if value and columns is None else columns
    return [vector(row, columns) for row in value]


def indices(value: Any, size: int, *, repeats: float = 0) -> list[int]:
    """Distinct indices below `size`, or a list of at most `repeats` that need not be distinct."""
    chosen = vector(value, most=repeats or size)
    require(all(0 <= k < size for k in chosen), "an index is out of range")
    require(repeats or len(set(chosen)) == len(chosen), "an index is repeated")
    return chosen


class Matrix:
    """A Boolean matrix, kept as the increasing columns of the ones in each row."""

    def __init__(self, rows: Sequence[Sequence[int]], columns: int, deadline: float) -> None:
        self.rows, self.m, self.n, self.deadline = rows, len(rows), columns, deadline
        self.mask = lru_cache(maxsize=2**31 // (columns + 1))(self._mask)

    def _mask(self, i: int) -> int:
        """Row i as an integer whose bit j is the entry in column j."""
        octets = bytearray(self.n // 8 + 1)
        for j in self.rows[i]:
            octets[j >> 3] |= 1 << (j & 7)
        return int.from_bytes(octets, "little")

    def timed(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            require(time.monotonic() < self.deadline, "time ran out", OutOfTime)
            yield item

    @cached_property
    def T(self) -> Matrix:
        columns: dict[int, array[int]] = defaultdict(lambda: array("i"))
        for i, row in self.timed(enumerate(self.rows)):
            for j in row:
                columns[j].append(i)
        return Matrix([columns.get(j, ()) for j in range(self.n)], self.m, self.deadline)

    def turned(self, transposed: Any) -> Matrix:
        require(isinstance(transposed, bool), '"transposed" must be true or false')
        return self.T if transposed else self

    def signs(self, rows: Iterable[int], columns: Sequence[int]) -> Iterator[tuple[int, ...]]:
        """The rows of a submatrix of S."""
        for i in self.timed(rows):
            ones = set(self.rows[i])
            yield tuple(1 if j in ones else -1 for j in columns)


def read_gaps(data: Any) -> tuple[int, int, list[int]]:
    """The shape, and the steps from each one to the next, row after row from just before the
    first entry. The file gives these "gaps", or else its "rows" as strings of 0 and 1."""
    forms = {"shape", "rows"}, {"shape", "gaps"}
    try:
        require(isinstance(data, dict) and data.keys() in forms, "a key is missing or unknown")
        m, n = vector(data["shape"], 2)
        require(max(m, n) <= MAX_SIDE, f"the matrix has a side above {MAX_SIDE:,}", Oversized)
        require(min(m, n) >= 0, "its shape is negative")
        if "gaps" in data:
            gaps = vector(data["gaps"], most=m * n)
            require(min(gaps, default=1) > 0 and sum(gaps) <= m * n, "a one lies outside it")
            return m, n, gaps
        lines = data["rows"]
        require(isinstance(lines, list) and len(lines) == m, f"expected {m} rows")
        good = all(isinstance(x, str) and len(x) == n and not x.strip("01") for x in lines)
        require(good, f"each row must be {n} zeros and ones")
        return m, n, [len(zeros) + 1 for zeros in "".join(lines).split("1")[:-1]]
    except Rejected as error:
        raise Malformed(f"the matrix cannot be read: {error}") from None


def read_matrix(data: Any, deadline: float) -> Matrix:
    m, n, gaps = read_gaps(data)
    rows: dict[int, array[int]] = defaultdict(lambda: array("i"))
    for count, position in enumerate(accumulate(gaps)):
        require(count % 2**16 or time.monotonic() < deadline, "time ran out", OutOfTime)
        rows[(position - 1) // n].append((position - 1) % n)
    return Matrix([rows.get(i, ()) for i in range(m)], n, deadline)


class Claim(NamedTuple):
    quantity: str
    relation: str
    value: Fraction
    size: tuple[int, ...]

    def __str__(self) -> str:
        size = " of size {}x{}".format(*self.size) if self.size else ""
        return f"{self.quantity}{size} {self.relation} {self.value}"

    def follows_from(self, relation: str, **bounds: int | Fraction) -> None:
        """Accept the claim if it is no stronger than one of these bounds, given by quantity."""
        require(self.relation == relation and self.quantity in bounds, "wrong kind of evidence")
        slack = self.value - bounds[self.quantity]
        require(slack >= 0 if relation == "<=" else slack <= 0, "the evidence proves less")


def read_statement(data: Any) -> Claim:
    """What a claim says, whether or not it has evidence."""
    require(isinstance(data, dict), "a claim must be an object")
    quantity, relation, value = (data.get(key) for key in ("quantity", "relation", "value"))
    require(isinstance(quantity, str) and re.fullmatch("[a-z_]+", quantity), "unknown quantity")
    require(relation in ("<=", ">="), "unknown relation")
    size = tuple(vector(data.get("size"), 2)) if quantity in SIZED else ()
    require(all(0 < side < 2**63 for side in size), "a side of the rectangle is out of range")
    keys = {"quantity", "relation", "value", "evidence", "method", *["size"] * bool(size)}
    require(data.keys() <= keys, "the claim has an unknown key")
    return Claim(quantity, relation, read_fraction(value), size)


def read_fraction(text: Any) -> Fraction:
    is_number = isinstance(text, str) and re.fullmatch(r"-?[0-9]+(/0*[1-9][0-9]*)?", text)
    require(is_number, "a value must be an integer or p/q, as a string")
    longest = max(map(len, text.split("/")))
    require(longest <= MAX_DIGITS, f"an integer has over {MAX_DIGITS} digits", Oversized)
    return Fraction(text)


# Exact linear algebra


def dot(left: Iterable[int], right: Iterable[int]) -> int:
    return sum(map(mul, left, right))


class Multiplier:
    """Takes the inner products of one vector with many, side by side in one long integer.

    Each gets a field of `width` bytes that holds the product plus `middle`. The caller promises
    that every product, with any shift added, is at most `bound` in size, so no field overflows.
    """

    def __init__(self, vectors: Sequence[Sequence[int]], bound: int, M: Matrix) -> None:
        bound = max([bound, *map(abs, chain.from_iterable(vectors))])
        self.count, self.width = len(vectors), bound.bit_length() // 8 + 1
        size = self.count * self.width * (1 + max(map(len, vectors), default=0))
        require(size <= 2 * MAX_BYTES, "the products would take over 1 GiB", Oversized)
        self.middle = 1 << (8 * self.width - 1)
        self.units = self._join([1] * self.count)
        self.coordinates = [
            self._join(x + self.middle for x in coordinate) - self.middle * self.units
            for coordinate in M.timed(zip(*vectors, strict=True))
        ]

    def _join(self, fields: Iterable[int]) -> int:
        return int.from_bytes(b"".join(x.to_bytes(self.width, "little") for x in fields), "little")

    def times(self, weights: Sequence[int]) -> int:
        return sum(w * x for w, x in zip(weights, self.coordinates, strict=False) if w)

    def _fields(self, products: int, shift: int) -> bytes:
        total = products + (self.middle + shift) * self.units
        return total.to_bytes(self.count * self.width, "little")

    def values(self, products: int) -> list[int]:
        data, width = self._fields(products, 0), self.width
        cuts = range(0, len(data), width)
        return [int.from_bytes(data[k : k + width], "little") - self.middle for k in cuts]

    def at_least(self, products: int, level: int) -> bytes:
        """One byte for each product: 1 if it is at least `level`, which is its field's top bit."""
        top_bytes = self._fields(products, -level)[self.width - 1 :: self.width]
        return top_bytes.translate(bytes(128) + b"\1" * 128)


def squared_norm_bound(A: Sequence[Sequence[int]], factor: Any, M: Matrix) -> int:
    """A number that is at least the square of the spectral norm of A.

    Let G be the smaller Gram matrix (A'A if A is square) and L any matrix with as many rows. LL'
    is positive semidefinite, so the largest eigenvalue of G is at most that of G + LL', which is
    at most its largest absolute row sum.
    """
    lines = list(zip(*A, strict=True)) if len(A[0]) <= len(A) else A
    joined = [[*line, *extra] for line, extra in zip(lines, table(factor, len(lines)), strict=True)]
    gram = Multiplier(joined, max(dot(x, x) for x in joined), M)
    return max(sum(map(abs, gram.values(gram.times(x)))) for x in M.timed(joined))


# Evidence


def check_trivial(M: Matrix, claim: Claim) -> None:
    """Halving makes at most log2(distinct rows) mistakes, and no learner errs twice on a column.

    A coordinate for each distinct row or column gives that dimension d, and the margin 1/sqrt(d).
    """
    rows, columns = (len({tuple(row) for row in side.timed(side.rows)}) for side in (M, M.T))
    d = min(rows, columns)
    if claim.quantity in MARGINS and claim.relation == ">=":
        require(claim.value <= 0 or claim.value**2 * max(d, 1) <= 1, "the evidence proves less")
    elif claim.relation == ">=":
        claim.follows_from(">=", vc_dimension=0, mistake_bound=0, sign_rank=min(d, 1),
                           affine_dimension=0, zarankiewicz=0)  # fmt: skip
    else:
        mistakes = min(max(rows, 1).bit_length() - 1, columns)
        claim.follows_from("<=", vc_dimension=mistakes, mistake_bound=mistakes, sign_rank=d,
                           affine_dimension=d, margin=1, affine_margin=1)  # fmt: skip


def check_embedding(M: Matrix, claim: Claim, points: Any, normals: Any, thresholds: Any) -> None:
    """S_ij (w_i.x_j - t_i) is positive, and at least margin * |w_i| * max|x|, for all i and j.

    Thresholds cost one more dimension of sign rank, and prove nothing about the plain margin.
    """
    X, t = table(points, M.n), vector(thresholds, M.m)
    W = table(normals, M.m, len(X[0]) if X else None)
    d = len(X[0]) if X and W else 0
    margin = Fraction(0)
    if claim.quantity in MARGINS:
        require(claim.quantity == "affine_margin" or not any(t), "the embedding has thresholds")
        claim.follows_from(">=", margin=1, affine_margin=1)
        margin = max(claim.value, margin)
    else:
        claim.follows_from("<=", sign_rank=d + (any(t) and M.n > 0), affine_dimension=d)
    radius = max((dot(x, x) for x in X), default=0)
    scales = [dot(w, w) * radius for w in M.timed(W)]
    reach = math.isqrt(max(scales, default=0)) + 1
    scores = Multiplier(X, 2 * reach + max(map(abs, t), default=0) + 1, M)
    for i in M.timed(range(M.m)):
        gap = math.isqrt(max(math.ceil(margin**2 * scales[i]), 1) - 1) + 1
        row, products = bytearray(M.n), scores.times(W[i])
        for j in M.rows[i]:
            row[j] = 1
        above = scores.at_least(products, t[i] + gap)
        not_below = scores.at_least(products, t[i] - gap + 1)
        require(above == row == not_below, f"a point is on the wrong side of row {i}, or too near")


def check_sign_changes(M: Matrix, claim: Claim, order: Any, transposed: Any) -> None:
    """A row that changes sign k times along the order is the sign of a polynomial of degree k.

    It has k + 1 coefficients, and the constant one can serve as the threshold.
    """
    M = M.turned(transposed)
    place = {j: k for k, j in enumerate(indices(vector(order, M.n), M.n))}
    changes = 0
    for row in M.timed(M.rows):
        ones = {place[j] for j in row}
        ends = sum(0 <= k + step < M.n and k + step not in ones for k in ones for step in (-1, 1))
        changes = max(changes, ends)
    claim.follows_from("<=", sign_rank=changes + 1, affine_dimension=changes + transposed)


def check_shattered(M: Matrix, claim: Claim, columns: Any) -> None:
    """The rows show all 2^k patterns on these k columns."""
    chosen = indices(columns, M.n)
    require(len(chosen) < max(M.m, 1).bit_length(), "there are too few rows")
    patterns = {*M.signs(range(M.m), chosen)} if chosen else {()}
    require(len(patterns) == 2 ** len(chosen), "a pattern is missing")
    claim.follows_from(">=", vc_dimension=len(chosen))


def check_mistake_tree(M: Matrix, claim: Claim, columns: Any) -> None:
    """Some row follows each path of a complete tree, so an adversary can contradict every guess.

    Node k asks columns[k]; the answer 0 leads to node 2k + 1, and the answer 1 to node 2k + 2.
    """
    nodes = indices(columns, M.n, repeats=M.m + 1)
    depth = len(nodes).bit_length()
    require(len(nodes) == 2**depth - 1, "the tree is not complete")
    leaves = set()
    for row in M.timed(M.rows):
        node, ones = 0, set(row)
        for _ in range(depth):
            node = 2 * node + 1 + (nodes[node] in ones)
        leaves.add(node)
    require(depth == 0 or len(leaves) == 2**depth, "no row follows one of the paths")
    claim.follows_from(">=", mistake_bound=depth)


def check_rectangle(M: Matrix, claim: Claim, rows: Any, columns: Any) -> None:
    """These rows and columns meet only in ones."""
    claim.follows_from(">=", rectangles=1)
    rows, columns = indices(rows, M.m), indices(columns, M.n)
    require((len(rows), len(columns)) == claim.size, "the rectangle has another size")
    require(all(-1 not in row for row in M.signs(rows, columns)), "the rectangle holds a zero")


def check_rectangle_free(M: Matrix, claim: Claim, automorphisms: Any) -> None:
    """A plain search finds no s rows with t common ones. Then z(m, n, s, t) >= the ones here.

    An automorphism is a pair of permutations, of rows and of columns, that keeps the matrix. If
    no rectangle passes through a row, none passes through any row of its orbit.
    """
    if claim.quantity == "zarankiewicz":
        claim.follows_from(">=", zarankiewicz=sum(map(len, M.rows)))
    else:
        claim.follows_from("<=", rectangles=0)
    s, t = claim.size
    require(isinstance(automorphisms, list), "expected a list of automorphisms")
    moves = []
    for pair in automorphisms:
        require(isinstance(pair, list) and len(pair) == 2, "expected two permutations")
        r, c = indices(vector(pair[0], M.m), M.m), indices(vector(pair[1], M.n), M.n)
        images = (sorted(c[j] for j in row) for row in M.timed(M.rows))
        require(all(x == list(M.rows[r[i]]) for i, x in enumerate(images)), "not an automorphism")
        moves.append(c if t < s else r)
    if t < s:
        M, s, t = M.T, t, s
    if s > M.m or t > M.n:
        return
    untried = (1 << M.m) - 1
    for first in M.timed(range(M.m)):
        if untried >> first & 1:
            untried ^= 1 << first
            require(not in_rectangle(M, first, untried, s, t), "there is such a rectangle")
            orbit = [first]
            for image in (move[i] for i in M.timed(orbit) for move in moves):
                if untried >> image & 1:
                    untried ^= 1 << image
                    orbit.append(image)


def in_rectangle(M: Matrix, first: int, others: int, s: int, t: int) -> bool:
    """Whether row `first` and s - 1 of the rows in the bitset `others` have t common ones."""

    def keeping_enough(common: Sequence[int], rows: int) -> int:
        at_least = [rows] + [0] * t  # at_least[k]: the rows with k ones among the columns so far
        for column in map(M.T.mask, common):
            for k in range(t, 0, -1):
                at_least[k] |= at_least[k - 1] & column
        return at_least[t]

    if s == 1 or len(M.rows[first]) < t:
        return len(M.rows[first]) >= t
    if M.m <= t * len(M.rows[first]):
        return in_rectangle_row_by_row(M, first, others, s, t)
    stack = [(M.rows[first], keeping_enough(M.rows[first], others), s - 1)]
    for _ in M.timed(iter(stack.__len__, 0)):
        common, rows, missing = stack.pop()
        if rows.bit_count() >= missing:
            if missing == 1:
                return True
            last = rows.bit_length() - 1
            rest, narrower = rows ^ (1 << last), [*{*common}.intersection(M.rows[last])]
            stack += (
                (common, rest, missing),
                (narrower, keeping_enough(narrower, rest), missing - 1),
            )
    return False


def in_rectangle_row_by_row(M: Matrix, first: int, others: int, s: int, t: int) -> bool:
    """The same question for s > 1, by intersecting rows: quicker when they are few and full."""
    masks = [M.mask(i) for i in range(M.m) if others >> i & 1]
    stack = [(M.mask(first), masks, len(masks), s - 1)]
    for _ in M.timed(iter(stack.__len__, 0)):
        common, masks, end, missing = stack.pop()
        masks = [both for mask in masks[:end] if (both := common & mask).bit_count() >= t]
        if masks and missing == 1:
            return True
        stack += [(masks[k], masks, k, missing - 1) for k in range(missing - 1, len(masks))]
    return False


def check_margin_dual(
    M: Matrix, claim: Claim, rows: Any, columns: Any, weights: Any, row_weights: Any,
    column_weights: Any, factor: Any,
) -> None:  # fmt: skip
    """Add up S_ij (w_i.x_j - t_i) >= margin over a submatrix, with weights p_i Q_ij q_j >= 0.

    With w and x in the unit ball and |t| <= 1, and A = S * Q entry by entry, that gives
    margin * p'Qq <= ||A|| |p| |q| + sum_i p_i |(Aq)_i|. Without thresholds the sum drops out.
    """
    require(claim.quantity in MARGINS and claim.relation == "<=", "wrong kind of evidence")
    rows, columns = indices(rows, M.m), indices(columns, M.n)
    Q = table(weights, len(rows), len(columns))
    p, q = vector(row_weights, len(rows)), vector(column_weights, len(columns))
    require(min(chain(p, q, *Q), default=0) >= 0, "a weight is negative")
    total = dot(p, (dot(row, q) for row in Q))
    require(total > 0, "the weights add up to zero")
    A = [[*map(mul, row, signs)] for row, signs in zip(Q, M.signs(rows, columns), strict=True)]
    room = claim.value * total
    if claim.quantity == "affine_margin":
        room -= dot(p, (abs(dot(row, q)) for row in A))
    squared = squared_norm_bound(A, factor, M) * dot(p, p) * dot(q, q)
    require(room >= 0 and room**2 >= squared, "the evidence proves less")


def antipodal_bound(M: Matrix, columns: Any, transposed: Any) -> int:
    """Every pattern or its negation occurs on k columns, so their points are independent.

    (A dependency among them would forbid both its own pattern of signs and the negation.)
    """
    M = M.turned(transposed)
    chosen = indices(columns, M.n)
    require(0 < len(chosen) <= M.m.bit_length(), "there are no columns, or too few rows")
    patterns = {up_to_negation(row) for row in M.signs(range(M.m), chosen)}
    require(len(patterns) == 2 ** (len(chosen) - 1), "a pattern is missing")
    return len(chosen)


def up_to_negation(signs: Sequence[int]) -> tuple[int, ...]:
    return tuple(sign * signs[0] for sign in signs)


def rank_two_obstruction_bound(M: Matrix, rows: Any, columns: Any) -> int:
    """This submatrix has no embedding in the plane.

    Negate columns to make its first row all +. In the plane the points would then lie on an arc,
    which each row cuts at most once. The column farthest from the first would be an end of the
    arc, and the sets of rows on which each column differs from it would form a chain.
    """
    rows, columns = indices(rows, M.m), indices(columns, M.n)
    require(rows and columns, "the submatrix is empty")
    lines = (up_to_negation(column) for column in zip(*M.signs(rows, columns), strict=True))
    sets = [{i for i, sign in enumerate(line) if sign < 0} for line in M.timed(lines)]
    end = max(sets, key=lambda each: len(each ^ sets[0]))
    differences = sorted((each ^ end for each in sets), key=len)
    require(not all(a <= b for a, b in pairwise(differences)), "the submatrix is planar")
    return 3


def forster_bound(M: Matrix, rows: Any, columns: Any, witness: Any, factor: Any) -> int:
    """Forster: if S * W >= c > 0 on an m x n submatrix, its sign rank k is >= c sqrt(mn) / ||W||.

    For k >= 2 it is strictly more: in isotropic position the sum of |w.x| exceeds that of its
    squares, which is mn / k.
    """
    rows, columns = indices(rows, M.m), indices(columns, M.n)
    require(rows and columns, "the submatrix is empty")
    W = table(witness, len(rows), len(columns))
    c = min(min(map(mul, w, signs)) for w, signs in zip(W, M.signs(rows, columns), strict=True))
    require(c > 0, "the witness does not have the signs of the matrix")
    squared = Fraction(len(rows) * len(columns) * c * c, squared_norm_bound(W, factor, M))
    return math.isqrt(math.floor(squared)) + 1 if squared > 1 else 1


def parity_cycle_bound(M: Matrix, columns: Any, cells: Any, rows: Any, transposed: Any) -> int:
    """Cells of k + 1 columns cover each face evenly, and an odd number of them alternate in sign.

    A cell is k + 1 increasing positions in `columns`, with the pattern of its row on them up to
    negation; a face drops one position. Such cells form a cycle mod 2 on which the k-th power of
    the first Stiefel-Whitney class is nonzero. An embedding in d dimensions is an odd map of the
    cells to the (d - 1)-sphere, where that power vanishes unless k < d.
    """
    M = M.turned(transposed)
    columns, rows = indices(columns, M.n), indices(rows, M.m, repeats=MAX_CELLS)
    cells = table(cells, len(rows))
    require(cells and len(cells[0]) >= 2, "there are no cells of two or more columns")
    require(len(cells[0]) <= min(M.m, len(cells)), "there are too few rows or cells")
    faces: Counter[tuple[tuple[int, ...], ...]] = Counter()
    alternating = 0
    for cell, row in zip(cells, rows, strict=True):
        require(sorted(indices(cell, len(columns))) == cell, "a cell is not increasing")
        (signs,) = M.signs([row], [columns[k] for k in cell])
        alternating += all(a != b for a, b in pairwise(signs))
        for k in M.timed(range(len(cell))):
            faces[(*cell[:k], *cell[k + 1 :]), up_to_negation(signs[:k] + signs[k + 1 :])] += 1
    require(all(count % 2 == 0 for count in faces.values()), "the cells do not form a cycle")
    require(alternating % 2 == 1, "an even number of cells alternate")
    return len(cells[0])


def lower_bound_by(
    rank_bound: Callable[..., int], M: Matrix, claim: Claim, **evidence: Any
) -> None:
    """With thresholds, d dimensions suffice exactly when d + 1 do without them for the matrix
    with an all-ones row appended, so the evidence then speaks of that matrix."""
    if claim.quantity == "affine_dimension":
        M = Matrix([*M.rows, range(M.n)], M.n, M.deadline)
    rank = rank_bound(M, **evidence)
    claim.follows_from(">=", sign_rank=rank, affine_dimension=rank - 1)


def check_inequality(claim: Claim, premise: Claim) -> None:
    """The claim follows from one that is already proved."""
    k = premise.value
    match premise.quantity, premise.relation:
        case "vc_dimension", ">=":  # A shattered set is a mistake tree, and is independent.
            claim.follows_from(">=", mistake_bound=k, sign_rank=k)
        case "mistake_bound", "<=":
            claim.follows_from("<=", vc_dimension=k)
        case "sign_rank", "<=":
            claim.follows_from("<=", vc_dimension=k, affine_dimension=k)
        case "sign_rank", ">=":  # A threshold is one more coordinate.
            claim.follows_from(">=", affine_dimension=max(k - 1, Fraction(0)))
        case "affine_dimension", "<=":
            claim.follows_from("<=", sign_rank=k + 1)
        case "affine_dimension", ">=":
            claim.follows_from(">=", sign_rank=k)
        case "affine_margin", "<=":
            claim.follows_from("<=", margin=k)
        case "margin", ">=" if k > 0:  # The perceptron errs at most 1 / margin^2 times,
            claim.follows_from(">=" if claim.quantity in MARGINS else "<=",
                               affine_margin=k, mistake_bound=math.floor(1 / k**2))  # fmt: skip
        case "mistake_bound", ">=":  # or 4 / margin^2 times with thresholds.
            require(claim.quantity in MARGINS and claim.relation == "<=", "wrong kind of evidence")
            limit = 1 if claim.quantity == "margin" else 4
            holds = claim.value >= 1 or (claim.value > 0 and claim.value**2 * k >= limit)
            require(holds, "the evidence proves less")
        case "rectangles", "<=" if k < 1:  # Guess 0 until t ones are seen, then halve s - 1 rows.
            s, t = premise.size
            mistakes = t + (s - 1).bit_length() - 1
            claim.follows_from("<=", mistake_bound=mistakes, vc_dimension=mistakes)
        case _:
            raise Rejected("nothing follows from the premise")


# Each kind of evidence: the function that replays it, and its fields.
CHECKS: dict[str, tuple[Callable[..., None], str]] = {
    "trivial": (check_trivial, ""),
    "embedding": (check_embedding, "points normals thresholds"),
    "sign_changes": (check_sign_changes, "order transposed"),
    "shattered": (check_shattered, "columns"),
    "mistake_tree": (check_mistake_tree, "columns"),
    "rectangle": (check_rectangle, "rows columns"),
    "rectangle_free": (check_rectangle_free, "automorphisms"),
    "margin_dual": (check_margin_dual, "rows columns weights row_weights column_weights factor"),
    "antipodal": (partial(lower_bound_by, antipodal_bound), "columns transposed"),
    "rank_two_obstruction": (partial(lower_bound_by, rank_two_obstruction_bound), "rows columns"),
    "forster": (partial(lower_bound_by, forster_bound), "rows columns witness factor"),
    "parity_cycle": (partial(lower_bound_by, parity_cycle_bound), "columns cells rows transposed"),
}


def check_claim(M: Matrix, data: Any, proved: list[Claim]) -> Claim:
    claim, evidence = read_statement(data), data.get("evidence")
    require(claim.quantity in DIMENSIONS + MARGINS + SIZED, "unknown quantity")
    require(isinstance(evidence, dict) and isinstance(evidence.get("kind"), str), "no evidence")
    fields = {key: value for key, value in evidence.items() if key != "kind"}
    if evidence["kind"] == "inequality":
        require(fields.keys() == {"premise"}, "the evidence has the wrong fields")
        (earlier,) = indices([fields["premise"]], len(proved))
        check_inequality(claim, proved[earlier])
    else:
        require(evidence["kind"] in CHECKS, "unknown kind of evidence")
        replay, names = CHECKS[evidence["kind"]]
        require(fields.keys() == set(names.split()), "the evidence has the wrong fields")
        replay(M, claim, **fields)
    return claim


def check(document: dict[str, Any], deadline: float = math.inf) -> list[Claim]:
    """Replay every claim of a document that `read_document` has accepted."""
    require(document["claims"], "the certificate makes no claim that can be checked")
    M = read_matrix(document["matrix"], deadline)
    proved: list[Claim] = []
    for number, data in enumerate(document["claims"]):
        try:
            proved.append(check_claim(M, data, proved))
        except Rejected as error:
            raise Rejected(f"claim {number} is not proved: {error}") from None
    return proved


def main() -> int:
    parser = argparse.ArgumentParser(description="Check an embedlab certificate exactly.")
    parser.add_argument("file")
    parser.add_argument("--time-limit", type=float, default=math.inf, metavar="SECONDS")
    options = parser.parse_args()
    if not options.time_limit >= 0:
        parser.error("--time-limit cannot be negative")
    try:
        deadline = time.monotonic() + options.time_limit
        document = read_document(options.file)
        for claim in check(document, deadline):
            print(f"proved: {claim}")
        for data in document.get("unchecked", []):
            print(f"not checked: {read_statement(data)}")
    except (Rejected, Malformed, OSError, OutOfTime) as error:
        print(f"checker: {error}", file=sys.stderr)
        return 1 if isinstance(error, Rejected) else 3 if isinstance(error, OutOfTime) else 2
    except Exception:
        traceback.print_exc()
        return 4
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError:  # A complaint could not be printed, which must not look like a verdict.
        sys.exit(4)
