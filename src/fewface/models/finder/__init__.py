"""The built-in detector, which needs no download."""
