import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def clone(repository, tmp_path):
    """A copy of what the build and the checks read, in a folder with an awkward name."""
    folder = tmp_path / "a $clone's"
    for name in ("rashomon", "build", ".claude-plugin"):
        shutil.copytree(repository / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "install.sh"):
        shutil.copy(repository / name, folder / name)
    return folder
