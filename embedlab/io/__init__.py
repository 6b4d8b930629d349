"""Matrices, points and certificates in files."""
