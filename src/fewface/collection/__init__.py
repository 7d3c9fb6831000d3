"""Scanned photos and videos: their faces, the names that those get, and what is made of them."""
