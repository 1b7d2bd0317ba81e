"""The result of `seusens compare`."""

import pandas as pd

from seusens.report.compare import ranked
from seusens.report.compare_tables import everyone, remarks
from seusens.results.result import Result
from seusens.summaries.compare import CompareSummary, ModelComparison


class Comparison(Result[CompareSummary]):
    def models(self) -> pd.DataFrame:
        """A row for each model of each set of answers."""
        return _models(self.summary["comparisons"])

    def theories(self) -> pd.DataFrame:
        """A row for each theory of each set of answers. Empty unless `theories` was asked for."""
        return _models(self.summary.get("theories", []))

    def choosers(self) -> pd.DataFrame:
        """A row for each chooser, with those that have no rank last. Ranks hold only within a `scale`."""
        rows = [
            {"scale": number, "model": ranking["model"], "rank_by": ranking.get("rank_by", "alpha"), **row}
            for number, ranking in enumerate(self.summary["rankings"], 1)
            for row in everyone(ranking)
        ]
        return pd.json_normalize(rows, sep="_")

    def overall(self) -> pd.DataFrame:
        """A row for each pair of choosers that share several conditions."""
        return pd.DataFrame(
            [row for ranking in self.summary["rankings"] for row in ranking.get("overall", [])]
        )

    def table(self) -> pd.DataFrame:
        """Any theories; else the choosers or, if fewer than two have a rank, the models."""
        if "theories" in self.summary:
            return self.theories()
        return self.choosers() if ranked(self.summary) else self.models()

    def _headline(self) -> str:
        summary = self.summary
        comparisons = [*summary.get("theories", []), *summary["comparisons"]]
        lines = [f"{each['data']}: {each['message']}" for each in comparisons if each["whole"]]
        for ranking in summary["rankings"]:
            lines += [ranking["message"], *(each["message"] for each in ranking.get("overall", []))]
            lines += remarks(ranking)
        return "\n".join([*lines, *summary["not_comparable"]])


def _models(comparisons: list[ModelComparison]) -> pd.DataFrame:
    return pd.DataFrame([{"data": each["data"], **row} for each in comparisons for row in each["models"]])
