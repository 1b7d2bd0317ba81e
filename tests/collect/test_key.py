import json

import pytest

from seusens.collecting import collect
from seusens.errors import InputError
from tests.collect.stand_in import completion, failure

KEY = "mk-Zq7Xv2Lw9Rt4Yb6Hn1Jd8Fg3Pc5"
WITH_KEY = 'api_key_env = "STUDY_KEY"\nconcurrency = 1\nretries = 0'


def test_the_key_goes_to_the_server_and_no_part_of_it_to_a_file(write_study, server, tmp_path, monkeypatch):
    study, out = write_study(endpoint=WITH_KEY), tmp_path / "out"
    with pytest.raises(InputError, match="STUDY_KEY is not set"):
        collect(study, out)
    monkeypatch.setenv("STUDY_KEY", KEY + "\n")
    masked = f"{KEY[:5]}****{KEY[-4:]}"
    responses = [
        *(completion(f"Key {KEY}"), completion(f"Key {KEY[3:20]}, {masked}"), completion("A", model=KEY)),
        *(completion("A", KEY), completion("A", f"content_filter: {KEY}"), completion(None, refusal=KEY)),
        (200, completion("A")[1] | {"usage": {"prompt_tokens": KEY}}),
        *(failure(403, f"The key {KEY[:-3]} may not"), failure(400, masked), failure(400, "x" * 490 + KEY)),
        *(failure(400, KEY, code="content_filter"), (500, KEY.encode()), (200, {"seen": KEY})),
        failure(401, KEY[:16]),
    ]
    server.script = dict(enumerate(responses))
    result = collect(study, out)
    assert len(server.bodies) == len(responses)
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"
    written = json.dumps([result.last_error, result.notes, *(file.read_text() for file in out.glob("*.*"))])
    assert "The key [key] may not" in written
    assert not [i for i in range(len(KEY) - 3) if KEY[i : i + 4] in written]


def test_a_token_in_the_address_is_not_written(write_study, server, tmp_path):
    plain, out = server.url, tmp_path / "out"
    server.script = {1: failure(404, f"Cannot POST /v1/{KEY}/openai/chat/completions")}
    server.url = f"{plain}/{KEY}/openai"
    first = collect(write_study(), out)
    assert "Cannot POST /v1/[" in first.last_error
    assert not collect(write_study(), out, limit=1).notes
    server.url = f"{plain}/{KEY}2/openai"
    (note,) = collect(write_study(), out, limit=1).notes
    assert note.startswith(f"The endpoint has changed from {plain}/[")
    assert KEY[:6] not in first.last_error + note + (out / "answers.jsonl").read_text()


def test_words_that_a_key_happens_to_share_stay_in_the_reply(write_study, server, tmp_path, monkeypatch):
    monkeypatch.setenv("STUDY_KEY", "sk-a-proj-" + KEY)
    server.otherwise = completion("B. I am risk-averse about this project.")
    answers = collect(write_study(endpoint=WITH_KEY), tmp_path / "out", limit=1).answers
    assert answers["reply"][0] == "B. I am risk-averse about this project."


@pytest.mark.parametrize("named", [False, True])
def test_nothing_is_sent_unless_the_study_names_it(write_study, server, tmp_path, monkeypatch, named):
    for name in ("OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "made-up-private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer made-up\nX-Token: made-up")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    collect(write_study(endpoint='api_key_env = "OPENAI_API_KEY"' * named), tmp_path / "out", limit=1)
    assert "made-up" not in str(server.headers[0])
    assert server.headers[0]["Authorization"] == (f"Bearer {KEY}" if named else None)


def test_the_key_follows_no_redirect_or_proxy_away_from_a_local_server(
    write_study, server, other_server, tmp_path, monkeypatch
):
    monkeypatch.setenv("STUDY_KEY", KEY)
    monkeypatch.setenv("http_proxy", other_server.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    server.otherwise = (307, {}, {"Location": f"{other_server.url}/chat/completions"})
    result = collect(write_study(endpoint=WITH_KEY), tmp_path / "out", limit=1)
    assert (result.n_new, len(server.bodies)) == (1, 1)
    assert [headers["Authorization"] for headers in other_server.headers] == [None]
