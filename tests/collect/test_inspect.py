"""Inspect AI's real providers against stand-ins on loopback. `make test-inspect` installs them."""

import json
import re
from importlib.util import find_spec

import pytest

from seusens.collecting import collect, inspect_bridge
from seusens.errors import InputError
from seusens.study_file.arms import Endpoint
from tests.collect.stand_in import failure, with_logprobs

needs_inspect = pytest.mark.skipif(not find_spec("inspect_ai"), reason="run by make test-inspect")
KEY = "mk-Zq7Xv2Lw9Rt4Yb6Hn1Jd8Fg3Pc5"
AMBIENT = ("OPENAI_API_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "LOCAL_API_KEY")


def message(text, stop_reason="end_turn"):
    """As Anthropic's API replies."""
    usage = {"input_tokens": 20, "output_tokens": 3, "cache_read_input_tokens": 5}
    content = [{"type": "text", "text": text}]
    return 200, {"id": "m", "type": "message", "role": "assistant", "model": "c", "content": content} | {
        "stop_reason": stop_reason,
        "usage": usage,
    }


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    monkeypatch.setenv("STUDY_KEY", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: made-up")
    for name in AMBIENT:
        monkeypatch.setenv(name, "made-up")


def test_a_provider_sees_only_the_variables_that_the_study_names():
    seen = inspect_bridge.environment_for(Endpoint(inspect="bedrock", env=["LOCAL_API_KEY"]))
    assert "PATH" in seen and seen.keys() & {"STUDY_KEY", *AMBIENT} == {"LOCAL_API_KEY"}


def test_without_the_extra_the_message_says_how_to_get_it(write_study, tmp_path, monkeypatch):
    monkeypatch.setattr(inspect_bridge, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install.*\[inspect\]"):
        collect(write_study(endpoint='inspect = "anthropic"'), tmp_path / "out")


@needs_inspect
def test_two_providers_each_get_their_own_key_and_are_read_alike(write_study, server, other_server, tmp_path):
    server.otherwise, other_server.otherwise = with_logprobs(["*A"], {"A": 0.8, "B": 0.2}), message("B")
    server.script = {1: failure(429), 2: failure(400, "no", code="content_filter")}
    other_server.script = {
        1: message("A", "max_tokens"),
        2: message("", "refusal"),
        3: failure(400, f"Bad {KEY}"),
    }
    arms = {
        "arms.local": 'request.model = "local/m"\nprompt.structured = true',
        "arms.claude": 'request.model = "claude-3-5-haiku-latest"\nprompt.system = "Be brief."',
        "arms.claude.endpoint": f'inspect = "anthropic"\nbase_url = "{other_server.url}"\n'
        'api_key_env = "STUDY_KEY"\nconcurrency = 1',
    }
    study = write_study(
        conditions="",
        request="max_tokens = 7\nseed = 1",
        endpoint='inspect = "openai-api"\nconcurrency = 1',
        **arms,
    )
    result = collect(study, tmp_path / "out")
    assert result.counts[["answered", "refused", "cut off", "not asked"]].to_numpy().tolist() == [
        [11, 1, 0, 0],
        [9, 1, 1, 1],
    ]
    assert "Bad [key]" in result.last_error and KEY[:8] not in (tmp_path / "out/answers.jsonl").read_text()
    assert "made-up" not in str([*map(str, server.headers + other_server.headers)])
    assert not any(KEY in headers.as_string() for headers in server.headers)
    assert all(KEY in headers.as_string() for headers in other_server.headers)
    sent = server.bodies[0]
    assert sent["response_format"]["json_schema"]["schema"]["properties"]["choice"]["enum"] == ["A", "B"]
    assert "Be brief." in json.dumps(other_server.bodies[0]["system"])
    assert sent["max_tokens"] == other_server.bodies[0]["max_tokens"] == 7
    assert "seed" in sent and "seed" not in other_server.bodies[0] and "ignores seed" in result.notes[0]
    assert result.probabilities["choice_probability"][:2].tolist() == pytest.approx([0.8, 0.2])
    assert result.usage["input_tokens"].tolist()[1] == 11 * 25


@needs_inspect
def test_a_condition_that_inspect_drops_is_never_answered(write_study, server, tmp_path):
    server.otherwise = message("A")
    study = write_study(request='model = "claude-opus-4-7"\nmax_tokens = 9', endpoint='inspect = "anthropic"')
    result = collect(study, tmp_path / "out")
    assert "temperature" not in server.bodies[0]
    assert result.n_new == 0 and "the condition temperature would not be what it says" in result.last_error


@needs_inspect
def test_a_provider_that_lacks_a_variable_says_where_to_name_it(tmp_path):
    study = {
        "design": {"problems": 3},
        "endpoint": {"inspect": "openai-api"},
        "request": {"model": "local/m"},
    }
    assert re.search("LOCAL_API_KEY.*api_key_env", collect(study, tmp_path).last_error, re.DOTALL)


@needs_inspect
def test_the_mock_provider_answers_and_a_setting_that_reuses_answers_is_refused(tmp_path):
    study = {
        "design": {"problems": 3, "catch": 0},
        "endpoint": {"inspect": "mockllm"},
        "request": {"model": "model"},
        "arms": {
            "plain": {},
            "cached": {"request": {"cache": True}, "endpoint": {"inspect": "mockllm", "retries": 0}},
        },
    }
    result = collect(study, tmp_path)
    assert set(result.answers["reply"].dropna()) == {"Default output from mockllm/model"}
    assert result.counts["unclear"].tolist() == [6, 0] and "request.cache cannot be set" in result.last_error
