"""A whole study's report.html, from its summary alone."""

from seusens.report import study_words, usage
from seusens.report.fit import contrasts, scores, subjects, words
from seusens.report.page import render
from seusens.summaries.study import StudySummary


def study_page(summary: StudySummary) -> str:
    return render(
        "study.html",
        summary=summary,
        fit=summary["fit"],
        words=words,
        scores=scores,
        contrasts=contrasts,
        subjects=subjects,
        study=study_words,
        usage=usage,
    )
