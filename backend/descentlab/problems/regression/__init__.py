"""Models fitted to a table: the design, the losses, the models and the closed form."""
