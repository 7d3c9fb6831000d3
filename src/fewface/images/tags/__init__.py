"""Face tags and dates: what photo managers keep in XMP and EXIF, in a photo or beside it."""
