import pytest

from rashomon.guard.settings import parse_rules
from rashomon.store import config


@pytest.fixture
def switch_on(machine):
    def switch(rules, report_only=False):
        setting = {"rules": parse_rules(rules), "report_only": report_only}
        config.update(machine.store, lambda switches: switches.update(guard_user=setting))

    return switch


@pytest.fixture
def guarded(machine, switch_on):
    """Starts a session under these rules. Its `attempt` gives the reason why a call is denied, or ""."""

    def start(rules, prompt="make the total right", report_only=False, **more):
        switch_on(rules, report_only)
        session = machine.session(prompt=prompt, **more)

        def attempt(tool, **given):
            held = len(session.held)
            session.begin(tool, given)
            return "".join(session.held[held:])

        session.attempt = attempt
        session.writes = lambda text, name="out.md": attempt("Write", file_path=str(session.root / name), content=text)
        session.ends = lambda message="Finished.", again=False: session.stop(message, again).reply.get("reason", "")
        session.call = lambda tool, given, response, **more: session.end(session.begin(tool, given), response, **more)
        return session

    return start
