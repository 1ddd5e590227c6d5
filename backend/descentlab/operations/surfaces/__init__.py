"""Pictures of the loss: which plane, how much of it, and at which heights the contours lie."""
