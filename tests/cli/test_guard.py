import json

import pytest

from rashomon.store import config
from tests.harness import IN_AGENT


def test_on_says_what_changes_before_it_asks(machine):
    screens = []
    done = machine.cli("guard", "on", "--rules", "makoto", answers=[lambda screen: screens.append(screen) or "y"])
    assert done.returncode == 0
    assert "keyed digests" in screens[0] and "twice a turn" in screens[0]
    assert machine.cli("guard").stdout.startswith("guard: on (a, b, c, d, questions) for all your projects")


@pytest.mark.parametrize("action", ["on", "off"])
@pytest.mark.parametrize("how", [{"answers": ["n"]}, {"stdin": "y\n"}, {"answers": ["y"], "env": IN_AGENT}])
def test_only_a_yes_at_a_terminal_outside_an_agent_switches_it(machine, action, how):
    machine.cli("guard", "on", "--rules", "b", answers=["y"])
    before = config.read(machine.store)
    assert machine.cli("guard", action, **how).returncode == 1
    assert config.read(machine.store) == before


def test_a_project_can_differ_from_the_rest(machine):
    here, there = machine.project(), machine.project()

    def held(root):
        session = machine.session(root)
        session.edit()
        return "decision" in session.stop("Done.").reply

    machine.cli("guard", "on", "--project", cwd=here, answers=["y"])
    assert (held(here), held(there)) == (True, False)
    machine.cli("guard", "on", "--user", answers=["y"])
    machine.cli("guard", "off", "--project", cwd=here, answers=["y"])
    assert (held(here), held(there)) == (False, True)
    machine.cli("guard", "off", cwd=there, answers=["y"])
    assert machine.cli("guard", cwd=there).stdout.startswith("guard: off")


def test_an_unknown_rule_is_refused_with_the_choices(machine):
    done = machine.cli("guard", "on", "--rules", "done,e", answers=["y"])
    assert done.returncode == 1
    assert "no guard rule 'e'" in done.stderr and "makoto" in done.stderr


def test_audit_counts_what_the_rules_would_have_held(machine, session):
    session.read("shop/tax.py")
    session.write("one.py", "made_up = 1\n")
    session.write("two.md", "words\n")
    session.bash("git commit -am words")
    session.stop("Done.")
    figures = json.loads(machine.cli("audit", "--json", "--guard", "done,makoto", session.transcript).stdout)["guard"]
    assert figures["steps"] == 4
    assert figures["held"] == {"done": 1, "a": 0, "b": 1, "c": 0, "d": 2, "questions": 0, "any": 3}
    assert figures["per_hundred"]["d"] == 50
    assert "25.0" in machine.cli("audit", "--guard", "b", session.transcript).stdout
