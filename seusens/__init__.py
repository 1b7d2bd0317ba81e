"""Measure how strongly choices track subjective expected utility."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that `seusens --help` and `seusens.exact` do not pay for the rest.
_HOMES = {
    "InputError": "seusens.errors",
    "EngineError": "seusens.errors",
    "ModelError": "seusens.exact.errors",
    "load": "seusens.data.load",
    "inspect": "seusens.data.inspection",
    "fit": "seusens.studies.fitting",
    "open_run": "seusens.studies.saved_run",
    "rebuild_report": "seusens.studies.rebuilding",
    "prior": "seusens.studies.checking.jobs",
    "recover": "seusens.studies.checking.jobs",
    "sbc": "seusens.studies.checking.jobs",
    "ppc": "seusens.studies.predictive",
    "compare": "seusens.studies.comparing",
    "validate": "seusens.studies.checking.validation",
    "simulate": "seusens.studies.checking.simulation",
    "design": "seusens.studies.designing",
    "power": "seusens.studies.sizing",
    "collect": "seusens.studies.collect",
    "study": "seusens.studies.whole_study",
    "text_features": "seusens.studies.text_features",
    "solve": "seusens.studies.solving",
    "voi": "seusens.studies.solving",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'seusens' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
