"""Which lines need no parsing. Most of a transcript's bytes tell nothing of edits, checks or turns.

A quote inside a JSON string is escaped, so a quoted key in a line is structure and never someone's text. A line that is
not laid out as the client lays them out is parsed.
"""

from __future__ import annotations

import re

# Rows that the client is known to write, and that tell nothing of calls or turns.
UNNEEDED = frozenset(
    """
    agent-color agent-name agent-setting ai-title api-request api-request-blob api-request-route api-request-shape
    atis-latch call-started cost-state custom-title declined-call file-history-delta file-history-snapshot last-prompt
    mode permission-mode pr-link queue-operation summary tag tools-used worktree-state
    """.split()
)
_OPENING = re.compile(
    rb"""\{ (?: "type":"(?:%s)"
              | "(?:parentUuid|type)":[^{]*\{ (?:
                    "role":\ ?"user",\ ?"content":\ ?\[\{(?:"type":\ ?"tool_result",\ ?)?(?P<result>"tool_use_id")
                  | "model":[^{]*\{"type":"(?P<words>thinking|text)"
                  | "type":"(?:hook|bash|mcp)_progress"(?!,"hookEvent":"Stop")
                  | (?<="attachment":\{) "type":"(?!queued_command")
            ))"""
    % "|".join(UNNEEDED).encode(),
    re.VERBOSE,
)


def is_needless(line: bytes, awaits_results: bool) -> bool:
    opening = _OPENING.match(line)
    if not opening or not line.endswith(b"}\n"):
        return False
    if not opening.lastindex:
        return True
    if opening.lastgroup == "words":
        # The row of the call that these words lead up to repeats the response's usage.
        return line.rfind(b'"stop_reason":"tool_use"') > 0 and b'"type":"tool_use"' not in line
    # An edit's result may be all that is left of its call.
    return not awaits_results and b'"structuredPatch"' not in line
