"""Check an embedlab certificate in exact arithmetic, trusting none of the solvers.

    python -I checker.py FILE [--time-limit SECONDS]

Exit 0: every claim is proved. 1: one is not. 2: the file is malformed or past a limit.
3: time ran out. 4: the checker itself failed.

This file stands alone, uses only the standard library, and decides nothing with floats. Rows are
concepts and columns are points. S is the matrix with its zeros written as -1 and its free entries,
which constrain nothing, as 0. Only "matrix" and "claims" are judged: "unchecked", "labels",
"result" and each "method" are there for people and for `embedlab.load`.

    Reading                 the file, its integers, the matrix and the statement of a claim
    Exact linear algebra    many inner products at once, and a bound on a spectral norm
    Evidence                one function for each kind, with its proof as the docstring
    Inequalities            what follows from a claim that is already proved
    Points                  claims about points: those of an embedding, or in place of the matrix
    Checking                the table of kinds, and the loop over the claims
"""

from __future__ import annotations

import argparse
import base64
import json
import math
import os
import re
import struct
import subprocess
import sys
import traceback
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, cached_property, lru_cache, partial
from itertools import accumulate, chain, combinations, pairwise, product
from operator import add, floordiv, le, mod, mul, neg
from typing import Any, NamedTuple

FORMAT, VERSION = "embedlab-certificate", 1

MAX_SIDE = 10**7  # rows or columns
MAX_BYTES = 2**29  # of the file, and of all its packed arrays once unpacked
MAX_ENTRIES = 2**26  # in all packed arrays
MAX_WIDTH = 2**12  # bytes of one packed integer
MAX_DIGITS = 4000  # of any other integer
MAX_DEPTH = 32  # of nesting
MAX_SEARCHED = 2**32  # entries in the columns that a search for a dimension uses
MAX_SUBSET_ROWS = 20  # of a distribution, whose every set of rows is tried
MAX_COORDINATES = 2**22  # of a list of points, zeros included
MAX_LABELLED = 20  # points whose every labelling is tried
MAX_CELLS = 2**21  # in a packed parity cycle, and the determinants of an oriented matroid

DIMENSIONS = ("vc_dimension", "mistake_bound", "sign_rank", "affine_dimension")
MARGINS = ("margin", "affine_margin")
# The largest margin in at most so many dimensions, which is 0 if there is no embedding.
IN_DIMENSION = ("margin_in_dimension", "affine_margin_in_dimension")
# The fewest dimensions with that margin, with coordinates of that dtype, and comparing by cosine.
LEAST = ("least_dimension", "least_affine_dimension")
# The least max|w| max|x| with which w_i.x_j is each fixed entry: 0 or 1, or if signed -1 or 1.
NORMS = ("gamma2", "signed_gamma2")
# "rectangles" counts the all-ones s x t submatrices; "zarankiewicz" is z(m, n, s, t).
SIZED = ("rectangles", "zarankiewicz")
# Each quantity, with the direction of a bound that passes from a submatrix to the whole, if any.
QUANTITIES: dict[str, str | None] = {
    **dict.fromkeys((*DIMENSIONS, "communication_bits"), ">="),
    **dict.fromkeys(MARGINS, "<="),
    **dict.fromkeys(IN_DIMENSION, "<="),
    **dict.fromkeys(LEAST, ">="),
    **dict.fromkeys(NORMS, ">="),
    "discrepancy": "<=",
    **dict.fromkeys((*SIZED, "set_adapted_dimension")),
}
# The parameters that a claim on a quantity may be "given", each with its type.
PARAMETERS: dict[str, dict[str, type]] = {
    **{quantity: {"dimension": int} for quantity in IN_DIMENSION},
    **{quantity: {"margin": Fraction, "dtype": str, "cosine": bool} for quantity in LEAST},
    "hard_margin": {"affine": bool},
    "set_adapted_dimension": {"margin": Fraction},
}
# Up to a power of two, a dtype holds the integers from -2^a to below 2^a that have at most
# b bits before their trailing zeros.
DTYPES = {"int8": (7, 7), "float16": (39, 11), "float32": (276, 24)}


class Rejected(Exception):
    """A claim is not proved."""


class Malformed(Exception):
    """The file is not a certificate."""


class Oversized(Malformed):
    """The file is past a limit."""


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


def sparse_table(value: Any, rows: int) -> tuple[int, list[dict[int, int]]]:
    """The width, and each row as its entries by column. The file gives the `lengths` of the rows,
    and the `columns` and `values` of all their entries in a row."""
    keys = {"shape", "lengths", "columns", "values"}
    require(isinstance(value, dict) and value.keys() == keys, "expected a sparse table")
    (height, width), lengths = vector(value["shape"], 2), vector(value["lengths"], rows)
    require(height == rows and min([width, *lengths]) >= 0, "an array has the wrong size")
    columns, values = (vector(value[key], sum(lengths)) for key in ("columns", "values"))
    require(all(0 <= k < width for k in columns), "an index is out of range")
    cuts = pairwise(accumulate(lengths, initial=0))
    found = [dict(zip(columns[a:b], values[a:b], strict=True)) for a, b in cuts]
    require([*map(len, found)] == lengths, "an index is repeated")
    return width, found


def indices(value: Any, size: int, *, repeats: float = 0) -> list[int]:
    """Distinct indices below `size`, or a list of at most `repeats` that need not be distinct."""
    chosen = vector(value, most=repeats or size)
    require(all(0 <= k < size for k in chosen), "an index is out of range")
    require(repeats or len(set(chosen)) == len(chosen), "an index is repeated")
    return chosen


class Matrix:
    """A matrix, kept as the increasing columns of the ones in each row.

    A partial matrix has `others` too: its zeros if `lists_zeros`, and else its free entries.
    """

    def __init__(
        self, rows: Sequence[Sequence[int]], columns: int, others: Matrix | None = None,
        lists_zeros: bool = False,
    ) -> None:  # fmt: skip
        self.rows, self.m, self.n = rows, len(rows), columns
        self.others, self.lists_zeros = others, lists_zeros
        self.mask = lru_cache(maxsize=2**31 // (columns + 1))(self._mask)

    def _mask(self, i: int) -> int:
        """Row i as an integer whose bit j is the entry in column j."""
        octets = bytearray(self.n // 8 + 1)
        for j in self.rows[i]:
            octets[j >> 3] |= 1 << (j & 7)
        return int.from_bytes(octets, "little")

    @cached_property
    def T(self) -> Matrix:
        columns: dict[int, array[int]] = defaultdict(lambda: array("i"))
        for i, row in enumerate(self.rows):
            for j in row:
                columns[j].append(i)
        rows = [columns.get(j, ()) for j in range(self.n)]
        return Matrix(rows, self.m, self.others and self.others.T, self.lists_zeros)

    def with_row(self, row: Sequence[int]) -> Matrix:
        """With one more row, which has these ones and no other entry listed."""
        others = self.others and self.others.with_row(())
        return Matrix([*self.rows, row], self.n, others, self.lists_zeros)

    def turned(self, transposed: Any) -> Matrix:
        require(isinstance(transposed, bool), '"transposed" must be true or false')
        return self.T if transposed else self

    def listed(self, i: int) -> tuple[dict[int, int], int]:
        """Row i of S: the entries that are listed, by column, and the value of all the rest."""
        others = self.others.rows[i] if self.others else ()
        entries = dict.fromkeys(others, -self.lists_zeros) | dict.fromkeys(self.rows[i], 1)
        return entries, 0 if self.lists_zeros else -1

    def signs(self, rows: Iterable[int], columns: Sequence[int]) -> Iterator[tuple[int, ...]]:
        """The rows of a submatrix of S."""
        for entries, rest in map(self.listed, rows):
            yield tuple(entries.get(j, rest) for j in columns)

    def sides(self, i: int) -> tuple[int, int]:
        """The ones and the zeros of row i, each as a mask."""
        ones, others = self.mask(i), self.others.mask(i) if self.others else 0
        return ones, others if self.lists_zeros else (1 << self.n) - 1 - ones - others

    def distinct_rows(self) -> int:
        others = self.others.rows if self.others else [()] * self.m
        return len({*zip(map(tuple, self.rows), map(tuple, others), strict=True)})


def read_gaps(data: Any) -> tuple[int, int, dict[str, list[int]]]:
    """The shape, and the steps from each one to the next, row after row from just before the
    first entry. The file gives these "gaps", and for a partial matrix those of its free entries or
    of its zeros. Or else it gives its "rows", as strings of 0, 1 and * for a free entry."""
    forms = [["rows"], ["gaps"], ["gaps", "free_gaps"], ["gaps", "zero_gaps"]]
    try:
        keys = next((x for x in forms if isinstance(data, dict) and {*data} == {"shape", *x}), [])
        require(keys, "a key is missing or unknown")
        m, n = vector(data["shape"], 2)
        require(max(m, n) <= MAX_SIDE, f"the matrix has a side above {MAX_SIDE:,}", Oversized)
        require(min(m, n) >= 0, "its shape is negative")
        if "gaps" in keys:
            gaps = {key: vector(data[key], most=m * n) for key in keys}
            inside = all(min(x, default=1) > 0 and sum(x) <= m * n for x in gaps.values())
            require(inside, "an entry lies outside it")
            return m, n, gaps
        lines = data["rows"]
        require(isinstance(lines, list) and len(lines) == m, f"expected {m} rows")
        good = all(isinstance(x, str) and len(x) == n and not x.strip("01*") for x in lines)
        require(good, f"each row must be {n} of the characters 0, 1 and *")
        ones, free = ([len(x) + 1 for x in "".join(lines).split(c)[:-1]] for c in "1*")
        return m, n, {"gaps": ones} | ({"free_gaps": free} if free else {})
    except Rejected as error:
        raise Malformed(f"the matrix cannot be read: {error}") from None


def read_matrix(data: Any) -> Matrix:
    m, n, gaps = read_gaps(data)

    def rows_of(steps: list[int]) -> list[Sequence[int]]:
        rows: dict[int, array[int]] = defaultdict(lambda: array("i"))
        for position in accumulate(steps):
            rows[(position - 1) // n].append((position - 1) % n)
        return [rows.get(i, ()) for i in range(m)]

    ones, *others = map(rows_of, gaps.values())
    if not others:
        return Matrix(ones, n)
    apart = all(map(set.isdisjoint, map(set, ones), others[0]))
    require(apart, "the matrix gives an entry two values", Malformed)
    return Matrix(ones, n, Matrix(others[0], n), "zero_gaps" in gaps)


class Claim(NamedTuple):
    quantity: str
    relation: str
    value: Fraction
    size: tuple[int, ...]
    given: dict[str, Any]
    evidence: Any = None  # once it has been checked

    def __str__(self) -> str:
        size = " of size {}x{}".format(*self.size) if self.size else ""
        given = "".join(f" ({name} {value!s})" for name, value in self.given.items())
        return f"{self.quantity}{size}{given} {self.relation} {self.value}"

    def follows_from(self, relation: str, **bounds: int | Fraction) -> None:
        """Accept the claim if it is no stronger than one of these bounds, given by quantity."""
        require(self.relation == relation and self.quantity in bounds, "wrong kind of evidence")
        slack = self.value - bounds[self.quantity]
        require(slack >= 0 if relation == "<=" else slack <= 0, "the evidence proves less")


def read_statement(data: Any) -> Claim:
    """What a claim says, whether or not it has evidence."""
    require(isinstance(data, dict), "a claim must be an object")
    quantity, relation, value = (data.get(key) for key in ("quantity", "relation", "value"))
    require(isinstance(quantity, str) and re.fullmatch("[a-z0-9_]+", quantity), "unknown quantity")
    require(relation in ("<=", ">="), "unknown relation")
    size = tuple(vector(data.get("size"), 2)) if quantity in SIZED else ()
    require(all(side > 0 for side in size), "a side of the rectangle is not positive")
    keys = {"quantity", "relation", "value", "evidence", "method", "given", *["size"] * bool(size)}
    require(data.keys() <= keys, "the claim has an unknown key")
    given, types = data.get("given", {}), PARAMETERS.get(quantity, {})
    require(isinstance(given, dict) and given.keys() <= types.keys(), "an unknown parameter")
    given = {k: read_fraction(x) if types[k] is Fraction else x for k, x in given.items()}
    require(all(type(x) is types[k] for k, x in given.items()), "a parameter has the wrong type")
    require(quantity not in IN_DIMENSION or given.get("dimension", -1) >= 0, "no dimension")
    return Claim(quantity, relation, read_fraction(value), size, given)


def read_fraction(text: Any) -> Fraction:
    is_number = isinstance(text, str) and re.fullmatch(r"-?[0-9]+(/0*[1-9][0-9]*)?", text)
    require(is_number, "a value must be an integer or p/q, as a string")
    longest = max(map(len, text.split("/")))
    require(longest <= MAX_DIGITS, f"an integer has over {MAX_DIGITS} digits", Oversized)
    return Fraction(text)


# Exact linear algebra


def dot(left: Iterable[int], right: Iterable[int]) -> int:
    return sum(map(mul, left, right))


def root_above(square: int) -> int:
    """The square root, rounded up."""
    return square and math.isqrt(square - 1) + 1


class Multiplier:
    """Takes the inner products of one vector with many, side by side in one long integer.

    Each gets a field of `width` bytes that holds the product plus `middle`. The caller promises
    that every product, with any shift added, is at most `bound` in size, so no field overflows.
    """

    def __init__(self, vectors: Sequence[Sequence[int]], bound: int) -> None:
        bound = max([bound, *map(abs, chain.from_iterable(vectors))])
        self.count, self.width = len(vectors), bound.bit_length() // 8 + 1
        size = self.count * self.width * (1 + max(map(len, vectors), default=0))
        require(size <= 2 * MAX_BYTES, "the products would take over 1 GiB", Oversized)
        self.middle = 1 << (8 * self.width - 1)
        self.units = self._join([1] * self.count)
        self.coordinates = [
            self._join(x + self.middle for x in coordinate) - self.middle * self.units
            for coordinate in zip(*vectors, strict=True)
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


def products(A: Sequence[Sequence[int]], B: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """The rows of AB'."""
    squared = math.prod(max((dot(x, x) for x in side), default=0) for side in (A, B))
    multiplier = Multiplier(B, root_above(squared))
    return (multiplier.values(multiplier.times(a)) for a in A)


def squared_norm_bound(A: Sequence[Sequence[int]], factor: Any) -> int:
    """A number that is at least the square of the spectral norm of A.

    Let G be the smaller Gram matrix (A'A if A is square) and L any matrix with as many rows. LL'
    is positive semidefinite, so the largest eigenvalue of G is at most that of G + LL', which is
    at most its largest absolute row sum.
    """
    lines = list(zip(*A, strict=True)) if len(A[0]) <= len(A) else A
    joined = [[*line, *extra] for line, extra in zip(lines, table(factor, len(lines)), strict=True)]
    return max(sum(map(abs, row)) for row in products(joined, joined))


# Evidence


def check_trivial(M: Matrix, claim: Claim) -> None:
    """Halving makes at most log2(distinct rows) mistakes, and no learner errs twice on a column.

    A coordinate for each distinct row or column gives that dimension d, the margin 1/sqrt(d),
    and a factorization of norm sqrt(d).
    """
    rows, columns = M.distinct_rows(), M.T.distinct_rows()
    d = min(rows, columns)
    if claim.quantity in IN_DIMENSION:
        claim.follows_from(claim.relation, **{claim.quantity: int(claim.relation == "<=")})
    elif claim.quantity in LEAST:  # A point that is divided by its length needs a coordinate.
        claim.follows_from(">=", **{claim.quantity: int(d > 0 and claim.given.get("cosine", 0))})
    elif claim.quantity in NORMS:
        within = claim.value >= 0 and claim.value**2 >= d
        require(within if claim.relation == "<=" else claim.value <= 0, "the evidence proves less")
    elif claim.quantity == "discrepancy":
        claim.follows_from(claim.relation, discrepancy=int(claim.relation == "<="))
    elif claim.quantity in MARGINS and claim.relation == ">=":
        require(claim.value <= 0 or claim.value**2 * max(d, 1) <= 1, "the evidence proves less")
    elif claim.relation == ">=":
        claim.follows_from(">=", vc_dimension=0, mistake_bound=0, sign_rank=min(d, 1),
                           affine_dimension=0, zarankiewicz=0)  # fmt: skip
    else:
        mistakes = min(max(rows, 1).bit_length() - 1, columns)
        claim.follows_from("<=", vc_dimension=mistakes, mistake_bound=mistakes, sign_rank=d,
                           affine_dimension=d, margin=1, affine_margin=1)  # fmt: skip


def least_gaps(
    M: Matrix, claim: Claim, d: int, t: list[int], squared_scales: list[int]
) -> list[int]:
    """For each row, the least S_ij (w_i.x_j - t_i) with which an embedding proves the claim.

    That must be positive, and at least margin * |w_i| * max|x|, the root of the squared scale.
    Thresholds cost one more dimension of sign rank, and prove nothing about the plain margin.
    """
    d, rank = (d, max(d + any(t), 1)) if M.m and M.n else (0, 0)
    margin, affine = claim.given.get("margin", Fraction(0)), "affine" in claim.quantity
    require(affine or claim.quantity == "sign_rank" or not any(t), "the embedding has thresholds")
    require(claim.given.keys() <= {"margin", "dimension"}, "wrong kind of evidence")
    d = d if affine else rank
    if claim.quantity in MARGINS + IN_DIMENSION:
        require(d <= claim.given.get("dimension", d), "the embedding has too many dimensions")
        claim.follows_from(">=", **{claim.quantity: 1})
        margin = max(claim.value, margin)
    else:
        claim.follows_from("<=", sign_rank=d, affine_dimension=d, **dict.fromkeys(LEAST, d))
        require(0 <= margin <= 1, "the margin is not from 0 to 1")
    return [root_above(max(math.ceil(margin**2 * x), 1)) for x in squared_scales]


def check_embedding(M: Matrix, claim: Claim, points: Any, normals: Any, thresholds: Any) -> None:
    """S_ij (w_i.x_j - t_i) is at least the row's least gap, on every entry that is not free."""
    X, t = table(points, M.n), vector(thresholds, M.m)
    W = table(normals, M.m, len(X[0]) if X else None)
    d, radius = len(X[0]) if X else 0, max((dot(x, x) for x in X), default=0)
    check_gaps(M, X, W, t, least_gaps(M, claim, d, t, [dot(w, w) * radius for w in W]))


def check_gaps(
    M: Matrix, X: list[list[int]], W: list[list[int]], t: list[int], gaps: list[int]
) -> None:
    complaint = "a point is on the wrong side of row {}, or too near"
    # Every |w.x| is below `reach`, so a level beyond it compares as `reach` itself does.
    reach = math.isqrt(math.prod(max([1, *map(dot, side, side)]) for side in (X, W))) + 1
    if M.lists_zeros or reach >> 256:  # Few or long products are quicker one at a time.
        for i, (entries, rest) in enumerate(map(M.listed, range(M.m))):
            signs = (dict.fromkeys(range(M.n), rest) | entries if rest else entries).items()
            right = all(s * (dot(W[i], X[j]) - t[i]) >= gaps[i] for j, s in signs if s)
            require(right, complaint.format(i))
        return
    d = len(X[0]) if X else 0
    step = max(MAX_BYTES // ((d + 1) * (reach.bit_length() + 16)), 1)
    for start in range(0, M.n, step):
        block = Multiplier(X[start : start + step], 2 * reach)
        for i in range(M.m):
            row, products = bytearray(M.n), block.times(W[i])
            for j in M.rows[i]:
                row[j] = 1
            for level in (t[i] + gaps[i], t[i] - gaps[i] + 1):
                found = row.copy()
                found[start : start + step] = block.at_least(
                    products, min(max(level, -reach), reach)
                )
                for j in M.others.rows[i] if M.others else ():
                    found[j] = 0
                require(found == row, complaint.format(i))


def check_exported(
    M: Matrix, claim: Claim, points: Any, normals: Any, thresholds: Any, denominator: Any
) -> None:
    """The same test, for numbers of the claim's dtype and thresholds over a `denominator` D.

    By cosine, each point is scaled to the length D. Dropping the fractions of its coordinates then
    moves a score by at most the sum of |w_ik|, which is added to the gap.
    """
    require(claim.quantity in LEAST, "wrong kind of evidence")
    X, t, (D,) = table(points, M.n), vector(thresholds, M.m), vector([denominator])
    W, given = table(normals, M.m, len(X[0]) if X else None), dict(claim.given)
    require(D > 0, "the denominator is not positive")
    if "dtype" in given:
        require(given["dtype"] in DTYPES, "unknown dtype")
        a, b = DTYPES[given.pop("dtype")]
        fits = (-(2**a) <= x < 2**a and abs(x) <= (x & -x) << b for x in {*chain(*X, *W)})
        require(all(fits), "a coordinate is not of this dtype")
    squares = [dot(x, x) for x in X]
    if cosine := given.pop("cosine", False):
        require(all(squares), "a point is zero")
        pairs = zip(X, squares, strict=True)
        X = [[math.isqrt((D * c) ** 2 // s) * (1 if c > 0 else -1) for c in x] for x, s in pairs]
    else:
        X = [[D * c for c in x] for x in X]
    radius, d = D * D * (1 if cosine else max(squares, default=0)), len(X[0]) if X else 0
    gaps = least_gaps(M, claim._replace(given=given), d, t, [dot(w, w) * radius for w in W])
    gaps = [gap + cosine * sum(map(abs, w)) for gap, w in zip(gaps, W, strict=True)]
    check_gaps(M, X, W, t, gaps)


def check_sparse_embedding(
    M: Matrix, claim: Claim, points: Any, normals: Any, thresholds: Any
) -> None:
    """The same test, for vectors that list only their nonzero coordinates.

    Taking one vector off every point only shifts each threshold, so a coordinate that most points
    use loses its usual value. Then a point that shares no coordinate with a normal has the score
    0, and all such points are one case.
    """
    (d, X), (also_d, W) = sparse_table(points, M.n), sparse_table(normals, M.m)
    require(d == also_d, "the points and the normals differ in dimension")
    t, radius = vector(thresholds, M.m), max((dot(x.values(), x.values()) for x in X), default=0)
    gaps = least_gaps(M, claim, d, t, [dot(w.values(), w.values()) * radius for w in W])
    holders: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for j, x in enumerate(X):
        for k, value in x.items():
            holders[k].append((j, value))
    usual = {
        k: sorted(v for _, v in h)[len(h) // 2] for k, h in holders.items() if 2 * len(h) > M.n
    }
    for k, value in usual.items():
        holders[k] = [(j, x.get(k, 0) - value) for j, x in enumerate(X) if x.get(k, 0) != value]
    for i, w in enumerate(W):
        entries, rest = M.listed(i)
        level = t[i] - sum(weight * usual.get(k, 0) for k, weight in w.items())
        scores = dict.fromkeys(entries, 0)
        for k, weight in w.items():
            for j, value in holders[k]:
                scores[j] = scores.get(j, 0) + weight * value
        cases = [(entries.get(j, rest), score) for j, score in scores.items()]
        cases += [(rest, 0)] * (len(scores) < M.n)
        right = all(sign == 0 or sign * (score - level) >= gaps[i] for sign, score in cases)
        require(right, f"a point is on the wrong side of row {i}, or too near")


def check_sign_changes(M: Matrix, claim: Claim, order: Any, transposed: Any) -> None:
    """A row that changes sign k times along the order is the sign of a polynomial of degree k.

    It has k + 1 coefficients, and the constant one can serve as the threshold. Free entries are
    skipped.
    """
    M = M.turned(transposed)
    place = {j: k for k, j in enumerate(indices(vector(order, M.n), M.n))}
    changes = 0
    for entries, rest in map(M.listed, range(M.m)):
        signs = {place[j]: sign for j, sign in entries.items()}
        # A run of entries that are not listed counts as its first.
        places = sorted(k for k in {0, *signs, *(k + 1 for k in signs)} if k < M.n)
        fixed = filter(None, (signs.get(k, rest) for k in places))
        changes = max(changes, sum(a != b for a, b in pairwise(fixed)))
    claim.follows_from("<=", sign_rank=changes + 1, affine_dimension=changes + transposed)


def check_shattered(M: Matrix, claim: Claim, columns: Any) -> None:
    """The rows show all 2^k patterns on these k columns, without a free entry among them."""
    chosen = indices(columns, M.n)
    require(len(chosen) < max(M.m, 1).bit_length(), "there are too few rows")
    patterns = {row for row in M.signs(range(M.m), chosen) if all(row)} if chosen else {()}
    require(len(patterns) == 2 ** len(chosen), "a pattern is missing")
    claim.follows_from(">=", vc_dimension=len(chosen))


def check_mistake_tree(M: Matrix, claim: Claim, columns: Any) -> None:
    """Some row follows each path of a complete tree, so an adversary can contradict every guess.

    Node k asks columns[k]; the answer 0 leads to node 2k + 1, and the answer 1 to node 2k + 2.
    A row that meets a free entry follows no path.
    """
    nodes = indices(columns, M.n, repeats=M.m + 1)
    depth = len(nodes).bit_length()
    require(len(nodes) == 2**depth - 1, "the tree is not complete")
    leaves: set[int] = set()
    for entries, rest in map(M.listed, range(M.m)):
        node = 0
        while node < len(nodes) and (sign := entries.get(nodes[node], rest)):
            node = 2 * node + 1 + (sign > 0)
        leaves |= {node} if node >= len(nodes) else set()
    require(depth == 0 or len(leaves) == 2**depth, "no row follows one of the paths")
    claim.follows_from(">=", mistake_bound=depth)


def check_rectangle(M: Matrix, claim: Claim, rows: Any, columns: Any) -> None:
    """These rows and columns meet only in ones."""
    claim.follows_from(">=", rectangles=1)
    rows, columns = indices(rows, M.m), indices(columns, M.n)
    require((len(rows), len(columns)) == claim.size, "the rectangle has another size")
    require(all(min(row) == 1 for row in M.signs(rows, columns)), "the rectangle is not all ones")


def orbits(M: Matrix, automorphisms: Any, of_columns: bool) -> Iterator[list[int]]:
    """An automorphism is a pair of permutations, of rows and of columns, that keeps the matrix."""
    require(isinstance(automorphisms, list), "expected a list of automorphisms")
    moves = []
    for pair in automorphisms:
        require(isinstance(pair, list) and len(pair) == 2, "expected two permutations")
        r, c = indices(vector(pair[0], M.m), M.m), indices(vector(pair[1], M.n), M.n)
        for rows in (part.rows for part in (M, M.others) if part):
            kept = (sorted(c[j] for j in row) == list(rows[r[i]]) for i, row in enumerate(rows))
            require(all(kept), "not an automorphism")
        moves.append(c if of_columns else r)
    seen = bytearray(M.n if of_columns else M.m)
    for first in (k for k, done in enumerate(seen) if not done):
        orbit, seen[first] = [first], 1
        for image in (move[k] for k in orbit for move in moves):
            if not seen[image]:
                seen[image] = 1
                orbit.append(image)
        yield orbit


def check_rectangle_free(M: Matrix, claim: Claim, automorphisms: Any) -> None:
    """A plain search finds no s rows with t common ones. Then z(m, n, s, t) >= the ones here.

    If no rectangle passes through a row, none passes through any row of its orbit. Only the ones
    matter, so a free entry is as good as a zero.
    """
    if claim.quantity == "zarankiewicz":
        claim.follows_from(">=", zarankiewicz=sum(map(len, M.rows)))
    else:
        claim.follows_from("<=", rectangles=0)
    s, t = claim.size
    row_orbits = orbits(M, automorphisms, of_columns=t < s)
    if t < s:
        M, s, t = M.T, t, s
    if s > M.m or t > M.n:
        return
    untried = (1 << M.m) - 1
    for first, *images in row_orbits:
        untried ^= 1 << first
        require(not in_rectangle(M, first, untried, s, t), "there is such a rectangle")
        untried -= sum(1 << i for i in images)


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
    while stack:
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
    while stack:
        common, masks, end, missing = stack.pop()
        masks = [both for mask in masks[:end] if (both := common & mask).bit_count() >= t]
        if masks and missing == 1:
            return True
        stack += [(masks[k], masks, k, missing - 1) for k in range(missing - 1, len(masks))]
    return False


Column = tuple[int, ...]


def check_search(M: Matrix, claim: Claim, automorphisms: Any) -> None:
    """A plain search finds no shattered set, or no mistake tree, that is larger than the value.

    A column is its ones and its zeros among the distinct rows. If it is in no such set, or at the
    root of no such tree, then neither is any column of its orbit.
    """
    size = min(math.floor(claim.value), M.m.bit_length()) + 1
    claim.follows_from("<=", vc_dimension=size - 1, mistake_bound=size - 1)
    require(size > 0, "the evidence proves less")
    is_tree = claim.quantity == "mistake_bound"
    distinct = {tuple(M.listed(i)[0].items()): i for i in range(M.m)}
    everyone = Matrix([[*distinct.values()]], M.m).mask(0)
    useful = [j for j, ones in enumerate(M.T.rows) if len(ones) >> (0 if is_tree else size - 1)]
    require(len(useful) * M.m <= MAX_SEARCHED, "the search would take over 1 GiB", Oversized)
    sides = {j: tuple(side & everyone for side in M.T.sides(j)) for j in useful}
    columns = [*dict.fromkeys(sides.values())]
    orbit_of = {
        sides[orbit[0]]: {sides[j] for j in orbit}
        for orbit in orbits(M, automorphisms, of_columns=True)
        if orbit[0] in sides
    }

    def starts_set(cells: list[int], first: Column, others: list[Column], size: int) -> bool:
        cells = [cell & side for cell in cells for side in first]
        others = splitting(cells, others, size - 1) if size > 1 else []
        return size == 1 or any(
            starts_set(cells, others[k], others[:k], size - 1) for k in range(size - 2, len(others))
        )

    def starts_tree(rows: int, first: Column, depth: int) -> bool:
        parts = sorted((rows & side for side in first), key=int.bit_count)
        return depth == 1 or all(has_tree(part, depth - 1) for part in parts)

    @lru_cache(maxsize=2**30 // (M.m + 2**11))
    def has_tree(rows: int, depth: int) -> bool:
        return any(starts_tree(rows, first, depth) for first in splitting([rows], columns, depth))

    untried = dict.fromkeys(splitting([everyone], columns, size))
    for first in [column for column in reversed(untried) if column in orbit_of]:
        if is_tree:
            require(not starts_tree(everyone, first, size), "there is a deeper mistake tree")
        else:
            require(not starts_set([everyone], first, [*untried], size), "there is a larger set")
            for column in orbit_of[first]:
                untried.pop(column, None)


def splitting(cells: list[int], columns: list[Column], size: int) -> list[Column]:
    """The columns with 2^(size - 1) rows on both sides in each of these sets of rows, as it takes
    to reach every leaf or pattern. The most even come first, which only saves time."""
    need, count = 1 << (size - 1), int.bit_count
    for cell in sorted(cells, key=count):
        columns = [x for x in columns if count(cell & x[0]) >= need <= count(cell & x[1])]
    return sorted(columns, key=lambda x: -min(count(cell & side) for cell in cells for side in x))


def check_counting(M: Matrix, claim: Claim, cases: Any) -> None:
    """Each case (m, n, s, t, k) says that z(m, n, s, t) <= k, and may rest on the earlier ones.

    Clearing a one makes no rectangle, so it is enough that no matrix has exactly k + 1 ones.
    """
    proved: dict[tuple[int, ...], int] = {}

    def z(m: int, n: int, s: int, t: int) -> int:
        if min(s, t) == 1 and s <= m and t <= n:  # Every row has under t ones, or column under s.
            return m * (t - 1) + n * (s - 1)
        return proved.get((m, n, s, t), m * n)

    listed = unpacked(cases, math.inf, 5)
    for m, n, s, t, k in table(listed, len(listed) if isinstance(listed, list) else 0, 5):
        is_smaller = m + n <= M.m + M.n
        require(is_smaller and 2 <= s <= m and 2 <= t <= n and k >= 0, "a case is out of range")
        require(too_many_ones(z, k + 1, m, n, s, t), "the evidence proves less")
        proved[m, n, s, t] = proved[n, m, t, s] = k
    require(claim.quantity == "zarankiewicz", "wrong kind of evidence")
    claim.follows_from("<=", zarankiewicz=z(M.m, M.n, *claim.size))


def too_many_ones(z: Callable[..., int], ones: int, m: int, n: int, s: int, t: int) -> bool:
    """Whether so many ones force a rectangle. Each argument also holds for the transpose.

    1. Roman: any s rows share under t columns, so sum C(d, s) <= (t - 1) C(m, s), where d runs over
       the degrees of the columns, which are their numbers of ones.
    2. Deleting the emptiest column leaves at least (n - 1) / n of the ones.
    3. There is no sequence of degrees.
    4. Add up, over the columns, the ones in the rows that each meets. That is the sum of the
       squared degrees of the rows, so some sequence of those must not exceed the columns' reach.
    """
    both = (m, n, s, t), (n, m, t, s)
    for m, n, s, t in both:
        crowded = least_subsets(ones, n, s) > (t - 1) * math.comb(m, s)
        if crowded or ones - ones // n > z(m, n - 1, s, t):
            return True
    require(m + n <= 100, "the evidence proves less")
    if not all(any(degree_sequences(z, ones, *side)) for side in both):
        return True
    found = [[*degree_sequences(z, ones, *side)] for side in both]
    squares = [min(dot(degrees, degrees) for degrees, _ in side) for side in found]
    reach = [max(total for _, total in side) for side in found]
    return squares[0] > reach[1] or squares[1] > reach[0]


def least_subsets(ones: int, columns: int, s: int) -> int:
    """The least sum C(d, s) over degrees with this sum. By convexity they are nearly equal."""
    d, extra = divmod(ones, max(columns, 1))
    return (columns - extra) * math.comb(d, s) + extra * math.comb(d + 1, s)


def degree_sequences(
    z: Callable[..., int], ones: int, m: int, n: int, s: int, t: int, start: tuple[int, ...] = ()
) -> Iterator[tuple[tuple[int, ...], int]]:
    """The falling degrees of the columns that pass these tests, each with its total reach.

    - Roman's count, and the first j columns hold at most z(m, j) ones.
    - A column completes any s x (t - 1) rectangle in the d rows that it meets, so those hold at
      most its reach, d + z(d, n - 1, s, t - 1). The other rows hold at most z(m - d, n - 1).
    - Likewise some row meets k = ceil(ones / m) columns, which hold no less than the emptiest k.
    - Fix v < s rows. A column through them extends them to s rows in C(d - v, s - v) ways, and
      these costs add up to at most room = (t - 1) C(m - v, s - v). That stays true when each number
      x is replaced by the count of y < x with y % unit >= room % unit, which is superadditive.
      Then sum over the C(m, v) sets of rows: a column passes through C(d, v) of them.
    """
    left, later = ones - sum(start), n - len(start) - 1
    if later >= 0:
        room = (t - 1) * math.comb(m, s) - sum(math.comb(d, s) for d in start)
        most = min(m, left, *start[-1:], z(m, len(start) + 1, s, t) - sum(start))
        for d in range(-(-left // (later + 1)), most + 1):
            if math.comb(d, s) + least_subsets(left - d, later, s) <= room:
                yield from degree_sequences(z, ones, m, n, s, t, (*start, d))
        return
    for v in range(1, s):
        room = (t - 1) * math.comb(m - v, s - v)
        costs = [math.comb(d - v, s - v) for d in start if d >= s]
        for unit in {*costs}:
            waste = room % unit
            *each, total = (x - x // unit * waste - min(x % unit, waste) for x in (*costs, room))
            if dot(each, (math.comb(d, v) for d in start)) > math.comb(m, v) * total:
                return
    reach, k = [d + z(d, n - 1, s, t - 1) for d in start], -(-ones // m)
    fullest_fits = ones <= reach[0] + z(m - start[0], n - 1, s, t)
    if fullest_fits and sum(start[-k:]) <= k + z(m - 1, k, s - 1, t):
        yield start, sum(reach)


def check_margin_dual(
    M: Matrix, claim: Claim, rows: Any, columns: Any, weights: Any, row_weights: Any,
    column_weights: Any, factor: Any,
) -> None:  # fmt: skip
    """Add up S_ij (w_i.x_j - t_i) >= margin over a submatrix, with weights p_i Q_ij q_j >= 0.

    With w and x in the unit ball and |t| <= 1, and A = S * Q entry by entry, that gives
    margin * p'Qq <= ||A|| |p| |q| + sum_i p_i |(Aq)_i|. Without thresholds the sum drops out.
    A free entry has no inequality, so its weight must be 0.

    Over p'Qq the weights are also a distribution. A rectangle is (1 + y_i)(1 + z_j) / 4 for some
    signs y and z, which splits its imbalance into four sums. One is at most ||A|| |p| |q|.
    """
    is_ours = claim.quantity in (*MARGINS, "discrepancy")
    require(is_ours and claim.relation == "<=", "wrong kind of evidence")
    rows, columns = indices(rows, M.m), indices(columns, M.n)
    Q = table(weights, len(rows), len(columns))
    p, q = vector(row_weights, len(rows)), vector(column_weights, len(columns))
    require(min(chain(p, q, *Q), default=0) >= 0, "a weight is negative")
    total = dot(p, (dot(row, q) for row in Q))
    require(total > 0, "the weights add up to zero")
    A = [[*map(mul, row, signs)] for row, signs in zip(Q, M.signs(rows, columns), strict=True)]
    require([[*map(abs, row)] for row in A] == Q, "a free entry has a weight")
    room = claim.value * total
    by_row, by_column = [dot(row, q) for row in A], (dot(x, p) for x in zip(*A, strict=True))
    if claim.quantity == "discrepancy":
        room = 4 * room - abs(dot(p, by_row)) - dot(q, map(abs, by_column))
    if claim.quantity != "margin":
        room -= dot(p, map(abs, by_row))
    squared = squared_norm_bound(A, factor) * dot(p, p) * dot(q, q)
    require(room >= 0 and room**2 >= squared, "the evidence proves less")


def check_packing(M: Matrix, claim: Claim, rows: Any, transposed: Any) -> None:
    """At margin g, the vectors of k rows (or columns) that differ in fixed entries are 2g apart.

    With thresholds, balls of radius g around k points fit in one of radius 1 + g. Without, if the
    rows differ from their negations too, caps of angle asin(g) around the 2k unit vectors +-w_i fit
    on the sphere: k I(g) <= I(1), for I(g) the integral of s^(d - 2) / sqrt(1 - s^2) from 0 to g.
    That is bounded by the start of its series, and I(1) is Wallis's integral. Rows with thresholds
    have the margin g / 2 without them, in one more dimension. A tie leaves no room for more.
    """
    require(claim.quantity in IN_DIMENSION and claim.relation == "<=", "wrong kind of evidence")
    M, d, g = M.turned(transposed), claim.given["dimension"], claim.value
    chosen, affine = indices(rows, M.m), "affine" in claim.quantity
    require(g >= 0 and 1 <= d <= 64, "the margin is negative, or the dimension not from 1 to 64")
    require(len(chosen) * M.n <= 2 * MAX_BYTES, "a packing has over 2^30 entries", Oversized)
    sides = []
    for ones, zeros in map(M.sides, chosen):
        sides += [(ones, zeros)] if affine and transposed else [(ones, zeros), (zeros, ones)]
    differ = (a & y or b & x for (a, b), (x, y) in combinations(sides, 2))
    require(all(differ) if M.others else len({*sides}) == len(sides), "two rows do not differ")
    if affine and transposed:
        require(len(chosen) * g**d >= (1 + g) ** d, "the evidence proves less")
        return
    d, g = (d + 1, g / 2) if affine else (max(d, 2), g)
    cap = sum(math.comb(2 * j, j) * (g / 2) ** (2 * j) / (d - 1 + 2 * j) for j in range(16))
    whole = Fraction(1) if d % 2 else Fraction(355, 226)  # just above pi / 2
    whole *= math.prod(Fraction(j - 1, j) for j in range(d - 2, 1, -2))
    require(len(chosen) * cap * g ** (d - 1) >= whole, "the evidence proves less")


def factored_rows(
    M: Matrix, claim: Claim, relation: str, rows: Iterable[int], columns: Sequence[int]
) -> Iterator[list[int | None]]:
    """The submatrix that a claim on a norm is about, with None for a free entry."""
    require(claim.quantity in NORMS and claim.relation == relation, "wrong kind of evidence")
    values = {1: 1, 0: None, -1: -1 if claim.quantity == "signed_gamma2" else 0}
    return ([values[sign] for sign in row] for row in M.signs(rows, columns))


def check_factorization(
    M: Matrix, claim: Claim, points: Any, normals: Any, denominator: Any
) -> None:
    """On the fixed entries, the matrix times the denominator is w_i.x_j + E_ij.

    The errors E factor as themselves times the identity, which costs their largest row norm.
    """
    X, (scale,) = table(points, M.n), vector([denominator])
    W = table(normals, M.m, len(X[0]) if X else None)
    require(scale > 0, "the denominator is not positive")
    squared = math.prod(max((dot(x, x) for x in side), default=0) for side in (W, X))
    rows, error = factored_rows(M, claim, "<=", range(M.m), range(M.n)), 0
    for row, scores in zip(rows, products(W, X), strict=True):
        pairs = zip(row, scores, strict=True)
        error = max(error, sum((scale * x - score) ** 2 for x, score in pairs if x is not None))
    roots = root_above(squared) + root_above(error)
    require(claim.value * scale >= roots, "the evidence proves less")


def check_gamma2_dual(
    M: Matrix, claim: Claim, rows: Any, columns: Any, weights: Any, row_weights: Any,
    column_weights: Any, factor: Any,
) -> None:  # fmt: skip
    """Add up the entries w_i.x_j of a submatrix with any weights p_i A_ij q_j, which are 0 on the
    free ones. The sum is at most ||A|| |p| |q| max|w| max|x|."""
    rows, columns = indices(rows, M.m), indices(columns, M.n)
    A = table(weights, len(rows), len(columns))
    p, q = vector(row_weights, len(rows)), vector(column_weights, len(columns))
    total = 0
    for weight, line, row in zip(p, A, factored_rows(M, claim, ">=", rows, columns), strict=True):
        pairs = [*zip(line, row, strict=True)]
        require(not any(a for a, x in pairs if x is None), "a free entry has a weight")
        total += weight * dot(q, (a * (x or 0) for a, x in pairs))
    require(total > 0, "the sum is not positive")
    squared = squared_norm_bound(A, factor) * dot(p, p) * dot(q, q)
    require(claim.value <= 0 or claim.value**2 * squared <= total**2, "the evidence proves less")


def check_distribution(
    M: Matrix, claim: Claim, rows: Any, columns: Any, weights: Any, transposed: Any
) -> None:
    """The discrepancy is at most the largest imbalance of a rectangle under these weights.

    For each set of rows, the worst columns are those with a positive sum, or a negative one.
    """
    M = M.turned(transposed)
    rows, columns = indices(rows, M.m), indices(columns, M.n)
    require(len(rows) <= MAX_SUBSET_ROWS, f"there are over {MAX_SUBSET_ROWS} rows", Oversized)
    P = table(weights, len(rows), len(columns))
    A = [[*map(mul, row, signs)] for row, signs in zip(P, M.signs(rows, columns), strict=True)]
    require([[*map(abs, row)] for row in A] == P, "a weight is negative, or on a free entry")
    require(total := sum(map(sum, P)), "the weights add up to zero")

    def worst(k: int, sums: list[int]) -> int:
        if k == len(A):
            return (sum(map(abs, sums)) + abs(sum(sums))) // 2
        return max(worst(k + 1, sums), worst(k + 1, [*map(add, sums, A[k])]))

    claim.follows_from("<=", discrepancy=Fraction(worst(0, [0] * len(columns)), total))


def check_rectangle_mixture(M: Matrix, claim: Claim, weights: Any, rows: Any, columns: Any) -> None:
    """Rectangle k has a signed weight, and the rows and columns with a 1 in position k.

    If their weighted average has the sign of each fixed entry and a size of at least c, then under
    any distribution one of them has an imbalance of at least c.
    """
    weights = vector(weights)
    A, B = table(rows, M.m, len(weights)), table(columns, M.n, len(weights))
    require({*chain(*A, *B)} <= {0, 1}, "a row or column is neither in a rectangle nor outside it")
    require(least := (total := sum(map(abs, weights))), "the weights add up to zero")
    multiplier = Multiplier(B, total)
    for a, signs in zip(A, M.signs(range(M.m), range(M.n)), strict=True):
        scores = multiplier.values(multiplier.times([*map(mul, a, weights)]))
        least = min([least, *(s * x for s, x in zip(signs, scores, strict=True) if s)])
    claim.follows_from(">=", discrepancy=Fraction(least, total))


def antipodal_bound(M: Matrix, columns: Any, transposed: Any) -> int:
    """Every pattern or its negation occurs on k columns, so their points are independent.

    (A dependency among them would forbid both its own pattern of signs and the negation.)
    A pattern with a free entry does not count.
    """
    M = M.turned(transposed)
    chosen = indices(columns, M.n)
    require(0 < len(chosen) <= M.m.bit_length(), "there are no columns, or too few rows")
    patterns = {up_to_negation(row) for row in M.signs(range(M.m), chosen) if all(row)}
    require(len(patterns) == 2 ** (len(chosen) - 1), "a pattern is missing")
    return len(chosen)


def up_to_negation(signs: Sequence[int]) -> tuple[int, ...]:
    return tuple(sign * signs[0] for sign in signs)


def rank_two_obstruction_bound(M: Matrix, rows: Any, columns: Any) -> int:
    """This submatrix, which has no free entry, has no embedding in the plane.

    Negate columns to make its first row all +. In the plane the points would then lie on an arc,
    which each row cuts at most once. The column farthest from the first would be an end of the
    arc, and the sets of rows on which each column differs from it would form a chain.
    """
    rows, columns = indices(rows, M.m), indices(columns, M.n)
    require(rows and columns, "the submatrix is empty")
    require(all(map(all, M.signs(rows, columns))), "the submatrix has a free entry")
    lines = (up_to_negation(column) for column in zip(*M.signs(rows, columns), strict=True))
    sets = [{i for i, sign in enumerate(line) if sign < 0} for line in lines]
    end = max(sets, key=lambda each: len(each ^ sets[0]))
    differences = sorted((each ^ end for each in sets), key=len)
    require(not all(a <= b for a, b in pairwise(differences)), "the submatrix is planar")
    return 3


def forster_bound(M: Matrix, rows: Any, columns: Any, witness: Any, factor: Any) -> int:
    """Forster: if S * W >= c > 0 on an m x n submatrix, its sign rank k is >= c sqrt(mn) / ||W||.

    For k >= 2 it is strictly more: in isotropic position the sum of |w.x| exceeds that of its
    squares, which is mn / k. If h entries are free, W is 0 on them and they take at most h of that
    sum, so c (mn / k - h) <= ||W|| sqrt(mn) (Razborov and Sherstov).
    """
    rows, columns = indices(rows, M.m), indices(columns, M.n)
    require(rows and columns, "the submatrix is empty")
    W = table(witness, len(rows), len(columns))
    pairs = [*zip(chain(*W), chain(*M.signs(rows, columns)), strict=True)]
    c = min((w * sign for w, sign in pairs if sign), default=0)
    require(c > 0, "the witness does not have the signs of the matrix")
    require(not any(w for w, sign in pairs if not sign), "a free entry has a weight")
    area, free, norm = len(pairs), sum(not sign for _, sign in pairs), squared_norm_bound(W, factor)
    if free:
        return math.ceil(Fraction(c * area, root_above(norm * area) + c * free))
    squared = Fraction(area * c * c, norm)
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
        require(all(signs), "a cell has a free entry")
        alternating += all(a != b for a, b in pairwise(signs))
        for k in range(len(cell)):
            faces[(*cell[:k], *cell[k + 1 :]), up_to_negation(signs[:k] + signs[k + 1 :])] += 1
    require(all(count % 2 == 0 for count in faces.values()), "the cells do not form a cycle")
    require(alternating % 2 == 1, "an even number of cells alternate")
    return len(cells[0])


def oriented_matroid_bound(
    M: Matrix, transposed: Any, rank: Any, rows: Any, columns: Any, symmetries: Any, exchanges: Any,
    circuits: Any, relations: Any, polynomials: Any, lemmas: Any,
) -> int:  # fmt: skip
    """No points in `rank` dimensions embed a submatrix, as their determinants can have no signs.

    Move the points a little, so that no determinant is 0. Variable v, from 1, says that the one on
    the v-th set of columns is positive. For columns a, b, c, d and a list X, always
    [acX][bdX] = [abX][cdX] + [adX][bcX] (Grassmann, Pluecker). So these clauses hold, in order:

    - One for each exchange: the terms on the right are not both positive with the left negative.
    - Two for each circuit: a row and rank + 1 columns. The determinants without one of them, with
      alternating signs, are a dependency, whose signs the row neither has nor negates (Cramer).
    - Eight for each relation. They make one more variable true if the terms on the right have one
      sign. Then the left side is larger in size than each.
    - One for each final polynomial: such inequalities, v for the first term on the right and -v
      for the second, with positive weights. Multiplied up they say 1 > 1, so one variable is false.
    """
    M = M.turned(transposed)
    rows, columns = indices(rows, M.m), indices(columns, M.n)
    require(type(rank) is int and 2 <= rank < (n := len(columns)), "the rank is out of range")
    require(n <= 32 and math.comb(n, rank) <= MAX_CELLS, "there are too many bases", Oversized)
    S, bases = [*M.signs(rows, columns)], [*combinations(range(n), rank)]
    numbers = {basis: v for v, basis in enumerate(bases, 1)}

    @cache
    def positive(*columns: int) -> int:
        """The literal which says that the determinant on these columns is positive."""
        swaps = sum(a > b for a, b in combinations(columns, 2))
        return numbers[tuple(sorted(indices(list(columns), n)))] * (-1 if swaps % 2 else 1)

    def factors(a: int, b: int, c: int, d: int, *X: int) -> list[int]:
        return [positive(*pair, *X) for pair in ((a, c), (b, d), (a, b), (c, d), (a, d), (b, c))]

    clauses = []
    for u, w, *where in pieces(exchanges, rank + 4):
        require(abs(u) == abs(w) == 1, "a sign is neither 1 nor -1")
        clauses.append([*map(mul, factors(*where), (-u, u, -1, -1, -w, -w))])
    for row, *where in pieces(circuits, rank + 2):
        signs = [S[i][j] for i in indices([row], len(S)) for j in indices(where, n)]
        require(all(signs), "a circuit has a free entry")
        minors = (positive(*where[:k], *where[k + 1 :]) * (-1) ** k for k in range(rank + 1))
        literals = [*map(mul, minors, signs)]
        clauses += literals, [-x for x in literals]
    ratios: dict[int, tuple[int, ...]] = {}  # the two determinants above, and the two below
    for v, relation in enumerate(pieces(relations, rank + 2), len(bases) + 1):
        ac, bd, *right = factors(*relation)
        ratios[v], ratios[-v] = (ac, bd, *right[:2]), (ac, bd, *right[2:])
        even = (each for each in product((1, -1), repeat=4) if math.prod(each) == 1)
        clauses += ([v, *map(mul, right, each)] for each in even)
    for inequalities, weights in list_pairs(polynomials):
        known = len(inequalities) == len(weights) and {*inequalities} <= ratios.keys()
        require(known and min(weights, default=0) > 0, "a final polynomial is malformed")
        exponents: Counter[int] = Counter()
        for v, weight in zip(inequalities, weights, strict=True):
            for literal, power in zip(ratios[v], (1, 1, -1, -1), strict=True):
                exponents[abs(literal)] += power * weight
        require(not any(exponents.values()), "a final polynomial does not cancel")
        clauses.append([-abs(v) for v in inequalities])

    def image(move: Sequence[int], literal: int) -> int:
        require(abs(literal) <= len(bases), "only a determinant has an image")
        moved = [move[j] for j in bases[abs(literal) - 1]]
        sign = 1 if literal * math.prod(moved) > 0 else -1
        return sign * positive(*(abs(k) - 1 for k in moved))

    check_refutation(
        clauses, lemmas, [partial(image, x) for x in read_symmetries(S, n, symmetries)]
    )
    return int(rank) + 1


def read_symmetries(S: list[tuple[int, ...]], n: int, value: Any) -> Iterator[tuple[int, ...]]:
    """Each puts column k in place j by listing k + 1 there, or its negation by -k - 1.

    If every row then still occurs, or its negation, the same move takes an embedding to another.
    """
    rows = {*S, *(tuple(-x for x in row) for row in S)}
    for move in pieces(value, n):
        order, signs = indices([abs(k) - 1 for k in move], n), [k // abs(k) for k in move]
        moved = (tuple(row[k] * sign for k, sign in zip(order, signs, strict=True)) for row in S)
        require(rows.issuperset(moved), "not a symmetry")
        yield move


def check_refutation(
    clauses: list[list[int]], lemmas: Any, symmetries: Sequence[Callable[[int], int]]
) -> None:
    """The clauses cannot all hold. Each lemma is one more, and the last is empty.

    A lemma is its hints, which are numbers of earlier clauses, from 1, and its literals. Suppose
    the literals false. Each hint then leaves one literal, which must be true, and the last none.

    Or the hints are -k and a clause, whose image under the k-th symmetry is the lemma. Every
    literal of that may be negated, since a reflection negates every determinant.
    """
    for hints, literals in list_pairs(lemmas):
        k = -hints.pop(0) if hints and hints[0] < 0 else 0
        known = hints and 0 < min(hints) <= max(hints) <= len(clauses) and k <= len(symmetries)
        require(known, "a hint is out of range")
        if k:
            moved = [*map(symmetries[k - 1], clauses[hints[0] - 1])]
            require({*literals} in ({*moved}, {-x for x in moved}), "a lemma is not an image")
        else:
            false = {*literals}
            for hint in hints:
                left = {*clauses[hint - 1]} - false
                require(len(left) <= 1, "a hint forces nothing")
                false.update(map(neg, left))
            require(not left, "a lemma does not follow")
        clauses.append(literals)
    require(clauses and not clauses[-1], "the refutation does not end with the empty clause")


def pieces(value: Any, size: int) -> Iterator[tuple[int, ...]]:
    """A flat list of integers, cut into pieces of this size."""
    flat = vector(value)
    require(len(flat) % size == 0, "an array has the wrong size")
    return (tuple(flat[k : k + size]) for k in range(0, len(flat), size))


def list_pairs(value: Any) -> Iterator[tuple[list[int], list[int]]]:
    """A flat list of integers, cut into pairs of lists that each end with a 0."""
    flat = vector(value)
    ends = [-1, *(k for k, x in enumerate(flat) if x == 0)]
    require(len(ends) % 2 == 1 and ends[-1] == len(flat) - 1, "a list does not end with 0")
    lists = (flat[start + 1 : end] for start, end in pairwise(ends))
    return zip(lists, lists, strict=True)


def elimination_bound(
    M: Matrix, transposed: Any, column: Any, pairs: Any, columns: Any, other: Any
) -> int:
    """Scale the normals of a pair of rows so that their products with the column's point are 1.

    Their difference is orthogonal to that point. Where the scaled rows differ, it has the sign of
    the first. So a matrix with only such entries embeds in one dimension less than this one.
    """
    M, (N, premise) = M.turned(transposed), proved_elsewhere(other)
    require(premise[:2] == ("sign_rank", ">=") and premise.value > 1, "nothing follows from it")
    columns = indices([column, *vector(columns, N.n)], M.n)
    for pair, row in zip(table(pairs, N.m, 2), N.signs(range(N.m), range(N.n)), strict=True):
        (a, *first), (b, *second) = M.signs(indices(pair, M.m), columns)
        entries = zip(row, first, second, strict=True)
        require(all(z == a * x == -b * y for z, x, y in entries if z), "an entry does not follow")
    return math.ceil(premise.value) + 1


def proved_elsewhere(other: Any) -> tuple[Matrix, Claim]:
    """Another matrix and the last of its claims, all of which are checked."""
    require(isinstance(other, dict) and other.keys() == {"matrix", "claims"}, "no other matrix")
    N = read_matrix(other["matrix"])
    return N, check_claims(N, other["claims"])[-1]


def lower_bound_by(
    rank_bound: Callable[..., int], M: Matrix, claim: Claim, **evidence: Any
) -> None:
    """With thresholds, d dimensions suffice exactly when d + 1 do without them for the matrix
    with an all-ones row appended, so the evidence then speaks of that matrix."""
    if claim.quantity == "affine_dimension":
        M = M.with_row(range(M.n))
    rank = rank_bound(M, **evidence)
    claim.follows_from(">=", sign_rank=rank, affine_dimension=rank - 1)


def check_reduction(
    M: Matrix, claim: Claim, other: Any, rows: Any, columns: Any, other_is_source: Any
) -> None:
    """Every fixed entry (i, j) of a source equals the entry (rows[i], columns[j]) of a target.

    So whatever solves the target solves the source, and whatever is hard about the source is hard
    about the target. One of the two is this matrix, and `other` proves the claim of the other one.
    """
    require(isinstance(other_is_source, bool), '"other_is_source" must be true or false')
    hard = QUANTITIES[claim.quantity]
    require(hard and (claim.relation == hard) == other_is_source, "the bound does not carry over")
    N, premise = proved_elsewhere(other)
    source, target = (N, M) if other_is_source else (M, N)
    rows, columns = vector(rows, source.m), vector(columns, source.n)
    rows, columns = indices(rows, target.m, repeats=1), indices(columns, target.n, repeats=1)
    origins = defaultdict(list)
    for j, image in enumerate(columns):
        origins[image].append(j)
    for i, row in enumerate(rows):
        (mine, rest), (theirs, their_rest) = source.listed(i), target.listed(row)
        seen = {*mine, *(j for image in theirs for j in origins[image])}
        pairs = [(mine.get(j, rest), theirs.get(columns[j], their_rest)) for j in seen]
        pairs += [(rest, their_rest)] * (len(seen) < source.n)
        require(all(a in (0, b) for a, b in pairs), f"row {i} differs from its image")
    require(premise.given == claim.given, "the other claim has other parameters")
    claim.follows_from(premise.relation, **{premise.quantity: premise.value})


# Inequalities


class Rule(NamedTuple):
    """`bound` takes the premise and the claim. By default a rule is for total matrices only."""

    bound: Callable[[Claim, Claim], int | Fraction]
    free_entries: bool = False


def same_value(premise: Claim, claim: Claim) -> Fraction:
    return premise.value


def perceptron_mistakes(premise: Claim, claim: Claim) -> int:
    """On the entries that are not free, the perceptron errs at most 1 / margin^2 times."""
    require(premise.value > 0, "the margin is not positive")
    return math.floor(1 / premise.value**2)


def perceptron_margin(premise: Claim, claim: Claim) -> Fraction:
    """Conversely margin^2 <= x, for x = 1 / mistakes, or 4 / mistakes with thresholds.

    A positive value is at least sqrt(x) exactly when it is at least x / value.
    """
    limit, both = 1 if claim.quantity == "margin" else 4, premise.value * claim.value
    return limit / max(both, Fraction(limit)) if claim.value > 0 else Fraction(1)


def mistakes_without_rectangle(premise: Claim, claim: Claim) -> int:
    """Guess 0 until t ones are seen, and then halve the s - 1 rows that can be left."""
    require(premise.value < 1, "nothing follows from the premise")
    s, t = premise.size
    return t + (s - 1).bit_length() - 1


def bits_to_send(premise: Claim, claim: Claim) -> int:
    """Paturi and Simon: c bits have 2^c transcripts, each a coordinate of an embedding. Points in
    d dimensions, moved into a simplex, are distributions over d + 1 messages."""
    messages = math.ceil(premise.value) + (premise.relation == "<=")
    return (max(messages, 1) - 1).bit_length()


def below_sign_rank(premise: Claim, claim: Claim) -> int:
    """In fewer dimensions there is no embedding."""
    return int(claim.given["dimension"] >= premise.value)


def one_dimension_more(premise: Claim, claim: Claim) -> int:
    """The margin is out of reach in so many dimensions, whatever else is asked."""
    require(premise.value < claim.given.get("margin", 0), "nothing follows from the premise")
    return int(premise.given["dimension"]) + 1


RULES = {
    # A shattered set is a mistake tree, and its points are independent.
    "vc_dimension >= gives mistake_bound >=": Rule(same_value, True),
    "vc_dimension >= gives sign_rank >=": Rule(same_value, True),
    "mistake_bound <= gives vc_dimension <=": Rule(same_value, True),
    "sign_rank <= gives vc_dimension <=": Rule(same_value, True),
    # A threshold may be 0, and is one more coordinate.
    "sign_rank <= gives affine_dimension <=": Rule(same_value, True),
    "sign_rank >= gives affine_dimension >=": Rule(
        lambda p, _: max(p.value, Fraction(1)) - 1, True
    ),
    "affine_dimension <= gives sign_rank <=": Rule(lambda p, _: p.value + 1, True),
    "affine_dimension >= gives sign_rank >=": Rule(same_value, True),
    "affine_margin <= gives margin <=": Rule(same_value, True),
    "margin >= gives affine_margin >=": Rule(same_value, True),
    # A further demand on an embedding only makes it harder to find.
    "margin <= gives margin_in_dimension <=": Rule(same_value, True),
    "affine_margin <= gives affine_margin_in_dimension <=": Rule(same_value, True),
    "sign_rank >= gives least_dimension >=": Rule(same_value, True),
    "affine_dimension >= gives least_affine_dimension >=": Rule(same_value, True),
    "sign_rank >= gives margin_in_dimension <=": Rule(below_sign_rank, True),
    "affine_dimension >= gives affine_margin_in_dimension <=": Rule(below_sign_rank, True),
    "margin_in_dimension <= gives least_dimension >=": Rule(one_dimension_more, True),
    "affine_margin_in_dimension <= gives least_affine_dimension >=": Rule(one_dimension_more, True),
    # A mixture of rectangles is an embedding. Conversely, by Grothendieck's inequality, the margin
    # is under twice some sum of y_i z_j P_ij S_ij with signs y and z, which is four rectangles.
    "margin <= gives discrepancy <=": Rule(same_value, True),
    "margin >= gives discrepancy >=": Rule(lambda p, _: p.value / 8, True),
    "margin >= gives mistake_bound <=": Rule(perceptron_mistakes, True),
    "mistake_bound >= gives margin <=": Rule(perceptron_margin, True),
    "mistake_bound >= gives affine_margin <=": Rule(perceptron_margin, True),
    "rectangles <= gives mistake_bound <=": Rule(mistakes_without_rectangle, True),
    "rectangles <= gives vc_dimension <=": Rule(mistakes_without_rectangle, True),
    "sign_rank >= gives communication_bits >=": Rule(bits_to_send, True),
    "sign_rank <= gives communication_bits <=": Rule(bits_to_send, True),
    "affine_dimension >= gives communication_bits >=": Rule(bits_to_send, True),
    "affine_dimension <= gives communication_bits <=": Rule(bits_to_send, True),
}


def check_inequality(M: Matrix, claim: Claim, premise: Claim) -> None:
    """The claim follows by one of the rules from a claim that is already proved."""
    step = f"{premise.quantity} {premise.relation} gives {claim.quantity} {claim.relation}"
    require(step in RULES, "the claim does not follow from the premise")
    require(RULES[step].free_entries or not M.others, "the rule does not hold with free entries")
    claim.follows_from(claim.relation, **{claim.quantity: RULES[step].bound(premise, claim)})


# Points


class Points(NamedTuple):
    """The n points are the rows of X over a scale. `signs` holds a label for each, or is empty."""

    X: list[list[int]]
    n: int
    d: int
    squared_scale: int
    signs: list[int]

    def margin_is(self, claim: Claim, quantity: str, relation: str, square: Fraction) -> None:
        """Accept a claim that is no stronger than the root of `square`, in the units of X."""
        squared = claim._replace(value=claim.value * abs(claim.value))
        squared.follows_from(relation, **{quantity: square / self.squared_scale})


def filled_table(value: Any) -> list[list[int]]:
    """A sparse table, with its zeros written out."""
    require(isinstance(value, dict), "expected a sparse table")
    n, d = vector(value.get("shape"), 2)
    require(n * d <= MAX_COORDINATES, "there are too many coordinates", Oversized)
    require(min(n, d) > 0, "there are no coordinates")
    return [[row.get(k, 0) for k in range(d)] for row in sparse_table(value, n)[1]]


def read_points(data: dict[str, Any]) -> Points:
    try:
        require(data.keys() == {"points", "scale", "signs"}, "a key is missing or unknown")
        X = filled_table(data["points"])
        (scale,), signs = vector(data["scale"], 1), vector(data["signs"], most=len(X))
        labelled = len(signs) in (0, len(X)) and {*signs} <= {-1, 1}
        require(scale > 0 and labelled, "the scale or a label is out of range")
    except Rejected as error:
        raise Malformed(f"the points cannot be read: {error}") from None
    return Points(X, len(X), len(X[0]), scale**2, signs)


def check_embedded_points(M: Matrix, claim: Claim, premise: Claim, evidence: Any) -> None:
    """In a file about a matrix, the points are those of its first lower bound on the margin, which
    must rest on an embedding. They are scaled so that the longest has the length 1."""
    require(claim.quantity == "set_adapted_dimension", "wrong kind of evidence")
    kind, points = premise.evidence["kind"], premise.evidence.get("points")
    require(kind in ("embedding", "sparse_embedding"), "the premise has no points")
    X = table(points, M.n) if kind == "embedding" else filled_table(points)
    require(radius := max((dot(x, x) for x in X), default=0), "every point is zero")
    check_evidence(Points(X, M.n, len(X[0]), radius, []), claim, evidence, [])


def check_trivial_margin(P: Points, claim: Claim) -> None:
    """No margin is negative, and more points than dimensions are not shattered."""
    if claim.relation == ">=":
        require(P.signs or claim.quantity != "hard_margin", "there are no labels")
        claim.follows_from(">=", shattering_margin=0, hard_margin=0)
    else:
        require(P.n > P.d, "the evidence proves less")
        claim.follows_from("<=", shattering_margin=0)


def check_separator(P: Points, claim: Claim, normal: Any) -> None:
    """The hard margin is the largest distance from the points of a hyperplane that separates them,
    or 0. A threshold goes halfway between the two classes, and through the origin it is 0."""
    w = vector(normal, P.d)
    require(P.signs and any(w), "there are no labels, or the normal is zero")
    scores = [y * dot(w, x) for x, y in zip(P.X, P.signs, strict=True)]
    gap = Fraction(min(scores))
    if claim.given.get("affine"):
        require({*P.signs} == {-1, 1}, "a threshold needs both labels")
        sides = ([s for s, y in zip(scores, P.signs, strict=True) if y == z] for z in (-1, 1))
        gap = Fraction(sum(map(min, sides)), 2)
    P.margin_is(claim, "hard_margin", ">=", max(gap, Fraction(0)) ** 2 / dot(w, w))


def check_combination(P: Points, claim: Claim, weights: Any) -> None:
    """If a unit normal w gives each point the sign of its weight a_i with the margin g, then
    g sum |a_i| <= w . sum a_i x_i <= |X'a|. A threshold cancels if the weights add up to 0."""
    a = vector(weights, P.n)
    require(any(a), "the weights are zero")
    quantity = "shattering_margin"
    if claim.quantity == "hard_margin":
        require(P.signs and min(map(mul, a, P.signs)) >= 0, "a weight has the wrong sign")
        require(not claim.given.get("affine") or sum(a) == 0, "the weights do not cancel")
        quantity = claim.quantity
    total = [dot(a, column) for column in zip(*P.X, strict=True)]
    P.margin_is(claim, quantity, "<=", Fraction(dot(total, total), sum(map(abs, a)) ** 2))


def check_gram_inverse(P: Points, claim: Claim, inverse: Any, shift: Any) -> None:
    """If Z Z' B = cI with c > 0, the normal Z'By gives the rows of Z the labels y with the margin
    sqrt(c / y'By). Every y with y_0 = 1 is tried, each differing from the last in one sign.

    Z is X without its last `shift` bits. Moving the points by r changes a margin by at most r.
    """
    require(P.n <= MAX_LABELLED, f"over {MAX_LABELLED} points have too many labellings", Oversized)
    B, (bits,) = table(inverse, P.n, P.n), indices(vector(shift, 1), 8 * MAX_WIDTH)
    Z, rests = ([[f(x, 2**bits) for x in row] for row in P.X] for f in (floordiv, mod))
    G = [[dot(x, z) for z in Z] for x in Z]
    c = dot(G[0], B[0])
    inverts = all(dot(x, b) == c * (i == j) for i, x in enumerate(G) for j, b in enumerate(B))
    require(c > 0 and inverts, "this is no multiple of the inverse of the Gram matrix")
    y = [1] * P.n
    largest = form = sum(map(sum, B))
    for step in range(1, 2 ** (P.n - 1)):
        i = (step & -step).bit_length()
        y[i] = -y[i]
        form += 4 * (y[i] * dot(B[i], y) - B[i][i])
        largest = max(largest, form)
    moved, scale = max(dot(x, x) for x in rests), math.isqrt(P.squared_scale)
    claim = claim._replace(value=claim.value + Fraction(moved and math.isqrt(moved) + 1, scale))
    P.margin_is(claim, "shattering_margin", ">=", Fraction(c * 4**bits, largest))


def check_spectrum(P: Points, claim: Claim, factors: Any, basis: Any) -> None:
    """Let Y be X with each row times its factor f_i, transposed if it is wide, and V the basis.

    The j-th eigenvalue of Y'Y is at least that of R = VY'YV' over the largest row sum of |VV'|
    (Ostrowski). R stays positive semidefinite when its diagonal is lowered by Gershgorin's sums,
    with any positive weights, so those lowered entries bound its eigenvalues from below.

    The least eigenvalue of diag(f) XX' diag(f), over |f|^2, is at most the squared shattering
    margin, which is the least 1 / y'(XX')^-1 y. And the largest squared distance to a subspace of
    dimension k is at least the mean under the weights f^2, so at least the sum of all but k
    eigenvalues over |f|^2. That refutes k if it exceeds k margin^2, and every smaller k with it.
    """
    f = vector(factors, P.n)
    Y: Any = [[factor * x for x in row] for factor, row in zip(f, P.X, strict=True)]
    Y = Y if P.n >= P.d else [*zip(*Y, strict=True)]
    V = basis_rows(basis, min(P.n, P.d))
    images = [*products(V, Y)]
    R = [*products(images, images)]
    sizes = [math.isqrt(row[j]) + 1 for j, row in enumerate(R)]
    divisor = dot(f, f) * max((sum(map(abs, row)) for row in products(V, V)), default=0)
    require(divisor, "the factors or the basis are zero")
    floors = sorted(
        max(0, 2 * row[j] + sum(-abs(x) * sizes[j] // s for x, s in zip(row, sizes, strict=True)))
        for j, row in enumerate(R)
    )[::-1]
    if claim.quantity == "shattering_margin":
        require(len(floors) == P.n, "the basis is too small")
        P.margin_is(claim, claim.quantity, ">=", Fraction(floors[-1], divisor))
    else:
        k, allowed = max(math.ceil(claim.value) - 1, 0), squared_margin(P, claim) * divisor
        require(k == 0 or sum(floors[k:]) > k * allowed, "the evidence proves less")
        claim.follows_from(">=", set_adapted_dimension=k + 1)


def check_subspace(P: Points, claim: Claim, basis: Any, unit: Any) -> None:
    """The set's adapted dimension is the least k >= 1 with every point within margin sqrt(k) of a
    k-dimensional subspace. V'Vx / unit^2 lies in the span of V, and all points in that of X."""
    V, (u,), k = basis_rows(basis, P.d), vector(unit, 1), math.floor(claim.value)
    require(u > 0 and k >= max(len(V), 1), "the unit or the dimension is too small")
    allowed = k * squared_margin(P, claim) * u**4
    if k < min(P.n, P.d):
        columns = [[v[j] for v in V] for j in range(P.d)]
        for x, image in zip(P.X, products([*products(P.X, V)], columns), strict=True):
            rest = [u * u * a - b for a, b in zip(x, image, strict=True)]
            require(dot(rest, rest) <= allowed, "a point is too far away")
    claim.follows_from("<=", set_adapted_dimension=k)


def basis_rows(value: Any, width: int) -> list[list[int]]:
    value = unpacked(value, width, width)
    require(isinstance(value, list) and len(value) <= width, "an array has the wrong size")
    return table(value, len(value), width)


def squared_margin(P: Points, claim: Claim) -> Fraction:
    require(claim.given.get("margin", 0) > 0, "the claim needs a positive margin")
    return Fraction(claim.given["margin"] ** 2 * P.squared_scale)


# Checking


class Kind(NamedTuple):
    """A kind of evidence. By default it is for total matrices only."""

    replay: Callable[..., None]
    fields: str
    free_entries: bool = False


def rank_kind(rank_bound: Callable[..., int], fields: str, free_entries: bool = False) -> Kind:
    return Kind(partial(lower_bound_by, rank_bound), fields, free_entries)


CHECKS = {
    "trivial": Kind(check_trivial, "", True),
    "embedding": Kind(check_embedding, "points normals thresholds", True),
    "sparse_embedding": Kind(check_sparse_embedding, "points normals thresholds", True),
    "exported": Kind(check_exported, "points normals thresholds denominator", True),
    "packing": Kind(check_packing, "rows transposed", True),
    "sign_changes": Kind(check_sign_changes, "order transposed", True),
    "shattered": Kind(check_shattered, "columns", True),
    "mistake_tree": Kind(check_mistake_tree, "columns", True),
    "rectangle": Kind(check_rectangle, "rows columns", True),
    "rectangle_free": Kind(check_rectangle_free, "automorphisms", True),
    "search": Kind(check_search, "automorphisms", True),
    "counting": Kind(check_counting, "cases", True),
    "margin_dual": Kind(
        check_margin_dual, "rows columns weights row_weights column_weights factor", True
    ),
    "factorization": Kind(check_factorization, "points normals denominator", True),
    "gamma2_dual": Kind(
        check_gamma2_dual, "rows columns weights row_weights column_weights factor", True
    ),
    "distribution": Kind(check_distribution, "rows columns weights transposed", True),
    "rectangle_mixture": Kind(check_rectangle_mixture, "weights rows columns", True),
    "antipodal": rank_kind(antipodal_bound, "columns transposed", True),
    "rank_two_obstruction": rank_kind(rank_two_obstruction_bound, "rows columns", True),
    "forster": rank_kind(forster_bound, "rows columns witness factor", True),
    "parity_cycle": rank_kind(parity_cycle_bound, "columns cells rows transposed", True),
    "oriented_matroid": rank_kind(
        oriented_matroid_bound,
        "transposed rank rows columns symmetries exchanges circuits relations polynomials lemmas",
        True,
    ),
    "elimination": rank_kind(elimination_bound, "transposed column pairs columns other", True),
    "reduction": Kind(check_reduction, "other rows columns other_is_source", True),
    "embedded_points": Kind(check_embedded_points, "premise evidence", True),
    "inequality": Kind(check_inequality, "premise", True),
}
POINT_CHECKS = {
    "trivial": Kind(check_trivial_margin, ""),
    "separator": Kind(check_separator, "normal"),
    "combination": Kind(check_combination, "weights"),
    "gram_inverse": Kind(check_gram_inverse, "inverse shift"),
    "spectrum": Kind(check_spectrum, "factors basis"),
    "subspace": Kind(check_subspace, "basis unit"),
}


def check_evidence(M: Matrix | Points, claim: Claim, evidence: Any, proved: list[Claim]) -> None:
    checks = CHECKS if isinstance(M, Matrix) else POINT_CHECKS
    require(claim.quantity in QUANTITIES or checks is POINT_CHECKS, "unknown quantity")
    require(isinstance(evidence, dict) and isinstance(evidence.get("kind"), str), "no evidence")
    require(evidence["kind"] in checks, "unknown kind of evidence")
    kind, fields = checks[evidence["kind"]], {k: x for k, x in evidence.items() if k != "kind"}
    require(fields.keys() == set(kind.fields.split()), "the evidence has the wrong fields")
    is_partial = isinstance(M, Matrix) and M.others
    require(kind.free_entries or not is_partial, "this evidence does not hold with free entries")
    if "premise" in fields:
        fields["premise"] = proved[indices([fields["premise"]], len(proved))[0]]
    if evidence["kind"] == "embedded_points":
        first = next((each for each in proved if each[:2] == ("margin", ">=")), None)
        require(fields["premise"] is first, "the premise is not the first margin that is attained")
    kind.replay(M, claim, **fields)


def check_claims(M: Matrix | Points, claims: Any) -> list[Claim]:
    require(isinstance(claims, list) and claims, "there is no claim that can be checked")
    proved: list[Claim] = []
    for number, data in enumerate(claims):
        try:
            claim = read_statement(data)
            check_evidence(M, claim, data.get("evidence"), proved)
            proved.append(claim._replace(evidence=data["evidence"]))
        except Rejected as error:
            raise Rejected(f"claim {number} is not proved: {error}") from None
    return proved


def check(document: dict[str, Any]) -> list[Claim]:
    """Replay every claim of a document that `read_document` has accepted."""
    require(document["claims"], "the certificate makes no claim that can be checked")
    subject = document["matrix"]
    read = read_points if isinstance(subject, dict) and "points" in subject else read_matrix
    return check_claims(read(subject), document["claims"])


def main() -> int:
    parser = argparse.ArgumentParser(description="Check an embedlab certificate exactly.")
    parser.add_argument("file")
    parser.add_argument("--time-limit", type=float, default=math.inf, metavar="SECONDS")
    options = parser.parse_args()
    if not options.time_limit >= 0:
        parser.error("--time-limit cannot be negative")
    try:
        if options.time_limit < 10**6:  # The check runs in a second process, which can be ended.
            command = [sys.executable, "-I", "-S", __file__, "--", options.file]
            code = subprocess.run(command, timeout=options.time_limit, check=False).returncode
            return code if code in (0, 1, 2) else 4
        document = read_document(options.file)
        for claim in check(document):
            print(f"proved: {claim}")
        for data in document.get("unchecked", []):
            print(f"not checked: {read_statement(data)}")
    except subprocess.TimeoutExpired:
        print("checker: time ran out", file=sys.stderr)
        return 3
    except (Rejected, Malformed, OSError) as error:
        print(f"checker: {error}", file=sys.stderr)
        return 1 if isinstance(error, Rejected) else 2
    except Exception:
        traceback.print_exc()
        return 4
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError:  # A complaint could not be printed, which must not look like a verdict.
        sys.exit(4)
