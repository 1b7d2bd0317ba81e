"""Each prior's draws follow its density, and the mixtures are the ones that the manual states."""

import numpy as np
import pytest
from scipy import integrate, stats

from seusens.model.parts import declared
from seusens.model.priors import Chi, HalfNormal, LogNormal

LAPSE, POSITION, WEIGHTING = (declared()[name].prior for name in ("lapse", "position", "weighting"))

RATES, EFFECTS, SPREADS = (
    np.linspace(1e-9, 1 - 1e-9, 20_001),
    np.linspace(-9, 9, 20_001),
    np.linspace(1e-9, 9, 20_001),
)


@pytest.mark.parametrize(
    ("prior", "grid"),
    [
        (LAPSE, RATES),
        (POSITION.each, EFFECTS),
        (WEIGHTING, SPREADS),
        (Chi((0.5,), (2,)), SPREADS),
        (Chi((1,), (25,)), SPREADS),
        (HalfNormal(0.3), SPREADS),
        (LogNormal(0, 0.5), SPREADS),
    ],
    ids=lambda value: "" if isinstance(value, np.ndarray) else str(value),
)
def test_draws_follow_the_density(prior, grid):
    mass = integrate.cumulative_trapezoid(np.exp(prior.log_density(grid)), grid, initial=0)
    draws = prior.draw(np.random.default_rng(0), (20_000, 1)).ravel()
    assert stats.kstest(draws, lambda x: np.interp(x, grid, mass / mass[-1])).pvalue > 1e-3


def test_a_fault_has_its_stated_chance_of_being_all_but_absent():
    lapse = np.logaddexp(np.log(4) + stats.beta.logpdf(RATES, 1, 999), stats.beta.logpdf(RATES, 1, 9))
    position = np.logaddexp(
        np.log(2) + stats.norm.logpdf(EFFECTS, 0, 0.2), stats.norm.logpdf(EFFECTS, 0, 1.5)
    )
    weighting = np.logaddexp(stats.lognorm.logpdf(SPREADS, 0.05), stats.lognorm.logpdf(SPREADS, 0.5))
    assert np.ptp(LAPSE.log_density(RATES) - lapse) < 1e-6
    assert np.ptp(POSITION.each.log_density(EFFECTS) - position) < 1e-9
    assert np.ptp(WEIGHTING.log_density(SPREADS) - weighting) < 1e-9


def test_position_effects_sum_to_zero_and_no_position_is_expected_to_stand_out():
    effects = POSITION.draw(np.random.default_rng(0), (100_000, 4))
    assert effects.sum(axis=1) == pytest.approx(0, abs=1e-12)
    assert effects.var(axis=0) == pytest.approx((2 * 0.2**2 + 1.5**2) / 3 * 3 / 4, rel=0.05)
