"""How fast runs close in on the minimum, beside how fast theory says that they should."""
