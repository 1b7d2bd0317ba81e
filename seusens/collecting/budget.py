"""A limit on what a log's calls may use in all, counting those that are under way."""

import math
import threading
from collections.abc import Mapping
from numbers import Real

import numpy as np

from seusens.collecting.cost import Tokens, guessed, used
from seusens.collecting.questions import Question
from seusens.collecting.replies import Reply
from seusens.errors import InputError
from seusens.phrases import quoted
from seusens.study_file.arms import Arm

_ROUNDING = 1 + 1e-9  # a budget of exactly ten calls pays for the tenth


class Budget:
    """A call starts only if the dearest one so far under its condition would still fit."""

    def __init__(self, arms: Mapping[str | None, Arm], money: float | None, tokens: int | None) -> None:
        if money is not None:
            if not isinstance(money, Real) or not money >= 0:
                raise InputError("--budget must be an amount of money, of 0 or more.")
            for name, arm in arms.items():
                if arm.prices is None:
                    whose = "the study" if name is None else f"the arm {quoted(name)}"
                    raise InputError(
                        f"--budget needs [prices] for {whose}. Add them, or give --token-budget N."
                    )
        self._arms, self._priced = arms, money is not None
        self._limits = np.array([math.inf if limit is None else limit for limit in (money, tokens)], float)
        self._unlimited = money is None and tokens is None
        self._spent = np.zeros(2)
        self._dearest: dict[tuple[object, ...], np.ndarray] = {}
        self._under_way: dict[Question, np.ndarray] = {}
        self._changed = threading.Condition()
        self.reached = False

    def admit(self, question: Question) -> bool:
        """Waits while calls under way could change the verdict. Follow True with `settle`."""
        if self._unlimited:
            return True
        with self._changed:
            while True:
                dearest = self._dearest.get(question.levels)
                expected = self._amounts(question, guessed(question)) if dearest is None else dearest
                # Until a condition has a reply, its calls could cost anything, so they go one at a time.
                blind = dearest is None and any(other.levels == question.levels for other in self._under_way)
                committed = sum(self._under_way.values(), self._spent + expected)
                if not blind and (committed <= self._limits * _ROUNDING).all():
                    self._under_way[question] = expected
                    return True
                if not self._under_way:
                    self.reached = True
                    return False
                self._changed.wait()

    def settle(self, question: Question, reply: Reply | None) -> None:
        """Count a reply, from this run or an earlier one. None frees what a failed call had held."""
        if self._unlimited:
            return
        with self._changed:
            self._under_way.pop(question, None)
            if reply is not None:
                amounts = self._amounts(question, used(question, reply))
                self._spent += amounts
                self._dearest[question.levels] = np.maximum(amounts, self._dearest.get(question.levels, 0))
            self._changed.notify_all()

    def _amounts(self, question: Question, tokens: Tokens) -> np.ndarray:
        money = tokens.cost(self._arms[question.arm].prices) if self._priced else 0
        return np.array([money, tokens.input + tokens.output], float)
