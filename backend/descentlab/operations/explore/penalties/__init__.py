"""The path of a fit's weights as its penalty grows."""
