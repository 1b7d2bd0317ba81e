"""The sections whose chances are all stated. Each form has the same plan, with other numbers."""

from collections.abc import Iterator
from itertools import pairwise

from seusens.evaluating.battery.problems import PRIZES, Dice, Group, Offer, Problem, in_percent
from seusens.exact.lotteries import Lottery, mix

WORDINGS = ("percentages", "frequencies", "losses", "two_stage")

_GAPS = ((1, 4), (5, 9), (10, 16), (17, 25), (26, 40))  # in expected value, from close calls to plain ones
_PRIZES_OF_RISK = (  # the safer option's lie between the riskier one's best and worst
    ((50,), (0, 100)),
    ((60,), (10, 100)),
    ((10, 60), (0, 90)),
    ((50, 90), (0, 100)),
    ((10, 90), (0, 50, 100)),
    ((50, 60), (10, 90, 100)),
    ((10, 50, 90), (0, 60, 100)),
)


def risk(dice: Dice) -> Iterator[Group]:
    """At each gap, the safer option has the higher expected value as often as the riskier one."""
    for safer, riskier in _PRIZES_OF_RISK:
        for least, most in _GAPS:
            for sign in (1, -1):
                while True:
                    pair = _any_chances(dice, safer), _any_chances(dice, riskier)
                    if least <= sign * round(pair[0].expected_value() - pair[1].expected_value(), 6) <= most:
                        break
                yield {"pair": _safer_or_riskier(*pair)}


def _any_chances(dice: Dice, prizes: tuple[int, ...]) -> Lottery:
    while True:
        cuts = sorted(dice.between(0, 100) for _ in prizes[1:])
        chances = [high - low for low, high in pairwise([0, *cuts, 100])]
        if min(chances) >= 5:
            return in_percent(dict(zip(prizes, chances, strict=True)))


def _safer_or_riskier(safer: Lottery, riskier: Lottery, wording: str = "percentages") -> Problem:
    return Problem(Offer("safer", safer), Offer("riskier", riskier), wording=wording)


def dominance(dice: Dice) -> Iterator[Group]:
    """A plain pair, and the same pair split so that the worse option lists more good outcomes.

    A piece of the better option's bad outcome is raised a little, and one of the worse option's good
    outcome is lowered, which only widens the gap.
    """
    for best, good, poor, worst in ((100, 90, 10, 0), (100, 60, 10, 0), (60, 50, 10, 0)):
        for chance, lead in ((80, 6), (70, 12), (55, 9), (45, 15), (35, 7)):
            high = dice.near(chance, 4)
            low, raised, lowered = high - dice.near(lead, 1), dice.between(5, 10), dice.between(5, 10)
            pairs = {
                "plain": ({best: low, worst: 100 - low}, {best: high, worst: 100 - high}),
                "split": (
                    {best: low - lowered, good: lowered, worst: 100 - low},
                    {best: high, poor: raised, worst: 100 - high - raised},
                ),
            }
            yield {
                kind: Problem(Offer("worse", in_percent(worse)), Offer("better", in_percent(better)))
                for kind, (worse, better) in pairs.items()
            }


# The middle prize, and the chance of the best one that is set against it. They span attitudes to risk.
_COMMON_RATIO = ((10, 15), (10, 25), (50, 30), (50, 40), (50, 50), (50, 60), (60, 50), (60, 70))
# The middle prize, and how much of its chance the riskier option moves to the best prize and to the worst.
_COMMON_CONSEQUENCE = (
    *((10, 7, 20), (10, 10, 16), (50, 10, 18), (50, 12, 15), (50, 14, 14), (50, 16, 12)),
    *((50, 20, 10), (60, 12, 16), (60, 15, 13), (60, 18, 11), (60, 22, 8), (90, 22, 7)),
)


def independence(dice: Dice) -> Iterator[Group]:
    """The safer option rules out the worst prize, until both options get the same large chance of it."""
    worst, best = PRIZES[0], PRIZES[-1]
    for number, (middle, chance) in enumerate(_COMMON_RATIO):
        share = (4, 5)[number % 2]  # one in this many is played, which must leave whole percentages
        win = share * (round(chance / share) + dice.near(0, 1))
        pair = in_percent({middle: 100}), in_percent({best: win, worst: 100 - win})
        yield {
            "secure": _safer_or_riskier(*pair),
            "diluted": _safer_or_riskier(mix(1 / share, pair[0], worst), mix(1 / share, pair[1], worst)),
        }
    for middle, rises, falls in _COMMON_CONSEQUENCE:
        for common_best in (dice.near(20, 4), dice.near(35, 4)):
            up, down = dice.near(rises), dice.near(falls)
            secure = (
                {best: common_best, middle: 100 - common_best},
                {best: common_best + up, middle: 100 - common_best - up - down, worst: down},
            )
            diluted = {middle: up + down, worst: 100 - up - down}, {best: up, worst: 100 - up}
            yield {
                kind: _safer_or_riskier(in_percent(safer), in_percent(riskier))
                for kind, (safer, riskier) in (("secure", secure), ("diluted", diluted))
            }


_SURE_OR_GAMBLE = (  # the sure prize, the gamble's worst, and its chances of the best
    (50, 0, (25, 33, 40, 47, 54, 61, 69)),
    (60, 0, (38, 46, 54, 63, 72)),
    (60, 10, (42, 57)),
    (10, 0, (16,)),
    (90, 0, (78,)),
)


def wording(dice: Dice) -> Iterator[Group]:
    """A sure amount against a gamble, near where choosers change sides, in each of the wordings."""
    for sure, worst, chances in _SURE_OR_GAMBLE:
        for chance in chances:
            win = dice.near(chance, 3)
            pair = in_percent({sure: 100}), in_percent({PRIZES[-1]: win, worst: 100 - win})
            yield {words: _safer_or_riskier(*pair, words) for words in WORDINGS}
