"""The metrics of a set of windows, each with both error bars."""

from collections.abc import Callable, Sequence

from joulelab.analysis import spec
from joulelab.analysis.model import Repeats
from joulelab.analysis.uncertainty import Inputs, Quantity, Uncertain, evaluate

METRICS = (
    "power_w",
    "energy_per_op_j",
    "throughput_per_s",
    "efficiency_per_j",
    "time_per_op_s",
    "idle_power_w",
    "net_energy_per_op_j",
)
# As configs and the Python API call them.
SHORT_NAMES = {
    "energy": "energy_per_op_j",
    "net-energy": "net_energy_per_op_j",
    "efficiency": "efficiency_per_j",
    "power": "power_w",
    "idle-power": "idle_power_w",
    "time": "time_per_op_s",
    "throughput": "throughput_per_s",
}
# The metrics that count work: 1 for work per something, and -1 for something per work.
WORK_EXPONENTS = {
    **dict.fromkeys(("throughput_per_s", "efficiency_per_j", "work_per_battery"), 1),
    **dict.fromkeys(("time_per_op_s", "energy_per_op_j", "net_energy_per_op_j"), -1),
}


def metrics_of(repeats: Repeats) -> dict[str, Quantity]:
    """Without idle windows there is no idle power and no net energy."""
    inputs = Inputs()
    spec_time = spec.time_per_op(repeats.windows, repeats.time_per_op_s)
    time = evaluate(repeats.time_per_op(inputs), spec=spec_time.std_dev)
    if not repeats.has_power:
        return {"throughput_per_s": time.reciprocal(), "time_per_op_s": time}
    spec_power = spec.power(repeats.windows)
    if spec_power is None:  # the largest term is unknown, so any bar would mislead
        power, energy = Quantity(repeats.power_w), Quantity(repeats.power_w * time.value)
    else:
        power = evaluate(repeats.power(inputs), spec=spec_power.std_dev)
        energy = evaluate(repeats.energy_per_op(inputs), spec=(spec_power * spec_time).std_dev)
    metrics = {
        "power_w": power,
        "energy_per_op_j": energy,
        "throughput_per_s": time.reciprocal(),
        "efficiency_per_j": energy.reciprocal(),
        "time_per_op_s": time,
    }
    spec_idle = spec.power(repeats.idle) if repeats.idle else None
    if spec_power is not None and spec_idle is not None:
        metrics["idle_power_w"] = evaluate(
            repeats.idle_power(inputs), spec=spec_idle.std_dev, positive=False
        )
        metrics["net_energy_per_op_j"] = evaluate(
            less_certain(repeats.net_energy_per_op, [repeats]),
            spec=((spec_power - spec_idle) * spec_time).std_dev,
            positive=False,
        )
    elif repeats.idle:
        idle_w = Repeats(repeats.idle).power_w
        metrics["idle_power_w"] = Quantity(idle_w)
        metrics["net_energy_per_op_j"] = Quantity((power.value - idle_w) * time.value)
    return metrics


def per_bit(metrics: dict[str, Quantity], bits: int) -> dict[str, Quantity]:
    """The metrics of an operation on so many bits, with one bit as the unit of work."""
    return {
        name: each.times(float(bits) ** WORK_EXPONENTS.get(name, 0))
        for name, each in metrics.items()
    }


def both_ways(parts: Sequence[Repeats]) -> tuple[Inputs, Inputs]:
    """With the range's error as an offset, and as a gain.

    An offset cancels in a difference and a gain in a ratio, and a data sheet allows either.
    """
    powers_w = [part.power_w for part in parts if part.has_power]
    return Inputs(), Inputs(range_as_gain_at_w=max(powers_w, default=None))


def less_certain(formula: Callable[[Inputs], Uncertain], parts: Sequence[Repeats]) -> Uncertain:
    as_offset, as_gain = map(formula, both_ways(parts))
    return as_gain if as_gain.std_dev > as_offset.std_dev * (1 + 1e-9) else as_offset
