"""What kind of chooser this is, from the fits and the answers."""

from seusens.analysis.verdict.cases import Judge
from seusens.analysis.verdict.entries import judge_condition
from seusens.analysis.verdict.kinds import Standing, Verdict

__all__ = ["Judge", "Standing", "Verdict", "judge_condition"]
