"""The HTTP server: routes, errors, admission and static files. It holds no mathematics."""
