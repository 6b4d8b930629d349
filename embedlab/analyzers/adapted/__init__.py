"""The adapted dimension of a distribution and of a set, and the fat-shattering bound."""

from .dimension import adapted_chain, adapted_dimension, fat_shattering_bound, set_adapted_dimension

__all__ = ["adapted_chain", "adapted_dimension", "fat_shattering_bound", "set_adapted_dimension"]
