"""The stationary points in a view."""
