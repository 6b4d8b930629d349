"""What one cell is: a number, a Boolean entry, a name, or a slip of the finger."""

from __future__ import annotations

import difflib
import math
import re
from collections.abc import Collection

_WORDS = {"true": 1.0, "false": 0.0, "+": 1.0, "-": -1.0, "\N{MINUS SIGN}": -1.0}
PLAIN_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_NUMBER = re.compile(r"[-+\u2212]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_LEADING_ZERO = re.compile(r"\W?0\d")
_LOOKS_NUMERIC = re.compile(r"[\d\WoOlI_]++|[-+]?\d[\d.,]*+[^\d\s]?[\d.,]*+")
_ID_NAME = re.compile(
    r"|#|id|idx|index|key|name|row|concept|no\.?|unnamed: 0"
    r"|.*[ _.-]id|id[ _.-].*|(?-i:.*[a-z]I[dD])",
    re.IGNORECASE,
)
MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"})


def number(cell: str) -> float | None:
    """The value of a number, written with a decimal point or a decimal comma."""
    if not _NUMBER.fullmatch(cell):
        return None
    return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))


def value(cell: str) -> float | None:
    """The value of a cell of a matrix. ``01`` has none: it is two entries run together."""
    if _LEADING_ZERO.match(cell):
        return None
    return _WORDS.get(cell.lower(), number(cell))


def whole(cell: str) -> int | None:
    """The value of a whole number that is not negative, also as ``3.0`` or ``3e+00``."""
    if cell.isascii() and cell.isdigit():
        return int(cell) if len(cell) <= 100 else None
    found = None if "," in cell else number(cell)
    if found is None or not 0 <= found < 2**53 or found != math.floor(found):
        return None
    return int(found)


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_value(cell: str) -> bool:
    return is_number(cell) or cell.lower() in _WORDS


def is_entry(cell: str) -> bool:
    return value(cell) in (-1, 0, 1)


def is_name(cell: str) -> bool:
    """Whether this is text that nobody would have typed in trying to type a value."""
    folded = cell.lower()
    if folded in MISSING or folded in ("inf", "-inf", "yes") or _LOOKS_NUMERIC.fullmatch(cell):
        return False
    near_truth = len(cell) <= 6 and is_close(folded, ("true", "false"))
    return not (near_truth or is_number(cell))


def is_word(cell: str) -> bool:
    """Whether this is a name with two letters in a row, as in prose."""
    return re.search(r"[^\W\d_]{2}", cell) is not None and is_name(cell)


def is_close(text: str, others: Collection[str]) -> bool:
    """Whether `text` is one of `others`, give or take a slip."""
    return bool(difflib.get_close_matches(text, others, n=1, cutoff=0.75))


def names_an_id(cell: str) -> bool:
    """Whether this heads a column of row names. Data frames leave that heading empty."""
    return _ID_NAME.fullmatch(cell) is not None


def is_counting(cells: Collection[str]) -> bool:
    """Whether these are 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(all(cell == str(i) for i, cell in enumerate(cells, first)) for first in (0, 1))


def are_ids(cells: Collection[str]) -> bool:
    """Whether these numbers name rows or columns. One odd number is a slip, so it takes two."""
    odd = sum(re.search("[2-9]", cell) is not None for cell in cells)
    if odd < 2 or len(set(cells)) < len(cells) or None in map(whole, cells):
        return False
    return is_counting(cells) or (len(cells) > 2 and not any(map(is_entry, cells)))


def are_names(cells: Collection[str]) -> bool:
    """Whether these are labels: no value among them, and too unlike values to be slips."""
    distinct = set(cells)
    if any(map(is_value, distinct)):
        return False
    return len(distinct - MISSING) >= 3 or any(map(is_name, distinct))
