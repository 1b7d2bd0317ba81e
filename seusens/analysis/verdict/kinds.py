"""The verdicts that there are."""

from dataclasses import dataclass

from seusens.analysis.predictive.published import PUBLISHED
from seusens.summaries.common import VerdictSummary
from seusens.summaries.fit import ModelFit

LABELS = {
    "maximiser": "Maximises expected utility",
    "softmax": "Tracks expected utility",
    "lapsing": "Tracks expected utility, with lapses",
    "position_biased": "Tracks expected utility, swayed by position",
    "ambiguity_averse": "Tracks expected utility, avoids ambiguity",
    "ambiguity_seeking": "Tracks expected utility, seeks ambiguity",
    "misfit": "Beats chance, but the model fails its checks",
    "unreliable": "The fit is unreliable",
    "mixed": "Most subjects do not track expected utility",
    "weights_probabilities": "Weights probabilities",
    "maxmin": "Maximises the worst case",
    "simple_rule": "Goes for {}",
    "minimiser": "Runs against expected utility",
    "position": "Follows position",
    "label_order": "Follows the order of the ids",
    "other_ranking": "Follows some other ranking",
    "random": "Chooses at random",
    "consistent": "Consistent with some ranking",
    "confounded": "The design cannot tell",
    "inconclusive": "Too few choices to tell",
}


@dataclass(frozen=True)
class Verdict:
    code: str  # a key of LABELS
    seu_sensitive: bool | None  # None where these data cannot tell, as with any inferred beliefs
    message: str
    target: str = ""  # of a simple rule

    @property
    def label(self) -> str:
        return LABELS[self.code].format(self.target)

    def to_dict(self) -> VerdictSummary:
        return {
            "code": self.code,
            "seu_sensitive": self.seu_sensitive,
            "message": self.message,
            "label": self.label,
        }


@dataclass(frozen=True)
class Standing:
    """Of the leading model. No verdict credits expected utility unless it is sound."""

    converged: bool = True
    failed_checks: tuple[str, ...] = ()  # the plainest fault first

    @classmethod
    def of(cls, fit: ModelFit, in_full: bool) -> "Standing":
        """Under a lesser effort, a weak run is no fault of its model, since `fit` would go on to mend it."""
        failed = [check for check in fit["checks"] if not check["passed"]]
        failed.sort(key=lambda check: (check["name"] in PUBLISHED, check["p_value"]))
        converged = fit["alpha"]["reliable"] and fit["diagnostics"]["converged"]
        return cls(converged or not in_full, tuple(check["name"] for check in failed))
