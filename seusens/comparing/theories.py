"""Expected utility and its two usual rivals, each fitted to a run's answers."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from threadpoolctl import threadpool_limits

from seusens.analysis.fits import sample_all
from seusens.comparing.choosers import fits_of
from seusens.errors import InputError
from seusens.model.model import Model
from seusens.model.parts import parts_of
from seusens.model.parts.part import Adjustment
from seusens.model.plan import Plan
from seusens.results.fit import FitResult
from seusens.sampling.engines import get_engine
from seusens.sampling.posterior import Posterior, prepare_programs
from seusens.settings import RunSettings

_WEIGHTING = "weighting"


def check_theories_apply(name: str, run: FitResult) -> None:
    if run.summary["model"]["beliefs"] != "stated":
        raise InputError(f"--theories needs stated probabilities, which {name} does not have.")


def fit_theories(run: FitResult, settings: RunSettings) -> dict[str, list[Posterior]]:
    """All keep the run's utility and its other adjustments. A fit that the run has already is used again."""
    saved = fits_of(run, True) or fits_of(run, False)
    theories = dict(_theories([fit.model for fit in saved]))
    new = {
        name: models
        for name, models in theories.items()
        if any(model.spec != fit.model.spec for model, fit in zip(models, saved, strict=True))
    }
    prepare_programs(chain(*new.values()), get_engine(settings.engine), settings.progress)
    with threadpool_limits(1):
        fits = sample_all([Plan(models, (), False, ()) for models in new.values()], settings, None)
    fitted = {name: [fit for role, fit in fits.items() if role.plan == i] for i, name in enumerate(new)}
    return {name: fitted.get(name, saved) for name in theories}


def _theories(models: list[Model]) -> Iterator[tuple[str, tuple[Model, ...]]]:
    yield "expected utility", tuple(_under(model) for model in models)
    if not all(parts_of(Adjustment)[_WEIGHTING].lacking(model) for model in models):
        yield "probability weighting", tuple(_under(model, weighting=True) for model in models)
    yield "contextual utility", tuple(_under(model, contextual=True) for model in models)


def _under(model: Model, *, weighting: bool = False, contextual: bool = False) -> Model:
    spec, known = model.spec, parts_of(Adjustment)
    terms = set(spec.adjustments) - {_WEIGHTING}
    if weighting and not known[_WEIGHTING].lacking(model):
        terms.add(_WEIGHTING)
    spec = replace(
        spec,
        adjustments=tuple(name for name in known if name in terms),
        adjustments_vary=spec.adjustments_vary or (weighting and spec.subjects_are_independent),
        regressions=tuple(each for each in spec.regressions if weighting or each.parameter != _WEIGHTING),
        scale="menu" if contextual else spec.scale.replace("menu", "condition"),
    )
    return replace(model, spec=spec)
