"""What can be minimised: typed functions, presets and regression models."""
