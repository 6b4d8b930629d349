"""Telling the lines around the data from data with a slip in it.

A line is passed over only when it could not be a damaged row. Anything in between is refused.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from ..core.errors import InputError
from .cells import Row, cut
from .source import Source, fault, shown
from .tokens import is_number, is_value, is_word

_TOKEN = re.compile(r'[^\s,;|"]+')
_RULE = re.compile(r"\s*([=*~_])\1{2,}\s*")


def is_title(row: Row, values: int, is_datum: Callable[[str], bool] = is_number) -> bool:
    """Whether `row` is prose rather than a damaged row of so many `values`."""
    if _RULE.fullmatch(row.text):
        return True
    tokens = _TOKEN.findall(row.text)
    found = sum(map(is_datum, tokens))
    if not tokens or found >= max(1, values - 1) or 2 * found > len(tokens):
        return False
    if sum(map(row.text.count, "01+-")) * 2 > sum(map(len, tokens)):
        return False
    return any(map(is_word, tokens)) and not (found and is_datum(tokens[0]))


def not_a_title(row: Row) -> InputError:
    return fault(
        row.number,
        f"{shown(row.text)} is neither like the data below it nor clearly a title; correct it, "
        "start it with # if it is a title, or pass header=True if it is the header",
    )


def check_titles(
    rows: Iterable[Row], values: int, is_datum: Callable[[str], bool] = is_number
) -> None:
    for row in rows:
        if not is_title(row, values, is_datum):
            raise not_a_title(row)


def check_comments(source: Source, separator: str, model: Row) -> None:
    """Refuse a comment that may be a row like `model` whose first cell is ``#7`` or ``#N/A``."""
    pattern = [is_value(cell) for cell in model.filled]
    for line in source.comments:
        if line.text[1:2].isspace() or '"' in line.text or not any(pattern[1:]):
            continue
        first, *rest = next(cut([line], separator)).filled
        struck_out = pattern[0] and is_value(first.lstrip("#%/"))
        if list(map(is_value, rest)) == pattern[1:] and not struck_out:
            raise fault(
                line.number,
                f"this is either a comment or a row that starts with {shown(first)}; put a "
                f"space after the {first[0]} of a comment, or quotation marks around a label",
            )


def check_no_totals(last: Row) -> None:
    if last.cells[0].lower().rstrip(":") in ("total", "totals", "grand total", "sum"):
        raise fault(last.number, "this looks like a row of totals; delete it, or rename the row")
