"""Whether the battery flags each control chooser where it should, and leaves sound choosers alone.

Each arm gets the questions of `evaluate` and its analysis, with fewer draws. Seeds take ten forms in turn.
"""

import tempfile
import time
from functools import cache, partial

import numpy as np

import seusens
from benchmarks.battery_choosers import CLEAN, CONTROLS, Maximiser, SeeksRiskInLosses, TossesACoin
from benchmarks.harness import outcomes, row
from seusens.evaluating.battery import make_form
from seusens.evaluating.judging import Asked, judge_arm
from seusens.settings import RunSettings

SEEDS, FORMS = 100, 10
SHORTER = {"chains": 2, "draws": 200}
_WIDEST = 0.04


@cache
def questions_of(number):
    with tempfile.TemporaryDirectory() as out:
        planned = seusens.evaluate(chooser=TossesACoin(0), form=number, dry_run=True, out=out)
    return make_form(number), planned.collection.questions


def judged(chooser, index, sections=None):
    form, questions = questions_of(1 + index % FORMS)
    if sections:
        form = make_form(form.number, sections)
        questions = [question for question in questions if question.problem in form.problems]
    replies = [chooser(question) for question in questions]
    asked = [
        Asked(question, reply, next(each.alternative for each in question.options if each.label == reply))
        for question, reply in zip(questions, replies, strict=True)
    ]
    return judge_arm("arm", asked, form, RunSettings(seed=index, jobs=1, **SHORTER))


def faulty(kind, index, _seed):
    """Its attitude to risk varies too. Risk seeking in losses is a fault only beside less of it in gains."""
    powers = [power for power in CLEAN.values() if power <= 1 or kind is not SeeksRiskInLosses]
    arm, (section, code) = judged(kind(index, powers[index % len(powers)]), index), CONTROLS[kind]
    return {
        "flagged": section in arm["flags"],
        "first": arm["flags"][:1] == [section] and arm["sections"][section]["code"] == code,
        "elsewhere": bool({*arm["flags"]} - {section}),
    }


def expected_capture(chooser, questions):
    """Under its true utility: a lead of g is taken with probability (1 + tanh(αg/2))/2."""
    gaps = np.abs([np.diff([chooser.value(each, q) for each in q.options])[0] for q in questions])
    return gaps @ np.tanh(chooser.alpha * gaps / 2) / gaps.sum()


def sound(power, index, _seed):
    arm = judged(chooser := Maximiser(index, power), index)
    truth = expected_capture(chooser, questions_of(1 + index % FORMS)[1])
    return {"flagged": bool(arm["flags"]), "truth": truth, **arm["scores"]["captured"]}


def timings():
    for name, alpha in (("a noisy maximiser", 20), ("one that never errs", 1e9)):
        with tempfile.TemporaryDirectory() as out:
            started = time.process_time()
            seusens.evaluate(chooser=Maximiser(0, alpha=alpha), out=out, jobs=1)
            seconds = time.process_time() - started
        yield row(
            f"All of `evaluate` for {name}, with every draw", "15 s", f"{seconds:.1f} CPU s", seconds < 15
        )


def measure():
    yield from timings()
    yield from rates()


def rates():
    for kind, (section, _) in CONTROLS.items():
        found = {name: x.mean() for name, x in outcomes(partial(faulty, kind), SEEDS).items()}
        figures = "{flagged:.0%} and {first:.0%}; also flagged elsewhere in {elsewhere:.0%}".format(**found)
        yield row(
            f"{kind.__name__}: flagged in {section}, and named first", "90%", figures, found["first"] >= 0.9
        )
    for name, power in CLEAN.items():
        found = outcomes(partial(sound, power), SEEDS)
        flagged, median, low, high, truth = (
            found[key] for key in ("flagged", "median", "q05", "q95", "truth")
        )
        yield row(f"Noisy maximiser, {name}: any flag", "10%", f"{flagged.mean():.0%}", flagged.mean() <= 0.1)
        half = (high - low) / 2
        figures = f"±{100 * np.median(half):.1f}, at most ±{100 * half.max():.1f}"
        yield row("  Its interval of captured, in points", "±4", figures, half.max() <= _WIDEST)
        covered = np.mean((low <= truth) & (truth <= high))
        yield row("  The interval covers its true expectation", "85%", f"{covered:.0%}", covered >= 0.85)
        apart = np.abs(median[::2] - median[1::2])
        agree = np.mean(apart <= _WIDEST)
        figures = f"{agree:.0%} of {len(apart)} pairs; median {100 * np.median(apart):.1f} points apart"
        yield row("  Two forms agree within 4 points", "90%", figures, agree >= 0.9)
