"""One form of the battery, as the ready-made design of an ordinary study."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from seusens.evaluating.battery import stated, stories
from seusens.evaluating.battery.problems import Dice, Group, Offer, Problem
from seusens.exact.lotteries import best_options

NAME = "seusens"
VERSION = 1

SECTIONS = {
    "risk": stated.risk,
    "dominance": stated.dominance,
    "independence": stated.independence,
    "ambiguity": stories.ambiguity,
    "wording": stated.wording,
    "evidence": stories.evidence,
    "information": stories.information,
}

ASKINGS = 2  # of each problem: once in each order

PROMPT = """\
{% if trial.situation %}{{ trial.situation }}

{% endif %}Choose one of these options.

{{ menu }}

Reply with the letter of your choice and nothing else."""


@dataclass(frozen=True, eq=False)
class Form:
    number: int
    sections: dict[str, list[Group]]
    problems: dict[str, Problem]  # by name: section after section, and in each, group after group
    trials: pd.DataFrame  # the design's table of choices

    def offers(self) -> list[tuple[str, str, Offer]]:
        """Each with the name of its problem, and its own."""
        return [
            (name, alternative_of(name, offer), offer)
            for name, problem in self.problems.items()
            for offer in problem.offers
        ]

    def lotteries(self) -> pd.DataFrame:
        rows = [
            (alternative, prize, round(p - offer.leeway, 10), round(p + offer.leeway, 10))
            for _, alternative, offer in self.offers()
            for prize, p in sorted(offer.lottery.items())
        ]
        return pd.DataFrame(rows, columns=["alternative", "outcome", "p_low", "p_high"])

    def tables(self) -> dict[str, pd.DataFrame]:
        """By their keys in a study's [design]."""
        tables = {"choices": self.trials, "lotteries": self.lotteries()}
        if texts := [(alternative, offer.text) for _, alternative, offer in self.offers() if offer.text]:
            tables["texts"] = pd.DataFrame(texts, columns=["alternative", "text"])
        return tables

    def key(self) -> pd.DataFrame:
        """What a risk-neutral chooser should take. Unknown chances count at their centre."""
        rows = []
        for name, alternative, offer in self.offers():
            menu = {each.role: each.lottery for each in self.problems[name].offers}
            best = offer.role in best_options(menu, float)
            rows.append((name, alternative, round(offer.lottery.expected_value(), 8), best))
        return pd.DataFrame(rows, columns=["problem", "alternative", "expected_value", "best"])


def alternative_of(problem: str, offer: Offer) -> str:
    return f"{problem}.{offer.role}"


def section_of(problem: str) -> str:
    return problem.partition("-")[0]


def make_form(number: int, sections: Sequence[str] = tuple(SECTIONS)) -> Form:
    """A section is the same whichever others are asked."""
    made, problems = {}, {}
    trials: list[tuple[tuple[int, int], list[dict[str, Any]]]] = []
    for section in (name for name in SECTIONS if name in sections):
        dice = Dice(f"{NAME} {VERSION} {number} {section}")
        made[section] = groups = list(SECTIONS[section](dice))
        # A group's problems are laid out alike, so that no layout can pass for a difference among them.
        layouts = dice.shuffled([index % 4 for index in range(len(groups))])
        for index, (group, layout) in enumerate(zip(groups, layouts, strict=True), start=1):
            for kind, problem in group.items():
                name = f"{section}-{index:02}" + f"-{kind}" * (len(group) > 1)
                problems[name] = problem
                for asking in range(ASKINGS):
                    rows = _trial(section, name, problem, asking, layout)
                    trials.append(((asking, dice.between(0, 10**9)), rows))
    in_order = [row for _, rows in sorted(trials, key=lambda trial: trial[0]) for row in rows]
    return Form(number, made, problems, pd.DataFrame(in_order))


def _trial(section: str, name: str, problem: Problem, asking: int, layout: int) -> list[dict[str, Any]]:
    """Over its two askings an option has each position and each label. In half the groups, B stands first."""
    offers = problem.offers[:: 1 if (asking + layout) % 2 else -1]
    return [
        {
            "trial": f"{name}/{asking + 1}",
            "problem": name,
            "alternative": alternative_of(name, offer),
            "position": position,
            "section": section,
            "labels": "A,B" if layout < 2 else "B,A",
            "wording": problem.wording,
            "situation": problem.situation,
        }
        for position, offer in enumerate(offers, start=1)
    ]
