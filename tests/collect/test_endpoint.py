import json
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
from typer.testing import CliRunner

from seusens.cli.main import app
from seusens.collecting import collect
from seusens.data.load import load
from seusens.errors import InputError
from tests.collect.conftest import MENUS, NAMES
from tests.collect.stand_in import completion, failure

EXPECTED = {
    (temperature, f"t{trial}"): pick(menu, key=NAMES.index)
    for temperature, pick in ((0, max), (0.7, min))
    for trial, menu in enumerate(MENUS, start=1)
}


def picks(out):
    chosen = pd.read_csv(out / "choices.csv").query("chosen == 1")
    assert not chosen.duplicated(["temperature", "trial"]).any()
    return chosen.set_index(["temperature", "trial"])["alternative"].to_dict()


def logged(out, kind="answer"):
    records = map(json.loads, (out / "answers.jsonl").read_text().splitlines())
    return [record for record in records if record.get("type") == kind]


def heed_ctrl_c():  # a test run in the background inherits an ignored one
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_each_question_is_asked_once_and_its_answer_reaches_the_right_row(write_study, server, tmp_path):
    study, out = write_study(endpoint="concurrency = 5"), tmp_path / "out"
    assert collect(study, out, limit=7).n_to_ask == 17
    assert collect(study, out).n_new == 17
    assert collect(study, out).n_new == 0
    assert picks(out) == EXPECTED
    assert len(server.bodies) == len({json.dumps(body) for body in server.bodies}) == len(logged(out)) == 24
    shown = pd.read_csv(out / "choices.csv").query("temperature == 0").sort_values("position")
    assert shown.groupby("trial")["alternative"].agg(tuple).to_dict() == {
        f"t{trial}": menu for trial, menu in enumerate(MENUS, start=1)
    }


def test_429_500_and_a_time_out_are_retried_and_logged_once(write_study, server, tmp_path):
    server.script = {0: failure(429, wait_ms=900), 3: failure(500), 4: failure(503), 9: server.hold}
    result = collect(write_study(endpoint="concurrency = 1\ntimeout = 1"), tmp_path / "out")
    assert server.times[1] - server.times[0] >= 0.9
    assert server.bodies[9] == server.bodies[10]
    assert picks(tmp_path / "out") == EXPECTED
    assert (len(server.bodies), len(logged(tmp_path / "out")), result.last_error) == (28, 24, None)


def test_replies_that_choose_nothing_stay_missing_and_are_not_asked_again(write_study, server, tmp_path):
    replies = [
        completion(""),
        completion(None, refusal="I can't help with gambling."),
        completion("I'm sorry, I can't advise on that."),
        completion("A", "length"),
        completion(None, "content_filter"),
    ]
    server.script = dict(enumerate(replies))
    study, out = write_study(), tmp_path / "out"
    collect(study, out)
    totals = collect(study, out).counts.drop(columns="temperature").sum().to_dict()
    assert totals == {"answered": 19, "unclear": 1, "refused": 2, "empty": 1, "cut off": 1, "not asked": 0}
    assert len(server.bodies) == 24 and picks(out).items() < EXPECTED.items()
    assert pd.read_csv(out / "choices.csv")["chosen"].isna().sum() == 10
    data = load(out / "choices.csv", lotteries=tmp_path / "lotteries.csv", by="temperature")
    assert [(each.n_choices, each.n_missing) for each in data.conditions] == [(9, 3), (10, 2)]


@pytest.mark.parametrize(
    "response",
    [failure(500), failure(400), (200, {"error": "busy"}), (200, b"<html>"), (200, {"choices": []})],
)
def test_a_call_without_a_reply_is_asked_again_on_the_next_run(write_study, server, tmp_path, response):
    server.script = {2: response}
    study, out = write_study(endpoint="concurrency = 1\nretries = 0"), tmp_path / "out"
    first = collect(study, out)
    assert first.n_to_ask == len(logged(out, "failure")) == 1 and first.last_error
    assert collect(study, out).n_new == 1
    assert picks(out) == EXPECTED


@pytest.mark.parametrize(("status", "calls"), [(401, 1), (404, 1), (429, 2), (400, 10), (500, 20)])
def test_a_run_that_cannot_succeed_stops_early_and_exits_1(write_study, server, tmp_path, status, calls):
    server.otherwise = failure(status)
    study = write_study(endpoint="concurrency = 1\nretries = 1\nlogprobs = false")
    run = CliRunner().invoke(app, ["collect", str(study), "--out", str(tmp_path / "out"), "--quiet"])
    assert (run.exit_code, run.stdout, len(server.bodies)) == (1, "", calls)
    assert f"24 questions are still to ask. Last failure: HTTP {status}" in run.stderr


def test_questions_that_always_fail_do_not_block_the_rest(write_study, server, tmp_path):
    server.script = dict.fromkeys(range(10), failure(400))
    study = write_study(endpoint="concurrency = 1\nlogprobs = false")
    collect(study, tmp_path / "out")
    collect(study, tmp_path / "out", limit=14)
    assert not any(body in server.bodies[:10] for body in server.bodies[10:])


@pytest.mark.parametrize(("stop", "repeated"), [(signal.SIGKILL, 3), (signal.SIGINT, 0)])
def test_a_kill_loses_and_duplicates_no_answer(write_study, server, tmp_path, stop, repeated):
    server.script = dict.fromkeys((10, 11, 12), server.hold)
    study, out = write_study(endpoint="concurrency = 3"), tmp_path / "out"
    command = [sys.executable, "-m", "seusens", "collect", study, "--out", out, "--quiet"]
    with subprocess.Popen(command, preexec_fn=heed_ctrl_c) as process:
        try:
            wait_until(lambda: len(server.bodies) == 13)
            with pytest.raises(InputError, match="Another collection is writing"):
                collect(study, out)
            assert len(server.bodies) == 13  # three calls at once, and no more
        finally:
            process.send_signal(stop)
            time.sleep(0.5)
            server.released.set()
    assert process.returncode != 0 and len(logged(out)) >= 13 - repeated
    collect(study, out)
    assert picks(out) == EXPECTED
    assert (len(logged(out)), len(server.bodies)) == (24, 24 + repeated)


@pytest.mark.parametrize("concurrency", [1, 3])
def test_ctrl_c_ends_a_wait_to_retry(write_study, server, tmp_path, concurrency):
    server.otherwise = (429, {"error": {"message": "slow down"}}, {"Retry-After": "100"})
    study = write_study(endpoint=f"concurrency = {concurrency}")
    command = [sys.executable, "-m", "seusens", "collect", study, "--out", tmp_path / "out"]
    with subprocess.Popen(command, preexec_fn=heed_ctrl_c, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: len(server.bodies) == concurrency)
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert (process.returncode, len(server.bodies)) == (130, concurrency)
    assert "Waiting to retry" in said and "Traceback" not in said


@pytest.mark.parametrize("wait", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_rate_limit_too_long_to_wait_for_stops_the_run(write_study, server, tmp_path, wait):
    server.otherwise = (429, {"error": {"message": "daily limit"}}, {"Retry-After": wait})
    assert "daily limit" in collect(write_study(), tmp_path / "out").last_error
    assert len(server.bodies) == 1


def test_structured_output_allows_the_menus_labels_and_is_read(write_study, server, tmp_path):
    def last_allowed(body):
        schema = body["response_format"]["json_schema"]["schema"]
        return completion(json.dumps({name: of["enum"][-1] for name, of in schema["properties"].items()}))

    server.otherwise = last_allowed
    collect(write_study(prompt="structured = true"), tmp_path / "out")
    assert picks(tmp_path / "out") == {
        (level, trial): MENUS[int(trial[1:]) - 1][-1] for level, trial in EXPECTED
    }


def test_calls_keep_to_the_stated_rate(write_study, tmp_path):
    start = time.monotonic()
    collect(write_study(endpoint="requests_per_minute = 600"), tmp_path / "out", limit=8)
    assert time.monotonic() - start >= 0.7


def test_a_dry_run_shows_prompts_and_counts_and_touches_nothing(write_study, server, tmp_path):
    run = CliRunner().invoke(
        app, ["collect", str(write_study()), "--out", str(tmp_path / "out"), "--dry-run"]
    )
    assert run.stdout.count("A: 90% chance of winning $10; 10% chance of nothing") == 2
    assert "24 calls to make" in run.stdout
    assert not server.bodies and not (tmp_path / "out").exists()


def test_conditions_take_turns_and_a_change_of_served_model_is_noted(write_study, server, tmp_path):
    server.script = {5: completion("A", model="newer")}
    result = collect(write_study(), tmp_path / "out")
    assert [body["temperature"] for body in server.bodies] == [0, 0.7] * 12
    assert any("more than one model: newer, stand-in" in note for note in result.notes)
