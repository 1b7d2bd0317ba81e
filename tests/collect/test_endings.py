"""How a call can end, in the shapes that providers document."""

import json
import random

import pytest

from seusens.collecting import asking, collect
from seusens.collecting.api_key import ApiKey
from seusens.collecting.responses import NoReplyError, Response, read_response
from tests.collect.stand_in import completion, failure, with_logprobs


def choice(**fields):
    return 200, {"choices": [{"index": 0, **fields}]}


FLAGGED = {"reasons": ["gambling"], "flagged_input": "Choose one", "provider_name": "P", "model_slug": "m"}
TRANSIENT = [
    *(completion("A", reason) for reason in ("error", "abort", "insufficient_system_resource")),
    *(completion(None, reason) for reason in ("error", "abort", "insufficient_system_resource")),
    failure(200, "Provider returned error", code=502),
    (200, completion("A")[1] | {"error": {"message": "lost the provider"}}),
    choice(finish_reason="stop", message={"content": "A"}, error={"code": 502}),
    choice(finish_reason="stop"),
]
SETTLED = [
    *((completion("A", reason), "answered") for reason in ("eos", "STOP", "stop_sequence")),
    (completion([{"type": "thinking", "thinking": "B"}, {"type": "text", "text": "A"}]), "answered"),
    (completion("A \ud83d", model="m\ud83d"), "unclear"),
    (completion("A. It pays more \ud83d"), "answered"),
    (completion(None, reasoning_content="Answer: A"), "empty"),
    (completion("A", "model_length"), "cut off"),
    (completion("A", "tool_calls"), "cut off"),
    (choice(finish_reason="length"), "cut off"),
    (choice(finish_reason="stop", native_finish_reason="MAX_TOKENS", message={"content": "A"}), "cut off"),
    (failure(400, code="content_filter", innererror={"code": "ResponsibleAIPolicyViolation"}), "refused"),
    (failure(403, code=403, metadata=FLAGGED), "refused"),
    (failure(200, code=403, metadata=FLAGGED), "refused"),
    (failure(400, "Invalid prompt: your prompt was flagged", code="invalid_prompt"), "refused"),
    (completion("A", "content_filter: PROHIBITED_CONTENT"), "refused"),
    (choice(finish_reason="content_filter: PROHIBITED_CONTENT"), "refused"),
]


@pytest.mark.parametrize("response", TRANSIENT)
def test_a_providers_failure_is_retried_and_then_left_to_ask(
    write_study, server, tmp_path, monkeypatch, response
):
    monkeypatch.setattr(asking, "_FIRST_BACKOFF", 0.001)
    server.script = dict.fromkeys(range(3), response)
    study = write_study(conditions="", endpoint="concurrency = 1\nretries = 1")
    first = collect(study, tmp_path / "out", limit=1)
    assert (len(server.bodies), first.n_to_ask) == (2, 12) and first.last_error
    assert collect(study, tmp_path / "out").counts["answered"].sum() == 12


@pytest.mark.parametrize("response", [choice(message={"content": "A"}), completion("A", "")])
def test_a_server_that_gives_no_reason_is_asked_once_and_read_on_request(
    write_study, server, tmp_path, response
):
    server.otherwise = response
    assert collect(write_study(), tmp_path / "out").counts["cut off"].sum() == 24
    assert collect(write_study(prompt="read_cut_off = true"), tmp_path / "out").counts["answered"].sum() == 24
    assert len(server.bodies) == 24


def test_other_endings_settle_a_trial_with_one_call(write_study, server, tmp_path):
    server.script = dict(enumerate(response for response, _ in SETTLED))
    study = write_study(conditions="temperature = 0")
    (tmp_path / "design.csv").write_text(
        "trial,alternative\n" + "".join(f"{i},small\n{i},large\n" for i in range(len(SETTLED)))
    )
    for _ in range(2):
        assert list(collect(study, tmp_path / "out").answers["status"]) == [status for _, status in SETTLED]
    assert len(server.bodies) == len(SETTLED)


@pytest.mark.parametrize(
    "response",
    [
        completion(None, None),
        completion("A", "something_new"),
        failure(403, "Your resource has been blocked, as it may violate our content policy \ud83d"),
    ],
)
def test_an_ending_that_is_not_understood_settles_nothing(write_study, server, tmp_path, response):
    server.otherwise = response
    result = collect(write_study(endpoint="logprobs = false"), tmp_path / "out", limit=1)
    assert (len(server.bodies), result.n_to_ask) == (1, 24) and result.last_error.encode()


@pytest.mark.parametrize(
    "response",
    [
        failure(429, code="insufficient_quota"),
        failure(429, type="insufficient_quota"),
        failure(200, code=402),
    ],
)
def test_want_of_credit_stops_the_run_at_once(write_study, server, tmp_path, response):
    server.otherwise = response
    assert collect(write_study(), tmp_path / "out").last_error
    assert len(server.bodies) == 1


def test_a_response_of_any_shape_gives_a_reply_or_a_failure(questions):
    rng = random.Random(0)
    odd = [
        None,
        True,
        7,
        1e999,
        "",
        "stop",
        "length",
        "\ud83d",
        [],
        [None],
        {},
        {"message": 3},
        [{"type": "text"}],
    ]

    def damaged(value):
        if rng.random() < 0.1:
            return rng.choice(odd)
        if isinstance(value, dict):
            return {name: damaged(each) for name, each in value.items() if rng.random() > 0.05}
        return [damaged(each) for each in value] if isinstance(value, list) else value

    outcomes = set()
    question = questions()[0]
    responses = [
        *TRANSIENT,
        *(each for each, _ in SETTLED),
        *[with_logprobs(["*A"], {"A": 0.6, "B": 0.4})] * 5,
    ]
    for status, body, *_ in rng.choices(responses, k=3000):
        headers = {"retry-after": str(rng.choice(odd))}
        try:
            reply = read_response(
                Response(status, headers, json.dumps(damaged(body))), question, ApiKey(None)
            )
        except NoReplyError:
            outcomes.add("failed")
        else:
            json.dumps(vars(reply), ensure_ascii=False, allow_nan=False).encode()
            outcomes.add(reply.ending)
    assert outcomes == {"finished", "cut off", "refused", "failed"}
