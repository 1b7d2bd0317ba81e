"""A design's tables, and the folder that they are saved in."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from seusens.data.writing import write_csv
from seusens.errors import InputError
from seusens.files import write_json
from seusens.results_folder import SUMMARY, replacing_results, results_folder

FILES = {"choices": "design.csv"} | {
    name: f"{name}.csv" for name in ("lotteries", "features", "texts", "key")
}


@dataclass(frozen=True, eq=False, repr=False)
class DesignResult:
    summary: dict[str, Any]  # the content of summary.json
    choices: pd.DataFrame  # the canonical table, without `chosen`
    lotteries: pd.DataFrame | None = None
    features: pd.DataFrame | None = None
    texts: pd.DataFrame | None = None
    key: pd.DataFrame | None = None  # of a network: each action's expected utility, and which is best

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in FILES if getattr(self, name) is not None}

    def save(self, out: str | os.PathLike[str]) -> Path:
        folder = free_folder(out)
        with replacing_results(folder) as scratch:
            for name, table in self.tables.items():
                write_csv(table, scratch / FILES[name])
            write_json(scratch / SUMMARY, self.summary | {"files": [FILES[name] for name in self.tables]})
        return folder

    def __repr__(self) -> str:
        return str(self.summary["description"])


def free_folder(out: str | os.PathLike[str], inputs: tuple[Any, ...] = ()) -> Path:
    """`out`, unless a design would replace an input, or a table that no design wrote."""
    folder = results_folder(out, "design")
    read = {path.resolve() for path in inputs if isinstance(path, Path)}
    for path in (folder / name for name in FILES.values()):
        if path.exists() and (path.resolve() in read or not (folder / SUMMARY).exists()):
            raise InputError(f"The design would replace {path}. Give --out a different folder.")
    return folder
