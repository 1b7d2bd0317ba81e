import numpy as np
import pandas as pd
import pytest

import seusens
from seusens import InputError
from seusens.checks.simulated.generators import count_problems, with_problems
from seusens.checks.simulated.target import choose_target, open_design
from seusens.data.load import load
from seusens.model.grouping import FRESH, first_asked


def target(choices=None, design=None, adjusted=False, **options):
    return choose_target(*open_design(choices, design, options), adjusted)


def test_the_canonical_design_has_its_published_size_and_one_plain_model():
    (model,) = target().models
    (choices,) = model.conditions
    assert (len(choices.menus), model.spec.consequences, choices.features.shape) == (25, 3, (15, 5))
    assert set(choices.menu_sizes) == {2, 3, 4, 5}
    assert model.spec.is_m_0
    assert "--adjusted" in target().notes[0]
    assert target(adjusted=True).models[0].spec.adjustments == ("lapse", "position")
    assert target(adjust="lapse").models[0].spec.adjustments == ("lapse",)


def test_a_toml_design_may_use_the_published_letters_and_be_overridden(tmp_path):
    path = tmp_path / "design.toml"
    path.write_text("M = 9\nK = 4\nD = 2\nR = 6\nmenu_size = 3\n[conditions]\ndose = [0, 1]\n")
    found = target(path, {"problems": 7}).describe()["design"]
    sizes = [found[key] for key in ("problems", "consequences", "features", "alternatives", "conditions")]
    assert sizes == [7, 4, 2, 6, 2]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"design": {"problem": 5}}, "did you mean problems"),
        ({"design": {"menu_size": [2, 40]}}, "at most 15 alternatives"),
        ({"design": {"problems": 10**9}}, "limit"),
        ({"by": "dose"}, "needs a table of choices"),
        ({"choices": "absent.toml"}, "Cannot read"),
        ({"model": "m_0", "adjusted": True}, "no adjusted model"),
    ],
)
def test_a_bad_design_gets_one_clear_error(given, message):
    with pytest.raises(InputError, match=message):
        target(**given)


def test_an_unknown_option_is_named_before_any_file_is_read():
    with pytest.raises(InputError, match="no option 'lottery'"):
        seusens.prior("absent.csv", lottery="absent.csv")


@pytest.mark.parametrize("wanted", [4, 10, 23])
def test_resizing_keeps_each_problem_its_own_repeats(wanted):
    model = target(design={"problems": 10, "repeats": 3}).models[0]
    (choices,) = with_problems(model, wanted, np.random.default_rng(0)).conditions
    assert (count_problems(choices), len(choices.menus)) == (wanted, 3 * wanted)
    assert (first_asked(choices) == FRESH).sum() == wanted


def test_simulated_choices_follow_the_softmax_worked_by_hand():
    menus = pd.DataFrame({"trial": np.repeat(np.arange(4000), 2), "alternative": ["sure", "gamble"] * 4000})
    lotteries = pd.DataFrame(
        {"alternative": ["sure", "gamble", "gamble"], "outcome": [8, 0, 10], "p": [1, 0.5, 0.5]}
    )
    made = seusens.simulate(
        menus,
        lotteries=lotteries,
        utility="linear",
        alpha=5,
        parameters={"lapse": 0.3},
    )
    expected = 0.7 / (1 + np.exp(-5 * (0.8 - 0.5))) + 0.3 / 2
    assert made.truth[0]["p_best"] == pytest.approx(expected)
    assert made.choices.query("alternative == 'sure'").chosen.mean() == pytest.approx(expected, abs=0.022)


def test_conditions_share_a_chooser_and_the_files_load_again(tmp_path):
    design = {"conditions": {"dose": [0, 1]}, "subjects": 2}
    made = seusens.simulate(design=design, alpha="30,3", parameters={"subject_sd": [0, 0]}, out=tmp_path)
    first, second = made.truth
    assert (first["alpha"], second["alpha"]) == (30, 3)
    assert first["eta"] == second["eta"]
    assert not np.any(first["subject_effect"])
    again = load(tmp_path / "choices.csv", features=tmp_path / "features.csv", by="dose")
    assert [choices.n_choices for choices in again.conditions] == [50, 50]
    assert again.conditions[0].features.std() == pytest.approx(1, abs=0.3)  # as given, not standardised


@pytest.mark.parametrize("second", [range(300), range(300, 600), range(200, 600)])
def test_a_subject_is_the_same_person_in_every_condition_and_no_other_is(second):
    pair = pd.DataFrame({"trial": 1, "alternative": ["a", "b"]})
    lotteries = pd.DataFrame({"alternative": list("aab"), "outcome": [0, 2, 1], "p": [0.4, 0.6, 1]})
    groups = (range(300), second)
    trials = [pair.assign(arm=arm, subject=f"s{i:03}") for arm, group in enumerate(groups) for i in group]
    made = seusens.simulate(
        pd.concat(trials), lotteries=lotteries, by="arm", utility="linear", parameters={"subject_sd": 2}
    )
    a, b = (
        pd.Series(np.ravel(truth["subject_effect"]), group)
        for truth, group in zip(made.truth, groups, strict=True)
    )
    both = a.index.intersection(b.index)
    assert a[both].equals(b[both])
    assert b.isin(a).sum() == len(both)
    assert [a.std(), b.std()] == pytest.approx([2, 2], rel=3 / (2 * 300) ** 0.5)


def test_one_sd_among_subjects_is_that_of_log_alpha():
    drawn, stated = (
        seusens.simulate(design={"subjects": 3}, parameters=given).truth[0]["subject_sd"]
        for given in ({}, {"subject_sd": 0.25})
    )
    assert stated == [0.25, drawn[1]]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"alpha": "1,2"}, "takes 1 number"),
        ({"alpha": -1}, "not be negative"),
        ({"utilities": "0,0.5,2"}, "rising from 0 to 1"),
        ({"parameters": {"lapse": 5}}, "from 0 to 1"),
        ({"parameters": {"rho": 1}}, "has no rho"),
        ({"parameters": {"repetition": 0.5}}, "repeated problems"),
    ],
)
def test_impossible_parameters_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        seusens.simulate(**given)


def test_simulating_never_replaces_real_answers(tmp_path):
    (tmp_path / "choices.csv").write_text("real")
    with pytest.raises(InputError, match="would be lost"):
        seusens.simulate(out=tmp_path)
    assert (tmp_path / "choices.csv").read_text() == "real"
