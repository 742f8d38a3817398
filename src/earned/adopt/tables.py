"""The tables of a draft: for each cell, the text that labels it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from earned.publish.prose import GROUP
from earned.publish.syntax import Span

_TABULAR = re.compile(r"\\(begin|end)\{(?:tabular[*xy]?|longtable|tabu|tblr|NiceTabular)\}")
_FLOAT = re.compile(r"(?s)\\begin\{((?:sideways|wrap)?table\*?)\}.*?\\end\{\1\}")
_CAPTION = re.compile(rf"\\caption(?:of\{{table\}})?\*?(?:\[[^\]]*\])?{GROUP}")
_LATEX_TOKEN = re.compile(r"\\\\|\\tabularnewline|\\begin\b|\\end\b|\\.|[&{}]")
_COLUMNS = re.compile(r"\\multicolumn\s*\{(\d{1,3})\}")
_RULES = re.compile(
    r"\\(?:c(?:line|midrule)|\w*color|hhline)\S*|\\(?:\w*(?:rule|line|space|skip)|q?quad)\b|\[[-\d.]+\w*\]"
)
_PIPE_TABLE = re.compile(r"(?m)^.*\|.*\n[ \t:|]*-[-: \t]*\|[-:| \t]*(?:\n.*\|.*)+")
_PIPE_CELL = re.compile(r"(?:\\.|[^|\n\\])+|(?<=\|)(?=\|)")


class Cell(NamedTuple):
    span: Span
    columns: range


@dataclass(frozen=True)
class Labels:
    """What says which number a cell holds."""

    cell: Span
    row: Span
    names: list[Span]
    """The cells of its row that hold no figure, and the heading above the row."""
    titles: list[Span]
    """Of its column, from the lowest up."""
    caption: list[Span]
    head: Span
    """The titles of all columns."""


def find_cells(text: str, is_latex: bool, has_figure: Callable[[Span], bool]) -> Iterator[Labels]:
    """Each cell of a `tabular` or of a pipe table that holds a figure."""
    for rows, caption in _latex_tables(text) if is_latex else _markdown_tables(text):
        yield from _labelled(text, rows, caption, has_figure)


def _labelled(
    text: str, rows: list[list[Cell]], caption: list[Span], has_figure: Callable[[Span], bool]
) -> Iterator[Labels]:
    def is_filled(cell: Cell) -> bool:
        return bool(re.search(r"\w", _RULES.sub("", text[slice(*cell.span)])))

    head, heading, is_body = rows[:1], [], False
    above: dict[int, Span] = {}  # a name that stands for the rows below it too
    for last, row in pairwise(rows):
        filled = list(filter(is_filled, row))
        figures = [cell for cell in row if has_figure(cell.span)]
        has_rule = re.search(r"\\midrule", text[slice(*row[0].span)])
        if not figures and len(filled) == 1 and filled[0].columns[0] == 0:
            heading = [filled[0].span]
        elif not figures and not is_body and not has_rule:
            head.append(row)
        elif figures:
            is_body = True
            heading = [] if has_rule and any(has_figure(cell.span) for cell in last) else heading
            labels = [cell for cell in row if cell not in figures]
            above |= {
                cell.columns[0]: cell.span
                for cell in labels
                if cell in filled and cell.span < figures[0].span
            }
            names = [
                cell.span if cell in filled else above.get(cell.columns[0], cell.span) for cell in labels
            ]
            for cell in figures:
                titles = [
                    title.span for line in head[::-1] for title in line if cell.columns[0] in title.columns
                ]
                yield Labels(cell.span, _whole([row]), names + heading, titles, caption, _whole(head))


def _whole(rows: list[list[Cell]]) -> Span:
    return Span(rows[0][0].span.start, rows[-1][-1].span.stop)


def _latex_tables(text: str) -> Iterator[tuple[list[list[Cell]], list[Span]]]:
    floats = [Span(*found.span()) for found in _FLOAT.finditer(text)]
    opened = []
    for edge in _TABULAR.finditer(text):
        if edge[1] == "begin":
            opened.append(edge.end())
        elif opened:
            body = Span(opened.pop(), edge.start())
            around = next((each for each in floats if each.start < body.start < each.stop), body)
            if not opened:  # an inner one only breaks a cell's lines
                yield (
                    _latex_rows(text, body),
                    [Span(*each.span()) for each in _CAPTION.finditer(text, *around)],
                )


def _latex_rows(text: str, body: Span) -> list[list[Cell]]:
    rows: list[list[Cell]] = [[]]
    depth, start = 0, body.start

    def close(stop: int) -> None:
        first = rows[-1][-1].columns.stop if rows[-1] else 0
        wide = _COLUMNS.search(text, start, stop)
        rows[-1].append(Cell(Span(start, stop), range(first, first + max(int(wide[1]) if wide else 1, 1))))

    for token in _LATEX_TOKEN.finditer(text, *body):
        depth += {"{": 1, r"\begin": 1, "}": -1, r"\end": -1}.get(token[0], 0)
        if not depth and token[0] in ("&", r"\\", r"\tabularnewline"):
            close(token.start())
            start = token.end()
            rows += [] if token[0] == "&" else [[]]
    close(body.stop)
    return rows


def _markdown_tables(text: str) -> Iterator[tuple[list[list[Cell]], list[Span]]]:
    for table in _PIPE_TABLE.finditer(text):
        rows = []
        for line in re.compile(r"(?m)^[ \t]*\|?(.+)").finditer(text, *table.span()):
            cells = _PIPE_CELL.finditer(text, *line.span(1))
            rows.append([Cell(Span(*cell.span()), range(at, at + 1)) for at, cell in enumerate(cells)])
        before = len(text[: table.start()].rstrip())
        caption = [Span(max(text.rfind("\n\n", 0, before), text.rfind("\n \n", 0, before), 0), before)]
        if re.search(r"\d\.\d", text[slice(*caption[0])]):  # that paragraph has results of its own
            caption = [Span(max(caption[0].start, text.rfind(". ", 0, before)), before)] * (
                text[before - 1] == ":"
            )
        if after := re.compile(r"\s*[*_]*(?:Table\b|:).*").match(text, table.end()):
            caption = [Span(*after.span())]
        yield [row for row in (rows[0], *rows[2:]) if row], caption
