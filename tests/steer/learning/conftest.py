import json
import re
from pathlib import Path

import pytest

from rashomon.steer.learning import ledger


def the_code(printed):
    return re.search(r"type (\d{6}) to", printed)[1]


class Project:
    """A project, and the person who looks after its lessons."""

    def __init__(self, machine):
        self.machine, self.root = machine, machine.project()

    def cli(self, *words, **more):
        return self.machine.cli(*words, cwd=self.root, **more)

    def import_file(self, content, **more):
        path = self.machine.home / "lessons.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return self.cli("learn", "import", path, **more)

    def propose(self, **texts):
        return self.import_file({"lessons": [{"id": id, "text": text} for id, text in texts.items()]})

    def confirm(self, action, id):
        return self.cli("learn", action, id, answers=[the_code])

    def approve(self, **texts):
        self.propose(**texts)
        for id in texts:
            assert self.confirm("approve", id).returncode == 0

    def lessons(self):
        return {row["id"]: row for row in json.loads(self.cli("lessons", "--json").stdout)["lessons"]}

    def session(self, prompt="make the total right", **more):
        return self.machine.session(self.root, prompt, **more)

    @property
    def ledger(self):
        return Path(ledger.path_of(self.machine.store, str(self.root)))


@pytest.fixture
def project(machine):
    return Project(machine)
