"""Upper bounds on z(m, n, s, t), by counting in integers."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from math import comb

from ...core.budget import Budget

# The table of smaller cases is filled up to this many cells.
_TABLE_CELLS = 40_000
# Degree sequences are examined up to this many rows plus columns, which also bounds the recursion.
_SEQUENCE_LINES = 100
# Steps allowed for listing the degree sequences of one case, and of all the smaller cases together.
_STEPS_EACH = 3_000
_STEPS_IN_ALL = 300_000


def roman_bound(m: int, n: int, s: int, t: int) -> int:
    """Roman's bound at its best parameter, for s <= m and t <= n.

    Every s rows share at most t - 1 columns, so the column degrees d satisfy
    sum C(d, s) <= (t - 1) C(m, s), and by convexity nearly equal degrees hold the most ones.
    Replacing C(d, s) by a power gives the weaker bound of Kovari, Sos and Turan.
    """
    return min(_most_ones(m, n, s, t), _most_ones(n, m, t, s))


def _most_ones(m: int, n: int, s: int, t: int) -> int:
    room = (t - 1) * comb(m, s)
    degree = bisect_right(range(m), room, key=lambda d: n * comb(d, s)) - 1
    return n * degree + (room - n * comb(degree, s)) // comb(degree, s - 1)


def sharpened_bound(m: int, n: int, s: int, t: int, budget: Budget) -> tuple[int, str]:
    """The least upper bound that the smaller cases give, and the argument that ends its proof."""
    if m * n > _TABLE_CELLS:
        return roman_bound(m, n, s, t), "Roman's bound"
    table = _Table(budget)
    for rows in range(s, m + 1):
        for columns in range(t, n + 1):
            if (rows, columns) == (m, n):
                table.steps = _STEPS_IN_ALL
            table.bound(rows, columns, s, t)
    bound = table.bound(m, n, s, t)
    if bound == roman_bound(m, n, s, t):
        return bound, "Roman's bound"
    return bound, "row deletion" if bound == table.by_deletion(m, n, s, t) else "degree sequences"


class _OutOfSteps(Exception):
    """There are too many degree sequences to rule them all out."""


class _Table:
    """Upper bounds for every size and rectangle, each resting on smaller ones."""

    def __init__(self, budget: Budget) -> None:
        self.steps = _STEPS_IN_ALL
        self._budget = budget
        # The last of the time finishes the table by row deletion alone.
        self._reserve = budget.remaining / 4
        self._known: dict[tuple[int, int, int, int], int] = {}

    def bound(self, m: int, n: int, s: int, t: int) -> int:
        if m < s or n < t:
            return m * n
        if min(s, t) == 1:
            return m * (t - 1) + n * (s - 1)
        key = min((m, n, s, t), (n, m, t, s))
        if key not in self._known:
            self._budget.check()
            ones = min(roman_bound(*key), self.by_deletion(*key))
            while m + n <= _SEQUENCE_LINES and self._affordable() and self._impossible(ones, *key):
                ones -= 1
            self._known[key] = ones
        return self._known[key]

    def _affordable(self) -> bool:
        return self.steps > 0 and self._budget.remaining >= self._reserve

    def by_deletion(self, m: int, n: int, s: int, t: int) -> int:
        """The emptiest row holds at most its share of the ones, and so does the emptiest column."""
        without_row, without_column = self.bound(m - 1, n, s, t), self.bound(m, n - 1, s, t)
        return min(m * without_row // (m - 1), n * without_column // (n - 1))

    def _impossible(self, ones: int, m: int, n: int, s: int, t: int) -> bool:
        """Whether no pair of row and column degree sequences can belong to so many ones.

        Add up, over the rows, the ones in the columns that each row meets. The total is the sum of
        the squared column degrees, and it is at most the rows' reach. Likewise transposed.
        """
        sides = self._profiles(ones, m, n, s, t), self._profiles(ones, n, m, t, s)
        squares, reach = [ones**2 + 1] * 2, [0, 0]
        try:
            for pair in zip_longest(*sides):
                for side, profile in enumerate(pair):
                    if profile is not None:
                        squares[side] = min(squares[side], profile[0])
                        reach[side] = max(reach[side], profile[1])
                if 0 in reach:
                    return True
                if squares[0] <= reach[1] and squares[1] <= reach[0]:
                    return False
        except _OutOfSteps:
            return False
        return True

    def _profiles(self, ones: int, m: int, n: int, s: int, t: int) -> Iterator[tuple[int, int]]:
        """The sum of squares and the reach of each possible sequence of column degrees."""

        def reach(degree: int) -> int:
            # Without a column, the rows that it meets hold no s x (t - 1) rectangle.
            return degree + self.bound(degree, n - 1, s, t - 1)

        longest_row = -(-ones // m)
        for degrees in self._sequences(ones, m, n, s, t):
            if (
                reach(degrees[0]) + self.bound(m - degrees[0], n - 1, s, t) >= ones
                and sum(degrees[-longest_row:]) - longest_row
                <= self.bound(m - 1, longest_row, s - 1, t)
                and _fits_every_subset(Counter(degrees), m, s, t)
            ):
                yield sum(d * d for d in degrees), sum(map(reach, degrees))

    def _sequences(self, ones: int, m: int, n: int, s: int, t: int) -> Iterator[tuple[int, ...]]:
        """The falling column degrees that pass Roman's count, and the table on every prefix."""
        stack: list[tuple[tuple[int, ...], int, int]] = [((), ones, (t - 1) * comb(m, s))]
        for _ in range(_STEPS_EACH):
            if not stack:
                return
            self.steps -= 1
            prefix, left, room = stack.pop()
            later = n - len(prefix) - 1
            if later < 0:
                yield prefix
                continue
            most = min(prefix[-1] if prefix else m, left)
            if later:
                most = min(most, self.bound(m, len(prefix) + 1, s, t) - (ones - left))
            for degree in range(most, -(-left // (later + 1)) - 1, -1):
                level, extra = divmod(left - degree, max(later, 1))
                rest = room - comb(degree, s)
                if later * comb(level, s) + extra * comb(level, s - 1) <= rest:
                    stack.append(((*prefix, degree), left - degree, rest))
        raise _OutOfSteps


def _fits_every_subset(degrees: Counter[int], m: int, s: int, t: int) -> bool:
    """Roman's count on the columns through each set of fewer than s rows, rounded before summing.

    A column of degree d through v given rows uses C(d - v, s - v) of their room. Dividing by the
    cost of one kind of column and applying mixed-integer rounding shows that room is wasted.
    """
    for size in range(1, s):
        room = (t - 1) * comb(m - size, s - size)
        costs = {d: comb(d - size, s - size) for d in degrees if d >= s}
        for unit in costs.values():
            fitting, waste = divmod(room, unit)
            used = sum(
                degrees[d]
                * comb(d, size)
                * (cost // unit * (unit - waste) + max(0, cost % unit - waste))
                for d, cost in costs.items()
            )
            if used > comb(m, size) * fitting * (unit - waste):
                return False
    return True
