"""Whether the notes help: the scorecard over all sessions, and a pair of runs side by side."""
