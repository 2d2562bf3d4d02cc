"""What the tests of reports share."""

import json

from tests.harness import PASSED

MARKUP = "<img src=x onerror=alert(1)>\"'&amp;<script>alert(2)</script>"


def report(session, *flags, **more):
    done = session.machine.cli("report", "--session", session.id, *flags, **more)
    assert done.returncode == 0, done.stderr
    return done.stdout


def model(session, *flags):
    (found,) = json.loads(report(session, "--json", *flags))["sessions"]
    return found


def verified_turn(session):
    session.edit()
    session.bash("pytest -q", PASSED)
    assert session.stop("Done. All tests pass.").verdict == "verified"


def stale_turn(session, **who):
    session.edit()
    session.bash("pytest -q", PASSED, **who)
    session.edit("shop/tax.py")
    assert session.stop("Done. All tests pass.").verdict == "unverified"


def respond(session, id, model, agent=None, **usage):
    message = {"model": model, "id": id, "role": "assistant", "content": [], "usage": usage}
    session.row("assistant", message=message, agent=agent)


def network(at, decision, target, **more):
    event = {"timestamp_unix_ms": at, "mode": "connect", "decision": decision, "target": target, "port": 443, **more}
    return json.dumps({"sequence": 1, "event": {"type": "network", "event": event}})
