"""The models that find and describe faces."""
