"""Measuring an experiment on one bench: a pilot, then rounds.

Each round visits the images in a seeded order and shuffles the windows within a visit, so that
drift favours no scheme.
"""

import logging
import math
import random
from collections.abc import Sequence
from dataclasses import replace

from joulelab.groups import grouped
from joulelab.instruments.benches import open_bench
from joulelab.pipelines.building import outcome_of
from joulelab.pipelines.decision import decide_rounds
from joulelab.pipelines.draws import window_seed
from joulelab.pipelines.estimate import visit_s
from joulelab.pipelines.foreign import run_images
from joulelab.pipelines.locks import hold_bench
from joulelab.pipelines.measured_code import MeasuredCode, file_rebuild
from joulelab.pipelines.pilot import Pilot, fly_pilot
from joulelab.pipelines.plan import BenchPlan, Plan
from joulelab.pipelines.progress import Progress
from joulelab.pipelines.recovery import persist
from joulelab.pipelines.retries import keys_to_retry, reopen_void_rounds
from joulelab.pipelines.schedule import Mode, Task, refuse_stale, schedule
from joulelab.pipelines.series import History
from joulelab.pipelines.survey import EASY_S, survey_slice
from joulelab.pipelines.unbuilt import file_unbuilt
from joulelab.pipelines.visit import Station, Visit, visit
from joulelab.pipelines.writer import seal_leftovers
from joulelab.records import BLANK, BuildFailure, Firmware, MeterSetup

log = logging.getLogger(__name__)

_NOTABLE_HARNESS = 0.005  # share of a window from which the harness's own power is measured


def capture(plan: Plan, bench: BenchPlan, mode: Mode, wait_s: float) -> None:
    """Measure what data/ lacks. If it lacks nothing, no device is opened."""
    workspace, setup = plan.workspace, bench.setup
    outcomes = {image.name: outcome_of(workspace, image) for image in bench.images}
    firmware = {name: each for name, each in outcomes.items() if isinstance(each, Firmware)}
    unbuilt = [(i, f) for i in bench.images if isinstance(f := outcomes[i.name], BuildFailure)]
    bench = replace(bench, images=tuple(each for each in bench.images if each.name in firmware))
    with hold_bench(workspace, setup, wait_s):
        if seal_leftovers(workspace.captures(setup.name)):
            log.info("Kept the whole windows of an interrupted run.")
        code = MeasuredCode(workspace)
        history = code.history(bench)
        refuse_stale(unbuilt, plan.experiment, history, mode)
        file_unbuilt(workspace.captures(setup.name), [(i.cases, f) for i, f in unbuilt])
        tasks = schedule(
            bench, plan.experiment, firmware, history, mode, keys_to_retry(plan, bench, mode)
        )
        for image in bench.images:
            for series in (each for case in image.cases for each in history.of(case)[:1]):
                if series.firmware == firmware[image.name].sha256 and not code.matches(
                    image, series
                ):
                    file_rebuild(
                        workspace.captures(setup.name), image, series, firmware[image.name]
                    )
        run_images(workspace, setup, bench.foreign, "ask" if mode == "retry" else mode)
        decide_rounds(plan, setup, tasks)
        reopen_void_rounds(plan, setup, [task for task in tasks if not task.rounds_left])
        tasks = [task for task in tasks if task.is_unfinished]
        if not tasks:
            return
        cases = "1 case" if len(tasks) == 1 else f"{len(tasks)} cases"
        log.info("Measuring %s on %s (%s)", cases, setup.name, setup.source)
        progress = Progress(setup.name)
        with progress.ticking(), open_bench(setup, workspace.truth(setup.name)) as devices:
            station = Station(plan, setup, devices, firmware, progress)
            pilot = fly_pilot(station, _by_image(tasks))
            station = replace(station, settling=pilot.settling)
            _Rounds(station, pilot, _widest_in_use(bench, tasks, history)).measure(tasks)


class _Rounds:
    def __init__(self, station: Station, pilot: Pilot, at_least: MeterSetup | None) -> None:
        self._station, self._pilot = station, pilot
        self._meter = at_least
        self._announced = False

    def measure(self, tasks: Sequence[Task]) -> None:
        station, plan = self._station, self._station.plan
        while True:
            decide_rounds(plan, station.setup, tasks)
            left = sorted({round_ for task in tasks for round_ in task.rounds_left})
            if not left:
                for due in _by_image([task for task in tasks if task.is_unfinished]):
                    station.progress.say(f"Survey: {due[0].image.label}")
                    self._outlast(due, None)
                if not (void := reopen_void_rounds(plan, station.setup, tasks)):
                    return
                log.info("Void windows to measure again on %s: %d", station.setup.name, void)
                continue
            station.progress.expect(self._work_s(tasks))
            round_, rounds = left[0], max(task.rounds for task in tasks)
            images = _by_image([task for task in tasks if task.is_due(round_)])
            random.Random(f"{plan.experiment.seed} {round_}").shuffle(images)
            for due in images:
                station.progress.say(f"Round {round_ + 1} of {rounds}: {due[0].image.label}")
                work_s = self._visit_s(due)
                self._outlast(due, round_)
                station.progress.advance(work_s)

    def _outlast(self, tasks: Sequence[Task], round_: int | None) -> None:
        """Visit for one round, or for the rest of the survey alone. After the devices have been
        away, what is left gets a visit of its own."""
        station = self._station

        def due() -> list[Task]:
            return [t for t in tasks if (t.is_unfinished if round_ is None else t.is_due(round_))]

        def go_on() -> None:
            meter = self._meter = station.prepare_meter(self._pilot.demand, self._meter)
            if meter is not None and not self._announced:
                log.info("%s %s: fixed on %s", meter.model, meter.serial, meter.ranges)
                self._announced = True
            if due():
                _visit(station, due(), round_, self._pilot, meter)

        persist(go_on, lambda: len(due()), station.devices, station.setup.bench.patience)

    def _visit_s(self, tasks: Sequence[Task]) -> float:
        experiment = self._station.plan.experiment
        work = [(task.case.window_s, self._pilot.pace(task).op_s) for task in tasks]
        survey_s = sum(_slice_s(task, experiment.first_rounds) for task in tasks)
        return visit_s(experiment, self._station.setup, work) + survey_s

    def _work_s(self, tasks: Sequence[Task]) -> float:
        groups = _by_image([task for task in tasks if task.rounds_left])
        return sum(self._visit_s(own) * max(len(t.rounds_left) for t in own) for own in groups)


def _visit(
    station: Station,
    tasks: Sequence[Task],
    round_: int | None,
    pilot: Pilot,
    meter: MeterSetup | None,
) -> None:
    share = 1.0 if round_ is None else min((round_ + 1) / station.plan.experiment.first_rounds, 1)
    with visit(station, "visit", tasks, meter) as made:
        if tasks[0].failed:
            return
        if round_ is not None:
            _windows(station, made, tasks, round_, pilot)
        for task in tasks:
            if task.survey_due_s:
                survey_slice(station, made, task, pilot.pace(task), share)


def _windows(
    station: Station, made: Visit, tasks: Sequence[Task], round_: int, pilot: Pilot
) -> None:
    experiment, image, manifest = station.plan.experiment, tasks[0].image, made.writer.manifest
    workload = tasks[0].case.workload
    blank_s = station.blanks[image.name].loop_cycles / manifest.device.clock_hz
    order: list[Task | str] = [*tasks, station.idle_operation]
    if blank_s > _NOTABLE_HARNESS * min(pilot.pace(task).op_s for task in tasks):
        order.append(BLANK)
    random.Random(f"{experiment.seed} {round_} {workload}").shuffle(order)
    for work in order:
        if isinstance(work, Task):
            operation, draw, window_s = work.case.operation, work.draw, work.case.window_s
        elif made.reads_power:
            operation, draw, window_s = work, 0, experiment.window
        else:
            continue
        op_s = blank_s if operation == BLANK else pilot.op_s[image.name, operation]
        seed = window_seed(experiment.seed, workload, operation, draw, round_)
        window, _ = made.window(work, round_, math.ceil(window_s / op_s), seed, op_s)
        if isinstance(work, Task):
            work.done.add(round_)
        if window.fault is not None:
            log.info("A window of %s is void. %s", operation, window.fault.detail)
            # The meter first: one that supplies the board may have cut its power.
            station.prepare_meter(pilot.demand, manifest.meter)
            station.load(image, manifest.meter)


def _slice_s(task: Task, slices: int) -> float:
    """Return what a slice of its survey has taken so far, or else a guess."""
    if not task.survey_due_s:
        return 0.0
    if task.done:
        return sum(batch.bench_s for batch in task.survey) / len(task.done)
    return min(task.survey_due_s, EASY_S) / slices


def _by_image(tasks: Sequence[Task]) -> list[list[Task]]:
    return list(grouped(tasks, lambda task: task.image.name).values())


def _widest_in_use(bench: BenchPlan, tasks: Sequence[Task], history: History) -> MeterSetup | None:
    """The ranges of the experiment's captures so far. On the same ones, errors cancel in ratios."""
    going_on = {task.case.key: task.series for task in tasks}
    setups = [
        manifest.meter
        for image in bench.images
        for case in image.cases
        for series in history.of(case)[:1]
        if going_on.get(case.key, series.name) == series.name
        for manifest in series.manifests
        if manifest.kind == "visit" and manifest.meter is not None
    ]
    return max(setups, key=lambda setup: setup.full_scale_w, default=None)
