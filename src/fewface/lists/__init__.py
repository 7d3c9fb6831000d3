"""CSV lists of photos and who is in them."""
