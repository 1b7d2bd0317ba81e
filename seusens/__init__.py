"""Measure how strongly choices track subjective expected utility."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from seusens.checks.jobs import prior as prior
    from seusens.checks.jobs import recover as recover
    from seusens.checks.jobs import sbc as sbc
    from seusens.checks.posterior.job import ppc as ppc
    from seusens.checks.posterior.result import PpcResult as PpcResult
    from seusens.checks.result import CheckResult as CheckResult
    from seusens.checks.simulated.job import simulate as simulate
    from seusens.checks.simulated.result import Simulation as Simulation
    from seusens.checks.validation import validate as validate
    from seusens.collecting import Collection as Collection
    from seusens.collecting import collect as collect
    from seusens.comparing.job import compare as compare
    from seusens.comparing.result import Comparison as Comparison
    from seusens.data.choice_set import Dataset as Dataset
    from seusens.data.inspection import Inspection as Inspection
    from seusens.data.inspection import inspect as inspect
    from seusens.data.load import load as load
    from seusens.errors import EngineError as EngineError
    from seusens.errors import InputError as InputError
    from seusens.evaluating.job import evaluate as evaluate
    from seusens.exact.errors import ModelError as ModelError
    from seusens.fitting.job import fit as fit
    from seusens.planning.design import design as design
    from seusens.planning.design.result import DesignResult as DesignResult
    from seusens.planning.power import power as power
    from seusens.planning.power.result import PowerResult as PowerResult
    from seusens.results.evaluation import Evaluation as Evaluation
    from seusens.results.fit import FitResult as FitResult
    from seusens.results.fit import open_run as open_run
    from seusens.results.rebuilding import rebuild_report as rebuild_report
    from seusens.solving import solve as solve
    from seusens.solving import voi as voi
    from seusens.study_file.text_features import text_features as text_features
    from seusens.whole_study.job import study as study
    from seusens.whole_study.result import StudyResult as StudyResult
else:
    # The same names, loaded on first use, so that `seusens --help` and `seusens.exact` stay quick.
    _NAMES = {
        ".checks.jobs": ["prior", "recover", "sbc"],
        ".checks.posterior.job": ["ppc"],
        ".checks.posterior.result": ["PpcResult"],
        ".checks.result": ["CheckResult"],
        ".checks.simulated.job": ["simulate"],
        ".checks.simulated.result": ["Simulation"],
        ".checks.validation": ["validate"],
        ".collecting": ["Collection", "collect"],
        ".comparing.job": ["compare"],
        ".comparing.result": ["Comparison"],
        ".data.choice_set": ["Dataset"],
        ".data.inspection": ["Inspection", "inspect"],
        ".data.load": ["load"],
        ".errors": ["EngineError", "InputError"],
        ".evaluating.job": ["evaluate"],
        ".exact.errors": ["ModelError"],
        ".fitting.job": ["fit"],
        ".planning.design": ["design"],
        ".planning.design.result": ["DesignResult"],
        ".planning.power": ["power"],
        ".planning.power.result": ["PowerResult"],
        ".results.evaluation": ["Evaluation"],
        ".results.fit": ["FitResult", "open_run"],
        ".results.rebuilding": ["rebuild_report"],
        ".solving": ["solve", "voi"],
        ".study_file.text_features": ["text_features"],
        ".whole_study.job": ["study"],
        ".whole_study.result": ["StudyResult"],
    }
    _HOMES = {name: module for module, names in _NAMES.items() for name in names}
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'seusens' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)

    def __dir__():
        return __all__
