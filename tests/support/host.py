"""Brief measurements on this computer, for what they check and not for their times."""

from joulelab.pipelines.measure.capture import capture
from joulelab.pipelines.results.analyse import analyse


def on_host(lab, workloads, mode="ask", **changes):
    """All results, in the experiment's order."""
    lab.write("benches", "bench", {"board": "linux"})
    lab.experiment(workloads=workloads, repeats=1, window="2 ms", warm_up="0 s", **changes)
    plan = lab.build()
    capture(plan, plan.benches[0], mode, wait_s=600)  # another test may hold this computer
    return analyse(plan)
