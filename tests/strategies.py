"""Hypothesis strategies shared by the tests."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays


def matrices(rows=7, columns=7, least=0):
    """Boolean arrays, with empty, one-row, constant and repeated-row ones among them."""
    return arrays(bool, st.tuples(st.integers(least, rows), st.integers(least, columns)))


@st.composite
def wide_matrices(draw):
    """Matrices around the 64-bit word boundaries, in both layouts."""
    sides = st.sampled_from([0, 1, 5, 63, 64, 65, 130, 400])
    density = draw(st.sampled_from([0, 0.004, 0.5, 1]))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    return rng.random((draw(sides), draw(sides))) < density
