"""Rows in brackets, as NumPy, Sage, Python, Mathematica, GAP and MATLAB print them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..cells import SPACE, Row, cut
from ..lines import Line, fault, shown
from .text import usual_width
from .titles import check_titles

_PREFIX = r"\s*(?:\w+\s*:?=\s*)?(?:[\w.]+\((?:\w+,\s*)?(?=\[))?"
_OPENS = re.compile(_PREFIX + r"(?=[\[{(])")
_CLOSES = re.compile(r"[\]})][,;]*\s*$")
_SUFFIX = re.compile(r"(?:,\s*(?:shape=\([\d, ]*\)|dtype=[\w.']+))*\)[\s,;]*$")
_PIECE = re.compile(r"[\[\]{}()]|[^\[\]{}()]+")
_CELL = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,|]+)""")
_PYTHON_SET = re.compile(r"\b(?:frozen)?set\((?:\{([^{}]*)\})?\)")
_EMPTY_CELL = re.compile(r"(?:^|,)\s*,")
_BETWEEN = ",; \t\n"


def bracketed(lines: Sequence[Line]) -> list[Row] | None:
    """The rows inside the brackets, below any title; or None if the lines are not in brackets."""
    if not _CLOSES.search(last_text(lines)[-200:]):
        return None
    lines = [Line(number, _PYTHON_SET.sub(r"{\1}", text)) for number, text in lines]
    start = next((i for i, line in enumerate(lines) if _opens(line.text)), None)
    if start is None:
        return None
    body = [line.text for line in lines[start:]]
    opening = _OPENS.match(body[0])
    assert opening is not None
    body[0] = body[0][opening.end() :]
    text = "\n".join(body)
    if "(" in opening[0]:
        text = text[:-200] + _SUFFIX.sub("", text[-200:])
    rows = _rows(text, [line.number for line in lines[start:]])
    for line in lines[:start]:
        check_paired(*line)
    check_titles(cut(lines[:start], SPACE), usual_width(rows))
    return rows


def last_text(lines: Sequence[Line]) -> str:
    """The last line that is not an empty row of a spreadsheet."""
    return next((line.text for line in reversed(lines) if line.text.strip(_BETWEEN)), "")


def check_paired(line: int, text: str) -> None:
    """Refuse a row that has lost a bracket, which would otherwise pass for a name or a title."""
    if text.count("{") != text.count("}") or text.count("[") != text.count("]"):
        raise fault(line, f"a bracket in {shown(text)} has no partner; add it")


def _opens(text: str) -> bool:
    """Whether the brackets start here, rather than in a title such as ``(a) The plane``."""
    return bool(_OPENS.match(text)) and not re.search(r"[\]})]\s*[^\W\d]{2}", text)


def _rows(text: str, numbers: list[int]) -> list[Row]:
    """The contents of the innermost brackets, which must all lie at one depth."""
    groups: list[tuple[int, str]] = []
    depth = line = opened = deepest = 0
    inside: str | None = None
    for piece in _PIECE.findall(text):
        closes = piece in "]})"
        if piece in "[{(" or (closes and inside is None):
            _check_blank(inside or "", numbers[line])
            if deepest == 2 and not depth and not closes:
                raise fault(numbers[line], "a second matrix starts here; keep one")
            depth += -1 if closes else 1
            inside, opened = (None if closes else ""), line
        elif closes:
            if depth != (deepest := deepest or depth):
                raise fault(numbers[line], "the brackets do not match; add the missing one")
            groups.append((opened, inside or ""))
            depth, inside = depth - 1, None
        elif inside is None:
            _check_blank(piece, numbers[line + piece[: -len(piece.lstrip(", \n"))].count("\n")])
        else:
            inside = piece
        if not 0 <= depth <= 2:
            raise fault(numbers[line], "the brackets do not enclose a list of rows; correct them")
        line += piece.count("\n")
    if depth:
        raise fault(numbers[-1], "a bracket is not closed; is the file cut short?")
    if len(groups) == deepest == 1:
        groups = [
            (index, part)
            for index, whole_line in enumerate(groups[0][1].split("\n"))
            for part in whole_line.split(";")
            if part.strip()
        ] or groups
    return [Row(numbers[k], inside, _cells(inside, numbers[k])) for k, inside in groups]


def _check_blank(text: str, line: int) -> None:
    _check_complete(text, line)
    if stray := text.strip(_BETWEEN):
        raise fault(line, f"{shown(stray)} is outside the rows; remove it")


def _cells(text: str, line: int) -> list[str]:
    _check_complete(text, line)
    if _EMPTY_CELL.search(text):
        raise fault(line, "a cell is empty; fill it in")
    return ["".join(parts) for parts in _CELL.findall(text)]


def _check_complete(text: str, line: int) -> None:
    if "..." in text:
        raise fault(line, "'...' stands for entries that were not printed; use numpy.save")
