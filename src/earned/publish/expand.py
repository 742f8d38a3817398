"""Reading a manuscript against the ledger: choose its branches, test its claims, look up its numbers."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from earned.errors import UserError
from earned.io.decoding import read_text
from earned.ledger.conditions import Outcome, choose, evaluate, parse_condition
from earned.ledger.display import short
from earned.ledger.key_index import KeyIndex
from earned.ledger.numbers import Number, unknown_key
from earned.ledger.uses import Claimed
from earned.publish import floats, formats, outputs
from earned.publish.manuscript import (
    JOINT,
    SLOT,
    Caveats,
    Claim,
    Code,
    Constant,
    End,
    Figure,
    Manuscript,
    PlacedTable,
    Reason,
    Reference,
    Slot,
    Value,
    Words,
    mark_once,
)
from earned.publish.syntax import LATEX, MARKDOWN, Command, Place, Source, Span
from earned.publish.table import Heading, Table, Val, part_text, parts
from earned.study import layout

_LAST_WORDS = re.compile(r"\\endinput(?![A-Za-z])|(?<=\\end\{document\})")
_DECLARED = re.compile(rb"\\(ex|in)cludecomment\s*\{(\w+)\}")
_IMPORT = re.compile(
    r"\\(?:(?:sub)?(?:import|inputfrom|includefrom)\*?\s*\{(?P<folder>[^{}]*)\}\s*\{"
    r"|(?:subfile(?:include)?|InputIfFileExists)\s*\{|input\s+)(?P<name>[^{}\s\\#]+)"
)
_EQUALS = re.compile(r"(?<![<>=!\\])=(?=(?:[\s~\xa0]|\\[,; ])*\Z)")
_KEY_START = re.compile(r'"[^"]*"|(?<![\w/.{-])[A-Za-z]\w*(?![\w.-]|\s*\()')
AnySlot = TypeVar("AnySlot", bound=Slot)
_JUST_BEFORE = re.compile(rf"({SLOT.pattern})(?:[\s~(\[,/\u2013-]|to|of)*\Z")


def read_manuscript(
    root: Path, file: Path, ledger: Mapping[str, Number], also: Iterable[Path] = ()
) -> Manuscript:
    """Read a manuscript, with every file that it brings in.

    Args:
        root: The study.
        file: The manuscript, relative to the study. Its ending says whether it is LaTeX or Markdown.
        ledger: The numbers.
        also: More files that TeX was seen to read, such as one whose name a macro puts together.
    """
    reader = _Reader(root, ledger, LATEX.suffix == file.suffix, [file])
    reader.separate += also
    manuscript = reader.manuscript
    for each in reader.separate:  # it grows as files are read
        if each.as_posix() not in manuscript.files:
            manuscript.files[each.as_posix()] = len(manuscript.text)
            reader.read(each)
            if reader.is_latex and not manuscript.text.endswith("\n"):
                manuscript.add("\n", manuscript.place(len(manuscript.text)))
    return manuscript


def _hidden_environments(root: Path) -> set[str]:
    """Those that the author declares to be comments, and nowhere to be text."""
    files = (
        path for path in outputs.authors_files(root, outputs.PAPER_SOURCE) if path.suffix in (".tex", ".sty")
    )
    declared = {
        each for path in files for each in _DECLARED.findall(re.sub(rb"%.*", b"", (root / path).read_bytes()))
    }
    return {name.decode() for _, name in declared if (b"in", name) not in declared}


class _Reader:
    def __init__(
        self, root: Path, ledger: Mapping[str, Number], is_latex: bool, separate: list[Path]
    ) -> None:
        self.root, self.ledger, self.is_latex = root, ledger, is_latex
        self.manuscript = Manuscript(LATEX if is_latex else MARKDOWN)
        self.index = KeyIndex(ledger)
        self.separate = separate
        """The files that stay files of their own, since TeX does more than paste them in."""
        self.open_files: list[Path] = []
        self.hidden = _hidden_environments(root) if is_latex else set()

    def read(self, file: Path) -> None:
        text = SLOT.sub("\ufffd", read_text(self.root / file)).replace(JOINT, "\ufffd")
        for name in self.hidden:
            hidden = rf"(?ms)^[ \t]*\\begin\{{{name}\}}.*?\\end\{{{name}\}}"
            text = re.sub(hidden, lambda found: "%" + "\n%" * found[0].count("\n"), text)
        self.open_files.append(file)
        self.expand(Source(file.as_posix(), text, self.manuscript.dialect), Span(0, len(text)))
        self.open_files.pop()

    def expand(self, source: Source, span: Span) -> None:
        for found, (start, stop) in source.scan(span):
            text, at = source.text[start:stop], source.place(start)
            if isinstance(found, Command):
                self.run(source, found)
            elif found == "comment" and self.is_latex:
                # The words go, since arXiv publishes a paper's source.
                self.manuscript.add("%" if text.startswith("%") else JOINT, at)
            elif found != "prose":
                self.manuscript.add_slot(Code(text), at)
            elif self.is_latex and (last := _LAST_WORDS.search(text)):
                self.prose(text[: last.start()] + "\n", at)
                return
            else:
                self.prose(text, at)

    def prose(self, text: str, at: Place) -> None:
        self.manuscript.add(text, at)
        for found in _IMPORT.finditer(text) if self.is_latex else ():
            file = self.find(str(Path(found["folder"] or "", found["name"])))
            if file and file.is_relative_to(layout.PAPER):
                self.separate.append(file)

    def run(self, source: Source, command: Command) -> None:
        manuscript, at = self.manuscript, command.at
        if command.name == "caveats":
            manuscript.add_slot(Caveats(), at)
            return
        first, *texts = command.arguments
        word = source.word(first)
        match command.name:
            case "val":
                self.value(self.in_full(word), command)
            case "valname":
                self.name(word, source.word(texts[0]), command)
            case "why":
                key = self.in_full(word)
                manuscript.add_slot(self.answer(command, Reason(key, self.number(key, at).undefined)), at)
            case "ref":
                manuscript.add_slot(Reference(word), at)
            case "input" | "include":
                self.include(word, command)
            case "when":
                condition = parse_condition(self.in_full(word), at.file, at.line)
                holds = manuscript.answers[command.call] = choose(condition, self.ledger, self.index)
                chosen = texts[0 if holds else 1]
                text = short(source.text[chosen.start : chosen.stop], 120)
                manuscript.branches.append(Claimed(condition.text, *at, text, ()))
                self.branch(source, chosen, at)
            case "whendrawn":
                holds = manuscript.answers[command.call] = floats.is_drawn(self.root, word)
                self.branch(source, texts[0 if holds else 1], at)
            case "claim":
                claim = Claim(" ".join(self.in_full(word).split()), self.test(word, at))
                self.enclose(self.answer(command, claim), source, texts[0], at)
            case "constant":
                self.enclose(Constant(), source, first, at)
            case "earnedfigure":
                figure = floats.find_figure(self.root, word, command, manuscript.dialect)
                self.enclose(self.answer(command, figure), source, texts[0], at)
            case "earnedtable":
                placed = floats.find_table(self.root, self.in_full(word), command, self.ledger)
                placed = replace(placed, table=self.table(placed.table, at))
                self.enclose(self.answer(command, placed), source, texts[0], at)

    def answer(self, command: Command, slot: AnySlot) -> AnySlot:
        self.manuscript.answers[command.call] = (slot,)
        return slot

    def name(self, name: str, key: str, command: Command) -> None:
        """Let a short name stand for a key, or for its first parts."""
        key = self.in_full(key).rstrip("/")
        if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
            raise command.error(f"{name!r} cannot be a short name", "Use letters, digits and underscores.")
        if self.manuscript.short_names.get(name, key) != key or self.starts_a_key(name):
            raise command.error(f"the name {name!r} is taken", "Choose another.")
        if not self.starts_a_key(key):
            raise unknown_key(key, self.ledger, *command.at)
        self.manuscript.short_names[name] = key
        self.manuscript.add(JOINT, command.at)

    def starts_a_key(self, start: str) -> bool:
        return start in self.ledger or any(key.startswith(f"{start}/") for key in self.ledger)

    def in_full(self, text: str) -> str:
        """A key, a pattern or a condition with its short names written out."""
        return _KEY_START.sub(lambda found: self.manuscript.short_names.get(found[0], found[0]), text)

    def number(self, key: str, at: Place) -> Number:
        if key not in self.ledger:
            if "#" in key or "\\" in key:
                problem = f"the key {key!r} is put together by a macro"
                raise UserError(problem, file=at.file, line=at.line, mend="Write each key in full.")
            raise unknown_key(key, self.ledger, at.file, at.line)
        return self.manuscript.numbers.setdefault(key, self.ledger[key])

    def value(self, key: str, command: Command) -> None:
        command.allow(*formats.OPTIONS, "relation")
        form, at = formats.read_format(command), command.at
        for each in formats.keys_shown(key, form):
            self.number(each, at)
        numbers = self.manuscript.numbers
        slots = tuple(
            Value(part.key, part_text(part, numbers), part.marked) if isinstance(part, Val) else Words(part)
            for part in parts(mark_once(formats.formatted(key, form, numbers), numbers))
        )
        first, *interval = slots
        assert isinstance(first, Value)
        if "relation" in command.options:  # "= 0.02" or "< 0.001"
            sign = first.text[0] if first.text.startswith(("<", ">")) else "="
            slots = (Words(f"{sign} "), replace(first, text=first.text.removeprefix(sign)), *interval)
        self.manuscript.answers[command.call] = slots
        for slot in slots if "relation" in command.options else (self.after_prose(first), *interval):
            self.manuscript.add_slot(slot, at)

    def after_prose(self, value: Value) -> Value:
        """Fit a number and what stands just before it to each other."""
        manuscript, number = self.manuscript, self.manuscript.numbers[value.key]
        before = manuscript.text[-20:]
        near = _JUST_BEFORE.search(before[-8:])
        previous = manuscript.slot(near[1]) if near else None
        if isinstance(previous, Value) and manuscript.numbers[previous.key].note == number.note:
            manuscript.slots[-1] = replace(previous, marked=False)
        is_bound = value.text.startswith(("<", ">")) and not isinstance(number.value, str)
        if is_bound and (equals := _EQUALS.search(before)):  # "p < 0.0001", not "p = <0.0001"
            sign = manuscript.new_slot(Words(value.text[0]))
            manuscript.text = manuscript.text[: equals.start() - len(before)] + sign + before[equals.end() :]
            return replace(value, text=value.text[1:])
        return value

    def table(self, table: Table, at: Place) -> Table:
        numbers = {key: self.number(key, at) for key, _ in table.printed()}
        rows = [
            row if isinstance(row, Heading) else [mark_once(cell, numbers) for cell in row]
            for row in table.rows
        ]
        return replace(table, rows=rows)

    def test(self, condition: str, at: Place) -> Outcome:
        return evaluate(parse_condition(self.in_full(condition), at.file, at.line), self.ledger, self.index)

    def branch(self, source: Source, span: Span, at: Place) -> None:
        self.manuscript.add(JOINT, at)
        self.expand(source, span)
        self.manuscript.add(JOINT, source.place(span.stop))

    def enclose(
        self, slot: Claim | Constant | Figure | PlacedTable, source: Source, span: Span, at: Place
    ) -> None:
        """Put the text between two slots. They hug its words, and its outer white space is left out."""
        text = source.text[span.start : span.stop]
        start = span.stop - len(text.lstrip())
        self.manuscript.add_slot(slot, at)
        self.expand(source, Span(start, start + len(text.strip())))
        if self.is_latex and self.manuscript.text.endswith("%") and not text.rstrip().endswith("\\%"):
            self.manuscript.add("\n", at)
        self.manuscript.add_slot(End(slot), source.place(span.stop))

    def find(self, name: str) -> Path | None:
        """The file that a name means: beside the file that was imported, or else in `paper/`."""
        folders = (self.open_files[0].parent, layout.PAPER)
        names = (name + self.manuscript.dialect.suffix, name)
        paths = (Path(os.path.normpath(folder / each)) for folder in folders for each in names)
        return next((path for path in paths if (self.root / path).is_file()), None)

    def include(self, name: str, command: Command) -> None:
        at, file = command.at, self.find(name)
        if file is None and self.is_latex:
            # One of TeX's own, or a macro's argument. If neither, TeX says so.
            self.manuscript.add(f"\\{command.name}{{{name}}}", at)
            return
        if file is None or file.is_absolute() or ".." in file.parts:
            mend = f"Name a file of the study by its path from {layout.PAPER}/."
            raise UserError(f"there is no file {name!r} to read", file=at.file, line=at.line, mend=mend)
        if file in self.open_files:
            problem = f"{file.as_posix()} is read inside itself"
            raise UserError(problem, file=at.file, line=at.line, mend=f"Remove this \\{command.name}.")
        edge = "\\clearpage " if command.name == "include" else JOINT
        self.manuscript.add(edge, at)
        self.read(file)
        if self.manuscript.text.endswith("%"):
            self.manuscript.add("\n", at)
        self.manuscript.add(edge, at)
