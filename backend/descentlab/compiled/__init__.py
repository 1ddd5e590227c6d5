"""The glue between this package and Numba. docs/compiled-code.md explains how to use it."""
