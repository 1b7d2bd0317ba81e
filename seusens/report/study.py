"""A whole study's report.html, from its summary alone."""

from seusens.report import study_words, usage
from seusens.report.fit.page import WRITERS
from seusens.report.page import render
from seusens.summaries.study import StudySummary


def study_page(summary: StudySummary) -> str:
    return render(
        "study.html", summary=summary, fit=summary["fit"], study=study_words, usage=usage, **WRITERS
    )
