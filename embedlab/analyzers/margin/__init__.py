"""The largest margin that any embedding of a class can have."""

from .optimal import margin_bounds, optimal_margin

__all__ = ["margin_bounds", "optimal_margin"]
