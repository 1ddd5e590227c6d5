"""A grid of runs over one or two settings."""
