"""A generated table, in no particular format. The paper and the post each render it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from earned.ledger.numbers import Number

ABSENT = "\N{EN DASH}"
"""Fills a cell that has no number."""


@dataclass(frozen=True)
class Val:
    """A number of the ledger. It is printed, linked and marked as `\\val{KEY}` is."""

    key: str
    marked: bool = True
    """Whether it shows its caveat's mark. The build clears this where the next number shows the same."""
    text: str | None = None
    """What to print in place of the ledger's text, such as the same value with fewer digits."""
    emphasis: str = ""
    """`best` is set in bold, and `tie` is underlined."""


Cell = str | Val | Sequence[str | Val]
"""Plain text, a number, or a run of both such as `(Val("a/low"), " to ", Val("a/high"))`."""


@dataclass(frozen=True)
class Column:
    title: str
    align: Literal["left", "center", "right"] = "left"
    wrap: bool = False
    """Whether the cells are prose that may take several lines."""
    group: str = ""
    """A title above this one. Neighbours with the same group share it."""


@dataclass(frozen=True)
class Heading:
    """A row across the whole table that names the rows below it."""

    text: str


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell] | Heading]
    """Each row has one cell for each column."""
    note: str = ""
    """Printed below the table."""

    def __post_init__(self) -> None:
        for row in self.rows:
            if not isinstance(row, Heading) and len(row) != len(self.columns):
                raise ValueError(f"a row has {len(row)} cells for {len(self.columns)} columns: {row!r}")

    def groups(self) -> list[tuple[str, int]]:
        """Each group's title and the number of columns under it. Empty if no column has a group."""
        runs = [(group, len(list(run))) for group, run in groupby(column.group for column in self.columns)]
        return runs if any(group for group, _ in runs) else []

    def printed(self) -> Iterator[tuple[str, Sequence[Cell]]]:
        """Each key that the table prints, with its row."""
        for row in self.rows:
            if not isinstance(row, Heading):
                yield from ((part.key, row) for cell in row for part in parts(cell) if isinstance(part, Val))


def parts(cell: Cell) -> Sequence[str | Val]:
    return (cell,) if isinstance(cell, str | Val) else cell


def part_text(part: str | Val, numbers: Mapping[str, Number]) -> str:
    """What one part of a cell prints."""
    return (part.text or numbers[part.key].text) if isinstance(part, Val) else part


def cell_text(cell: Cell, numbers: Mapping[str, Number]) -> str:
    """What a cell prints."""
    return "".join(part_text(part, numbers) for part in parts(cell))


def with_even_percentages(table: Table, numbers: Mapping[str, Number]) -> Table:
    """Print 39% as 39.0% in a table that also has 56.3%, so that the digits line up."""
    if not any(re.fullmatch(r"\d+\.\d%", numbers[key].text) for key, _ in table.printed() if key in numbers):
        return table

    def even(part: str | Val) -> str | Val:
        if isinstance(part, Val) and part.key in numbers and re.fullmatch(r"\d+%", part_text(part, numbers)):
            return replace(part, text=part_text(part, numbers).replace("%", ".0%"))
        return part

    def cell(given: Cell) -> Cell:
        return even(given) if isinstance(given, str | Val) else [even(part) for part in given]

    return replace(table, rows=[row if isinstance(row, Heading) else [*map(cell, row)] for row in table.rows])
