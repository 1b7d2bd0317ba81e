"""Each command's page and main figure, both drawn from its summary alone."""

from collections.abc import Callable
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from seusens.report import compare, evaluation, power, ppc
from seusens.report.checks import figures as checks
from seusens.report.checks.page import checks_page
from seusens.report.fit import figures as fit
from seusens.report.fit.page import fit_page
from seusens.report.study import study_page


class Report(NamedTuple):
    page: Callable[[Any], str]
    figure: Callable[[Any], Figure | None]  # None if nothing could be estimated


REPORTS = {
    "fit": Report(fit_page, fit.main_figure),
    "prior": Report(checks_page, checks.maximising_rate),
    "recover": Report(checks_page, checks.alpha_against_truth),
    "sbc": Report(checks_page, checks.all_ranks),
    "validate": Report(checks_page, lambda summary: checks.all_ranks(summary["checks"]["sbc"])),
    "ppc": Report(ppc.ppc_page, ppc.p_values),
    "compare": Report(compare.compare_page, compare.main_figure),
    "evaluate": Report(evaluation.evaluation_page, evaluation.main_figure),
    "power": Report(power.power_page, power.curve),
    "study": Report(study_page, lambda summary: fit.main_figure(summary["fit"])),
}
