"""Applying the stopping rule.

The decision goes into data/, so that a later calibration changes a result's interval but never
which windows it has, or whether it is whole.
"""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime

from joulelab.configs.setup import Setup
from joulelab.pipelines.measure.schedule import Task
from joulelab.pipelines.plan.plan import Plan
from joulelab.pipelines.store.write import capture_id, write_capture

log = logging.getLogger(__name__)


def decide_rounds(plan: Plan, setup: Setup, tasks: Sequence[Task]) -> None:
    """Fix the number of rounds of each task that has just finished its first stage."""
    precision = plan.experiment.precision
    ready = [t for t in tasks if not (t.decided or t.failed) and len(t.done) >= t.rounds]
    if precision is None or not ready:
        return
    # Only an experiment with a precision pays for loading the analysis.
    from joulelab.analysis.checks.stopping import rounds_needed, steered
    from joulelab.pipelines.results.reducer import Reducer

    folder = plan.workspace.captures(setup.name)
    reducer = Reducer(plan, setup, excluding=False)
    for task in ready:
        case = task.case
        series = reducer.series(case, task.series)
        result = reducer.judge(task.image, series, precision.minimum)
        if result.repeats is not None:
            task.rounds = rounds_needed(
                steered(result.metrics), len(result.repeats.windows), precision
            )
        task.decided = True
        log.info("%s %s takes %d rounds", case.workload, case.operation, task.rounds)
        now = datetime.now(UTC)
        changes = {"id": capture_id(now, case.workload), "started": now}
        last = series.manifests[-1]
        decision = last.remark("decision", case.key, rounds={case.key: task.rounds}, **changes)
        with write_capture(folder, decision):
            pass
