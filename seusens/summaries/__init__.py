"""What each command's summary.json holds. In Python, a result's `summary` is that same dict."""

from seusens.summaries.checks import SimulatedCheck, SimulationSummary
from seusens.summaries.compare import CompareSummary
from seusens.summaries.evaluate import EvaluationSummary
from seusens.summaries.fit import FitSummary
from seusens.summaries.planning import DesignSummary, PowerSummary
from seusens.summaries.ppc import PpcSummary
from seusens.summaries.solve import ExactSummary
from seusens.summaries.study import StudySummary

Reported = (
    FitSummary
    | PpcSummary
    | SimulatedCheck
    | CompareSummary
    | PowerSummary
    | StudySummary
    | EvaluationSummary
)
"""Those from which a page can be drawn."""

Summary = Reported | DesignSummary | SimulationSummary | ExactSummary
"""Told apart by `command`."""
