"""The largest margin of one labelling of given points."""

from .bracket import max_margin

__all__ = ["max_margin"]
