"""The result of one case: its verdict and, unless it failed, its metrics."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from joulelab.analysis.captured import Captured
from joulelab.analysis.checks import (
    REASON_GAP,
    Check,
    Conformity,
    conformity,
    fault_checks,
    verdict,
)
from joulelab.analysis.envelope import Outline
from joulelab.analysis.metrics import metrics_of, per_bit
from joulelab.analysis.model import Repeats
from joulelab.analysis.reported import Reported
from joulelab.analysis.rules import rule_checks
from joulelab.analysis.sample import Population, surveyed
from joulelab.analysis.sampling_checks import sampling_checks
from joulelab.analysis.stopping import precision_check, steered
from joulelab.analysis.target_checks import energy_check, self_test, target_checks
from joulelab.analysis.trust import trust_checks
from joulelab.analysis.uncertainty import Floats, Quantity
from joulelab.analysis.windows import Measured
from joulelab.configs.experiment import Precision
from joulelab.configs.profile import Profile
from joulelab.records import (
    BLANK,
    BuildFailure,
    Case,
    Device,
    Fault,
    Manifest,
    SurveyBatch,
)
from joulelab.units import format_share

QUANTILES = ("min", "q1", "median", "q3", "max")
FOOTPRINT = ("stack", "heap", "flash", "ram", "code")

_HOST_CLOCK_TOLERANCE = 500e-6  # the most that NTP may slew it by


@dataclass(frozen=True)
class Evidence:
    """What one series holds of a case."""

    manifests: Sequence[Manifest]
    windows: Sequence[Captured]  # its own, in order
    beside: Sequence[Captured]  # the idle and blank ones of the same captures
    survey: Sequence[Sequence[SurveyBatch]]  # by capture


@dataclass(frozen=True)
class Result:
    case: Case
    title: str  # of the workload
    status: str  # a verdict, "missing", or "skipped"
    checks: tuple[Check, ...]
    manifests: tuple[Manifest, ...] = ()
    captured: tuple[Captured, ...] = ()  # void ones too
    repeats: Repeats | None = None
    metrics: dict[str, Quantity] = field(default_factory=dict)
    imports: tuple[Outline, ...] = ()  # the traces that it is of
    reported: Reported | None = None
    payload_bytes: int | None = None
    work_bits: int | None = None  # of one run, if `metrics` and `cycles` are for one bit
    facts: dict[str, str] = field(default_factory=dict)  # of the scheme, such as its family
    citation: str | None = None  # of a published value
    experiment: str | None = None  # its name, in a report of several
    basis: str | None = None  # of a projection: what it was worked out from
    rests_on: tuple["Result", ...] = field(default=(), repr=False)  # the results that `basis` names

    @property
    def mark(self) -> str:
        """Its source, with `published` for an import that was typed in from a paper."""
        return "published" if self.citation else self.case.source

    @property
    def conforms(self) -> Conformity | None:
        """Whether it meets the rule profile. None if it was not held against one."""
        return conformity(self.checks) if self.has_numbers else None

    @property
    def is_broken(self) -> bool:
        """Whether an attack has ended its scheme's claim to security."""
        return self.facts.get("standing") == "broken"

    @property
    def level(self) -> str:
        """Its scheme's security, as in `level 3` or `classical`; empty if that is not stated."""
        if "level" in self.facts:
            return f"level {self.facts['level']}"
        return "classical" if self.facts.get("standing") == "classical" else ""

    @property
    def has_numbers(self) -> bool:
        return self.status in ("pass", "warn")

    @property
    def has_failed(self) -> bool:
        """A case that was skipped has no numbers either, and is no failure."""
        return self.status in ("fail", "missing")

    @property
    def is_unmetered(self) -> bool:
        """It was captured without a meter, so any energy is RAPL's."""
        return bool(self.captured) and self.captured[-1].manifest.meter is None

    @property
    def runs(self) -> int | None:
        if self.repeats is not None:
            return round(self.repeats.ops)
        return self.reported.runs if self.reported else None

    @property
    def surveyed(self) -> tuple[int, int]:
        """The inputs and the runs that were timed beside those of the windows."""
        survey = self.repeats and self.repeats.survey
        return (len(survey), round(float(survey.runs.sum()))) if survey else (0, 0)

    @cached_property
    def single_times_s(self) -> dict[str, float]:
        """Quantiles and the standard deviation of the runs that were timed one by one."""
        if self.reported is not None:
            return self.reported.times_s
        laps_s = self.repeats.single_runs_s / (self.work_bits or 1) if self.repeats else np.empty(0)
        spread = {"deviation": float(laps_s.std(ddof=1))} if len(laps_s) > 1 else {}
        return quantiles_of(laps_s) | spread if len(laps_s) else {}

    @property
    def doubts(self) -> list[Check]:
        return [check for check in self.checks if check.is_doubt]

    @property
    def reason(self) -> str:
        worst = {"warn": "warn", "skipped": "unchecked"}.get(self.status, "fail")
        return REASON_GAP.join(f"{c.name}: {c.detail}" for c in self.checks if c.label == worst)

    @cached_property
    def identity(self) -> dict[str, object]:
        """All that tells a case from the others of a report."""
        return {**self.case.model_dump(exclude={"settings"}), **self.parameters}

    @cached_property
    def parameters(self) -> dict[str, object]:
        """What an experiment may sweep, by its column in summary.csv."""
        settings = self.case.settings
        flags, own = settings.get("flags"), settings.get("parameters")
        return {
            "scheme_source": settings.get("scheme"),
            "code_path": settings.get("place"),
            "flags": " ".join(map(str, flags)) if isinstance(flags, list) else None,
            "clock_hz": settings.get("clock_hz"),
            "payload_bytes": self.payload_bytes or settings.get("payload_bytes"),
            **({"experiment": self.experiment} if self.experiment else {}),
            **(own if isinstance(own, dict) else {}),
        }

    @cached_property
    def cycles(self) -> dict[str, float]:
        """Cycles of one operation: the mean of all, and quantiles of those timed one by one."""
        if self.reported is not None:
            return self.reported.cycles
        if self.repeats is None or self.cycle_kind is None:
            return {}
        device = self.device
        assert device is not None
        rate = (device.machine and device.machine.tsc_hz) or device.clock_hz
        per_s = rate / (self.work_bits or 1)
        mean = self.repeats.time_per_op_s * per_s
        return {"per_op": mean, **quantiles_of(self.repeats.single_runs_s * per_s)}

    @property
    def cycle_kind(self) -> str | None:
        """What `cycles` counts: counted, modelled, instructions or tsc."""
        device = self.device
        if self.reported is not None:
            return self.reported.cycle_kind if self.reported.cycles else None
        if device is None or self.repeats is None:
            return None
        if device.counter == "nanoseconds":
            return "tsc" if device.machine and device.machine.tsc_hz else None
        if device.counter == "instructions":
            return "instructions"
        return "modelled" if device.clock == "modelled" else "counted"

    @property
    def device(self) -> Device | None:
        manifests = [each.manifest for each in self.captured] or self.manifests
        return manifests[-1].device if manifests else None

    @property
    def cpu_temperature_c(self) -> float | None:
        """The highest at the end of a window."""
        runs = [each.window.run for each in self.captured if each.window.run]
        return max((r.temperature_c for r in runs if r.temperature_c is not None), default=None)

    @property
    def single_energies_j(self) -> dict[str, float]:
        energies_j = self.lap_energies_j
        return {} if energies_j is None else quantiles_of(energies_j / (self.work_bits or 1))

    @property
    def lap_energies_j(self) -> Floats | None:
        """Of each operation that was timed on its own, if the meter resolves them all."""
        parts = [window.lap_energies_j for window in self.repeats.windows] if self.repeats else []
        known = [part for part in parts if part is not None]
        return np.concatenate(known) if known and len(known) == len(parts) else None

    @property
    def stack_bytes(self) -> int | None:
        return self.footprint["stack"]

    @cached_property
    def footprint(self) -> dict[str, int | None]:
        """In bytes: the operation's peak stack and heap, and its image's flash, RAM and code."""
        sizes: Sequence[int | None] = [None] * len(FOOTPRINT)
        if (said := self.reported) is not None:
            sizes = said.stack_bytes, None, said.flash_bytes, said.ram_bytes, said.code_bytes
        elif self.manifests:
            operation, image = self.case.operation, self.manifests[0].firmware
            runs = [m for m in self.manifests if self.repeats and operation in m.stack_bytes]
            stack = runs[0].stack_bytes[operation] if runs else None
            heap = runs[0].heap_bytes.get(operation) if runs else None
            sizes = stack, heap, image.flash_bytes, image.ram_bytes, image.code_bytes
        return dict(zip(FOOTPRINT, sizes, strict=True))

    @property
    def lacks_memory(self) -> bool:
        """By the linker's word or the firmware's. A compiler's errors may quote any text."""
        failed = [c for c in self.checks if c.status == "fail" and c.name != "build"]
        causes = ("stack overflow", "out of heap")
        return any(c.name == "fit" or any(cause in c.detail for cause in causes) for c in failed)

    @property
    def has_footprint(self) -> bool:
        return any(size is not None for size in self.footprint.values())

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Of keys, ciphertexts and the like, in bytes."""
        if self.reported is not None:
            return self.reported.sizes
        noted = (m.sizes.get(self.case.operation, {}) for m in self.manifests)
        return (self.device.sizes if self.device else {}) | next(filter(None, noted), {})

    def with_checks(self, *more: Check) -> "Result":
        """Return it with more checks, which may worsen its status."""
        checks = (*self.checks, *more)
        if not self.has_numbers:
            return replace(self, checks=checks)
        if verdict(checks) == "fail":
            return replace(self, checks=checks, status="fail", repeats=None, metrics={})
        return replace(self, checks=checks, status=verdict(checks))

    def with_payload(self, payload_bytes: int | None, *, by_bit: bool) -> "Result":
        bits = 8 * payload_bytes if payload_bytes and by_bit else None
        metrics = per_bit(self.metrics, bits) if bits else self.metrics
        return replace(self, payload_bytes=payload_bytes, work_bits=bits, metrics=metrics)


def quantiles_of(values: Floats) -> dict[str, float]:
    return dict(zip(QUANTILES, np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist(), strict=True))


def missing(case: Case, title: str, detail: str) -> Result:
    return Result(case, title, "missing", (Check("data", "fail", detail),))


def unbuilt(case: Case, title: str, failure: BuildFailure) -> Result:
    """Code for another processor is no fault: one experiment may have several kinds of bench."""
    if failure.check == "platform":
        return Result(case, title, "skipped", (Check("platform", "unchecked", failure.detail),))
    return Result(case, title, "fail", (Check(failure.check, "fail", failure.detail),))


def judge(
    case: Case,
    title: str,
    evidence: Evidence,
    population: Population,
    profile: Profile,
    precision: Precision | None = None,
) -> Result:
    """Return the result of one series of a case."""
    manifests, captured = evidence.manifests, evidence.windows
    batches = [batch for stretch in evidence.survey for batch in stretch]
    checks = [self_test(case, manifests, captured, batches), *target_checks(captured)]
    rounds = len({each.window.round for each in captured})
    if captured:
        retried = len(captured) - rounds
        faults = [each.outcome for each in captured if isinstance(each.outcome, Fault)]
        if captured[-1].manifest.meter is None:
            checks += fault_checks(faults, rounds, ("device", "markers", "timing"), retried)
        else:
            checks += fault_checks(faults, rounds, retried=retried)
    result = Result(case, title, "fail", tuple(checks), tuple(manifests), tuple(captured))
    if verdict(checks) == "fail":
        return result

    valid = [each for each in captured if isinstance(each.outcome, Measured)]
    clock_checks, windows = _check_clock(valid)
    first_stage = None
    if precision is not None:
        first_stage = sum((each.window.round or 0) < precision.minimum for each in valid)
    idle = [each for each in evidence.beside if each.window.operation != BLANK]
    blanks = [each for each in evidence.beside if each.window.operation == BLANK]
    repeats = Repeats(
        windows,
        _powered(idle),
        first_stage,
        blanks=_powered(blanks),
        survey=surveyed(evidence.survey, valid[0].manifest.device.clock_hz),
        population=population,
    )
    metrics = metrics_of(repeats)
    if precision is not None:
        last = captured[-1].manifest
        current_a = repeats.power_w / (last.conditions.supply_v or math.nan)
        checks.append(precision_check(steered(metrics), rounds, precision, last.meter, current_a))
    checks += [*clock_checks, *energy_check(captured, has_power=repeats.has_power)]
    if repeats.has_power and (len(repeats.idle) < len(idle) or not idle):
        detail = (
            f"Net energy has {len(repeats.idle)} valid idle windows of {len(idle)} to rest on. "
            "What voided the others may have touched the rest: remove it and measure again."
        )
        checks.append(Check("idle", "warn", detail))
    checks += sampling_checks(
        repeats, metrics["time_per_op_s"], [each.manifest for each in valid], batches
    )
    checks += trust_checks(repeats, profile)
    temperatures = [each.manifest.conditions.temperature_c for each in captured]
    checks += rule_checks(repeats, profile, temperatures)
    return replace(
        result,
        status=verdict(checks),
        checks=tuple(checks),
        repeats=repeats,
        metrics=metrics,
    )


def _powered(captured: Sequence[Captured]) -> list[Measured]:
    return [window for window in _valid(captured) if not math.isnan(window.reading_w)]


def _valid(captured: Sequence[Captured]) -> list[Measured]:
    return [each.outcome for each in captured if isinstance(each.outcome, Measured)]


def _check_clock(valid: Sequence[Captured]) -> tuple[list[Check], list[Measured]]:
    """A clock that is off by too little to void a window would still bias every energy.

    A slow host can stretch some windows, but an error in the clock's rate shows in all.
    """
    windows = _valid(valid)
    places = [each.placement for each in valid if each.placement is not None]
    if not places:
        return [], windows
    least = min(place.clock_error for place in places)
    if least <= windows[0].timing.tolerance + _HOST_CLOCK_TOLERANCE:
        return [Check("clock", "pass", "The device's clock keeps pace with the host's.")], windows
    bound = min(
        abs(place.disagreement) + 2 * place.error_s / window.duration_s
        for place, window in zip(places, windows, strict=True)
    )
    # The error is near this bound, not spread within it, so the interval must reach that far.
    widened = [replace(w, timing=replace(w.timing, tolerance=bound / 0.95)) for w in windows]
    detail = (
        f"The device's clock is at least {format_share(least)} off the host's, which is beyond its "
        "tolerance, so it may not run at the clock that is reported. The interval is widened to "
        "cover its times. Check the crystal, or give `clock_tolerance`."
    )
    return [Check("clock", "warn", detail)], widened
