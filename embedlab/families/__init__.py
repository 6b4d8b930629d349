"""Named concept classes, and explicit embeddings of three of them.

Rows are concepts and columns are points. A size that cannot be stored is refused at once, with
`TooLargeError`.
"""

from ._cube import disjointness, hamming_balls, inner_product
from ._formulas import decision_lists, decision_lists_embedding, monomials, monomials_embedding
from ._random import random_class
from ._sets import initial_segments, initial_segments_embedding, intervals, singletons, subsets

__all__ = [
    "decision_lists",
    "decision_lists_embedding",
    "disjointness",
    "hamming_balls",
    "initial_segments",
    "initial_segments_embedding",
    "inner_product",
    "intervals",
    "monomials",
    "monomials_embedding",
    "random_class",
    "singletons",
    "subsets",
]
