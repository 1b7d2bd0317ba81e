"""The Stan programs against the NumPy model."""

import numpy as np
import pytest
import stanli

from seusens.model.stan.program import Program
from seusens.model.stan.source import STAN
from seusens.sampling.engines.stanli_engine import bind
from tests.zoo import ZOO, answered, zoo_model


def evaluate(stan, point):
    """The log density, its gradient and every Stan variable at an unconstrained point."""
    density, gradient = stan.log_prob_grad(point)
    still = stan.sample(
        chains=1,
        warmup=0,
        samples=1,
        inits=point,
        step_size=1e-100,
        max_depth=1,
        adapt_engaged=False,
        refresh=0,
    )
    return density, gradient, {name: still[name] for name in still.variables}


@pytest.mark.parametrize("name", ZOO)
def test_log_density_is_the_numpy_models_from_tiny_to_huge_alpha(name):
    program = Program(answered(zoo_model(name), 1, alpha=8)[1])
    stan, rng = bind(program.source, program.data), np.random.default_rng(0)
    differences = []
    for alpha in (0.001, 0.1, 3, 50, 1000, 10_000):
        point = stan.unconstrain(program.draw_start(rng))
        point[0] = np.log(alpha)
        density, gradient, values = evaluate(stan, point)
        assert np.isfinite(gradient).all()
        if program.model.spec.adjustments == ("position",) and alpha > 600:
            continue  # without lapses, the adjusted likelihood is floored at exp(−600) an answer
        differences.append(density - program.log_density(values)[0])
    assert np.ptp(differences) < 1e-5


@pytest.mark.parametrize(
    "name", ["m_0", "saturated", "solved", "solved, raw", "h_m01_size", "everything", "formulas, between"]
)
def test_log_jacobian_is_that_of_the_change_of_variables(name):
    """By finite differences, since the NumPy check takes Stan's word for it."""
    program = Program(answered(zoo_model(name), 1, alpha=25)[1])
    stan, rng = bind(program.source, program.data), np.random.default_rng(0)
    assert name != "saturated" or program.data["data_share"].any()
    assert program.data["saturated"] == name.startswith("solved")

    def natural(point):
        values = evaluate(stan, point)[2]
        if "delta" in values:
            values["delta"] = point[1 : values["delta"].size]
        if program.data.get("G") and not program.data["scattered"]:
            del values["log_alpha"]  # which its coefficients fix
        kept = ("log_alpha", "delta", "z", "subject_effect")
        return np.concatenate([values[key].ravel() for key in kept if key in values]), values["log_jacobian"][
            0
        ]

    errors = []
    for _ in range(3):
        point = stan.unconstrain(program.draw_start(rng))
        base, claimed = natural(point)
        jacobian = np.column_stack(
            [(natural(point + 1e-6 * unit)[0] - base) / 1e-6 for unit in np.eye(len(point))]
        )
        # The parameters that Stan samples as they are have no row here, and no part in the determinant.
        changed = [
            i
            for i, name in enumerate(unconstrained_names(program))
            if name.endswith("steps") or name in ("log_alpha", "delta")
        ]
        errors.append(np.linalg.slogdet(jacobian[:, changed])[1] - claimed)
    assert np.ptp(errors) < 1e-3


def unconstrained_names(program):
    return [name for name, start in program._starts.items() for _ in range(start.width.size)]


def test_beta_is_returned_with_its_prior_where_no_choice_reaches():
    model = answered(zoo_model("saturated"), 1)[1]
    program, rng = Program(model), np.random.default_rng(0)
    draws, (features, contrasts) = 20_000, (program.data["Q"], program.data["J"])
    values = {
        "log_alpha": np.zeros(draws),
        "delta": np.full((draws, 3), 1 / 3),
        "T": np.tile(program.data["H"], (draws, 1, 1)),
        "z": rng.standard_normal((draws, features, contrasts)),
    }
    params = program.params(values, rng)
    beta = params["beta"].reshape(draws, -1)
    assert np.cov(beta.T) == pytest.approx(np.eye(beta.shape[1]), abs=0.05)
    assert model.log_likelihood(params) == pytest.approx(model.log_likelihood(program.params(values, None)))


def test_beliefs_do_not_overflow_on_large_features():
    code = "functions {\n#include functions/beliefs.stan\n}\nmodel {}"
    expected_utility = stanli.Function("expected_utility", mir=stanli.stan_to_mir(code, include_paths=[STAN]))
    logits = np.array([[-5000.0, 0, 5000], [900, 900, -900]])
    assert expected_utility(logits=logits, upsilon=[0, 0.4, 1], large=1) == pytest.approx([1, 0.2])
