"""A learnt half space, and its margin loss."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from ..analyzers.adapted_gram import as_data, as_floats, dense
from ..analyzers.hard_margin import MAX_FEATURES
from ..core import display, exact
from ..core.arguments import Number, fraction
from ..core.budget import checkpoint
from ..core.errors import InputError
from ..core.limits import require_at_most, row_blocks
from ..core.points import as_points, as_signs
from ..core.storage import frozen
from .distribution import Array, Signs


@dataclass(frozen=True, repr=False, eq=False)
class Halfspace(display.Tabular):
    """What a learner returns: the classifier that says +1 where normal . x > 0.

    Attributes
    ----------
    normal : ndarray
        Of length 1, or zero if the learner found no direction.
    method : str
        How it was found. It says so if the learner is a surrogate, or was not exact.
    """

    normal: Array
    method: str

    def __post_init__(self) -> None:
        scaled = self.normal / (np.abs(self.normal).max() or 1)
        object.__setattr__(self, "normal", frozen(scaled / (np.linalg.norm(scaled) or 1)))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, normal=frozen(state["normal"]))

    def predict(self, points: Any) -> Signs:
        """The label, +1 or -1, of each point."""
        data = as_data(points)
        return np.where(data @ as_normal(self.normal, data.shape[1]) > 0, 1, -1)

    def _table(self) -> tuple[str, display.Rows, Sequence[object] | None]:
        coordinates = display.listed([f"{value:.3g}" for value in self.normal], most=6)
        return "Half space through the origin", [["normal", coordinates], ["by", self.method]], None


class Learner(ABC):
    """A rule that learns a half space through the origin. Fitting does not change it."""

    def fit(self, points: Any, labels: Any) -> Halfspace:
        """Learn from the rows of a dense or sparse array, with labels +-1, 0/1 or Boolean."""
        return self._fit(signed_points(points, labels))

    @abstractmethod
    def _fit(self, signed: Any) -> Halfspace: ...


def signed_points(points: Any, labels: Any) -> Any:
    """Label times point, as a float array or a CSR array: all that a learner needs."""
    data = as_data(points)
    require_at_most("the number of features", data.shape[1], MAX_FEATURES, "drop the empty ones")
    signs = as_signs(labels, data.shape[0]).astype(float)
    if sp.issparse(data):
        return sp.diags_array(signs) @ data.astype(float)
    return signs[:, None] * as_points(dense(data))


def as_normal(normal: Any, dimension: int) -> Array:
    vector = as_floats("normal", exact.real_array("normal", normal, ndim=1))
    if len(vector) != dimension:
        raise InputError(f"the normal has {len(vector)} coordinates, but the points {dimension}")
    return vector


def margin_loss(normal: Any, points: Any, labels: Any, margin: Number) -> float:
    """The share of the points with label times distance from the hyperplane at most `margin`.

    This is the margin loss of section 2 of Sabato, Srebro and Tishby. A point exactly on the
    margin counts as an error, and near ties are decided in integers.

    Parameters
    ----------
    normal : array_like or Halfspace
        Its length does not matter.
    points, labels : array_like
    margin : number
        In the units of the points. At 0 this is the misclassification error.

    Examples
    --------
    >>> el.learners.margin_loss([3, 4], [[3, 4], [6, 8]], [1, 1], 5)
    0.5
    """
    data = as_data(points)
    signs = as_signs(labels, data.shape[0])
    vector = as_normal(normal.normal if isinstance(normal, Halfspace) else normal, data.shape[1])
    if fraction("margin", margin) < 0 or isinstance(margin, bool):
        raise InputError(f"margin must be a number of 0 or more, not {margin}")
    errors = 0
    for start, stop in row_blocks(len(signs), data.size // len(signs)):
        checkpoint()
        signed = signed_points(data[start:stop], signs[start:stop])
        errors += int(np.count_nonzero(~beyond_margin(vector, signed, margin)))
    return errors / len(signs)


def beyond_margin(normal: Array, signed: Any, margin: Number) -> NDArray[np.bool_]:
    """Which signed points are farther than `margin` on the right side of the hyperplane."""
    if not normal.any():
        return np.zeros(signed.shape[0], dtype=bool)
    unit, used = Halfspace(normal, "").normal, np.flatnonzero(normal)
    gaps = signed @ unit - float(margin)
    beyond = np.asarray(gaps > 0)
    close = np.flatnonzero(np.abs(gaps) < 1e-15 * (len(used) + 4) * (abs(signed) @ np.abs(unit)))
    if len(close):
        weights = exact.integer_matrix("normal", normal[None, used])[0]
        rows, scale = exact.integer_matrix("points", dense(signed[close][:, used]))
        needed = (fraction("margin", margin) * scale) ** 2 * int(exact.squared_norms(weights)[0])
        scores = exact.product(rows, weights)[:, 0].tolist()
        beyond[close] = [score > 0 and score**2 > needed for score in scores]
    return beyond
