"""Typed formulas: text → tree → graph with derivatives → tape for the interpreter, and their typesetting."""
