"""What the files on disk say: which work tree, which files count, and what changed. It never runs git."""
