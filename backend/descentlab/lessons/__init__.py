"""Lessons: data files that set up the playground, ask for a prediction, and carry their own checks."""
