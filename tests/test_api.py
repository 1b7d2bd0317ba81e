"""The public functions name the same things alike, and refuse the same slips before any work."""

from inspect import signature

import pytest

import seusens

SHARED_DEFAULTS = {"seed": 0, "jobs": None, "engine": "stanli"}
SAMPLERS = {
    "fit": {"choices": "absent.csv"},
    "recover": {},
    "sbc": {},
    "validate": {},
    "ppc": {"run": "absent"},
    "compare": {},
    "power": {"ratio": 0.5},
}


@pytest.mark.parametrize("name", [*SAMPLERS, "study"])
def test_whatever_samples_takes_the_same_keywords(name):
    parameters = signature(getattr(seusens, name)).parameters
    assert {key: parameters[key].default for key in SHARED_DEFAULTS} == SHARED_DEFAULTS
    assert {"out", "progress"} <= parameters.keys()


@pytest.mark.parametrize("slip", [{"seed": -1}, {"jobs": 0}])
@pytest.mark.parametrize("name", SAMPLERS)
def test_a_bad_seed_or_number_of_jobs_is_refused(name, slip):
    with pytest.raises(seusens.InputError, match="seed must be at least 0, and jobs at least 1"):
        getattr(seusens, name)(**SAMPLERS[name], **slip)


def test_a_bad_model_file_raises_an_error_that_the_package_exports(tmp_path):
    with pytest.raises(seusens.ModelError, match="absent"):
        seusens.solve(tmp_path / "absent.toml")
