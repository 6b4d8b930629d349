"""Zarankiewicz numbers: the most ones that a matrix can hold without a rectangle."""

from .bracket import zarankiewicz

__all__ = ["zarankiewicz"]
