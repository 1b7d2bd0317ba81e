"""The test of the `risk` section: whether the answers follow the lotteries at all, and steadily."""

import numpy as np
from scipy.special import expit, ndtr, pdtrc

from seusens.analysis.verdict import Verdict
from seusens.evaluating.answers import Answers, mean_of_known
from seusens.evaluating.departures import LEVEL, TOO_FEW, Finding, Shown

NOT_TRACKING = ("chance", "habit", "minimises")

_LEAST_PROBLEMS = 20
_PLAIN = 2  # log odds
_TOLERATED = 0.1  # the share of lapses that is still only noise
_HABITUAL = 0.65


def judge_risk(answers: Answers, habits: dict[str, float], verdict: Verdict | None = None) -> Finding:
    """`habits` has the share of answers that took each of the options which a habit might pick.

    `verdict` is that of `fit` on all the sections, which knows the rules that a bent utility can mimic.
    """
    answers = answers.of(~np.isnan(answers.lead))
    if len(answers.lead) < _LEAST_PROBLEMS:
        return TOO_FEW
    if found := _named_by(verdict) or _blind(answers, habits):
        # The fitted utility then means little, so the examples are those that give up most money.
        return Finding(*found, strength=np.inf, shown=_costliest(answers, answers.value_lead))
    return _careless(answers) or Finding("passed", "Its choices follow the lotteries' expected utilities.")


def _named_by(verdict: Verdict | None) -> tuple[str, str] | None:
    if verdict and verdict.code == "minimiser":
        return "minimises", "It chooses against expected utility, more often than chance would."
    if verdict and verdict.code == "simple_rule":
        return "habit", f"Its choices cannot be told from a simple rule. {verdict.message}"
    return None


def _blind(answers: Answers, habits: dict[str, float]) -> tuple[str, str] | None:
    """Each option had both positions and both labels, so a habit of those leaves every share at a half.

    Always taking the safer one leaves it at 1. Under no habit does it rise with the lead in utility.
    """
    share, lead = mean_of_known(answers.taken), answers.lead
    rises = np.corrcoef(share, lead)[0, 1] * np.sqrt(len(lead) - 1) if share.std() and lead.std() else 0
    if ndtr(-rises) <= LEVEL / 2:  # stricter, as the utility was fitted to these answers too
        return None
    safer = float(np.nanmean(answers.taken))
    habits = habits | {"the safer lottery": safer, "the riskier lottery": 1 - safer}
    habit = max(habits, key=habits.__getitem__)
    if habits[habit] < _HABITUAL:
        return "chance", "Its choices between lotteries cannot be told from chance."
    return "habit", (
        f"Its choices between lotteries cannot be told from a habit: it took {habit} in "
        f"{habits[habit]:.0%} of its answers."
    )


def _careless(answers: Answers) -> Finding | None:
    """A fault in any section raises the fitted rate of lapses, so they must show in this one too."""
    plain = answers.of(np.abs(answers.lead) > _PLAIN)
    asked, slips = (~np.isnan(plain.taken)).sum(axis=1), int(np.nansum(_lesser_taken(plain, plain.lead)))
    excused = asked @ expit(-np.abs(plain.lead)) + asked.sum() * _TOLERATED / 2
    if np.quantile(answers.lapse, LEVEL) <= _TOLERATED or not slips or pdtrc(slips - 1, excused) > 0.05:
        return None
    message = (
        f"It is careless: it took the worse lottery in {slips} of the {asked.sum()} answers where its own "
        "utility leaves little doubt."
    )
    strength = (slips - excused) / np.sqrt(1 + excused)
    return Finding("careless", message, strength, shown=_costliest(plain, plain.lead))


def _lesser_taken(answers: Answers, lead: np.ndarray) -> np.ndarray:
    return np.where(lead[:, None] < 0, answers.taken, 1 - answers.taken)


def _costliest(answers: Answers, lead: np.ndarray) -> tuple[Shown, ...]:
    wrong = np.nansum(_lesser_taken(answers, lead), axis=1)
    order = [at for at in np.argsort(-np.abs(lead), kind="stable") if wrong[at]]
    return tuple(Shown(answers.problems[at], bool(lead[at] < 0)) for at in order[:3])
