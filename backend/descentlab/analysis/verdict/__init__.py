"""The verdict on a run: what its end point is, the evidence, and a cure."""
