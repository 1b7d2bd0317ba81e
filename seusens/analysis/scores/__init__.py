"""How good a chooser is, counted from its answers."""

from seusens.analysis.scores.counting import Tallies, tallies, tallies_by_group
from seusens.analysis.scores.replicates import Replicates, replicate
from seusens.analysis.scores.requirements import Requirement, parse_requirements
from seusens.analysis.scores.scoring import Scoring, doubts_of_captured
from seusens.analysis.scores.standard import Standard
from seusens.analysis.scores.summary import replicates_by_score, score_trends, scores_of
from seusens.analysis.scores.tally import Tally, tally_of

__all__ = [
    "Replicates",
    "Requirement",
    "Scoring",
    "Standard",
    "Tallies",
    "Tally",
    "doubts_of_captured",
    "parse_requirements",
    "replicate",
    "replicates_by_score",
    "score_trends",
    "scores_of",
    "tallies",
    "tallies_by_group",
    "tally_of",
]
