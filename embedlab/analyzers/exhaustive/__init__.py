"""What the exhaustive searches for rectangles, shattered sets and mistake trees are made of."""
