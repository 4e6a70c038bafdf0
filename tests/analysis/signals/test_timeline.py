"""From stamps to spans: gaps, jitter, repeats and disorder, wherever the chunks end."""

import numpy as np
import pytest

from joulelab.analysis.signals.timeline import Timeline
from joulelab.errors import InputError
from support.traces import analyze


@pytest.fixture(params=[1, 7, 1000])
def spans(request):
    def run(stamps, **options):
        timeline, stamps = Timeline("trace", **options), np.array(stamps, dtype=float)
        chunks = np.split(stamps, range(0, len(stamps), request.param))
        parts = list(timeline.spans((chunk, [np.ones(len(chunk))]) for chunk in chunks))
        lengths = np.concatenate([np.diff(part.edges_s) for part in parts])
        return timeline, lengths, np.concatenate([part.columns[0] for part in parts])

    return run


def test_jitter_is_no_gap(spans):
    stamps = np.arange(200) + np.random.default_rng(1).uniform(-0.4, 0.4, 200)
    timeline, lengths, _ = spans(stamps)
    assert timeline.gaps == 0
    assert lengths == pytest.approx([*np.diff(stamps), np.median(np.diff(stamps))])


def test_readings_share_a_coarse_stamp(spans):
    timeline, lengths, _ = spans(np.arange(42) // 4)
    assert timeline.gaps == 0
    assert lengths == pytest.approx([0.25] * 42)


def test_a_repeated_last_row_adds_no_time(spans):
    assert spans([0, 1, 2, 3, 3])[1].sum() == 4


@pytest.mark.parametrize("repeats", [1, 4])
def test_a_gap_is_a_missing_reading(spans, repeats):
    timeline, lengths, values = spans(np.repeat([*range(14), *range(20, 30)], repeats))
    assert timeline.gaps == 1
    assert lengths[np.isnan(values)] == pytest.approx([6])
    assert lengths.sum() == pytest.approx(30)


def test_a_gap_before_a_last_chunk_of_one_reading():
    timeline = Timeline("trace")
    chunks = np.split(np.append(np.arange(50_000.0), 60_000), [25_000, 50_000])
    list(timeline.spans((chunk, [chunk]) for chunk in chunks))
    assert (timeline.gaps, timeline.longest_gap) == (1, (10_001, 49_999))


def test_a_change_of_rate_is_no_gap(spans):
    assert spans([*range(100), *range(100, 180, 10)])[0].gaps == 0


def test_the_longest_step_may_be_stated(spans):
    assert spans([0, 1, 2, 3, 9, 10], max_gap_s=6)[0].gaps == 0
    assert spans([0, 1, 2, 3, 9, 10], max_gap_s=5)[0].gaps == 1


@pytest.mark.parametrize(
    ("stamps", "cause"),
    [
        ([0, 1, 2, 1.5, 3], "backwards at reading 4"),
        ([0, 1, np.nan, 3], "reading 3 has no time"),
        ([np.inf, 1, 2], "reading 1 has no time"),
        ([5, 5, 5], "does not advance"),
        ([5], "fewer than two"),
    ],
)
def test_disorder_is_refused(spans, stamps, cause):
    with pytest.raises(InputError, match=cause):
        spans(stamps)


def test_the_command_reports_a_gap(tmp_path):
    path = tmp_path / "trace.csv"
    path.write_text("t_s,P_W\n" + "".join(f"{t},2\n" for t in range(400) if t != 100))
    check = analyze(path)["check"]["file"]
    assert check["status"] == "warn"
    assert "Gaps in time: 1" in check["detail"]
