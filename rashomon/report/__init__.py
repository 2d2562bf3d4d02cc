"""Views of what was recorded."""
