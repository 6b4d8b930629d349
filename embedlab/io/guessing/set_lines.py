"""Lines that are not one set each: a line of sizes, and sets that run over several lines."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, chain

from ..cells import Row
from ..lines import fault, shown, warn
from ..tokens import whole
from .text import sample
from .titles import header_or_data


def has_size_line(rows: list[Row], set_size: int | None) -> bool:
    """Whether the first line counts the sets and points, as in ``27 117``, and is not a set."""
    first, *rest = rows
    is_bracketed = first.text.lstrip('"').startswith(("[", "{", "("))
    if is_bracketed or not 0 < len(first.cells) <= 3 or len(rest) < 2:
        return False
    stated = [whole(cell) or 0 for cell in first.cells]
    points = {whole(cell) or 0 for cell in set(chain.from_iterable(row.cells for row in rest))} or {
        0
    }
    point_counts = {len(points), max(points), max(points) + 1}
    sizes = {set_size} if set_size else {len(row.cells) for row in rest}
    count = sum(len(row.cells) for row in rest) // set_size if set_size else len(rest)
    others = list(stated)
    if count in others:
        others.remove(count)
    if len(stated) == 1:
        fits = stated[0] in {count, *point_counts}
    else:
        fits = count in stated and bool(point_counts & set(others))
        fits = fits and set(others) <= point_counts | sizes
    unlike_the_rest = len(sizes) == 1 and len(stated) not in sizes
    beyond_the_rest = max(stated) > max(points)
    if fits and unlike_the_rest and (beyond_the_rest or len(rest) > 5):
        return True
    if fits:
        doubtful = beyond_the_rest or unlike_the_rest or len(rest) > 5
    else:
        doubtful = unlike_the_rest and max(stated) >= max(points) and len(rest) > 2
    if doubtful or (fits and len(stated) > 1):
        error = header_or_data(
            first,
            f"{shown(first.text)} may be a set or a line of sizes ({count} sets on {len(points)} "
            "points follow)",
        )
        if doubtful:
            raise error
        warn(None, f"{error}, as is done now")
    return False


def check_stated_count(head: Row, count: int) -> None:
    """Warn of a header of sizes of which none is the number of sets."""
    sizes = [whole(cell) or 0 for cell in head.filled]
    if 2 <= len(sizes) <= 3 and min(sizes) > 1 and count not in sizes:
        warn(head.number, f"none of these sizes counts the {count:,} sets; is the file cut short?")


def check_not_wrapped(rows: list[Row]) -> None:
    # Looking at both ends finds the pattern even if a slip breaks it at one of them.
    for end in (rows[:60], sample(rows)[::-1]):
        if size := _wrapped_size(end):
            raise fault(
                rows[0].number,
                f"the sets seem to run over several lines, with {size} points each; pass "
                f"set_size={size}, or put each line in braces if it is a set by itself",
            )


def _wrapped_size(rows: Sequence[Row]) -> int | None:
    """The size of the sets, if long lines of unlike form add up to it time and again."""
    widths = [len(row.cells) for row in rows]
    if max(widths) < 5:
        return None
    ends = list(accumulate(widths))
    for size in ends[1:12]:
        stops = [i + 1 for i, end in enumerate(ends) if end % size == 0][:5]
        groups = [rows[a:b] for a, b in zip([0, *stops], stops, strict=False)]
        if len(groups) >= max(2, min(5, ends[-1] // size)) and all(
            _is_one_set(group, size) for group in groups
        ):
            return size
    return None


def _is_one_set(group: Sequence[Row], size: int) -> bool:
    first, *rest = sorted(group, key=lambda row: row.number)
    points = [cell for row in group for cell in row.cells]
    if not rest or not len(set(points)) == len(points) == size:
        return False
    indented = not first.text[0].isspace() and all(row.text[0].isspace() for row in rest)
    return indented or len(rest[-1].cells) < len(first.cells)
