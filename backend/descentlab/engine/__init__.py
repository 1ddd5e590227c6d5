"""The one descent loop. Begin with `loop.py`: the rest stops it, records it, or runs many of it at once."""
