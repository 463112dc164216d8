"""What a model says about each pair of channels, and how far to trust it."""
