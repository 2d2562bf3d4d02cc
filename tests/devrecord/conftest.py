import json

import pytest

from tests.harness import Session


class Logged(Session):
    """A session in a project that has dev-record on."""

    def plan(self, text, approved=True):
        call = self.begin("ExitPlanMode", {"plan": text})
        if approved:
            self.end({**call, "tool_input": {}}, {"plan": text if approved is True else approved})
        else:
            self.refuse(call)

    def report(self, *words, **more):
        return self.machine.cli("dev-record", "report", *words, cwd=self.root, env={"CLAUDECODE": "1"}, **more)

    def file(self, folder, ending):
        (path,) = (self.root / "audit" / folder).glob(f"*-{self.id}{ending}")
        return path

    def log(self, kind=None):
        entries = map(json.loads, self.file("ops_record", ".jsonl").read_text().splitlines())
        return [entry["content"] if kind else entry for entry in entries if kind in (None, entry["type"])]

    def anomalies(self):
        return [report["event"] for report in self.log("agent_report")]

    def summary(self):
        return json.loads(self.file("dev_record", ".json").read_text())

    def finish(self):
        self.send("SessionEnd", reason="other")
        return self.summary()

    def deviations(self):
        return [r["detail"] for r in self.finish()["agent_reports"] if r["event"] == "unrecorded_deviation"]


@pytest.fixture
def start(machine):
    """Starts a session; with no root, in a new project that is set up."""

    def start(root=None, prompt="make the total right", files=None, **more):
        if root is None:
            root = machine.project(files)
            done = machine.cli("dev-record", "setup", "--yes", cwd=root)
            assert done.returncode == 0, done.stderr
        return Logged(machine, root, prompt, **more)

    return start


@pytest.fixture
def logged(start):
    return start()
