"""Chords, and the test for convexity."""
