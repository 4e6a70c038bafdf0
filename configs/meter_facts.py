"""A meter's config as a record in data/ keeps it."""

from joulelab.configs.meter import DataSheet, Drift, MeterConfig, Resistor
from joulelab.records import MeterFacts
from joulelab.units import Amount


def facts_of(meter: MeterConfig, name: str | None) -> MeterFacts:
    sheet, drift, shunt = meter.accuracy, meter.drift, meter.shunt
    return MeterFacts(
        config=name,
        serial=meter.serial,
        reading=sheet.reading,
        range=sheet.range,
        floor=(sheet.floor.value, sheet.floor.unit) if sheet.floor else None,
        reading_near_limit=sheet.reading_near_limit,
        drift=(drift.reading, drift.range) if drift else None,
        shunt=(
            shunt.resistance,
            shunt.tolerance,
            shunt.temperature_coefficient,
            shunt.temperature_swing,
        )
        if shunt
        else None,
        time_base=meter.time_base,
        latency_s=meter.latency,
        voltage_range_v=meter.voltage_range,
        current_range_a=meter.current_range,
        over_range=meter.over_range,
        crest_factor=meter.crest_factor,
    )


def config_of(facts: MeterFacts) -> MeterConfig:
    """Return a config that has all that the analysis asks of one."""
    drift, shunt = facts.drift, facts.shunt
    return MeterConfig.model_construct(
        serial=facts.serial,
        accuracy=DataSheet.model_construct(
            reading=facts.reading,
            range=facts.range,
            floor=Amount(*facts.floor) if facts.floor else None,
            reading_near_limit=facts.reading_near_limit,
        ),
        drift=Drift.model_construct(reading=drift[0], range=drift[1]) if drift else None,
        shunt=Resistor.model_construct(None, **dict(zip(Resistor.model_fields, shunt, strict=True)))
        if shunt
        else None,
        time_base=facts.time_base,
        latency=facts.latency_s,
        voltage_range=facts.voltage_range_v,
        current_range=facts.current_range_a,
        over_range=facts.over_range,
        crest_factor=facts.crest_factor,
    )


def changes(then: MeterFacts, now: MeterFacts) -> list[str]:
    """Return the keys of the config that differ and bear on a result."""
    keys = {
        "accuracy": ("reading", "range", "floor", "reading_near_limit"),
        "drift": ("drift",),
        "shunt": ("shunt",),
        "time_base": ("time_base",),
        "latency": ("latency_s",),
        "voltage_range": ("voltage_range_v",),
        "current_range": ("current_range_a",),
    }
    return [
        key for key, own in keys.items() if any(getattr(then, n) != getattr(now, n) for n in own)
    ]
