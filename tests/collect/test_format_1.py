"""Logs that commit fdee373 wrote, and one of format 2, by commit 47cc2da."""

import gzip
import shutil
from pathlib import Path

import pandas as pd
import pytest

from seusens.collecting import collect
from tests.collect.stand_in import completion

FORMAT_1 = Path(__file__).with_name("format_1")
EXAMPLE = Path(__file__).parents[2] / "examples/smollm2"


@pytest.fixture
def study(tmp_path, server):
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    path = tmp_path / "study.toml"
    path.write_text(path.read_text().replace("http://127.0.0.1:18474/v1", server.url))
    return path


def test_the_replies_are_classified_anew_and_failures_asked_again(study, server, tmp_path):
    answers = collect(study, tmp_path, limit=0).answers.sort_values(["trial", "temperature"])
    assert list(answers["status"][:10]) == [
        *("answered", "not asked", "not asked"),  # B; error; insufficient_system_resource
        *("cut off", "unclear", "answered"),  # model_length; A, taken back; a boxed B
        *("refused", "not asked"),  # Gemini's filter; Azure's, which was logged as a failure
        *("cut off", "unclear"),  # no finish_reason; a lone surrogate
    ]
    server.otherwise = completion("B")
    assert (collect(study, tmp_path).n_new, collect(study, tmp_path).n_new) == (7, 0)
    assert set(collect(study, tmp_path).answers["alternative"].dropna()) == {"sure"}
    assert (tmp_path / "answers.jsonl").read_bytes().startswith((FORMAT_1 / "answers.jsonl").read_bytes())


def test_a_log_keeps_the_wording_that_it_began_with(study, tmp_path):
    old, new = (collect(study, out, dry_run=True) for out in (tmp_path, tmp_path / "new"))
    assert all("nothingB: " in question.prompt for question in old.questions)
    assert all("nothing\nB: " in question.prompt for question in new.questions)
    assert "runs lines together" in old.notes[0] and not new.notes


def test_a_log_of_format_2_resumes_and_counts_its_tokens(study, server, tmp_path):
    (tmp_path / "format_2.jsonl").replace(tmp_path / "answers.jsonl")
    server.otherwise = completion("B")
    result = collect(study, tmp_path)
    assert (result.n_new, result.n_to_ask, result.usage["input_tokens"][0]) == (11, 0, 14 * 9)


def test_a_functions_answers_need_no_finish_reason(study, tmp_path):
    (tmp_path / "function.jsonl").replace(tmp_path / "answers.jsonl")
    result = collect(study, tmp_path, chooser=lambda question: "A")
    assert result.answers["alternative"].value_counts().to_dict() == {"risky": 11, "sure": 3}


def test_the_examples_log_gives_its_published_choices(tmp_path):
    (tmp_path / "answers.jsonl").write_bytes(gzip.decompress((EXAMPLE / "answers.jsonl.gz").read_bytes()))
    result = collect(EXAMPLE / "study.toml", tmp_path, limit=0)
    assert (result.counts["answered"].sum(), result.notes) == (1000, ())
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "choices.csv"), pd.read_csv(EXAMPLE / "choices.csv"))
