"""Sheets with numbers of their own for each student, and the marking of what comes back."""
