"""A manuscript's file as it lies on disk, with a view of its prose that keeps every offset."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from earned.errors import UserError
from earned.io.decoding import decode_text, default_encoding
from earned.publish.syntax import LATEX, MARKDOWN, USAGE, Command, Source, Span

MOST_BYTES = 5 << 20
BOUND = "\N{OBJECT REPLACEMENT CHARACTER}"
"""Stands for a number that comes from the ledger already, or that is declared a constant."""
_DIALECTS = {".tex": LATEX, ".md": MARKDOWN, ".markdown": MARKDOWN, ".qmd": MARKDOWN, ".rmd": MARKDOWN}
_INCLUDE = re.compile(
    r"\\(?:input|include|subfile|(?:sub)?import\*?\s*\{(?P<folder>[^{}]*)\})\s*\{(?P<name>[^{}\\#]+)\}"
)


@dataclass(frozen=True)
class Draft:
    path: Path
    raw: str
    """Every character of the file, with its byte-order mark and its own line ends."""
    encoding: str
    source: Source
    """The same text at the same offsets, with plain line ends."""

    @property
    def is_latex(self) -> bool:
        return self.source.dialect is LATEX

    @cached_property
    def prose(self) -> str:
        """The text with its comments, its code and the arguments that name keys turned to spaces."""
        hidden = self._hidden(Span(0, len(self.source.text)))
        marks = ((span, mark if isinstance(mark, str) else BOUND) for span, mark in hidden)
        body, end, after = overwritten(self.source.text, marks).partition(r"\end{document}")
        return body + end + " " * len(after)

    def bound(self) -> Iterator[tuple[Span, str, Mapping[str, str]]]:
        """Each `\\val` and `\\constant`, with its first argument and its options."""
        for span, found in self._hidden(Span(0, len(self.source.text))):
            if isinstance(found, Command) and self.prose[span.start] == BOUND:
                yield span, self.source.word(found.arguments[0]), found.options

    @cached_property
    def names(self) -> str:
        """The prose with its short pieces of code, in which authors write the names of models."""
        found = () if self.is_latex else self.source.scan(Span(0, len(self.prose)))
        code = ((span, self.source.text[slice(*span)]) for kind, span in found if kind == "code")
        return overwritten(self.prose, (each for each in code if "\n" not in each[1]))

    def included(self, base: Path) -> list[Path]:
        """The files that it brings in, looked for in `base` and beside itself."""
        found = []
        for each in _INCLUDE.finditer(self.prose):
            name = Path(each["folder"] or "", each["name"].strip())
            paths = (
                folder / f"{name}{end}"
                for folder in (base, self.path.parent)
                for end in (self.path.suffix, "")
            )
            found += [path for path in paths if path.is_file() and path.suffix.lower() in _DIALECTS][:1]
        return found

    def _hidden(self, span: Span) -> Iterator[tuple[Span, str | Command]]:
        for found, (start, stop) in self.source.scan(span):
            if not isinstance(found, Command):
                if found != "prose":
                    yield Span(start, stop), "%" if found == "comment" and self.is_latex else ""
            elif found.name in ("val", "constant", "why"):
                yield Span(start, stop), found
            elif found.name not in ("input", "include"):
                usage = re.findall(r"\{(\w+)\}", USAGE[found.name])
                for name, argument in zip(usage, found.arguments, strict=True):
                    if name.islower():
                        yield Span(start, argument.start), "\f" if name == "caption" else ""
                        yield from self._hidden(argument)
                        start = argument.stop
                yield Span(start, stop), "\f" if "caption" in usage else ""


def overwritten(text: str, marks: Iterable[tuple[Span, str]]) -> str:
    """A text of the same length, in which each span holds its mark and then spaces."""
    characters = list(text)
    for (start, stop), mark in marks:
        characters[start:stop] = mark.ljust(stop - start)
    return "".join(characters)


def read_draft(path: Path) -> Draft:
    """Read a LaTeX or Markdown file, however it was saved.

    Raises:
        UserError: If it is of another kind, or larger than any manuscript.
    """
    dialect = _DIALECTS.get(path.suffix.lower())
    if dialect is None:
        raise UserError("is neither LaTeX nor Markdown", file=path, mend="Name a .tex or .md file.")
    if path.stat().st_size > MOST_BYTES:
        raise UserError(f"is over {MOST_BYTES >> 20} MiB", file=path, mend="Name the manuscript's source.")
    data = path.read_bytes()
    decode_text(data, path)  # for its message, if the bytes are no text
    encoding = default_encoding(data)
    if encoding in ("utf-16", "utf-32"):  # with the order named, the mark stays a character
        encoding += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
    raw = data.decode(encoding)
    text = raw.replace("\r\n", " \n").replace("\r", "\n")
    # The mark moves to the end of the first line as a space, unless that would move a figure.
    text = re.sub(r"\A\ufeff(---)", r"\1 ", text).replace("\ufeff", " ")
    return Draft(path, raw, encoding, Source(str(path), text, dialect))
