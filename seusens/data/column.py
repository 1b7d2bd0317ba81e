"""A column whose cells remember their file and row. Text is parsed once for each distinct value."""

import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from seusens.data import spelling
from seusens.data.arrays import group
from seusens.data.spelling import as_text, label_keys
from seusens.errors import InputError
from seusens.phrases import quoted

_SAMPLE = 2_000  # distinct cells of a column that are searched for its decimal mark


@dataclass(frozen=True, eq=False)
class Places:
    """Where each stored row came from."""

    names: tuple[str, ...]  # of files
    file: np.ndarray
    line: np.ndarray
    unit: str = "row"
    decimal: str | None = "."  # the mark to assume when no cell shows it; None where either is usual
    guarded: bool = False  # whether an apostrophe may stand before text that looks like a formula

    def __getitem__(self, row: int) -> str:
        return f"{self.names[self.file[row]]}, {self.unit} {self.line[row]}"


@dataclass(frozen=True, eq=False)
class Cells:
    """A column as it was stored."""

    raw: pd.Series
    places: Places

    @cached_property
    def coded(self) -> tuple[np.ndarray, np.ndarray]:
        """Codes into the distinct trimmed texts. One more code, a blank, is what row -1 gives."""
        try:
            codes, distinct = pd.factorize(self.raw)
        except TypeError:  # lists, which cannot be hashed
            codes, distinct = pd.factorize(self.raw.map(_flat, na_action="ignore"))
        text = as_text(np.append(distinct.astype(str).to_numpy(object), "")).str.strip()
        if self.places.guarded:
            text = text.str.replace(f"^'({spelling.FORMULA})", r"\1", regex=True)
        if text.str.contains(r"[^\x00-\x7f]").any():
            text = text.str.normalize("NFC")
        merged, values = pd.factorize(text)
        return merged[np.append(codes, -1)], values.to_numpy(object)

    @cached_property
    def keys(self) -> np.ndarray:
        return label_keys(self.coded[1])

    @cached_property
    def key_codes(self) -> np.ndarray:
        return pd.factorize(self.keys)[0]

    @cached_property
    def decimal_marks(self) -> set[str]:
        return set() if self.numeric else spelling.decimal_marks(self.coded[1][:_SAMPLE])

    @property
    def numeric(self) -> bool:
        return pd.api.types.is_numeric_dtype(self.raw)


def _flat(cell: object) -> object:
    if isinstance(cell, list | tuple | dict | np.ndarray):
        return json.dumps(
            cell.tolist() if isinstance(cell, np.ndarray) else cell, default=str, ensure_ascii=False
        )
    return cell


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Cells
    rows: np.ndarray  # into `cells`; -1 is a blank

    @cached_property
    def codes(self) -> np.ndarray:
        return self.cells.coded[0][self.rows]

    @property
    def values(self) -> np.ndarray:
        return self.cells.coded[1]

    @property
    def text(self) -> np.ndarray:
        return self.values[self.codes]

    @property
    def keys(self) -> np.ndarray:
        """Each row's label, as labels are compared."""
        return self.cells.keys[self.codes]

    @property
    def identity(self) -> np.ndarray:
        """Codes that are equal where two cells are the same label."""
        return self.cells.key_codes[self.codes]

    @property
    def distinct(self) -> np.ndarray:
        """The keys of the labels present, as first met."""
        return pd.unique(self.cells.keys[pd.unique(self.codes)])

    def among(self, keys: frozenset[str] | set[str]) -> np.ndarray:
        return pd.Index(self.cells.keys, dtype=object).isin(keys)[self.codes]

    def flags(self, unanswered: frozenset[str] = spelling.NOT_AVAILABLE) -> np.ndarray:
        """Whether each cell says yes. An empty cell says no."""
        yes = self.among(spelling.YES - unanswered)
        self.reject(~yes & ~self.among(spelling.NO | unanswered), "but it should be 1 or 0, yes or no.")
        return yes

    def labels(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's index into the labels, and the labels as first met and first spelled."""
        index, first = group([self.identity], len(self.rows))
        return index, self.values[self.codes[first]]

    def reject(self, bad: np.ndarray, complaint: str) -> None:
        """Stop at the first bad row, with its cell and the complaint about it."""
        if bad.any():
            row = int(bad.argmax())
            cell = self.values[self.codes[row]]
            raise InputError(
                f"{self.cells.places[self.rows[row]]}: {quoted(self.name)} is "
                f"{quoted(cell) if cell else 'empty'}, {complaint}"
            )
