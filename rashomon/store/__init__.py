"""The private folder that holds the record."""
