"""Finite fields, and the planes and spheres over them."""
