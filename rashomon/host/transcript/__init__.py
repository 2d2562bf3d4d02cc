"""Whole transcripts: finding them, and reading them as the events that hooks would have seen."""
