"""Descent Lab: a playground for gradient descent."""
