"""The tests, builds and lints in a shell line, and how each one ended."""
