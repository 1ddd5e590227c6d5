"""The L1 penalty and the constraints, which one proximal step serves."""
