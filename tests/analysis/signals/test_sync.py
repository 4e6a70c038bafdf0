import numpy as np
import pytest

from joulelab.analysis.signals.sync import missed_ends, place, update_ends
from joulelab.records import Run


def run(sent_s, answered_s, round_trip_s):
    return Run(
        sent_s=sent_s, answered_s=answered_s, round_trip_s=round_trip_s,
        cycles=1, laps=(1,), output_right=True, markers_match=True,
    )  # fmt: skip


def test_the_sure_span_lies_inside_the_window_wherever_the_delay_fell():
    for out_s, back_s in np.random.default_rng(1).uniform(0, 0.05, (200, 2)):
        placed = place(run(10, 10 + out_s + 3 + back_s, 0.01), 3)
        start_s = 10 + out_s
        assert start_s <= placed.sure_from_s + 1e-12 < placed.sure_until_s <= start_s + 3 + 2e-12
        assert abs(placed.start_s - start_s) <= placed.error_s + 1e-12


@pytest.mark.parametrize(("bracket_s", "share"), [(3.005, 0), (3.16, 0.05), (2.85, -0.05)])
def test_disagreement_leaves_out_the_round_trip(bracket_s, share):
    assert place(run(0, bracket_s, 0.01), 3).disagreement == pytest.approx(share)


@pytest.mark.parametrize(("bracket_s", "share"), [(1.015, 0), (1.03, 0.01), (0.99, 0.01)])
def test_a_slow_round_trip_is_not_taken_for_a_wrong_clock(bracket_s, share):
    assert place(run(0, bracket_s, 0.01), 1).clock_error == pytest.approx(share)


def test_a_late_arrival_is_not_a_lost_reading():
    true = np.arange(30) * 0.1
    arrivals = true + 0.002
    arrivals[10] += 0.15
    arrivals[11] += 0.06
    ends = update_ends(arrivals, 0.1)
    assert ends == pytest.approx(true + 0.002)
    assert len(missed_ends(ends, 0.1)) == 0


def test_a_gap_is_counted_in_updates():
    arrivals = np.delete(np.arange(30) * 0.1, [10, 11, 20])
    assert missed_ends(update_ends(arrivals, 0.1), 0.1) == pytest.approx([1.0, 1.1, 2.0])
