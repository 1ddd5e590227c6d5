"""Fills in what a request leaves out: the start, the method, the rate and the budget."""
