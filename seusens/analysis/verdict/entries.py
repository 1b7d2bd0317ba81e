"""Verdicts as a summary holds them: the subjects' own, and the condition's in their light."""

from collections import Counter
from dataclasses import replace

import numpy as np

from seusens.analysis.verdict.cases import Judge
from seusens.analysis.verdict.kinds import Verdict
from seusens.summaries.common import VerdictSummary
from seusens.summaries.fit import ModelFit
from seusens.summaries.scores import Scores


def judge_condition(judge: Judge, fits: list[ModelFit], scores: Scores) -> VerdictSummary:
    """Also adds each subject's verdict to these accounts of the condition, of which the first leads."""
    verdict = judge.condition(scores["captured"]["median"] if "captured" in scores else None)
    if "subjects" not in fits[0]:
        return verdict.to_dict()
    present = np.unique(judge.plain[0].choices.subject).tolist()
    reliable = (individual["reliable"] for individual in fits[0]["subjects"]["individuals"])
    own = judge.subjects(dict(zip(present, reliable, strict=True)))
    for subjects in (fit["subjects"] for fit in fits):
        subjects["verdicts"] = dict(Counter(each.code for each in own).most_common())
        for individual, each in zip(subjects["individuals"], own, strict=True):
            individual["verdict"] = each.to_dict()
    return _in_light_of(own, verdict).to_dict()


def _in_light_of(subjects: list[Verdict], verdict: Verdict) -> Verdict:
    others = sum(each.seu_sensitive is False or each.code == "simple_rule" for each in subjects)
    if not (verdict.seu_sensitive and others):
        return verdict
    who = f"{others:,} of the {len(subjects):,} subjects follow{'s' * (others == 1)} something else"
    if 2 * others > len(subjects):
        return Verdict("mixed", False, f"The model passes its checks, but by their own answers {who}.")
    return replace(verdict, message=f"{verdict.message} But by their own answers, {who}.")
