"""What a user can say about the model, and the published presets."""

import re
from dataclasses import dataclass, replace
from typing import Any

from seusens.errors import InputError
from seusens.model.parameters import summary_key
from seusens.model.parts import parts_of
from seusens.model.parts.part import Adjustment, UtilityCurve, UtilityPart
from seusens.model.priors import LogNormal
from seusens.model.scale import SCALES
from seusens.model.spec import Spec
from seusens.phrases import quoted
from seusens.settings import ModelSettings, among

MOST_CONSEQUENCES = 50
_SIDES = re.compile(r"([\w\s-]*)~(.*)", re.DOTALL)
_SPELLINGS = {"": "alpha", "α": "alpha", "ρ": "rho", "λ": "loss_aversion", "delta": "utilities"}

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
        if self.model and self.formulas.keys() - {"alpha"}:
            raise InputError(f"--model {self.model} regresses only α. Leave out --model for other formulas.")

    @property
    def formulas(self) -> dict[str, str]:
        """Each one's right-hand side, by the name of its parameter."""
        parts = (*parts_of(UtilityPart).values(), *parts_of(Adjustment).values())
        known = {"alpha": "alpha"} | {summary_key(x.name): x.name for part in parts for x in part.parameters}
        found: dict[str, str] = {}
        for text in [self.formula] if isinstance(self.formula, str) else self.formula or ():
            left, right = sides.groups() if (sides := _SIDES.fullmatch(text)) else ("", text)
            key = left.strip().lower().replace("-", "_").replace(" ", "_")
            if (name := known.get(_SPELLINGS.get(key, key))) is None:
                raise InputError(
                    f"--formula has {quoted(left.strip())} on its left. Choose from {', '.join(known)}."
                )
            if name in found:
                raise InputError(f"--formula is given twice for {summary_key(name)}. Join the terms with +.")
            if text:
                found[name] = right.strip()
        return found

    def with_what_formulas_need(self) -> "ModelOptions":
        """To regress a parameter of utility is to ask for its curve."""
        curves = (
            part
            for part in parts_of(UtilityCurve).values()
            for x in part.parameters
            if x.name in self.formulas
        )
        return replace(
            self,
            utility=self.utility or next((part.name for part in curves), None),
            loss_aversion=self.loss_aversion or "loss_aversion" in self.formulas,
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
