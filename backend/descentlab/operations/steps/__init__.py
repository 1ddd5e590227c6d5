"""One update of a run, replayed by the engine: its numbers, its equation, and checks of it."""
