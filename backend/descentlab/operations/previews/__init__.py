"""What a drag draws of a comparison, in few bytes and without a verdict."""
