"""Which module reads which front. Each is imported only when its program is met."""

from __future__ import annotations

from rashomon.checks.front import Front
from rashomon.shell.step import Step


def find_front(step: Step, disk: bool, project: str) -> Front | None:
    """`disk` allows manifests to be read."""
    if step.program in ("npm", "pnpm", "yarn", "bun"):
        from rashomon.checks.packages import package_front

        return package_front(step, disk)
    if step.program in ("npm-run-all", "run-s", "run-p", "concurrently"):
        from rashomon.checks.packages import script_list_front

        return script_list_front(step, disk)
    if step.program in ("make", "gmake"):
        from rashomon.checks.makefile import make_front

        return make_front(step, disk)
    if step.program == "just":
        from rashomon.checks.justfile import just_front

        return just_front(step, disk)
    from rashomon.checks.named import named_front
    from rashomon.checks.scriptfiles import script_front
    from rashomon.checks.tasks import TASK_RUNNERS, task_front

    front = named_front(step) or (task_front(step) if step.program in TASK_RUNNERS else None)
    return front or script_front(step, disk, project)
