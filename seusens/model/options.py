"""What a user can say about the model, and the published presets."""

from dataclasses import dataclass
from typing import Any

from seusens.errors import InputError
from seusens.model.parts import parts_of
from seusens.model.parts.part import Adjustment, UtilityCurve
from seusens.model.priors import LogNormal
from seusens.model.scale import SCALES
from seusens.model.spec import Spec
from seusens.settings import ModelSettings, among

MOST_CONSEQUENCES = 50

_STANDARD = LogNormal(0, 1)
_HIERARCHICAL = LogNormal(2.5, 0.5)  # of the intercept
PRESETS = {
    spec.name: spec
    for spec in (
        Spec("m_0", alpha_prior=_STANDARD),
        Spec("m_01", alpha_prior=LogNormal(3, 0.75)),
        Spec("m_02", alpha_prior=LogNormal(3.5, 0.75)),
        Spec("m_03", alpha_prior=_STANDARD),
        Spec("m_1", "both", alpha_prior=_STANDARD),
        Spec("m_2", "both", alpha_prior=_STANDARD, risky="omega"),
        Spec("m_3", "both", alpha_prior=_STANDARD, risky="kappa"),
        Spec("h_m01", alpha_prior=_HIERARCHICAL),
        Spec("h_m01_size", alpha_prior=_HIERARCHICAL, size_slope=True),
    )
}


@dataclass(frozen=True)
class ModelOptions(ModelSettings):
    """The model's settings, checked against one another."""

    def __post_init__(self) -> None:
        utilities, adjustments = parts_of(UtilityCurve), parts_of(Adjustment)
        if self.model is not None and self.model not in PRESETS:
            raise InputError(f"Unknown --model {self.model!r}. Choose from {', '.join(PRESETS)}.")
        if self.utility is not None and self.utility not in utilities:
            raise InputError(f"Unknown --utility {self.utility!r}. Choose from {', '.join(utilities)}.")
        if self.scale is not None and self.scale not in SCALES:
            raise InputError(f"Unknown --scale {self.scale!r}. Choose from {', '.join(SCALES)}.")
        if self.consequences is not None and not 2 <= self.consequences <= MOST_CONSEQUENCES:
            raise InputError(
                f"--consequences must be from 2 to {MOST_CONSEQUENCES}, not {self.consequences}."
            )
        if self.concentration is not None and not 0.05 <= self.concentration <= 1000:
            raise InputError(f"--concentration must be from 0.05 to 1000, not {self.concentration}.")
        if self.model == "m_03" and self.concentration is None:
            raise InputError("m_03 has δ ~ Dirichlet(c). Give c with --concentration.")
        if unknown := [term for term in self.named_adjustments or () if term not in adjustments]:
            raise InputError(f"Unknown --adjust term {unknown[0]!r}. Choose from {', '.join(adjustments)}.")
        if self.model and (
            self.named_adjustments or self.loss_aversion or self.utility not in (None, "ordered")
        ):
            raise InputError(
                f"--model {self.model} is the published model exactly, with ordered utilities and no "
                "adjustments. Leave out --model, and set its prior with --alpha-prior."
            )
        if self.formula and self.model and not self.hierarchical:
            raise InputError(
                f"--model {self.model} has no regression. For --formula, use h_m01 or no --model."
            )

    @classmethod
    def split(cls, keywords: dict[str, Any]) -> tuple["ModelOptions", dict[str, Any]]:
        """The model's keywords, and the rest."""
        own = among(keywords, ModelSettings)
        return cls(**own), {name: value for name, value in keywords.items() if name not in own}

    @property
    def hierarchical(self) -> bool:
        return self.model in ("h_m01", "h_m01_size")

    @property
    def named_adjustments(self) -> tuple[str, ...] | None:
        if isinstance(self.adjust, bool):
            return None
        terms = self.adjust.split(",") if isinstance(self.adjust, str) else self.adjust
        return tuple(term.strip().lower() for term in terms)
