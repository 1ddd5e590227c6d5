"""Scans of the learning rate, and races between tuned methods."""
