"""Ready-made comparisons on a table."""
