"""An opt-in account of a project's sessions, word for word, in its audit/ folder."""
