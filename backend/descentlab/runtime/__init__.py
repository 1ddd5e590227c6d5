"""What all work runs within: its watch, limits, caches and folders, and the warm-up."""
