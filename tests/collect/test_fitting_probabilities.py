import random
import re

import numpy as np
import pytest
from scipy.special import expit, log_expit

import seusens
from seusens.analysis.quasi_likelihood import weight_of
from seusens.analysis.reversals import reversals_among
from seusens.errors import InputError
from seusens.model.options import ModelOptions
from seusens.model.plan import plan_models
from tests.collect.stand_in import with_logprobs
from tests.misfits import Misfit
from tests.summary_types import assert_typed


@pytest.mark.parametrize(("sd", "repeats"), [(1, 1), (2, 1), (2, 4)])
def test_the_weight_gives_the_sandwich_variance_however_often_a_problem_is_asked(sd, repeats):
    chooser = Misfit(np.random.default_rng(0), 2000, sd)
    gap, grid = chooser.gap @ [0, 0.5, 1], np.linspace(2, 3.2, 401)
    odds = np.outer(np.exp(grid), gap)
    alpha = np.exp(grid[np.argmax(log_expit(odds) @ chooser.p + log_expit(-odds) @ (1 - chooser.p))])
    fitted = expit(alpha * gap)
    information, scatter = gap**2 @ (fitted * (1 - fitted)), gap**2 @ (chooser.p - fitted) ** 2

    dataset = seusens.load(chooser.table(repeats), lotteries=chooser.lotteries)
    (rule,) = plan_models(dataset, ModelOptions(utility="linear", adjust=False))[0].plain[0].rules
    weight = weight_of(rule, {"alpha": alpha * np.exp(np.linspace(-0.01, 0.01, 21))})
    assert weight * repeats == pytest.approx(information / scatter, rel=0.03)  # small-sample terms take 1%


def test_repeats_of_probabilities_disagree_as_often_as_two_conditions_do():
    chooser = Misfit(np.random.default_rng(0), 30, 1)
    same = seusens.load([chooser.table(2)] * 2, labels=["a", "b"], lotteries=chooser.lotteries)
    ((found, _),) = reversals_among(same.conditions)
    expected = pytest.approx(np.mean(2 * chooser.p * (1 - chooser.p)))
    assert found["between"]["median"] == expected and found["among_repeats"]["median"] == expected


def rough_maximiser(body):
    """α is 10, and each menu has a misfit of its own."""
    menu = re.findall(r"^\w: (.*)", body["messages"][-1]["content"], re.MULTILINE)
    first, second = (
        sum(int(p) * int(x) for p, x in re.findall(r"(\d+)% [^$;]*\$(\d+)", text)) for text in menu
    )
    p = expit((first - second) / 1000 + random.Random(str(menu)).gauss(0, 0.2))
    return with_logprobs(["*A" if random.Random(str(body)).random() < p else "*B"], {"A": p, "B": 1 - p})


def test_a_study_fits_probabilities_only_when_it_says_so(server, tmp_path):
    server.otherwise = rough_maximiser
    study = {
        "design": {"problems": 40},
        "request": {"model": "m"},
        "endpoint": {"base_url": server.url},
        "fit": {"utility": "linear", "adjust": False},
        "check": {"folds": 0, "sims": 0},
    }
    (sampled,) = seusens.study(study, tmp_path, jobs=1).fit.summary["conditions"]
    study["fit"]["probabilities"] = True
    result = seusens.study(study, tmp_path, jobs=1)
    assert_typed(result.summary)
    (fit,) = result.fit.summary["conditions"]
    assert (len(server.bodies), fit["n_choices"], "probability_weight" in sampled) == (86, 86, False)
    assert fit["alpha"]["median"] == pytest.approx(10, rel=0.1) and result.passed
    width, sampled_width = (np.log(x["alpha"]["q95"] / x["alpha"]["q05"]) for x in (fit, sampled))
    assert width == pytest.approx(sampled_width / np.sqrt(fit["probability_weight"]), rel=0.3)
    assert (
        fit["probability_weight"] > 5 and "endless sampled answers" in (tmp_path / "report.html").read_text()
    )
    with pytest.raises(InputError, match="needs temperature = 1"):
        seusens.study(study | {"conditions": {"temperature": 0}}, tmp_path / "cold")
