import tomllib

import pandas as pd
import pytest

from seusens.collecting import collect
from seusens.data.load import load
from seusens.errors import InputError
from tests.collect.stand_in import completion, failure
from tests.test_docs import ROOT, blocks

KEYS = {"FIRST_KEY": "mk-Zq7Xv2Lw9Rt4Yb6H", "SECOND_KEY": "pk-n1Jd8Fg3Pc5Ws0Ue"}


@pytest.fixture
def two_arms(write_study, other_server, monkeypatch):
    """`warm` has the study's endpoint, and `thinker` its own."""
    for name, key in KEYS.items():
        monkeypatch.setenv(name, key)

    def write(own='api_key_env = "SECOND_KEY"', **sections):
        arms = {
            "conditions": "",
            "prompt": 'prize = "€{{ outcome }}"\nsystem = "Be brief."',
            "request": 'model = "shared"\nmax_tokens = 9',
            "endpoint": 'api_key_env = "FIRST_KEY"',
            "arms.warm": "request.temperature = 1",
            "arms.thinker": 'request = { model = "r", reasoning_effort = "low" }\n'
            + r"""prompt = { system = "Think.", answer_pattern = '-> (\w)' }""",
            "arms.thinker.endpoint": f'base_url = "{other_server.url}"\nconcurrency = 1\n{own}',
        }
        return write_study(**arms | sections)

    return write


def test_each_arm_has_its_own_endpoint_key_settings_and_prompt(two_arms, server, other_server, tmp_path):
    server.otherwise, other_server.otherwise = completion("A"), completion("Not A -> B")
    result = collect(two_arms(), tmp_path / "out")
    for served, key, system, request in (
        (server, "FIRST_KEY", "Be brief.", {"model": "shared", "max_tokens": 9, "temperature": 1}),
        (other_server, "SECOND_KEY", "Think.", {"model": "r", "max_tokens": 9, "reasoning_effort": "low"}),
    ):
        assert [headers["Authorization"] for headers in served.headers] == [f"Bearer {KEYS[key]}"] * 12
        for body in served.bodies:
            assert body["messages"][0]["content"] == system and "€" in body["messages"][1]["content"]
            assert {
                name: body[name] for name in body if name != "messages" and "logprobs" not in name
            } == request
    chosen = pd.read_csv(tmp_path / "out/choices.csv").query("chosen == 1")
    assert chosen.groupby("arm")["position"].agg(list).to_dict() == {"thinker": [2] * 12, "warm": [1] * 12}
    assert [each.label for each in load(**result.inputs()).conditions] == ["warm", "thinker"]


def test_an_arm_with_its_own_address_does_not_inherit_the_key(two_arms, server, other_server, tmp_path):
    server.otherwise = other_server.otherwise = completion("A")
    collect(two_arms(own=""), tmp_path / "out")
    assert [headers["Authorization"] for headers in other_server.headers] == [None] * 12


def test_a_failing_arm_is_named_and_holds_up_no_other(two_arms, server, other_server, tmp_path):
    server.otherwise, other_server.otherwise = completion("A", None), failure(401)
    first = collect(two_arms(), tmp_path / "out")
    assert first.counts["not asked"].tolist() == [0, 12] and "arm 'thinker': HTTP 401" in first.last_error
    assert first.counts["cut off"].tolist() == [12, 0]  # an arm is not taken for a Python function
    other_server.otherwise, other_server.url = completion("-> A"), other_server.url + "/new"
    second = collect(two_arms(), tmp_path / "out")
    assert (second.n_new, len(server.bodies)) == (12, 12)
    assert [note.split(" has")[0] for note in second.notes] == ["The endpoint of 'thinker'"]


def test_a_missing_key_stops_every_arm_before_any_call(two_arms, server, tmp_path, monkeypatch):
    study = two_arms()
    monkeypatch.delenv("SECOND_KEY")
    with pytest.raises(InputError, match="SECOND_KEY is not set"):
        collect(study, tmp_path / "out")
    assert not server.bodies


def test_arms_on_one_endpoint_take_turns_and_more_can_be_added(write_study, server, tmp_path):
    arms = {"conditions": "", "arms.cold": "request.temperature = 0", "arms.warm": "request.temperature = 1"}
    collect(write_study(**arms), tmp_path / "out")
    assert [body["temperature"] for body in server.bodies] == [0, 1] * 12
    assert (
        collect(write_study(**arms, **{"arms.hot": "request.temperature = 2"}), tmp_path / "out").n_new == 12
    )


def test_a_function_answers_for_every_arm(two_arms, tmp_path):
    study = two_arms(conditions='wording = ["percentages", "losses"]')
    result = collect(study, tmp_path / "out", chooser=lambda q: "A" if q.arm == "warm" else "-> B")
    assert result.counts[["arm", "wording", "answered"]].to_numpy().tolist() == [
        [arm, wording, 12] for arm in ("warm", "thinker") for wording in ("percentages", "losses")
    ]


def test_without_arms_a_condition_may_still_be_named_arm(questions):
    asked = questions(conditions='arm = ["x", "y"]', prompt='system = "You are {{ arm }}."')
    assert (asked[-1].arm, asked[-1].messages[0]["content"]) == (None, "You are y.")


@pytest.mark.parametrize(
    ("sections", "cause"),
    [
        ({"own": 'api_key_env = "FIRST_KEY"'}, "'warm' and 'thinker' would send one key to two hosts"),
        ({"own": "retry = 1"}, r"unknown key arms.thinker.endpoint.retry \(did you mean retries"),
        ({"arms.warm": "endpoint.concurrency = 1"}, "arms.warm.endpoint.*base_url"),
        ({"arms.warm": "temperature = 1"}, "unknown key arms.warm.temperature"),
        ({"arms.warm": "request.n = 2"}, "arm 'warm': request.n cannot be set"),
        ({"arms.WARM": ""}, "a name of its own"),
        ({"conditions": "temperature = [0, 1]"}, "arm 'warm': temperature is in both"),
        ({"conditions": "Arm = [0, 1]"}, "cannot name a condition beside"),
        ({"request": ""}, "Arm 'warm': The study names no model"),
        ({"conditions": "mood = [1, 2]", "prompt": 'system = "{{ mood }}"'}, "Arm 'thinker'.*change nothing"),
    ],
)
def test_a_faulty_arm_gets_one_clear_error(two_arms, tmp_path, sections, cause):
    with pytest.raises(InputError, match=cause):
        collect(two_arms(**sections), tmp_path / "out", dry_run=True)


@pytest.mark.parametrize("page", ["collect.md", "wordings.md"])
def test_the_manuals_studies_can_be_asked(page, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    studies = [tomllib.loads(block) for language, block in blocks(ROOT / "docs" / page) if language == "toml"]
    assert studies
    for study in studies:
        assert collect(study, tmp_path, chooser=str, dry_run=True).n_to_ask
