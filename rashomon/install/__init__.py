"""Putting the hooks in place, checking them and taking them out."""
