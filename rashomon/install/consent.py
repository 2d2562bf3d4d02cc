"""The consent screen. Whatever the store can hold is listed here, and a test keeps the record's fields to this list."""

SHORT = """\
rashomon keeps a record on this machine, and sends it nowhere. For each tool call: the tool, the program's name, the
paths and hostnames that it names, keyed digests, and how it ended. For each project: its files' names and hashes.
It never stores your prompts, the agent's messages, command text, tool output or file contents.
It adds short notes to the conversation, which Claude Code sends to your model provider; you see each one.
It blocks nothing. The whole list: rashomon consent --full"""

FULL = SHORT
