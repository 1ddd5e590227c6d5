"""A run as a table, a shell command or a PyTorch script."""
