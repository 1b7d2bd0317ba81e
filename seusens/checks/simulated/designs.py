"""Random designs of a stated size. With no size stated, the canonical design."""

import itertools
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from seusens.data.choice_set import Dataset
from seusens.data.limits import check_limit
from seusens.data.load import load
from seusens.errors import InputError
from seusens.key_faults import explain_faults
from seusens.model.options import MOST_CONSEQUENCES

_AMBIGUOUS_SHARE = 0.6
_PUBLISHED_NAMES = {"M": "problems", "K": "consequences", "D": "features", "R": "alternatives"}


def _as_range(given: Any) -> Any:
    return (given, given) if isinstance(given, int) else given


class RandomDesign(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    problems: int = Field(25, ge=1)
    alternatives: int = Field(15, ge=2)
    menu_size: Annotated[tuple[int, int], BeforeValidator(_as_range)] = (2, 5)  # smallest and largest
    beliefs: Literal["features", "lotteries", "bounds", "mixed"] = "features"
    consequences: int = Field(3, ge=2, le=MOST_CONSEQUENCES)
    features: int = Field(5, ge=1)
    prizes: tuple[float, ...] | None = None  # by default 0, 1, ..., one for each consequence
    branches: int | None = Field(None, ge=2)  # the most prizes in one lottery
    repeats: int = Field(1, ge=1)
    subjects: int = Field(1, ge=1)
    conditions: dict[str, list[int | float | str]] = {}
    between: bool = False  # each condition has its own subjects
    covariates: tuple[str, ...] = ()  # of subjects, each drawn from a standard normal
    seed: int = Field(0, ge=0)

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        smallest, largest = self.menu_size
        if not 2 <= smallest <= largest <= self.alternatives:
            raise ValueError(
                f"menu_size must run from 2 or more up to at most {self.alternatives} alternatives"
            )
        if self.prizes is not None and not 2 <= len(set(self.prizes)) == len(self.prizes):
            raise ValueError("prizes must be two or more different amounts")
        if self.prizes is not None and self.beliefs == "features":
            raise ValueError("prizes need beliefs to be lotteries, bounds or mixed")
        if (self.between or self.covariates) and self.subjects < 2:
            raise ValueError("between and covariates need two or more subjects")
        if len({*self.covariates, *self.conditions}) < len(self.covariates) + len(self.conditions):
            raise ValueError("each covariate needs a name of its own")
        for name, levels in self.conditions.items():
            if name.casefold() in ("subject", "trial", "problem", "alternative", "position", "chosen"):
                raise ValueError(f"{name!r} cannot name a condition")
            if not 0 < len(set(levels)) == len(levels):
                raise ValueError(f"conditions.{name} needs one or more different levels")
        return self

    @classmethod
    def of(cls, keys: Mapping[str, Any], name: str = "The design") -> "RandomDesign":
        try:
            return cls.model_validate({_PUBLISHED_NAMES.get(key, key): value for key, value in keys.items()})
        except ValidationError as error:
            raise InputError(f"{name}: {explain_faults(error, cls, depth=2)}.") from None

    def dataset(self) -> Dataset:
        """The same problems for every subject and condition, shuffled afresh whenever they are asked."""
        cells = int(np.prod([len(levels) for levels in self.conditions.values()]))
        rows = cells * self.subjects * self.repeats * self.problems * self.menu_size[1]
        for what, count in (("rows", rows), ("alternatives", self.alternatives), ("features", self.features)):
            check_limit(what, count, "The design")
        check_limit("cells", self.alternatives * self.features, "The design")
        rng = np.random.default_rng(self.seed)
        pools = {"mixed": ("a", "r"), "features": ("a",)}.get(self.beliefs, ("r",))
        features = self._features(rng) if "a" in pools else None
        lotteries = self._lotteries(rng) if "r" in pools else None
        menus = [self._names(pool)[menu] for pool in pools for menu in self._menus(rng)]
        dataset = load(
            self._trials(menus, rng),
            features=features,
            lotteries=lotteries,
            by=list(self.conditions),
            require_answers=False,
        )
        subjects, names = dataset.conditions[0].subjects, list(self.covariates)
        covariates = pd.DataFrame(rng.normal(size=(len(subjects), len(names))), subjects, names)
        return replace(dataset, sources=(), notes=(), subject_covariates=covariates if names else None)

    def _names(self, pool: str) -> np.ndarray:
        return np.array([f"{pool}{r + 1:0{len(str(self.alternatives))}}" for r in range(self.alternatives)])

    def _features(self, rng: np.random.Generator) -> pd.DataFrame:
        values = rng.normal(size=(self.alternatives, self.features)).round(4)
        names = [f"f{d + 1}" for d in range(self.features)]
        return pd.DataFrame(values, columns=names).assign(alternative=self._names("a"))

    def _lotteries(self, rng: np.random.Generator) -> pd.DataFrame:
        prizes = self.prizes or range(self.consequences)
        p = rng.dirichlet(np.ones(len(prizes)), self.alternatives)
        if self.branches:
            p *= rng.random(p.shape).argsort(axis=1) < self.branches
            p /= p.sum(axis=1, keepdims=True)
        p = rng.multinomial(100, p) / 100
        stated = {"p": p}
        if self.beliefs == "bounds":
            width = rng.random(p.shape) * (rng.random((len(p), 1)) < _AMBIGUOUS_SHARE)
            stated = {"p_low": (p * (1 - width)).round(2), "p_high": np.minimum(p + width / 3, 1).round(2)}
        rows = {"alternative": np.repeat(self._names("r"), len(prizes)), "outcome": np.tile(prizes, len(p))}
        return pd.DataFrame(rows | {name: values.ravel() for name, values in stated.items()})

    def _menus(self, rng: np.random.Generator) -> list[np.ndarray]:
        """Dealt from shuffled packs, so that the alternatives are offered about equally often."""
        menus, pack = [], np.zeros(0, dtype=int)
        for size in rng.integers(*self.menu_size, self.problems, endpoint=True):
            if len(pack) < size:
                pack = np.concatenate(
                    [pack, rng.permutation(np.setdiff1d(np.arange(self.alternatives), pack))]
                )
            menus.append(pack[:size])
            pack = pack[size:]
        return menus

    def _trials(self, menus: list[np.ndarray], rng: np.random.Generator) -> pd.DataFrame:
        problem = np.repeat(np.arange(len(menus)), [len(menu) for menu in menus])
        position = np.concatenate([np.arange(len(menu)) for menu in menus])
        options, blocks = np.concatenate(menus), []
        askings = itertools.product(range(self.subjects), range(self.repeats))
        for (cell, levels), (subject, repeat) in itertools.product(
            enumerate(itertools.product(*self.conditions.values())), askings
        ):
            columns: dict[str, Any] = dict(zip(self.conditions, levels, strict=True))
            columns |= (
                {"subject": f"s{self.between * cell * self.subjects + subject + 1}"}
                if self.subjects > 1
                else {}
            )
            columns |= {
                "trial": repeat * len(menus) + problem + 1,
                "problem": problem + 1,
                "alternative": options[np.lexsort((rng.random(len(options)), problem))],
                "position": position + 1,
            }
            blocks.append(pd.DataFrame(columns))
        return pd.concat(blocks, ignore_index=True)
