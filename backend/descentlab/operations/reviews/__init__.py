"""Whether the points from someone's own code are a method's, and if not, what they are."""
