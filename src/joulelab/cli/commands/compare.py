"""joulelab compare"""

import json
from argparse import Namespace
from collections.abc import Iterator

from joulelab.analysis.metrics.registry import METRICS
from joulelab.analysis.results.result import Result
from joulelab.analysis.uncertainty.propagation import Quantity, parts_of
from joulelab.configs.parsing import options
from joulelab.errors import JoulelabError
from joulelab.pipelines.results.compare import Pair, Side, pair_up, select
from joulelab.pipelines.workspace import Workspace
from joulelab.reports.console.terminal import print_table
from joulelab.reports.labels import variant_of
from joulelab.reports.rounding import with_interval

_PARTS = ("base", "other", "difference", "ratio")


def main(arguments: Namespace) -> int:
    margin = options.quantity("--margin", arguments.margin, "%", zero=True)
    run = arguments.experiment + (f"@{arguments.bench}" if arguments.bench else "")
    base, other = (select(Workspace(), text, run) for text in (arguments.a, arguments.b))
    pairs = pair_up(base, other, METRICS[arguments.metric])
    if arguments.json:
        print(
            json.dumps([_as_json(pair, base, other, arguments.metric) for pair in pairs], indent=1)
        )
    else:
        _print(base, other, pairs, arguments.metric)
    # A case that has lost its value must not slip through a gate.
    failed = any(pair.comparison is None or _regressed(pair, margin) for pair in pairs)
    if arguments.fail_on_regression and not failed and (why := _untested(pairs)):
        raise JoulelabError(f"The gate has tested nothing: {why}")
    return 1 if arguments.fail_on_regression and failed else 0


def _untested(pairs: list[Pair]) -> str | None:
    if all(pair.is_one_measurement for pair in pairs):
        return (
            "A and B are the same captures. For the series before the newest, write EXPERIMENT~1."
        )
    if any(c.name in ("code", "image") for p in pairs for r in p.other for c in r.doubts):
        return "B's code has changed since it was measured. Use `joulelab run --remeasure`."
    return None


def _regressed(pair: Pair, margin: float) -> bool:
    assert pair.comparison is not None
    low = pair.comparison.ratio.low95
    return pair.comparison.verdict == "dearer" and (low is None or low > 1 + margin)


def _name(results: list[Result], side: Side) -> str:
    case = results[0].case
    implementation = "" if case.implementation == "clean" else f"/{case.implementation}"
    operations = "+".join(each.case.operation for each in results)
    variant = ",".join(variant_of(results[0], side.among))
    return f"{case.workload}{implementation}/{operations}{variant and f'[{variant}]'}"


def _warnings(pairs: list[Pair], base: Side, other: Side) -> list[str]:
    found = (
        f"{letter}, {_name([result], side)}: {check.name}: {check.detail}"
        for pair in pairs
        for letter, results, side in (("A", pair.base, base), ("B", pair.other, other))
        for result in results
        for check in result.checks
        if check.label == "warn"
    )
    return list(dict.fromkeys(found))


def _how_compared(pairs: list[Pair]) -> Iterator[str]:
    if same := sum(pair.is_one_measurement for pair in pairs):
        rows = "" if same == len(pairs) else f" in {same} of {len(pairs)} rows"
        yield f"A and B are the same captures{rows}, so nothing was compared there."
    comparisons = [p.comparison for p in pairs if p.comparison and not p.is_one_measurement]
    if paired := sum(each.paired_inputs > 0 for each in comparisons):
        rows = "" if paired == len(comparisons) else f" in {paired} of {len(comparisons)} rows"
        yield (
            f"A and B met the same inputs{rows}. B − A and B / A are taken on those, so the luck "
            "of the draw cancels."
        )
    if any(each.across_sittings for each in comparisons):
        yield (
            "They were not measured in one sitting, so the meter's error and a machine's speed may "
            "differ between them. For a narrower bar, measure both in one experiment."
        )


def _as_json(pair: Pair, base: Side, other: Side, metric: str) -> dict[str, object]:
    comparison = pair.comparison
    keys = ("a", "b", "difference", "ratio")
    return {
        "a_case": _name(pair.base, base),
        "b_case": _name(pair.other, other),
        "a_source": pair.base[0].case.source,
        "b_source": pair.other[0].case.source,
        "metric": metric,
        **{
            key: parts_of(getattr(comparison, part) if comparison else None)
            for key, part in zip(keys, _PARTS, strict=True)
        },
        "verdict": comparison and comparison.verdict,
        "same_captures": pair.is_one_measurement,
        "paired_inputs": comparison and comparison.paired_inputs,
        "across_sittings": comparison and comparison.across_sittings,
        "warnings": _warnings([pair], base, other),
        "problem": pair.problem or None,
    }


def _print(base: Side, other: Side, pairs: list[Pair], metric: str) -> None:
    def shown(quantity: Quantity, unit: str) -> str:
        return with_interval(quantity.value, quantity.low95, quantity.high95, unit)

    for letter, side in (("A", base), ("B", other)):
        case = side.results[0].case
        print(f"{letter}: {side.run}, {case.source.upper()} on bench {case.bench}")
    rows = []
    for pair in pairs:
        a, b, comparison = _name(pair.base, base), _name(pair.other, other), pair.comparison
        cells = ["", "", "", "", "no value"]
        if comparison is not None:
            cells = [shown(getattr(comparison, part), METRICS[metric].unit) for part in _PARTS[:3]]
            cells += [shown(comparison.ratio, "")]
            cells += ["the same captures" if pair.is_one_measurement else comparison.verdict]
        rows.append([a if a == b else f"{a}\n  to {b}", *cells])
    print_table([metric, "A", "B", "B − A", "B / A", "B is"], rows, range(1, 5))
    print("\n± is the 95 % interval. Errors that A and B share cancel as far as they do in fact.")
    for line in (
        *_how_compared(pairs),
        *(f"Warning on {w}" for w in _warnings(pairs, base, other)),
    ):
        print(line)
    if any(result.work_bits for pair in pairs for result in (*pair.base, *pair.other)):
        print("Each value is for a whole payload, and not for one bit.")
    for problem in dict.fromkeys(pair.problem for pair in pairs if pair.problem):
        print(problem)
    compared = {result.case.key for pair in pairs for result in (*pair.base, *pair.other)}
    alone = [
        _name([r], side)
        for side in (base, other)
        for r in side.results
        if r.case.key not in compared
    ]
    if alone and base.whole_experiment and other.whole_experiment:
        print(f"On one side only: {', '.join(alone)}.")
