"""The fields of each kind of evidence, which tell how it is saved and loaded.

Evidence is a `Record` with a `kind` and these fields. `checker.py` says what each kind proves.
"""

from __future__ import annotations

from enum import Enum, auto

from .record import Record


class Field(Enum):
    ARRAY = auto()  # integers in one or two dimensions
    SPARSE = auto()  # a SciPy sparse array of integers
    RAGGED = auto()  # lists of any lengths and depth, of arrays
    PLAIN = auto()  # a flag, a word or an integer
    CLAIM = auto()  # an earlier claim about the same matrix
    EVIDENCE = auto()  # of another kind
    ELSEWHERE = auto()  # Record(matrix=..., claim=...): a claim about another class


def _fields(arrays: str = "", **others: Field) -> dict[str, Field]:
    return dict.fromkeys(arrays.split(), Field.ARRAY) | others


FIELDS = {
    "trivial": _fields(),
    "separator": _fields("normal"),
    "combination": _fields("weights"),
    "gram_inverse": _fields("inverse shift"),
    "spectrum": _fields("factors basis"),
    "subspace": _fields("basis unit"),
    "embedded_points": _fields(premise=Field.CLAIM, evidence=Field.EVIDENCE),
    "inequality": _fields(premise=Field.CLAIM),
    "reduction": _fields("rows columns", other=Field.ELSEWHERE, other_is_source=Field.PLAIN),
    "embedding": _fields("points normals thresholds"),
    "sparse_embedding": _fields("thresholds", points=Field.SPARSE, normals=Field.SPARSE),
    "exported": _fields("points normals thresholds", denominator=Field.PLAIN),
    "packing": _fields("rows", transposed=Field.PLAIN),
    "sign_changes": _fields("order", transposed=Field.PLAIN),
    "shattered": _fields("columns"),
    "mistake_tree": _fields("columns"),
    "rectangle": _fields("rows columns"),
    "rectangle_free": _fields(automorphisms=Field.RAGGED),
    "search": _fields(automorphisms=Field.RAGGED),
    "counting": _fields("cases"),
    "margin_dual": _fields("rows columns weights row_weights column_weights factor"),
    "factorization": _fields("points normals", denominator=Field.PLAIN),
    "gamma2_dual": _fields("rows columns weights row_weights column_weights factor"),
    "distribution": _fields("rows columns weights", transposed=Field.PLAIN),
    "rectangle_mixture": _fields("weights rows columns"),
    "antipodal": _fields("columns", transposed=Field.PLAIN),
    "rank_two_obstruction": _fields("rows columns"),
    "forster": _fields("rows columns witness factor"),
    "oriented_matroid": _fields(
        "rows columns symmetries exchanges circuits relations polynomials lemmas",
        transposed=Field.PLAIN,
        rank=Field.PLAIN,
    ),
    "elimination": _fields(
        "pairs columns", transposed=Field.PLAIN, column=Field.PLAIN, other=Field.ELSEWHERE
    ),
    "parity_cycle": _fields("columns cells rows", transposed=Field.PLAIN),
}

# Follows from the numbers of distinct rows and columns alone.
TRIVIAL = Record(kind="trivial")
