"""The table of runners: one module for each language family, each with a tuple RUNNERS."""
