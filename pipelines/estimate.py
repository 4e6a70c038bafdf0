"""What a run would do, and the bench time that it would take. Builds nothing, opens no device."""

from dataclasses import dataclass

from joulelab.analysis.pattern import CHIPS
from joulelab.configs.experiment import Experiment
from joulelab.configs.setup import TICK_S, Setup
from joulelab.pipelines.measured_code import MeasuredCode
from joulelab.pipelines.plan import BenchPlan, Image, Plan
from joulelab.pipelines.retries import keys_to_retry
from joulelab.pipelines.schedule import Mode
from joulelab.pipelines.series import History
from joulelab.pipelines.store import read_captures
from joulelab.records import Case

# To flash and start an image of usual size. Guesses: no probe or chip has been timed.
_LOAD_S = {"openocd": 2.0, "esptool": 8.0, "none": 0.3}
_PILOT_WINDOW_S = 0.4


@dataclass(frozen=True)
class Outlook:
    image: Image
    cases: int  # that are still to be measured
    windows: int
    bench_s: float  # of the pilot and the windows
    survey_s: float  # at the most; a survey ends once it has met enough inputs
    is_timed: bool  # every operation's length is known from earlier captures


def _window_s(experiment: Experiment, setup: Setup, asked_s: float, op_s: float) -> float:
    """With its warm-up, its set-up and check of about a run each, and the meter's last reading."""
    warm_up_s = max(experiment.warm_up, op_s) if experiment.warm_up else 0.0
    return max(asked_s, op_s) + warm_up_s + 2 * op_s + _frame_s(setup)


def visit_s(experiment: Experiment, setup: Setup, work: list[tuple[float, float]]) -> float:
    """`work` has the length of each window and of its operation."""
    idle = [(experiment.window, 0.0)] if setup.has_meter else []
    load_s = _LOAD_S[setup.board.flasher if setup.bench.simulation is None else "openocd"]
    windows_s = sum(_window_s(experiment, setup, *each) for each in (*work, *idle))
    return load_s + windows_s


def outlooks(plan: Plan, bench: BenchPlan, mode: Mode) -> list[Outlook]:
    experiment, setup = plan.experiment, bench.setup
    manifests = read_captures(plan.workspace.captures(setup.name)).values()
    history = MeasuredCode(plan.workspace).history(bench, manifests)
    known_s = {
        _work(manifest.cases[window.case]): run.cycles / manifest.device.clock_hz / window.count
        for manifest in manifests
        for window in manifest.windows
        if (run := window.run) and window.case
    }
    failed = keys_to_retry(plan, bench, mode)
    found = []
    for image in bench.images:
        due, surveys_s = {}, {}
        for case in image.cases:
            again = mode == "remeasure" or case.key in failed
            due[case.key], surveys_s[case.key] = _due(case, experiment, history, again)
        ops_s = {
            case.key: known_s.get(_work(case), 0.0)
            for case in image.cases
            if due[case.key] or surveys_s[case.key]
        }
        bench_s = sum(
            visit_s(
                experiment,
                setup,
                [(c.window_s, ops_s[c.key]) for c in image.cases if round_ in due[c.key]],
            )
            for round_ in set().union(*due.values())
        )
        if ops_s:
            short = experiment.model_copy(update={"window": _PILOT_WINDOW_S})
            bench_s += visit_s(short, setup, [(_PILOT_WINDOW_S, s) for s in ops_s.values()])
            bench_s += sum(7 * s + _frame_s(setup) for s in ops_s.values())
        windows = sum(map(len, due.values()))
        survey_s = sum(surveys_s.values())
        found.append(Outlook(image, len(ops_s), windows, bench_s, survey_s, all(ops_s.values())))
    return found


def _due(
    case: Case, experiment: Experiment, history: History, again: bool
) -> tuple[set[int], float]:
    """Return the rounds that are still to be measured, and the most that the survey takes yet."""
    cap_s = experiment.survey_cap_s(case.window_s)
    for series in history.of(case)[:1]:
        if again and series.is_whole(series.planned):
            break
        if series.failed:
            return set(), 0.0
        rounds = set(range(series.rounds_for(experiment))) - series.done
        # A series that ended without a survey is of an older harness, and cannot get one.
        has_ended = series.surveyed_s >= cap_s or series.manifests[0].blank is None
        spent_s = sum(batch.bench_s for each in series.survey().values() for batch in each)
        return rounds, 0.0 if has_ended else max(cap_s - spent_s, 0.0)
    return set(range(experiment.first_rounds)), cap_s


def _work(case: Case) -> str:
    built = [case.settings.get(key) for key in ("clock_hz", "payload_bytes", "parameters")]
    return repr((case.target, case.workload, case.implementation, case.operation, built))


def _frame_s(setup: Setup) -> float:
    if not setup.has_meter:
        return 0.0
    return 2 * len(CHIPS) * setup.chip_ticks * TICK_S + setup.meter.period_s + setup.meter.latency
