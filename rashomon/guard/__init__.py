"""The opt-in mode that holds a step back until the record holds what it needs."""
