"""What a fitted model makes of its data, and of new rows."""
