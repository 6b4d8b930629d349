"""Ways to build an explicit embedding."""
