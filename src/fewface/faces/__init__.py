"""The aligned face, and its quality."""
