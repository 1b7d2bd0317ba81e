"""A table to CSV in which users' text stays text."""

import os
import re
from pathlib import Path

import pandas as pd

from seusens.data.spelling import FORMULA
from seusens.files import replacing

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def write_csv(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write all or nothing. Text that a spreadsheet would run gains an apostrophe, which `load` removes."""
    safe = frame.copy()
    for i, (_, column) in enumerate(frame.items()):
        if not pd.api.types.is_numeric_dtype(column):
            safe.isetitem(i, column.astype("category").map(_guarded, na_action="ignore").to_numpy(object))
    safe.columns = pd.Index([_guarded(name) for name in frame.columns])
    with replacing(Path(path)) as scratch:
        safe.to_csv(scratch, index=False, lineterminator="\n")


def _guarded(cell: object) -> object:
    runs = isinstance(cell, str) and re.match(FORMULA, cell.lstrip()) and not _NUMBER.fullmatch(cell)
    return f"'{str(cell).lstrip()}" if runs else cell
