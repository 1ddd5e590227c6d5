"""The compiled side of regression: one pass over the rows, and each model's part in it."""
