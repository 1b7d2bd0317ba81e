"""A column as numbers, by the decimal mark that the user names or that the file's cells prove."""

from collections.abc import Sequence

import numpy as np

from seusens.data.column import Column
from seusens.data.spelling import NOT_AVAILABLE, read_number


def read_numbers(column: Column, decimal: str | None, beside: Sequence[Column], strict: bool) -> np.ndarray:
    """Where its own cells leave the mark open, the columns `beside` it from the same file decide."""
    if column.cells.numeric:
        numbers = np.append(column.cells.raw.to_numpy(float, na_value=np.nan), np.nan)[column.rows]
        column.reject(np.isinf(numbers), "which is not a finite number.")
        return numbers
    numbers = _parse(column, decimal or _decimal_mark(column, beside))[column.codes]
    if strict and np.isnan(numbers).any():
        column.reject(np.isnan(numbers) & ~column.among(NOT_AVAILABLE), "which is not a number.")
    return numbers


def _decimal_mark(column: Column, beside: Sequence[Column]) -> str | None:
    places, marks = column.cells.places, column.cells.decimal_marks
    if not marks:
        text = "".join(column.values)
        if "," not in text and (places.decimal == "." or "." not in text):
            return "."
        marks = marks.union(*(c.cells.decimal_marks for c in beside if c.cells.places is places))
    return next(iter(marks)) if len(marks) == 1 else None


def _parse(column: Column, mark: str | None) -> np.ndarray:
    values = column.values
    if mark == "." and "_" not in "".join(values):
        try:
            plain = np.where(values == "", "nan", values).astype(float)
            return np.where(np.isfinite(plain), plain, np.nan)
        except ValueError:
            pass
    dot, comma = (np.array([read_number(value, each) for value in values]) for each in ".,")
    if mark is None:
        column.reject(
            (np.abs(dot - comma) > 0)[column.codes],
            "whose mark may separate decimals or thousands. "
            "Give the decimal mark: --map decimal=comma or --map decimal=point.",
        )
    return np.where(np.isnan(comma) if mark == "," else ~np.isnan(dot), dot, comma)
