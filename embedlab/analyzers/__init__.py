"""Searches and solvers that bracket a quantity."""
