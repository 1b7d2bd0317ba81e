"""A file of any supported format, or a DataFrame, to a table."""

import hashlib
import io
import os
from pathlib import Path
from typing import Any

import pandas as pd
from bs4 import UnicodeDammit

from seusens.data import grid
from seusens.data.choice_set import Source
from seusens.data.limits import check_limit
from seusens.data.records import from_json
from seusens.data.table import Table, from_frame
from seusens.errors import InputError
from seusens.phrases import listing, quoted

Input = str | os.PathLike[str] | pd.DataFrame

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read(given: Input, role: str, header: int | None = None) -> tuple[Table | dict[str, Any], Source]:
    """The table that `given` holds, or the contents of a Stan JSON file."""
    if isinstance(given, pd.DataFrame):
        name = "DataFrame" if role == "choices" else f"{role} DataFrame"
        content: Table | dict[str, Any] = from_frame(given, name)
        source = Source("DataFrame", role, _frame_hash(given))
    else:
        path, sheet = split_sheet(given)
        data = _read_bytes(path)
        content = _parse(data, path.name, sheet, role, header)
        source = Source(path.name, role, hashlib.sha256(data).hexdigest())
    if isinstance(content, Table) and not len(content):
        raise InputError(f"{content.name} has a header but no rows.")
    return content, source


def read_table(given: Input, role: str) -> tuple[Table, Source]:
    content, source = read(given, role)
    if not isinstance(content, Table):
        raise InputError(f"{source.name} is Stan JSON, which cannot serve as the {role} table.")
    return content, source


def split_sheet(given: str | os.PathLike[str]) -> tuple[Path, str | None]:
    """`book.xlsx#Sheet` as its path and its sheet."""
    file, mark, sheet = str(given).rpartition("#")
    if mark and os.path.isfile(file) and not os.path.exists(given):  # noqa: PTH110, PTH113
        return Path(file), sheet
    return Path(given).expanduser(), None


def _read_bytes(path: Path) -> bytes:
    try:
        check_limit("bytes", path.stat().st_size, path.name)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _decode(data: bytes, name: str) -> str:
    if not data:
        raise InputError(f"{name} is empty.")
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"{name} is not text, Excel or Parquet. Save it as CSV in UTF-8.")
    return text


def _frame_hash(frame: pd.DataFrame) -> str:
    try:
        rows = pd.util.hash_pandas_object(frame, index=False)
    except TypeError:  # cells that hold lists
        rows = pd.util.hash_pandas_object(frame.astype(str), index=False)
    return hashlib.sha256(repr(list(frame.columns)).encode() + rows.to_numpy().tobytes()).hexdigest()


def _parse(
    data: bytes, name: str, sheet: str | None, role: str, header: int | None
) -> Table | dict[str, Any]:
    if data.startswith(b"PAR1"):
        return _parquet(data, name)
    if data.startswith(_WORKBOOK_SIGNATURES):
        return _workbook(data, name, sheet, role, header)
    text = _decode(data, name)
    if name.lower().endswith((".json", ".jsonl", ".ndjson")) or text[:100].lstrip().startswith(("{", "[{")):
        return from_json(text, name)
    return grid.from_text(text, name, header)


def _parquet(data: bytes, name: str) -> Table:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        check_limit("rows", file.metadata.num_rows, name)
        check_limit("cells", file.metadata.num_rows * file.metadata.num_columns, name)
        return from_frame(file.read().to_pandas(), name)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{name} cannot be read as Parquet: {error}") from None


def _workbook(data: bytes, name: str, sheet: str | None, role: str, header: int | None) -> Table:
    from python_calamine import CalamineError

    try:
        sheets = pd.read_excel(
            io.BytesIO(data), sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook: {error}") from None
    named = [title for title in sheets if title.casefold() == (sheet or role).casefold()]
    tables = [title for title, cells in sheets.items() if min(cells.shape) > 1]
    if sheet and not named:
        raise InputError(f"{name} has no sheet {quoted(sheet)}. It has {listing(sheets)}.")
    if not named and len(tables) > 1:
        raise InputError(f"{name} has the sheets {listing(tables)}. Name one, as in '{name}#{tables[0]}'.")
    return grid.from_sheet(sheets[[*named, *tables, *sheets][0]].map(str), name, header)
