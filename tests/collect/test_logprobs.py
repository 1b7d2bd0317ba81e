import json
import random

import pandas as pd
import pytest

from seusens.collecting import collect
from tests.collect.stand_in import completion, failure, with_logprobs

CHANCES = {"A": 0.5, " A": 0.1, "B": 0.2, "I": 0.199, "The": 0.001}
SAMPLED = None


@pytest.fixture
def ask(write_study, server, tmp_path):
    def ask(response, limit=None, **sections):
        server.otherwise = response
        return collect(write_study(**{"conditions": ""} | sections), tmp_path / "out", limit=limit)

    return ask


def test_the_log_keeps_each_label_and_the_mass_on_none(ask, server, tmp_path):
    result = ask(with_logprobs(["*B"], CHANCES), 1)
    assert (server.bodies[0]["logprobs"], server.bodies[0]["top_logprobs"]) == (True, 20)
    kept = json.loads((tmp_path / "out/answers.jsonl").read_text().splitlines()[-1])["reply"]["logprobs"]
    assert kept["labels"] == pytest.approx({"A": 0.6, "B": 0.2}) and kept["no_label"] == pytest.approx(0.2)
    written = pd.read_csv(tmp_path / "out/choice_probabilities.csv")["choice_probability"]
    assert written.dropna().tolist() == pytest.approx([0.75, 0.25]) and written[2:].isna().all()
    assert result.choices["chosen"][:2].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("response", "sections", "first"),
    [
        (with_logprobs(["Answer", ":", "* B", "."], CHANCES), {}, 0.75),
        (
            with_logprobs(['{"', "cho", "ice", '":', '*"B', '"}'], {'"A': 0.3, '"B': 0.7}),
            {"prompt": "structured = true"},
            0.3,
        ),
        (with_logprobs(["*B"], CHANCES), {"request": 'model = "m"\ngrammar = "root ::= [AB]"'}, 5 / 7),
        (with_logprobs(["*B"], {"B": 0.9999}), {}, 0),
        (with_logprobs(["*B"], {"The": 0.5, "B": 0.1, "I": 0.05}), {}, SAMPLED),  # A may be just off the list
        (with_logprobs(["*I", " choose", " B"], CHANCES), {}, SAMPLED),
        (with_logprobs(["*A", " hard one. Answer: B"], CHANCES), {}, SAMPLED),
        (with_logprobs(["*B"], CHANCES, reasoning_content="Hm."), {}, SAMPLED),
        (with_logprobs(["*B"], CHANCES, usage={"total_tokens": 300}), {}, SAMPLED),
        (with_logprobs(["*B", " is safe.</think>", "B"], CHANCES), {}, SAMPLED),
        (with_logprobs(["*B"], CHANCES), {"conditions": "temperature = 0.7"}, SAMPLED),
        (with_logprobs(["*B"], CHANCES), {"conditions": "temperature = 1.0\ntop_p = 1"}, 0.75),
        (with_logprobs(["*1"], {"1": 0.5, "12": 0.5}), {"prompt": 'labels = "12,1,3"'}, SAMPLED),
        (with_logprobs(["*B"], {"A": float("nan"), "B": 7}), {}, SAMPLED),
    ],
)
def test_probabilities_replace_only_an_answer_that_they_stand_for(ask, response, sections, first):
    result = ask(response, 1, **sections)
    assert result.choices["chosen"][:2].tolist() == [0, 1]
    if first is SAMPLED:
        assert result.probabilities is None
    else:
        assert result.probabilities["choice_probability"][:2].tolist() == pytest.approx([first, 1 - first])


@pytest.mark.parametrize(
    ("most", "words", "calls"), [(5, "top_logprobs is over 5", 13), (0, "logprobs: no", 14), (0, "bad", 15)]
)
def test_a_server_that_rejects_them_is_soon_asked_for_fewer(ask, server, most, words, calls):
    def strict(body):
        return failure(400, words) if body.get("top_logprobs", 0) > most else completion("A")

    result = ask(strict)
    assert (result.n_new, result.last_error, len(server.bodies)) == (12, None, calls)
    assert server.bodies[-1].get("top_logprobs", 0) == most


def test_a_passing_fault_does_not_turn_them_off_but_the_study_can(ask, server):
    server.script = {0: failure(500)}
    ask(completion("A"), 3)
    ask(completion("A"), 1, endpoint="logprobs = false")
    assert ["logprobs" in body for body in server.bodies] == [True, False, True, True, False]


@pytest.mark.parametrize(("true", "agrees"), [(0.7, True), (0.95, False)])
def test_a_server_that_samples_from_other_chances_is_found_out(ask, tmp_path, true, agrees):
    rows = [f"{trial},{name}" for trial in range(120) for name in ("small", "large")]
    (tmp_path / "design.csv").write_text("\n".join(["trial,alternative", *rows]))
    rng = random.Random(0)
    result = ask(lambda body: with_logprobs(["*A" if rng.random() < true else "*B"], {"A": 0.7, "B": 0.3}))
    (row,) = result.logprobs.itertuples()
    assert (row.likeliest_expected, row.agrees, not result.notes) == (pytest.approx(84), agrees, agrees)
