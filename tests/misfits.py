"""A chooser whose log odds miss expected utility by a normal amount in each problem. No package code."""

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_expit

PRIZES, UTILITIES, ALPHA = [0, 50, 100], np.array([0, 0.6, 1]), 20.0


class Misfit:
    def __init__(self, rng, problems, sd):
        self.sd, self.chances = sd, rng.dirichlet(np.ones(3), (problems, 2))
        self.gap = self.chances[:, 0] - self.chances[:, 1]
        self.p = expit(ALPHA * self.gap @ UTILITIES + rng.normal(0, sd, problems))

    @property
    def lotteries(self):
        rows = [
            (f"L{i}", *branch)
            for i, p in enumerate(self.chances.reshape(-1, 3))
            for branch in zip(PRIZES, p, strict=True)
        ]
        return pd.DataFrame(rows, columns=["alternative", "outcome", "p"])

    def table(self, repeats, rng=None):
        """The two orders take turns. With `rng` the answers are sampled, and without, probabilities."""
        rows = []
        for trial, (turn, problem) in enumerate(np.ndindex(repeats, len(self.p))):
            first = self.p[problem] if rng is None else int(rng.random() < self.p[problem])
            for side, answer in enumerate((first, 1 - first)):
                rows.append(
                    (trial, problem, f"L{2 * problem + side}", 1 + (side + turn + problem) % 2, answer)
                )
        answers = "choice_probability" if rng is None else "chosen"
        return pd.DataFrame(rows, columns=["trial", "problem", "alternative", "position", answers])

    def best_fit(self, p):
        """α and the middle prize's utility, by maximum likelihood on these probabilities."""

        def loss(x):
            odds = np.exp(x[0]) * self.gap @ [0, x[1], 1]
            return -(p @ log_expit(odds) + (1 - p) @ log_expit(-odds))

        log_alpha, utility = minimize(loss, [np.log(ALPHA), UTILITIES[1]]).x
        return np.exp(log_alpha), utility

    @property
    def truth(self):
        """What endless sampled answers to endless problems like these would give."""
        nodes, weights = np.polynomial.hermite_e.hermegauss(40)
        odds = ALPHA * self.gap @ UTILITIES
        return self.best_fit(expit(odds[:, None] + self.sd * nodes) @ weights / weights.sum())
