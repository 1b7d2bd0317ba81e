import time

import pytest
from typer.testing import CliRunner

from seusens.cli.main import app
from seusens.collecting import collect
from seusens.errors import InputError
from tests.collect.stand_in import completion, failure

PRICES = "input = 2\noutput = 10"
DEAR = completion("A", usage={"prompt_tokens": 100, "completion_tokens": 980})  # a cent a call


def run(study, out, *flags):
    return CliRunner().invoke(app, ["collect", str(study), "--out", str(out), *flags])


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        (
            {
                "completion_tokens": 30,
                "total_tokens": 130,
                "completion_tokens_details": {"reasoning_tokens": 28},
            },
            (30, 28, 500),
        ),
        (
            {
                "completion_tokens": 2,
                "total_tokens": 130,
                "completion_tokens_details": {"reasoning_tokens": 28},
            },
            (30, 28, 500),
        ),
        ({"completion_tokens": 2, "total_tokens": 130}, (30, 28, 500)),
        ({"completion_tokens": 30, "prompt_tokens_details": {"cached_tokens": 60}}, (30, 0, 410)),
    ],
    ids=["reasoning within", "reasoning beside", "reasoning only in the total", "cached"],
)
def test_reasoning_is_paid_for_once_however_the_server_counts(write_study, server, tmp_path, usage, expected):
    server.otherwise = completion("A", usage={"prompt_tokens": 100, **usage})
    study = write_study(prices=PRICES + "\ncached_input = 0.5")
    (row,) = collect(study, tmp_path / "out", limit=3).usage.itertuples()
    assert (row.calls, row.input_tokens, row.uncounted) == (3, 300, 0)
    assert (row.output_tokens / 3, row.reasoning_tokens / 3, row.cost * 1e6 / 3) == pytest.approx(expected)


def test_a_dry_run_guesses_and_then_goes_by_the_replies_so_far(write_study, server, tmp_path):
    def by_length(body):
        usage = {
            "prompt_tokens": len(body["messages"][0]["content"]),
            "completion_tokens": 900 * bool(body["temperature"]),
        }
        return completion("A", usage=usage)

    server.otherwise, out = by_length, tmp_path / "out"
    study = write_study(prices=PRICES, request='model = "m"\nmax_tokens = 1000')
    (guess,) = collect(study, out, dry_run=True).estimate.itertuples()
    assert not guess.measured and guess.cost_at_max_tokens == pytest.approx(guess.input_tokens * 2e-6 + 0.24)
    assert "ask a few with --limit" in run(study, out, "--dry-run").stdout
    before = collect(study, out, limit=4).usage
    (estimate,) = collect(study, out, dry_run=True).estimate.itertuples()
    after = collect(study, out).usage
    assert estimate.measured and (estimate.calls, estimate.output_tokens) == (20, 9000)
    assert estimate.input_tokens == pytest.approx((after - before)["input_tokens"][0], rel=0.1)


def test_each_arm_has_its_own_prices(write_study, server, tmp_path):
    server.otherwise = DEAR
    arms = {"arms.dear": "", "arms.cheap": "prices = { input = 0.2, output = 1 }"}
    shown = run(write_study(conditions="", prices=PRICES, **arms), tmp_path / "out").stdout
    rows = [line.split() for line in shown.splitlines()]
    assert ["cheap", "12", "1,200", "11,760", "0", "0.0120"] in rows
    assert ["total", "24", "2,400", "23,520", "0", "0.132"] in rows


@pytest.mark.parametrize("concurrency", [1, 16])
def test_a_budget_holds_across_runs_and_calls_under_way(write_study, server, tmp_path, concurrency):
    server.otherwise, server.script = lambda body: time.sleep(0.01) or DEAR, {4: failure(400)}
    study, out = write_study(prices=PRICES, endpoint=f"concurrency = {concurrency}"), tmp_path / "out"
    first = collect(study, out, budget=0.1)
    assert (first.n_new, first.stopped, first.usage["cost"][0]) == (10, True, pytest.approx(0.1))
    again = run(study, out, "--budget", "0.105")
    assert (again.exit_code, len(server.bodies)) == (
        1,
        11,
    ) and "Stopped at the budget, with 14" in again.stderr
    assert collect(study, out, token_budget=13 * 1080 - 1).n_new == 2
    last = collect(study, out, budget=0.24)
    assert (last.n_new, last.n_to_ask, last.stopped) == (12, 0, False)


def test_a_server_that_counts_nothing_still_meets_a_budget(write_study, server, tmp_path):
    server.otherwise = (200, completion("A")[1] | {"usage": None})
    result = collect(write_study(), tmp_path / "out", token_budget=500)
    (row,) = result.usage.itertuples()
    assert result.stopped and 0 < row.uncounted == row.calls and row.input_tokens + row.output_tokens <= 500


@pytest.mark.parametrize(
    ("sections", "budget", "cause"),
    [
        ({}, 1, r"needs \[prices\] for the study"),
        ({"prices": PRICES}, float("nan"), "an amount of money"),
        ({"prices": "input = 1"}, None, "prices.output is missing"),
        (
            {"prices": PRICES, "request": "", "conditions": 'model = ["a", "b"]'},
            None,
            "Make each model an arm",
        ),
    ],
)
def test_a_cost_that_could_not_be_known_is_refused(write_study, tmp_path, sections, budget, cause):
    with pytest.raises(InputError, match=cause):
        collect(write_study(**sections), tmp_path / "out", budget=budget)
