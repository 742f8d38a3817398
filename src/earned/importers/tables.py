"""Rows in a text table or a workbook. A column of numbers or truth values is stored as such."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from earned.errors import UserError
from earned.importers import columns, usual_names
from earned.importers.cells import MISSING, number_readers
from earned.importers.source import Options, Row, Source, is_singled_out
from earned.io.tables import SUFFIXES, Header, find_header, possible_headers, records
from earned.study.records import field_name

__all__ = [
    "NAME",
    "SUFFIXES",
    "Header",
    "find_header",
    "possible_headers",
    "read",
    "recognises",
    "records",
    "results_header",
    "run_id",
]

NAME = "table"
_OPTIONAL = ("start_utc", "prompt_sha256", "harness", "finish_reason", "error")
_TOTALS = frozenset(("total", "totals", "grand total", "sum", "average", "mean", "overall"))


def recognises(source: Source, first: Mapping[str, Any], options: Options) -> bool:
    return not first and results_header(source, options) is not None


def read(source: Source, options: Options) -> Iterator[Row]:
    if not (header := results_header(source, options)):
        return
    columns.require_named(header.names, options, source.path)
    names = columns.plan(header.names, options).names
    readers = _column_readers(source.path, header, names)
    for position, (line, record) in enumerate(_results(source.path, header)):
        values = {column: readers.get(column, _text)(cell) for column, cell in record.items()}
        row = columns.to_row(values, line, options, position)
        if isinstance(cell := row.fields.get("run_id"), str):
            row.fields["run_id"] = run_id(cell, source.path, line)
        yield row


def _results(path: Path, header: Header) -> Iterator[tuple[int, dict[str, str]]]:
    """The records of a table. A last row of totals is refused, since it would pass for a result."""
    first, line, seen = "", 0, Counter[str]()
    for line, record in records(path, header):
        if (first := next(filter(None, record.values()), "").strip(" :").lower()) in _TOTALS:
            seen[first] += 1
        yield line, record
    if seen[first] == 1:
        mend = "Delete it. If it is a result, move it up."
        raise UserError(f"looks like a row of totals ({first!r})", file=path, line=line, mend=mend)


def run_id(cell: str, path: Path, line: int) -> str:
    """A run's id, without what a spreadsheet adds to a number."""
    if "E+" in cell and re.fullmatch(r"\d\.\d+E\+\d+", cell.strip()):
        mend = "Format the column as text, and save the file again from the original."
        raise UserError(
            f"has the run id {cell.strip()}, which a spreadsheet rounded", file=path, line=line, mend=mend
        )
    whole = cell.strip().removesuffix(".0")
    return whole if whole.isdigit() else cell.strip()


def results_header(source: Source, options: Options) -> Header | None:
    """The first line that names results. In a file that the user named, a column of ids is enough."""
    headers = list(possible_headers(source.path, source.sheet))
    whole = [header for header in headers if not columns.lacking(header.names, options)]
    is_meant = is_singled_out(source, options)
    found = chain(
        (header for header in whole if columns.holds_replies(header.names, options)),
        (header for header in whole if is_meant and columns.plan(header.names, options).has_item),
        # Such a table lacks a column that the user named, which reading it will say.
        (header for header in headers if columns.holds_replies(header.names, Options())),
    )
    return next(found, None)


def _column_readers(path: Path, header: Header, names: dict[str, str]) -> dict[str, Callable[[str], Any]]:
    """How the cells of each column become values. Those that are not listed stay text."""
    readers: dict[str, Callable[[str], Any]] = {
        column: _optional for column in names if names[column] in _OPTIONAL
    }
    readers |= {column: str for column in names if names[column] == "reply"}  # an empty one is an answer
    as_written = ("", *columns.FIELDS, *usual_names.GOLD, *usual_names.GOLD_OR_REPLY)
    further = [column for column in names if field_name(names[column]) not in as_written]
    return readers | number_readers(further, path, header)


def _text(cell: str) -> str | None:
    return cell or None


def _optional(cell: str) -> str | None:
    """`NA` under `error`, as R writes it, is no error."""
    return None if cell.strip().lower() in (*MISSING, "0", "false") else cell
