"""The result of `seusens study`."""

from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from seusens.collecting import Collection
from seusens.display import Displayed
from seusens.errors import InputError
from seusens.results.fit import FitResult
from seusens.summaries.study import StudySummary


@dataclass(frozen=True, eq=False, repr=False)
class StudyResult(Displayed):
    collection: Collection
    fit: FitResult | None = None  # None while questions are still to ask
    summary: StudySummary | None = None  # the content of summary.json
    reused: tuple[str, ...] = ()  # the stages that an earlier run had finished

    @property
    def passed(self) -> bool:
        return bool(self.summary and self.summary["passed"])

    @property
    def requirements_met(self) -> bool:
        """Whether there are scores, and they meet all that `require` asked of them."""
        outcomes = self.summary["fit"].get("requirements", []) if self.summary else []
        return self.summary is not None and all(outcome["passed"] for outcome in outcomes)

    def table(self) -> pd.DataFrame:
        """The fit's, or until there is one, the count of answers."""
        return (self.fit or self.collection).table()

    def _headline(self) -> str:
        return "" if self.fit else f"{self.collection.n_to_ask} questions are still to ask."

    def figure(self) -> Figure:
        """The fit's main figure."""
        if self.fit is None:
            raise InputError(f"There is no fit to draw. {self._headline()}")
        return self.fit.figure()

    def _repr_html_(self) -> str:
        return self.fit._repr_html_() if self.fit else super()._repr_html_()
