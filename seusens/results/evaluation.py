"""The result of `seusens evaluate`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from seusens.report.evaluation import headlines
from seusens.results.result import Result
from seusens.summaries.evaluate import EvaluationSummary

if TYPE_CHECKING:
    from seusens.collecting import Collection


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Result[EvaluationSummary]):
    collection: "Collection | None" = None  # None where `compare` joined runs

    @property
    def passed(self) -> bool:
        """Whether every arm has a rank and no flag."""
        return self.summary["passed"]

    @property
    def requirements_met(self) -> bool:
        return all(outcome["passed"] for outcome in self.summary["requirements"])

    def table(self) -> pd.DataFrame:
        """The leaderboard: a row for each arm."""
        rows = [
            {"rank": arm["rank"], "arm": arm["label"], "flags": ", ".join(arm["flags"]), **arm["scores"]}
            for arm in self.summary["arms"]
        ]
        return pd.json_normalize(rows, sep="_")

    def sections(self) -> pd.DataFrame:
        """A row for each section of each arm."""
        rows = [
            {"arm": arm["label"], "section": name, **section, "score": section["score"] or {}}
            for arm in self.summary["arms"]
            for name, section in arm["sections"].items()
        ]
        return pd.json_normalize(rows, sep="_").drop(columns="examples", errors="ignore")

    def _headline(self) -> str:
        if self.collection and not self.summary["arms"]:
            return f"{self.collection.n_to_ask} questions are still to ask."
        return "\n".join(headlines(self.summary))
