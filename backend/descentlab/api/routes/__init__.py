"""Each module here has a `router`, which the app includes under /api/v1."""
