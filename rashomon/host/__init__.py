"""All that is known about Claude Code: its events, tools, transcripts and settings."""
