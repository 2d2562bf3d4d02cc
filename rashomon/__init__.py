"""An independent witness for Claude Code: did a test or build pass after the last edit?"""

__version__ = "0.1.0"
