"""The settings that commands share. A field is both a keyword in Python and a flag in the terminal."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from seusens.errors import InputError
from seusens.progress import Progress, silent

if TYPE_CHECKING:  # `--help` reads this module, and must not wait for pandas
    from seusens.data.formats import Input
    from seusens.data.mapping import MappingInput
    from seusens.data.selection import Where

Folder = str | os.PathLike[str]


@dataclass(frozen=True)
class Flag:
    """How a setting is written in the terminal. A field without one is for Python alone."""

    metavar: str
    help: str
    form: Literal["one", "repeated", "names", "values", "keys"] = "one"  # see cli/flags.py
    least: int | None = None
    most: int | None = None
    name: str | None = None  # where it is not the field's
    negated: str | None = None  # the help of a second flag, --no-NAME, which gives False

    def check(self, name: str, value: Any) -> None:
        if self.least is None or value is None:
            return
        if not isinstance(value, Real) or value % 1:
            raise InputError(f"--{name} must be a whole number, and not {value!r}.")
        if value < self.least or (self.most and float(value) > self.most):
            allowed = f"from {self.least} to {self.most:,}" if self.most else f"at least {self.least}"
            raise InputError(f"--{name} must be {allowed}.")


def flag_of(annotation: Any) -> Flag | None:
    return next(iter(getattr(annotation, "__metadata__", ())), None)


@dataclass(frozen=True)
class Settings:
    def __post_init__(self) -> None:
        for field in fields(self):
            if flag := flag_of(field.type):
                flag.check(field.name.replace("_", "-"), getattr(self, field.name))


@dataclass(frozen=True, kw_only=True)
class DataSettings(Settings):
    features: Annotated[
        "Input | Sequence[str] | None",
        Flag("FILE|COLUMNS", "A table of features, or columns such as price,time."),
    ] = None
    lotteries: Annotated["Input | None", Flag("FILE", "A table of outcomes and their probabilities.")] = None
    by: Annotated[str | Sequence[str] | None, Flag("COLUMN", "The column of conditions.", "repeated")] = None
    where: Annotated[
        "Where | None", Flag("COLUMN=VALUE", "Keep these rows, as in A=1, A=1,2 or A!=1.", "repeated")
    ] = None
    labels: Annotated[str | Sequence[object] | None, Flag("A,B,...", "A condition for each file.")] = None
    mapping: Annotated[
        "MappingInput | Sequence[MappingInput] | None",
        Flag("FILE", "Which column is what. `seusens inspect` drafts it, in TOML."),
    ] = None


@dataclass(frozen=True, kw_only=True)
class ModelSettings(Settings):
    model: Annotated[
        str | None, Flag("NAME", "A published model: m_0, m_01 to m_03, m_1 to m_3, h_m01[_size].")
    ] = None
    consequences: Annotated[int | None, Flag("K", "Number of outcomes, when beliefs are inferred.")] = None
    alpha_prior: Annotated[str | None, Flag("PRIOR", "Default: 'lognormal(2.5,1.5)'.")] = None
    concentration: Annotated[float | None, Flag("C", "Utility steps are Dirichlet(C). Default: 1.")] = None
    raw_features: Annotated[bool, Flag("", "Do not standardise the features.")] = False
    utility: Annotated[
        str | None, Flag("KIND", "ordered, linear, crra or cara. Default: suits the prizes.")
    ] = None
    utility_prior: Annotated[
        str | None, Flag("PRIOR", "Of crra's ρ or cara's r, as in 'lognormal(0,0.5)' or 'normal(0,2)'.")
    ] = None
    loss_aversion: Annotated[bool, Flag("", "Fit a weight on losses.")] = False
    scale: Annotated[
        str | None,
        Flag("condition|shared|menu", "Whose worst and best prize are 0 and 1. Default: condition."),
    ] = None
    adjust: Annotated[
        bool | str | Sequence[str],
        Flag(
            "TERMS",
            "Only these of lapse,position,repetition,weighting,ambiguity.",
            negated="Fit the plain model alone.",
        ),
    ] = True
    pool: Annotated[bool, Flag("", "Treat all subjects as one.")] = False
    formula: Annotated[
        str | Sequence[str] | None,
        Flag(
            "TERMS", "Regress log α, as in 'dose * model', or any parameter: 'rho ~ arm + age'.", "repeated"
        ),
    ] = None


StandardSetting = Annotated[
    str | Sequence[float] | None,
    Flag("UTILITY", "Also score against this utility: linear, crra:0.5, or one for each prize, 0,0.7,1."),
]


@dataclass(frozen=True, kw_only=True)
class ScoreSettings(Settings):
    standard: StandardSetting = None
    require: Annotated[
        str | Sequence[str] | None,
        Flag("BOUND", "Exit 1 unless a score's whole interval meets it, as in 'captured>=0.9'.", "repeated"),
    ] = None


@dataclass(frozen=True, kw_only=True)
class Seeded(Settings):
    seed: Annotated[int, Flag("N", "Seed of every random draw.", least=0)] = 0


@dataclass(frozen=True, kw_only=True)
class Sampled(Seeded):
    jobs: Annotated[int | None, Flag("N", "Cores to use. Default: all.", least=1)] = None
    engine: Annotated[str, Flag("stanli|cmdstan", "Stan engine.")] = "stanli"
    progress: Progress = silent


@dataclass(frozen=True, kw_only=True)
class Chains(Sampled):
    draws: Annotated[
        int | None,
        Flag("N", "Draws of each chain in the first run. Default: suits the model.", least=100, most=100_000),
    ] = None
    chains: Annotated[
        int | None, Flag("N", "Chains in the first run. Default: suits the model.", least=2, most=64)
    ] = None


@dataclass(frozen=True, kw_only=True)
class Batched(Sampled):
    scheduler: Annotated[str | None, Flag("ADDRESS", "Run the fits on this Dask cluster.")] = None


@dataclass(frozen=True, kw_only=True)
class RunSettings(Chains, Batched):
    """How a job is run, apart from what it computes."""

    store: Path | None = None  # where a batch keeps each finished fit, to resume from

    @classmethod
    def of(cls, arguments: Seeded) -> Self:
        return cls(**among(vars(arguments), cls))

    @property
    def cores(self) -> int:
        from loky import cpu_count

        return self.jobs or cpu_count()

    def for_batch(self) -> dict[str, Any]:
        """The keywords of `run_many`."""
        return {name: getattr(self, name) for name in ("seed", "jobs", "scheduler", "store", "progress")}


def among(keywords: Mapping[str, Any], *groups: type[Settings]) -> dict[str, Any]:
    names = {field.name for group in groups for field in fields(group)}
    return {name: value for name, value in keywords.items() if name in names}


def numbers_in(given: Any, flag: str) -> list[float]:
    import numpy as np

    try:
        values = np.array(given.strip("[] ").split(",") if isinstance(given, str) else given, dtype=float)
    except (TypeError, ValueError):
        values = np.array(np.nan)
    if not np.isfinite(values).all():
        raise InputError(f"{flag} takes numbers with commas between them, and not {given!r}.")
    return values.ravel().tolist()
