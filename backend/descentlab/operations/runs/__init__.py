"""A single run, and a comparison of several."""
