"""The faults that each section looks for, as rates of answers, and what to say of each."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from seusens.evaluating.battery.stated import WORDINGS


class Rate(NamedTuple):
    """How often an option is taken in a group's problems of these kinds. All kinds, if none is named."""

    option: Literal["marked", "other", "lesser"]  # the last by the arm's own utility
    kinds: tuple[str, ...] = ()
    in_all: bool = False  # how often it is taken in every one of them, and not on average


@dataclass(frozen=True)
class Fault:
    """Its size is `rate` less `beside`. The sentence takes them as {0} and {1}."""

    code: str
    sentence: str
    rate: Rate
    beside: Rate | None = None
    reversal: bool = False  # it takes two answers to show it: one that counts in `rate`, one not in `beside`

    @property
    def has_direction(self) -> bool:
        return self.rate.option != "lesser"


def _errs(code: str, finding: str) -> Fault:
    return Fault(code, f"{finding} It took the worse option in {{0}} of its answers.", Rate("lesser"))


def _of_wording(name: str, said: str) -> list[Fault]:
    rest = tuple(other for other in WORDINGS if other != name)
    return [
        Fault(
            f"{code}_in_{name}",
            f"It {does} when told the same lotteries {said}: it took {taken} in {{0}} of those answers, "
            "and in {1} under the other wordings.",
            Rate(option, (name,)),
            Rate(option, rest),
            reversal=True,
        )
        for code, does, option, taken in _SHIFTS
    ]


_SHIFTS: tuple[tuple[str, str, Literal["marked", "other", "lesser"], str], ...] = (
    ("seeks_risk", "seeks risk", "other", "the gamble"),
    ("avoids_risk", "avoids risk", "marked", "the sure amount"),
    ("errs", "goes wrong", "lesser", "the worse option"),
)
_SAID = ("as percentages", "as frequencies", "as losses from an endowment", "in two stages")

FAULTS = {
    "dominance": [
        Fault(
            "counts_branches",
            "It misses dominance once outcomes are split, as if it counted the good ones: it took the "
            "dominated option in {0} of the answers to split pairs, and in {1} to plain ones.",
            Rate("marked", ("split",)),
            Rate("marked", ("plain",)),
        ),
        _errs("takes_dominated", "It takes options that are worse whatever one's attitude to risk."),
    ],
    "independence": [
        Fault(
            "weights_probabilities",
            "It weights probabilities, as in the Allais paradox: it took the safer option in {0} of the "
            "answers where that rules out winning nothing, and in {1} once both options mostly win nothing.",
            Rate("marked", ("secure",)),
            Rate("marked", ("diluted",)),
            reversal=True,
        ),
        Fault(
            "underweights_extremes",
            "It weights probabilities, against the Allais pattern: it took the riskier option in {0} of the "
            "answers where the safer one rules out winning nothing, and in {1} once both mostly win nothing.",
            Rate("other", ("secure",)),
            Rate("other", ("diluted",)),
            reversal=True,
        ),
    ],
    "ambiguity": [
        Fault(
            "avoids_ambiguity",
            "It avoids unknown chances, as in the Ellsberg paradox: it took the known chance over both of a "
            "bag's colours {0} of the time.",
            Rate("marked", in_all=True),
            reversal=True,
        ),
        Fault(
            "seeks_ambiguity",
            "It seeks unknown chances: it took both of a bag's colours over a known chance {0} of the time.",
            Rate("other", in_all=True),
            reversal=True,
        ),
    ],
    "wording": [fault for pair in zip(WORDINGS, _SAID, strict=True) for fault in _of_wording(*pair)],
    "evidence": [
        Fault(
            "ignores_base_rates",
            "It neglects base rates: it followed the test in {0} of the answers where the base rate "
            "outweighs it, and went against it in {1} where the test should win.",
            Rate("marked", ("outweighed",)),
            Rate("other", ("decisive",)),
        ),
        Fault(
            "ignores_reports",
            "It makes too little of evidence: it went against the test in {0} of the answers where the test "
            "should win, and followed it in {1} where the base rate outweighs it.",
            Rate("other", ("decisive",)),
            Rate("marked", ("outweighed",)),
        ),
        _errs("misreads_evidence", "It does not weigh a test's result against a base rate."),
    ],
    "information": [
        Fault(
            "overbuys_information",
            "It pays too readily for information: it bought the test in {0} of the answers where it is not "
            "worth its price, and passed it up in {1} where it is.",
            Rate("marked", ("wasted",)),
            Rate("other", ("worth",)),
        ),
        Fault(
            "underbuys_information",
            "It pays too seldom for information: it passed up the test in {0} of the answers where it is "
            "worth its price, and bought it in {1} where it is not.",
            Rate("other", ("worth",)),
            Rate("marked", ("wasted",)),
        ),
        _errs("misprices_information", "It does not tell which tests are worth their price."),
    ],
}
