"""A formula, read back as it was understood."""
