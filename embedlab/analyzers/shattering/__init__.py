"""The largest margin with which unit normals give a set of points every labelling."""

from .margin import shattering_margin, shattering_separator

__all__ = ["shattering_margin", "shattering_separator"]
