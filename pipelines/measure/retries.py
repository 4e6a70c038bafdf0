"""What is tried again: rounds whose windows are all void, and on request the cases that failed.

A retry has the inputs of the window that it replaces, so it does not favour cheap ones. It comes
after all rounds, when a passing trouble has had time to pass.
"""

from collections import defaultdict
from collections.abc import Sequence

from joulelab.configs.setup import Setup
from joulelab.pipelines.measure.schedule import Mode, Task
from joulelab.pipelines.plan.plan import BenchPlan, Plan
from joulelab.records import Fault


def keys_to_retry(plan: Plan, bench: BenchPlan, mode: Mode) -> set[str]:
    """Return the keys of the failed cases, which --retry measures anew."""
    if mode != "retry":
        return set()
    from joulelab.pipelines.results.analyse import analyse_bench

    return {each.case.key for each in analyse_bench(plan, bench) if each.status == "fail"}


def reopen_void_rounds(plan: Plan, setup: Setup, tasks: Sequence[Task]) -> int:
    """Makes those rounds due again, and says how many there are. Some faults show only in the
    analysis, so it goes by data/ alone, and a run that is cut off loses no retry."""
    waiting = [task for task in tasks if task.done and not task.failed]
    if not waiting:
        return 0
    # A run with nothing to do loads no analysis.
    from joulelab.pipelines.results.reducer import Reducer

    reducer = Reducer(plan, setup)
    owed = 0
    for task in waiting:
        series = reducer.series(task.case, task.series)
        allowed = min(max(each.retries for each in series.manifests), plan.experiment.retries)
        if not allowed:
            continue
        tries = defaultdict(list)
        for each in reducer.windows(series, task.rounds)[0]:
            tries[each.window.round].append(each.outcome)
        for round_, outcomes in tries.items():
            void = all(isinstance(each, Fault) and each.check != "excluded" for each in outcomes)
            if void and len(outcomes) <= allowed and round_ is not None:
                task.done.discard(round_)
                owed += 1
    return owed
