"""Where datasets are kept, and the samples that are always there."""
