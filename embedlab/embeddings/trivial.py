"""The embedding that every class has."""

from __future__ import annotations

import numpy as np

from ..core.concept_class import ClassLike, as_class
from ..core.embedding import Embedding
from ..core.limits import require_embedding_size


def trivial_embedding(C: ClassLike) -> Embedding:
    """Give each distinct column a coordinate of its own, or each distinct row if they are fewer.

    With d coordinates the margin is 1 / sqrt(d) (Ben-David, Eiron and Simon, section 1).

    Examples
    --------
    >>> E = el.trivial_embedding(el.projective_plane(2))
    >>> E.dimension, round(E.margin**-2)
    (7, 7)
    """
    C = as_class(C)
    rows, row_kinds = C._store.distinct_rows()
    columns, column_kinds = C._store.transposed().distinct_rows()
    dimension = min(len(rows), len(columns))
    require_embedding_size(*C.shape, dimension)
    axes = np.eye(dimension, dtype=np.int8)
    if len(columns) <= len(rows):
        signs = 2 * C.select(None, columns).to_numpy().astype(np.int8) - 1
        return Embedding(axes[column_kinds], signs)
    signs = 2 * C.select(rows, None).to_numpy().astype(np.int8) - 1
    return Embedding(signs.T, axes[row_kinds])
