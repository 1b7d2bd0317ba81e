"""People who choose between two-prize lotteries, simulated with no code of the package."""

import numpy as np
import pandas as pd


def gambles(count, seed):
    """Pairs of a safer and a riskier lottery, with close expected values and prizes from 0 to 100."""
    rng = np.random.default_rng([seed, 1])  # not the stream that a caller draws answers from
    p, high = rng.choice([0.1, 0.25, 0.5, 0.75, 0.9], count), rng.integers(50, 101, count)
    high[0] = 100
    safe = np.clip(p * high * rng.uniform(0.5, 1.25, count), 4, 90).round()
    risky = {"A_x1": high, "A_p1": p, "A_x2": 0, "A_p2": 1 - p}
    return pd.DataFrame(risky | {"B_x1": safe + 3, "B_p1": 0.5, "B_x2": safe - 3, "B_p2": 0.5})


def answered(trials, rng, alpha, rho=1.0, lapse=0.0):
    """The parameters are numbers, or have a value for each row."""

    def value(side):
        return sum(trials[f"{side}_p{k}"] * (trials[f"{side}_x{k}"] / 100) ** rho for k in (1, 2))

    first = lapse / 2 + (1 - lapse) / (1 + np.exp(alpha * (value("B") - value("A"))))
    return trials.assign(choice=np.where(rng.random(len(trials)) < first, "A", "B"))


def study(seed, subjects, problems, *, within, rho=(0, 0), alpha=(0, 0), slope_sd=0.0):
    """`rho` and `alpha` are the changes in their logs: in the treated arm, and for each year of age."""
    rng = np.random.default_rng(seed)
    people = pd.DataFrame({"subject": np.arange(subjects), "age": rng.integers(20, 70, subjects)})
    trials = people.merge(gambles(problems, seed), how="cross")
    treated = (trials.index if within else trials.subject).to_numpy() % 2
    who, years = trials.subject.to_numpy(), trials.age.to_numpy() - 45
    own = rng.normal(0, [0.4, 0.2, slope_sd], (subjects, 3))[who]
    return answered(
        trials.assign(arm=np.where(treated, "treated", "control")),
        rng,
        alpha=20 * np.exp(alpha[0] * treated + alpha[1] * years + own[:, 0]),
        rho=0.8 * np.exp((rho[0] + own[:, 2]) * treated + rho[1] * years + own[:, 1]),
    )
