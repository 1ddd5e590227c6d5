"""The one descent loop, its stopping rules and its recorder."""
