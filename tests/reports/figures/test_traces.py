import shutil
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from joulelab.pipelines.plan.plan import load_plan
from joulelab.pipelines.results.analyse import analyse
from joulelab.pipelines.results.power_traces import Stretches, trace_reader
from joulelab.pipelines.workspace import Workspace

KEPT = Path(__file__).parents[2] / "pipelines" / "format-1"
BENCHES = ("virtual", "virtual-lpm01a", "imported")  # a slow meter, a fast one, a file


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    root = shutil.copytree(KEPT, tmp_path_factory.mktemp("kept") / "workspace")
    for index, capture in enumerate(sorted(root.glob("data/*/*"))):
        if index % 2 == 0:
            capture.rename(capture.with_name(f"renamed-{index}"))
    plan = load_plan(Workspace(root), "sample")
    return root, trace_reader(plan), {result.case.bench: result for result in analyse(plan)}


@pytest.mark.parametrize("count", [1, 7, 100, 5000])
def test_a_stretch_keeps_the_extremes_of_all_that_touches_it(count):
    random = np.random.default_rng(count)
    edges = np.append(0, np.cumsum(random.uniform(0.1, 2, 1000)))
    values = random.normal(size=1000)
    values[300:400] = np.nan
    stretches = Stretches(edges[-1], count)
    for first, last in ((0, 1), (1, 333), (333, 1000)):
        stretches.add(edges[first : last + 1], values[first:last], values[first:last])
    trace, cuts = stretches.trace([]), np.linspace(0, edges[-1], count + 1)
    touching = [values[(edges[1:] > cuts[i]) & (edges[:-1] < cuts[i + 1])] for i in range(count)]
    np.testing.assert_array_equal(trace.low_w, [np.fmin.reduce(each) for each in touching])
    np.testing.assert_array_equal(trace.high_w, [np.fmax.reduce(each) for each in touching])


@pytest.mark.parametrize("bench", BENCHES)
def test_windows_lie_where_the_power_is_that_was_measured(kept, bench):
    _, trace_of, results = kept
    result = results[bench]
    trace = trace_of(result, 20_000)
    assert len(trace.time_s) == 20_000
    for (start, end, valid), window in zip(trace.windows, result.repeats.windows, strict=True):
        assert valid
        assert end - start == pytest.approx(window.duration_s, rel=0.02)
        inside = (trace.time_s > start) & (trace.time_s < end)
        middle = np.nanmean((trace.low_w + trace.high_w)[inside]) / 2
        assert middle == pytest.approx(window.reading_w, rel=0.03)


def test_the_peak_of_a_fast_meter_outlives_thinning(kept):
    root, trace_of, results = kept
    result, peaks = results["virtual-lpm01a"], []
    for each in result.origin.windows:
        (folder,) = (
            path.parent
            for path in root.glob("data/*/*/manifest.json")
            if f'"id": "{each.manifest.id}"' in path.read_text()
        )
        current = pq.read_table(folder / "samples.parquet")["current_a"].to_numpy()
        first = sum(window.samples for window in each.manifest.windows[: each.index])
        peaks.append(current[first : first + each.window.samples].max())
    supply_v = result.origin.manifests[0].conditions.supply_v
    assert np.nanmax(trace_of(result, 3).high_w) == pytest.approx(max(peaks) * supply_v)
