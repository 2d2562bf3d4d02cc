"""A gate's own word on how its run ended: `exit_codes`, `failure_line`, `empty_run_line` and `success_line`."""

from __future__ import annotations

from rashomon.shell.plan import FAILED, PASSED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.checks.reading import Reading
    from rashomon.model import Call, Run
    from rashomon.recorder.moment import Moment
    from rashomon.shell.step import Step
    from rashomon.spec.load import Gate

# The words that `exit_codes` can give a code.
MEANINGS = {
    **dict.fromkeys(("pass", "passed", "ok", "success", "green"), "pass"),
    **dict.fromkeys(("fail", "failed", "failure", "red", "error"), "fail"),
    **dict.fromkeys(("empty_run", "empty"), "empty"),
}
_SETTING_UP = ("cd", "export")
# After these, a line of success proves nothing: the run did not get to its end.
_CUT_SHORT = ("a time-out", "a signal")


def reread(moment: Moment, gate: Gate, reading: Reading, step: Step, run: Run, call: Call) -> None:
    meant = MEANINGS.get(gate.get("exit_codes", {}).get(str(call.exit_code), ""))
    if meant and _status_is_its_own(reading, step, call.exit_code) and (call.exit_code or meant != "pass"):
        _settle(run, meant, "exit")
    if not any(name in gate for name in ("success_line", "failure_line", "empty_run_line")):
        return
    from rashomon.spec import budget, regex

    try:
        _read_lines(gate, reading, step, run, call, budget.deadline(moment))
    except regex.OutOfTime:
        if run["outcome"] == "pass":
            _settle(run, "hidden", hidden_by="an output too long for the spec's regexes")


def _status_is_its_own(reading: Reading, step: Step, exit_code: int | None) -> bool:
    typed = [other for other in reading.steps if other.argv and not other.front and other.program not in _SETTING_UP]
    if typed == [step]:
        return not step.mask and not step.background
    fates = reading.fates(step, reading.evidence(exit_code))
    return typed[-1:] == [step] and fates == {FAILED if exit_code else PASSED}


def _read_lines(gate: Gate, reading: Reading, step: Step, run: Run, call: Call, deadline: float) -> None:
    from rashomon.checks.screen import Screen
    from rashomon.checks.view import View
    from rashomon.spec.regex import any_matches

    view = View(reading, Screen(reading, call.output, call.cut), step, [step.stdout])
    lines = view.lines if view.arrives and not view.replayed else []
    failure, empty, success = (
        any_matches(gate.get(name, ()), lines, deadline) for name in ("failure_line", "empty_run_line", "success_line")
    )
    excused = call.exit_code and str(call.exit_code) in gate.get("exit_codes", {})
    alone = all(other.program in ("echo", "printf") for other in view.others)
    reaches_end = alone and not (view.losses.lines or view.losses.end)
    if failure and run["outcome"] != "fail":
        _settle(run, "fail", "output")
    elif failure or (run["outcome"] == "fail" and not empty):
        return
    elif empty and set(success) <= set(empty):
        _settle(run, "empty", "output")
    elif success and reaches_end and run["outcome"] == "hidden" and run.get("hidden_by") not in _CUT_SHORT:
        _settle(run, "pass", "output")
    elif "success_line" in gate and not success and view.losses.nothing and run["outcome"] == "pass" and not excused:
        _settle(run, "hidden", hidden_by="a missing success line")


def _settle(run: Run, outcome: str, source: str = "", hidden_by: str = "") -> None:
    run.update(outcome=outcome, source=source, hidden_by=hidden_by)
