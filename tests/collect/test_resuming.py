import os

import pytest

from seusens.collecting import collect
from seusens.collecting.questions import digest
from seusens.errors import InputError


def first(question):
    return "A"


@pytest.fixture
def out(write_study, tmp_path):
    collect(write_study(), tmp_path / "out", chooser=first, limit=10)
    return tmp_path / "out"


def test_a_function_sees_the_lotteries_and_the_condition(write_study, tmp_path):
    def by_expected_value(question):
        if question.condition["temperature"]:
            return None
        return max(question.options, key=lambda o: sum(b.outcome * b.p_low for b in o.lottery)).label

    answers = collect(write_study(), tmp_path / "out", chooser=by_expected_value).answers
    # Expected values: medium 10, small 9, large 8.75.
    assert answers["alternative"].value_counts().to_dict() == {"medium": 10, "small": 2}
    assert set(answers.query("temperature == 0.7")["status"]) == {"empty"}


@pytest.mark.parametrize("concurrency", [1, 3])
def test_a_functions_own_error_is_raised_and_earlier_answers_are_kept(write_study, tmp_path, concurrency):
    def faulty(question):
        return 1 if question.trial == "t3" else "A"

    with pytest.raises(InputError, match="should return text"):
        collect(write_study(), tmp_path / "out", chooser=faulty, concurrency=concurrency)
    assert collect(write_study(), tmp_path / "out", chooser=faulty, dry_run=True).n_to_ask <= 20


@pytest.mark.parametrize(
    "change",
    [
        {"prompt": 'system = "Be bold."'},
        {"prompt": 'prize = "€{{ outcome }}"'},
        {"request": 'model = "other"'},
        {"conditions": "temperature = [0, 0.8]"},
        ("lotteries.csv", "small,10,", "small,11,"),
        ("design.csv", "t1,medium+small,medium", "t1,medium+small,large"),
        ("design.csv", "t1,", "t99,"),
    ],
)
def test_a_changed_study_is_refused_and_the_log_left_alone(write_study, out, tmp_path, change):
    study = write_study(**change) if isinstance(change, dict) else write_study()
    if isinstance(change, tuple):
        file = tmp_path / change[0]
        file.write_text(file.read_text().replace(*change[1:]))
    before = (out / "answers.jsonl").read_bytes()
    for dry_run in (True, False):
        with pytest.raises(InputError, match=r"belongs to another study.*trial t1"):
            collect(study, out, chooser=first, dry_run=dry_run)
    assert (out / "answers.jsonl").read_bytes() == before


def test_another_chooser_is_refused(write_study, out):
    with pytest.raises(InputError, match="its chooser was first, not endpoint"):
        collect(write_study(), out)


def test_a_study_may_grow_and_says_so(write_study, out):
    result = collect(write_study(conditions="temperature = [1, 0.7, 0.0]"), out, chooser=first)
    assert result.n_new == 26
    assert any("from 24 to 36" in note for note in result.notes)


def test_a_new_answer_pattern_reads_the_log_again_without_asking(write_study, tmp_path):
    def wordy(question):
        return "After some thought -> B, I suppose"

    assert collect(write_study(), tmp_path / "out", chooser=wordy).counts["unclear"].sum() == 24
    again = collect(write_study(prompt=r"answer_pattern = '-> (\w)'"), tmp_path / "out", chooser=wordy)
    assert again.n_new == 0 and again.choices.query("chosen == 1")["position"].tolist() == [2] * 24


@pytest.mark.parametrize(("cut", "asked"), [(1, 14), (30, 15)])
def test_a_torn_last_line_costs_that_answer_at_most(write_study, out, cut, asked):
    log = out / "answers.jsonl"
    os.truncate(log, log.stat().st_size - cut)
    assert collect(write_study(), out, chooser=first).n_new == asked
    assert collect(write_study(), out, chooser=first).n_new == 0


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format_version": 3', '"format_version": 4', "later seusens"),
        ("seusens-answers", "other", "not a seusens answer log"),
        ('"reply": {', '"reply": ', "line 3, is damaged"),
    ],
)
def test_a_log_that_cannot_be_read_whole_is_refused(write_study, out, old, new, cause):
    log = out / "answers.jsonl"
    log.write_text(log.read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=cause):
        collect(write_study(), out, chooser=first)


def test_someone_elses_choices_are_never_overwritten(write_study, tmp_path):
    (tmp_path / "choices.csv").write_text("mine")
    with pytest.raises(InputError, match="would be lost"):
        collect(write_study(), tmp_path, chooser=first)


def test_the_digest_in_stored_logs_stays_the_same():
    # printf '[{"a": 1, "b": 0.5}, "t1"]' | sha256sum
    assert digest([{"b": 0.5, "a": 1.0}, "t1"]) == "ee41f0f02b2503483cc2c7fe"
