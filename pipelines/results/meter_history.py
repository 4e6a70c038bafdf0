"""The config of the meter that made a capture, which need not be the bench's of today."""

from dataclasses import replace

from joulelab.analysis.verdicts import Check
from joulelab.configs.library import SHIPPED, Library
from joulelab.configs.meter import MeterConfig
from joulelab.configs.meter_facts import changes, config_of, facts_of
from joulelab.configs.setup import Setup
from joulelab.records import Manifest, MeterFacts, MeterSetup

_NAME = "meter config"


def setup_then(
    manifest: Manifest, setup: Setup, library: Library, newest: MeterSetup | None
) -> tuple[Setup, Check | None]:
    """Return the setup to analyse a capture with, and a check if it is not simply today's.

    Today's config corrects the stored one only if it is of the same meter. `newest` is the meter of
    the bench's latest capture.
    """
    meter, stored = manifest.meter, manifest.meter_facts
    if meter is None or _is_of(setup, meter, stored, newest):
        return setup, _corrected(manifest, setup, setup.meter)
    whose = (
        f"It was measured with {meter.model} {meter.serial}, which is not the bench's meter today."
    )
    if own := library.meter_with(meter.serial):
        check = _corrected(manifest, setup, own)
        return replace(setup, meter=own), check or Check(
            _NAME, "pass", f"{whose} Its own config applies."
        )
    if stored is not None:
        check = Check(_NAME, "pass", f"{whose} The config of that day applies.")
        return replace(setup, meter=config_of(stored)), check
    remedy = f"Put a config with `serial: {meter.serial}` and its accuracy into configs/meters/."
    shipped = SHIPPED / "meters" / f"{meter.driver}.yaml"
    if not shipped.is_file():
        return setup, Check(_NAME, "fail", f"{whose} Its accuracy is not on record. {remedy}")
    usual = library.open("meters", str(shipped)).read(MeterConfig)
    assumed = "Its accuracy is not on record, so the bar rests on the maker's data sheet."
    check = Check(_NAME, "warn", f"{whose} {assumed} {remedy}")
    return replace(setup, meter=usual.model_copy(update={"shunt": setup.meter.shunt})), check


def _is_of(
    setup: Setup, meter: MeterSetup, stored: MeterFacts | None, newest: MeterSetup | None
) -> bool:
    config = setup.meter
    if config.serial is not None:
        return config.serial.upper() == meter.serial.upper()
    return (
        (config.model is None or config.model.upper() == meter.model.upper())
        and (stored is None or stored.config == setup.bench.meter)
        and (newest is None or newest.serial == meter.serial)
    )


def _corrected(manifest: Manifest, setup: Setup, config: MeterConfig) -> Check | None:
    then, conditions = manifest.meter_facts, manifest.conditions
    now = facts_of(config, None)
    keys = changes(then, now) if then else []
    if conditions.clock_tolerance is not None:  # else the capture is too old to tell
        keys += ["clock_tolerance"] * (conditions.clock_tolerance != setup.clock_tolerance)
        keys += ["supply_tolerance"] * (conditions.supply_tolerance != setup.bench.supply_tolerance)
    if not keys:
        return None
    detail = f"Corrected since the capture, and applied to it: {', '.join(f'`{k}`' for k in keys)}."
    if then and manifest.meter and config.serial is None and _is_finer(now, then):
        doubt = (
            "If the finer accuracy is another meter's, the interval is too narrow. Give the config "
            f"its meter's `serial`; this one's is {manifest.meter.serial}."
        )
        return Check(_NAME, "warn", f"{detail} {doubt}")
    return Check(_NAME, "warn", detail, affects="nothing")


def _is_finer(now: MeterFacts, then: MeterFacts) -> bool:
    floors = [each.floor[0] if each.floor else 0.0 for each in (now, then)]
    return now.reading < then.reading or now.range < then.range or floors[0] < floors[1]
