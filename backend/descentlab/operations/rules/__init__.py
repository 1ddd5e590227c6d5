"""An update rule as text, read back as it was understood."""
