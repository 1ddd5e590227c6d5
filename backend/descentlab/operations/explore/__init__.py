"""Maps of many runs, and the shape of the landscape that explains them."""
