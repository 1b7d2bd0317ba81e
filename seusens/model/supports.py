"""The values that a parameter can take, and the unbounded scale on which it is sampled."""

from dataclasses import dataclass

import numpy as np

from seusens.model.contrasts import contrasts


@dataclass(frozen=True)  # equal by class, so that a copy sent to a worker is the same support
class Support:
    """Any real number. Methods work over any leading axes."""

    stan = "{}"  # from the unbounded scale, in Stan
    scale = "{}"  # what the unbounded value is called
    link = "identity"  # and what a regression calls that scale
    lost = 0  # dimensions that a constraint takes from the last axis

    def free(self, x: np.ndarray) -> np.ndarray:
        return x

    def bound(self, free: np.ndarray) -> np.ndarray:
        return free

    def log_jacobian(self, x: np.ndarray) -> np.ndarray:
        """Terms that sum to log |d bound / d free|, up to a constant."""
        return 0 * x

    def fault(self, x: np.ndarray) -> str | None:
        """What values that a user states must do, if these do not."""
        return None


class Positive(Support):
    stan, scale, link = "exp({})", "log_{}", "log"

    def free(self, x: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(x, np.finfo(float).tiny))

    def bound(self, free: np.ndarray) -> np.ndarray:
        return np.exp(free)

    def log_jacobian(self, x: np.ndarray) -> np.ndarray:
        return np.log(x)

    def fault(self, x: np.ndarray) -> str | None:
        return "be above 0" if (x <= 0).any() else None


class NotNegative(Positive):
    """Sampled as positive, but a simulated chooser may have 0."""

    def fault(self, x: np.ndarray) -> str | None:
        return "not be negative" if (x < 0).any() else None


class Rate(Support):
    stan, scale, link = "inv_logit({})", "logit_{}", "logit"

    def free(self, x: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore"):  # a rate of 0 stays 0 for every subject
            return np.log(x) - np.log1p(-x)

    def bound(self, free: np.ndarray) -> np.ndarray:
        return np.exp(-np.logaddexp(0, -free))

    def log_jacobian(self, x: np.ndarray) -> np.ndarray:
        return np.log(x) + np.log1p(-x)

    def fault(self, x: np.ndarray) -> str | None:
        return "lie from 0 to 1" if ((x < 0) | (x > 1)).any() else None


class SumToZero(Support):
    """Over the last axis. It is sampled as orthonormal contrasts."""

    scale, lost = "{}_contrast", 1

    def free(self, x: np.ndarray) -> np.ndarray:
        return x @ contrasts(x.shape[-1]).T

    def bound(self, free: np.ndarray) -> np.ndarray:
        return free @ contrasts(free.shape[-1] + 1)


class Simplex(NotNegative):
    """Over the last axis. It is sampled as the contrasts of its logs."""

    scale, lost = "{}_contrast", 1

    def free(self, x: np.ndarray) -> np.ndarray:
        return SUM_TO_ZERO.free(super().free(x))

    def bound(self, free: np.ndarray) -> np.ndarray:
        logs = SUM_TO_ZERO.bound(free)
        weights = np.exp(logs - logs.max(axis=-1, keepdims=True))
        return weights / weights.sum(axis=-1, keepdims=True)

    def fault(self, x: np.ndarray) -> str | None:
        return super().fault(x) or ("sum to 1" if abs(x.sum() - 1) > 1e-6 else None)


REAL, POSITIVE, NOT_NEGATIVE, RATE = Support(), Positive(), NotNegative(), Rate()
SUM_TO_ZERO, SIMPLEX = SumToZero(), Simplex()
