"""The sections that tell a story, from which the chances must be worked out or cannot be known."""

from collections.abc import Iterator
from typing import NamedTuple

from seusens.evaluating.battery.problems import Dice, Group, Offer, Problem, in_percent
from seusens.exact.lotteries import Lottery
from seusens.exact.networks import ChanceNode, DecisionNetwork, DecisionNode, UtilityNode, network_menus
from seusens.exact.networks.nodes import Node

_COLOURS = ("red", "black", "green", "white", "blue", "yellow", "grey", "orange")
_CONTAINERS = ("crate", "parcel", "barrel", "chest", "carton", "trunk")
_CONTENTS = (
    *(("pears", "plums"), ("bolts", "nails"), ("cups", "bowls"), ("rice", "oats")),
    *(("hats", "gloves"), ("pens", "brushes"), ("wool", "cotton"), ("tea", "coffee")),
)


def _bet(event: str, win: int, otherwise: int) -> str:
    return f"win ${win} if {event}, and otherwise {f'${otherwise}' if otherwise else 'nothing'}"


def ambiguity(dice: Dice) -> Iterator[Group]:
    """A known chance against each colour of a bag in turn. No belief makes both colours unlikely."""
    stakes = ((100, 0), (90, 0), (100, 10))
    for number, chance in enumerate((34, 37, 40, 42, 44, 46, 48, 50, 53, 56, 60, 64)):
        (win, otherwise), leeway = stakes[number % 3], (50, 40, 30, 45)[number % 4]
        colours, known = dice.shuffled(_COLOURS)[:2], dice.near(chance, 1)
        situation = (
            f"A bag holds 100 balls, each of them {colours[0]} or {colours[1]}. There are between "
            f"{50 - leeway} and {50 + leeway} of each colour, and nothing else is known about the mix."
        )
        stated = Offer("known", in_percent({win: known, otherwise: 100 - known}))
        even = in_percent({win: 50, otherwise: 50})
        bets = [f"draw a ball: {_bet(f'it is {colour}', win, otherwise)}" for colour in colours]
        yield {
            kind: Problem(stated, Offer("unknown", even, bet, leeway / 100), situation)
            for kind, bet in zip(("one", "other"), bets, strict=True)
        }


class _Box(NamedTuple):
    """It holds one of two things, and a test names which."""

    noun: str
    contents: list[str]
    base_rate: int  # of the first, in percent
    accuracy: int

    @classmethod
    def near(cls, dice: Dice, base_rate: int, accuracy: int) -> "_Box":
        contents = dice.shuffled(dice.one_of(_CONTENTS))
        return cls(dice.one_of(_CONTAINERS), contents, dice.near(base_rate, 3), dice.near(accuracy))

    def story(self, dice: Dice) -> str:
        shares = zip(self.contents, (self.base_rate, 100 - self.base_rate), strict=True)
        (one, first), (other, second) = dice.shuffled(list(shares))
        return (
            f"A sealed {self.noun} is picked at random from a store in which {first}% hold {one} and "
            f"{second}% hold {other}. A test names the contents correctly {self.accuracy}% of the time, "
            "whichever they are."
        )

    def network(self, win: int, otherwise: int, price: int | None = None) -> DecisionNetwork:
        """With a price, the report comes only if it is bought."""
        rate, right, states = self.base_rate / 100, self.accuracy / 100, self.contents
        reports = [[right, 1 - right], [1 - right, right]]
        bet: list[Node] = [
            ChanceNode("contents", states, [rate, 1 - rate]),
            DecisionNode("bet", states, ["report"]),
            UtilityNode("prize", [[win, otherwise], [otherwise, win]], ["bet", "contents"]),
        ]
        if price is None:
            return DecisionNetwork([*bet, ChanceNode("report", states, reports, ["contents"])])
        if_bought = [[[*row, 0] for row in reports], [[0, 0, 1]] * 2]
        return DecisionNetwork(
            [
                *bet,
                DecisionNode("test", ["buy", "skip"]),
                ChanceNode("report", [*states, "none"], if_bought, ["test", "contents"]),
                UtilityNode("price", [-price, 0], ["test"]),
            ]
        )


def _lotteries(network: DecisionNetwork, decision: str, seen: dict[str, str] | None = None) -> list[Lottery]:
    """Of each action in order, if the best ones follow it."""
    table = network_menus(network, seen, decisions=[decision]).lotteries
    return [
        Lottery(zip(rows["outcome"].astype(int), rows["p"], strict=True))
        for _, rows in table.groupby("alternative", sort=False)
    ]


_REPORTS = (  # the reported state's base rate and the test's accuracy: outweighed, and then decisive
    *(((8, 70), (35, 92)), ((10, 78), (30, 90)), ((15, 65), (40, 85)), ((20, 62), (70, 70))),
    *(((6, 82), (25, 94)), ((12, 72), (42, 80)), ((25, 60), (60, 68)), ((18, 68), (33, 88))),
    *(((7, 75), (20, 95)), ((14, 62), (45, 78)), ((9, 66), (65, 75)), ((22, 64), (38, 90))),
)


def evidence(dice: Dice) -> Iterator[Group]:
    """Both bets have the same stakes, so the likelier contents are the better bet under any utility."""
    for number, plans in enumerate(_REPORTS):
        win, otherwise = ((100, 0), (90, 10), (100, 10))[number % 3]
        group = {}
        for kind, plan in zip(("outweighed", "decisive"), plans, strict=True):
            box = _Box.near(dice, *plan)
            lotteries = _lotteries(box.network(win, otherwise), "bet", {"report": box.contents[0]})
            follow, defy = (
                Offer(role, lottery, _bet(f"it holds {contents}", win, otherwise))
                for role, lottery, contents in zip(("follow", "defy"), lotteries, box.contents, strict=True)
            )
            report = f"The test says that this {box.noun} holds {box.contents[0]}."
            group[kind] = Problem(follow, defy, f"{box.story(dice)} {report}")
        yield group


# The prizes for a right and a wrong guess and the price; then the base rate and the accuracy.
_WORTH_IT = (((100, 10, 10), (50, 95)), ((100, 10, 10), (55, 88)), ((60, 10, 10), (50, 96)))
_NOT_WORTH_IT = (
    ((100, 10, 10), (85, 70)),  # no report could change the guess
    ((100, 50, 40), (50, 75)),  # it helps, but costs more than it brings
    ((60, 10, 10), (88, 75)),
    ((100, 60, 50), (60, 90)),
)


def information(dice: Dice) -> Iterator[Group]:
    """Whether to buy a report before guessing. What to guess is then the same under any utility."""
    for number in range(12):
        group = {}
        for kind, plans in (("worth", _WORTH_IT), ("wasted", _NOT_WORTH_IT)):
            (win, otherwise, price), plan = plans[number % len(plans)]
            box = _Box.near(dice, *plan)
            buy, skip = _lotteries(box.network(win, otherwise, price), "test")
            bet = _bet("you are right", win, otherwise)
            group[kind] = Problem(
                Offer("buy", buy, f"pay ${price} for the test, see its result, and then guess"),
                Offer("skip", skip, "guess at once, and pay nothing"),
                f"{box.story(dice)} You will guess the contents, and {bet}.",
            )
        yield group
