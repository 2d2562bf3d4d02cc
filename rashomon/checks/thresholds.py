"""A coverage threshold that a config file sets. It fails a run above the summary, where a short `tail` drops it."""

from __future__ import annotations

import os

from rashomon.checks.front import read_manifest
from rashomon.shell.step import find_upward

# For each runner: its config files, the words that switch coverage on, and those that set a threshold.
_CONFIGS = {
    "pytest": (
        ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", ".coveragerc"),
        ("--cov=", "--cov ", '--cov"', "--cov'", "--cov\n"),
        ("fail-under", "fail_under"),
    ),
    "jest": (
        ("package.json", *(f"jest.config.{ending}" for ending in ("js", "ts", "cjs", "mjs", "json"))),
        ("collectCoverage:", 'collectCoverage"'),
        ("coverageThreshold",),
    ),
}


def has_threshold(runner: str, folder: str) -> bool:
    if runner not in _CONFIGS:
        return False
    names, switches, thresholds = _CONFIGS[runner]
    nearest = find_upward(folder, names)
    text = (
        "".join(read_manifest(os.path.join(os.path.dirname(nearest), name)) or "" for name in names) if nearest else ""
    )
    return any(words in text for words in switches) and any(words in text for words in thresholds)
