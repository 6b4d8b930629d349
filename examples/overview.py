"""Draw the picture in the README: ``python examples/overview.py docs/overview.png``."""

import sys

import matplotlib.pyplot as plt

import embedlab as el

if __name__ == "__main__":
    figure, (left, right) = plt.subplots(1, 2, figsize=(8, 3.2), layout="constrained")
    fano = el.projective_plane(2)
    el.plots.matrix(fano, el.vc_dimension(fano), ax=left)
    E = el.approximate_embedding(el.families.singletons(7), 2, margin=0.15, affine=True, rng=0)
    el.plots.embedding(E, [0, 1, 2], ax=right).set_title("7 singletons in the plane")
    figure.savefig(sys.argv[1], dpi=100)
