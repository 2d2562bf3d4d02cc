"""What a closing message claims and admits, read from its words alone."""
