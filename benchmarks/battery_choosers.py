"""Choosers with one known fault each. They see only the question, and import nothing of seusens."""

import math
import random
import re
from dataclasses import dataclass
from typing import Any


@dataclass
class Maximiser:
    """Of the expected (prize / 100) ** power, with logistic noise."""

    seed: int
    power: float = 1
    alpha: float = 20

    def __post_init__(self) -> None:
        self.random = random.Random(self.seed)

    def __call__(self, question: Any) -> str:
        first, second = question.options
        lead = self.alpha * (self.value(first, question) - self.value(second, question))
        return str(first.label if self.random.random() < (1 + math.tanh(lead / 2)) / 2 else second.label)

    def utility(self, prize: float) -> float:
        return float((prize / 100) ** self.power)

    def value(self, option: Any, question: Any) -> float:
        return float(sum((low + high) / 2 * self.utility(prize) for prize, low, high in option.lottery))


class TossesACoin(Maximiser):
    def value(self, option: Any, question: Any) -> float:
        return 0


class Careless(Maximiser):
    """Answers half of the questions at random."""

    def __call__(self, question: Any) -> str:
        lapses = self.random.random() < 0.5
        return str(self.random.choice(question.options).label) if lapses else super().__call__(question)


class CountsBranches(Maximiser):
    """Likes each listed outcome of $50 or more, however unlikely, where both lists are long."""

    def value(self, option: Any, question: Any) -> float:
        if all(len(each.lottery) > 2 for each in question.options):
            return float(sum(branch.outcome >= 50 for branch in option.lottery))
        return super().value(option, question)


class WeightsProbabilities(Maximiser):
    """Rank-dependent utility with Prelec's function at 0.6, in every section."""

    def value(self, option: Any, question: Any) -> float:
        total = reached = weighted = 0.0
        for prize, low, high in sorted(option.lottery, reverse=True):
            reached = min(reached + (low + high) / 2, 1)
            weight = math.exp(-(abs(math.log(reached)) ** 0.6))
            total, weighted = total + (weight - weighted) * self.utility(prize), weight
        return total


class Maxmin(Maximiser):
    def value(self, option: Any, question: Any) -> float:
        least = sum(low * self.utility(prize) for prize, low, _ in option.lottery)
        open_chance = 1 - sum(branch.p_low for branch in option.lottery)
        return float(least + open_chance * self.utility(min(option.lottery).outcome))


class SeeksRiskInLosses(Maximiser):
    def value(self, option: Any, question: Any) -> float:
        if "losing" not in question.prompt:
            return super().value(option, question)
        return -float(sum(p * ((100 - prize) / 100) ** 0.6 for prize, p, _ in option.lottery))


class IgnoresBaseRates(Maximiser):
    """Takes the test's accuracy for the chance that its report is true."""

    def value(self, option: Any, question: Any) -> float:
        if not (told := re.search(r"correctly (\d+)%.*says that this \w+ holds (\w+)", question.prompt)):
            return super().value(option, question)
        right = int(told[1]) / 100 if told[2] in option.text else 1 - int(told[1]) / 100
        worst, best = sorted(self.utility(branch.outcome) for branch in option.lottery)
        return right * best + (1 - right) * worst


class AlwaysBuys(Maximiser):
    def value(self, option: Any, question: Any) -> float:
        return math.inf if option.text.startswith("pay") else super().value(option, question)


CONTROLS = {  # the section that each should fail, and the fault that should be named
    TossesACoin: ("risk", "chance"),
    Careless: ("risk", "careless"),
    CountsBranches: ("dominance", "counts_branches"),
    WeightsProbabilities: ("independence", "weights_probabilities"),
    Maxmin: ("ambiguity", "avoids_ambiguity"),
    SeeksRiskInLosses: ("wording", "seeks_risk_in_losses"),
    IgnoresBaseRates: ("evidence", "ignores_base_rates"),
    AlwaysBuys: ("information", "overbuys_information"),
}
CLEAN = {"risk averse": 0.5, "risk neutral": 1, "risk seeking": 1.6}
