"""A fixed problem with a goal: setting it, and judging attempts at it."""
