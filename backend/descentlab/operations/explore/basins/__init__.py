"""Where runs end, by their start or by their seed."""
