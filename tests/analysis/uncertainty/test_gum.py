"""Against the GUM's worked examples as GTC computes them, and against Monte Carlo."""

import math

import GTC
import numpy as np
import pytest
from interval_coverage import COMBINED, REGIMES, coverage

from joulelab.analysis.uncertainty.coverage import Contribution, half_width, t95
from joulelab.analysis.uncertainty.line import fit_line
from joulelab.analysis.uncertainty.propagation import Inputs, Term, evaluate


def end_gauge(quantity):
    """JCGM 100, H.1. `quantity(name, value, u, dof)` makes an input."""
    d = quantity("d0", 215, 5.8, 24) + quantity("d1", 0, 3.9, 5) + quantity("d2", 0, 6.7, 8)
    alpha = quantity("alpha_s", 11.5e-6, 2e-6 / math.sqrt(3), math.inf)
    d_alpha = quantity("d_alpha", 0, 1e-6 / math.sqrt(3), 50)
    d_theta = quantity("d_theta", 0, 0.05 / math.sqrt(3), 2)
    theta = quantity("theta", -0.1, 0.2, math.inf) + quantity("cycle", 0, 0.5 / 2**0.5, math.inf)
    standard = quantity("l_s", 50_000_623, 25, 18)
    return standard + d - standard * (d_alpha * theta + alpha * d_theta)


def test_h1_end_gauge():
    inputs = Inputs()
    ours = evaluate(end_gauge(lambda n, x, u, dof: x + inputs.error(Term(n, "", "normal"), u)))
    theirs = end_gauge(lambda name, x, u, dof: GTC.ureal(x, u, dof, label=name))
    assert (ours.value, ours.u) == pytest.approx((theirs.x, theirs.u), rel=1e-12)
    assert (round(ours.value), round(ours.u)) == (50_000_838, 32)  # as the GUM prints them
    budget = {line.label: line.u for line in GTC.reporting.budget(theirs, trim=0) if line.u}
    assert {line.label: line.u for line in ours.budget} == pytest.approx(budget, rel=1e-12)


def test_h3_thermometer():
    t = [21.521, 22.012, 22.512, 23.003, 23.507, 23.999, 24.513, 25.002, 25.503, 26.010, 26.511]
    b = [-0.171, -0.169, -0.166, -0.159, -0.164, -0.165, -0.156, -0.157, -0.159, -0.161, -0.160]
    x = [each - 20 for each in t]
    line = fit_line(x, b)
    intercept, slope = GTC.type_a.line_fit(x, b).a_b
    at_30 = intercept + 10 * slope
    ours = (
        line.at(0),
        line.u_at(0),
        line.slope,
        line.u_slope,
        line.covariance,
        line.u_at(10),
        line.dof,
    )
    theirs = (
        intercept.x,
        intercept.u,
        slope.x,
        slope.u,
        GTC.get_covariance(intercept, slope),
        at_30.u,
        at_30.df,
    )
    assert ours == pytest.approx(theirs, rel=1e-9)
    assert (round(line.at(10), 4), round(line.u_at(10), 4)) == (-0.1494, 0.0041)


@pytest.mark.parametrize(
    "budget",
    [
        [("rectangular", 1, 0)],
        [("rectangular", 1, 0), ("rectangular", 1, 0)],
        [("rectangular", 1, 0), ("t", 0.05, 4), ("normal", 0.01, 0)],
        [("rectangular", 1, 0), ("t", 1, 1)],
        [("t", 1, 2), ("t", 2, 9), ("normal", 3, 0)],
        [("rectangular", 1, 0)] * 12,
    ],
)
def test_the_interval_agrees_with_monte_carlo(budget):
    random, draws = np.random.default_rng(1), 2_000_000
    samplers = {
        "rectangular": lambda dof: random.uniform(-1, 1, draws) * math.sqrt(3),
        "normal": lambda dof: random.standard_normal(draws),
        "t": lambda dof: random.standard_t(dof, draws),
    }
    errors = sum(u * samplers[shape](dof) for shape, u, dof in budget)
    lines = [Contribution("", u, shape, dof or math.inf) for shape, u, dof in budget]
    assert half_width(lines) == pytest.approx(np.quantile(np.abs(errors), 0.95), rel=0.008)


@pytest.mark.parametrize(("dof", "t"), [(1, 12.71), (2, 4.30), (9, 2.26), (math.inf, 1.960)])
def test_students_t_is_that_of_the_gums_table_g2(dof, t):
    assert t95(dof) == pytest.approx(t, abs=0.005)


def test_a_wild_scatter_gives_no_negative_limit():
    found = evaluate(1.0 + Inputs().error(Term("repeatability", "", "t", 1), 0.5))
    assert 0 < found.low95 < 0.1
    assert found.high95 == pytest.approx(1 + 0.5 * 12.706, rel=1e-4)
    assert found.reciprocal().low95 == 1 / found.high95


@pytest.mark.parametrize("trial", REGIMES)
@pytest.mark.slow
def test_coverage(trial):
    """95 %, give or take three standard errors of 400 benches."""
    ((interval, _, _),) = coverage(trial, 400, seed=7).values()
    assert 0.917 <= interval <= 0.983


@pytest.mark.parametrize("trial", COMBINED, ids=["offset", "gain"])
@pytest.mark.slow
def test_coverage_of_net_energy_and_ratios(trial):
    assert min(interval for interval, _, _ in coverage(trial, 200, seed=7).values()) >= 0.904
