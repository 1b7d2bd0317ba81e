"""Finding the table in a sheet or in delimited text: its separator, its header and its rows."""

import csv
import io
import re
from collections import Counter
from itertools import groupby, islice, zip_longest

import numpy as np
import pandas as pd

from seusens.data.column import Places
from seusens.data.limits import check_limit
from seusens.data.spelling import FORMULA, NO_ANSWER, read_number
from seusens.data.table import Table
from seusens.errors import InputError
from seusens.phrases import counted

_HEAD = 200  # rows searched for the separator and the header
_SEPARATORS = "\t;,| "

Rows = list[list[str]]


def from_text(text: str, name: str, header: int | None) -> Table:
    check_limit("rows", text.count("\n"), name)
    lines = list(islice(io.StringIO(text[:5_000_000], newline=""), _HEAD))
    try:
        heads = {sep: _split(lines, sep) for sep in _SEPARATORS}
    except csv.Error as error:
        raise InputError(f"{name} cannot be read as a table: {error}.") from None
    separator = max(_SEPARATORS[:-1], key=lambda sep: _regularity(heads[sep]))
    if 2 * _regularity(heads[separator])[0] <= _regularity(heads[" "])[0]:
        separator = " "
    head = heads[separator]
    top = _header_row(head, name, header)
    width = max(map(len, head))
    check_limit("columns", width, name)
    check_limit("cells", width * text.count("\n"), name)
    try:
        grid = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if separator == " " else separator,
            names=range(width + 1),  # one to spare, so that a row that is too long can be named
            index_col=False,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        raise InputError(f"{name} has a stray quote or separator: {str(error).strip()}") from None
    body = [row for row in head[top + 1 :] if any(row)]
    named = len(head[top])
    if len(body) > 1 and all(len(row) == named + 1 and row[-1] for row in body) and _numbered(body):
        head[top], named = ["", *head[top]], named + 1  # R writes no name above its row names
    table = _table(grid, head, top, name, None if separator == ";" else ".")
    for extra in table.columns[named:]:
        if (filled := extra.text != "").any():
            table.fail(
                filled.argmax(),
                f"this row has more cells than the header's {named}. Put text that holds "
                f"{separator!r} in quotes.",
            )
    return Table(table.columns[:named], table.notes)


def from_sheet(grid: pd.DataFrame, name: str, header: int | None) -> Table:
    head = [[str(cell).strip() for cell in row] for row in grid.head(_HEAD).to_numpy()]
    return _table(grid, head, _header_row(head, name, header), name, ".")


def _split(lines: list[str], separator: str) -> Rows:
    lines = [line.strip() for line in lines] if separator == " " else lines
    return [[c.strip() for c in row] for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)]


def _regularity(rows: Rows) -> tuple[int, int]:
    """The longest run of rows that split, then how many split alike. A false separator misses the header."""
    widths = [len(row) for row in rows if any(row)]
    runs = [len(list(run)) for splits, run in groupby(widths, lambda width: width > 1) if splits]
    return max(runs, default=0), max(Counter(width for width in widths if width > 1).values(), default=0)


def _numbered(rows: Rows) -> bool:
    return all(row[0].isdigit() for row in rows) and len({row[0] for row in rows}) == len(rows)


def _header_row(head: Rows, name: str, given: int | None) -> int:
    """The first row that is about as full as the rows of data are. Titles and notes are emptier."""
    filled = np.array([sum(map(bool, row)) for row in head], int)
    if not filled.any():
        raise InputError(f"{name} is empty.")
    if given is not None:
        if not 1 <= given <= len(head):
            raise InputError(f"{name}: the header must be one of the first {len(head)} rows, not {given}.")
        return given - 1
    typical = np.sort(filled[filled >= min(2, filled.max())])
    usual = typical[len(typical) // 2]
    for row, cells in enumerate(head):
        unnamed_index = usual > 3 or (usual > 2 and cells[:1] == [""])
        if filled[row] >= usual - unnamed_index and not cells[0].startswith("# "):
            return row
    return int(filled.argmax())


def _names(head: Rows, top: int, width: int) -> list[str]:
    """The header. Names that repeat take the title above them, as under merged cells."""
    names = [re.sub(f"^'({FORMULA})", r"\1", name) for name in [*head[top], *[""] * width][:width]]
    repeated = {name for name, times in Counter(names).items() if name and times > 1}
    above, title = [*(head[top - 1] if top else []), *[""] * width], ""
    if sum(map(bool, above)) > 1:
        for i, name in enumerate(names):
            title = above[i] or title
            names[i] = f"{title} {name}".strip() if name in repeated else name
    return names


def _table(grid: pd.DataFrame, head: Rows, top: int, name: str, decimal: str | None) -> Table:
    body = grid.iloc[top + 1 :].set_axis(_names(head, top, grid.shape[1]), axis=1)
    places = Places(
        (name,), np.zeros(len(body), int), np.arange(len(body)) + top + 2, decimal=decimal, guarded=True
    )
    table = Table.of(body, places)
    keep = np.ones(len(table), bool)
    keep[_rows_like(table, [""] * len(table.columns))] = False
    keep[_rows_like(table, head[top])] = False  # the header again, where files were pasted together
    remarks = _remarks(table, keep) if sum(map(bool, head[top])) > 2 else []
    remarks += _captions(head, top) + _totals(table, keep)
    keep[remarks] = False
    notes = [f"{name}: the header is row {top + 1}."] if any(map(any, head[:top])) else []
    if remarks:
        notes.append(
            f"{name}: skipped {counted(len(remarks), 'line')} of text that is not part of the table."
        )
    return Table(table.take(keep).columns, tuple(notes))


def _rows_like(table: Table, cells: list[str]) -> np.ndarray:
    rows = np.arange(len(table))
    for column, cell in zip(table.columns, cells, strict=False):
        if len(rows):
            rows = rows[(column.values == cell)[column.codes[rows]]]
    return rows


def _remarks(table: Table, keep: np.ndarray) -> list[int]:
    """Comment lines, and notes below the table: rows whose only cell is a sentence."""
    first = table.columns[0]
    alone = _rows_like(Table(table.columns[1:]), [""] * len(table.columns))
    alone = alone[keep[alone]]
    others = keep.copy()
    others[alone] = False
    end = np.flatnonzero(others).max(initial=-1)
    return [
        row
        for row, cell in zip(alone, first.values[first.codes[alone]], strict=True)
        if cell.startswith("#")
        or (row > end and re.search(r"[^\w.@-]", cell) and np.isnan(read_number(cell)))
    ]


def _captions(head: Rows, top: int) -> list[int]:
    """Rows of units or of a survey's questions under the header: text above the columns of numbers."""

    def is_text(cell: str) -> bool:
        numbers = [read_number(cell, mark) for mark in ".,"]
        return cell.lower() not in NO_ANSWER and bool(np.isnan(numbers).all())

    rows = [row[:50] for row in head[top + 1 : top + 12]]
    columns = [list(filter(None, cells)) for cells in zip_longest(*rows[2:], fillvalue="")]
    numeric = [cells and not any(map(is_text, cells)) for cells in columns]
    captions = []
    for i, row in enumerate(rows[:2]):
        above = [cell for cell, holds_numbers in zip(row, numeric, strict=False) if holds_numbers and cell]
        units = any(row) and all(re.fullmatch(r"-*|\(\D*\)|\[[^\d,'\"]*\]", cell) for cell in row)
        if not units and not (len(above) > 1 and all(cell == "-" or is_text(cell) for cell in above)):
            break
        captions.append(i)
    return captions


def _totals(table: Table, keep: np.ndarray) -> list[int]:
    """A spreadsheet's last row of sums. A label that other rows have too is data."""
    first, last = table.columns[0], np.flatnonzero(keep)[-1:]
    named = len(last) and first.values[first.codes[last[0]]].lower().rstrip(":") in ("total", "totals", "sum")
    return last.tolist() if named and (first.codes == first.codes[last[0]]).sum() == 1 else []
