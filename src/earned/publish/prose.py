"""A manuscript as a reader sees it: its sentences, and the figures that were typed into them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from earned.publish.front_matter import FRONT_MATTER
from earned.publish.manuscript import (
    JOINT,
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
)
from earned.publish.syntax import LATEX

GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_OPTIONAL = r"(?:\[[^\]]*\])*"
_SILENT = "\0"  # masks a slot that prints nothing
_FULL_STOP = (
    r"(?<!\b[A-Z])(?<!\be\.g)(?<!\bi\.e)(?<!\bet al)(?<!\bvs)(?<!\bcf)(?<!\bFig)"
    r"[.!?][\"'\u201d\u2019)\]}*_\0]*(?=\s|%)|\n[ \t]*\n|\f"
)
_LATEX_BREAK = re.compile(
    rf"{_FULL_STOP}|\\(?:begin|end)\{{[^}}]*\}}{_OPTIONAL}|\\(?:item|par|maketitle)\b|\\\\"
    r"|(?=\\(?:(?:sub)*section|paragraph|caption|title|author|newcommand)\b)"
)
_LATEX_HEADING = re.compile(rf"\\(?:(?:sub)*section|paragraph|caption|title|author)\*?{_OPTIONAL}{GROUP}")
_MARKDOWN_BREAK = re.compile(rf"{_FULL_STOP}|^[ \t\0]*(?:[-*+>]|\d+[.)]|#+)[ \t]|\|$", re.MULTILINE)
_MARKDOWN_HEADING = re.compile(r"^[ \t\0]*#+ .*", re.MULTILINE)

# Where a figure is not a result. Each match is blanked, in this order.
_LATEX_MARKUP = (
    r"\A.*?(?=\\title\b|\\begin\{document\})",
    rf"(?<=\\title){_OPTIONAL}(?P<keep>{GROUP})(?:.*?\\begin\{{document\}})?",
    r"\\begin\{(equation|align|gather|multline|displaymath|thebibliography|tikzpicture|picture)(\*?)\}"
    r".*?\\end\{\1\2\}|(?<!\\)\\\[.*?\\\]|\$\$.*?\$\$",
    rf"\\begin\{{(?:tabular[x*]?|longtable|array|minipage|subfigure)\}}{_OPTIONAL}(?:{GROUP})*",
    rf"\\(?:multicolumn|multirow|rule|resizebox|setlength|addtolength|setcounter|fontsize|(?:re)?newcommand)"
    rf"\*?{_OPTIONAL}{GROUP}{_OPTIONAL}{GROUP}",
    r"\\(?:[a-zA-Z]*cite[a-z]*|[a-zA-Z]*ref|label|includegraphics|texttt|[hv]space|(?:text|row|cell)?color"
    r"|bibliography(?:style)?|input|cline|cmidrule(?:\([a-z]*\))?|date|author|scalebox|linespread)"
    rf"\*?{_OPTIONAL}{GROUP}",
    r"\d*\.?\d+ ?(?:(?:pt|em|ex|cm|mm|bp|sp|mu)\b|\\[a-z]*(?:width|height|skip)\b)|\d*\.?\d+in\b",
    r"[_^](?:\{(?![^{}]*\\pm)[^{}]*\}|\d)|#\d|\\(?!Delta|rho|alpha|kappa)[a-zA-Z]+ ?= ?-?\d+(?!\.?\d)",
)
_MARKDOWN_MARKUP = (
    r"\]\([^)]*\)|\]\[[^\]]*\]|\[\^?\d+\]|^ {0,3}\[[^\]]+\]:[^\n]*|</?[a-zA-Z][^<>]*>|&#?\w+;",
    r"^[ \t>\0]*(?:#+ +)?\d+[.)](?=\s)|\$\$.*?\$\$",
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_NOT_RESULTS = (
    r"(?:https?://|www\.|doi:|arXiv:)\S+",
    rf"\b\d{{4}}-\d\d-\d\d\b|\b\d\d?(?:st|nd|rd|th)?[ ~]{_MONTH}[ ~]\d{{4}}|\b{_MONTH}[ ~]\d\d?,[ ~]\d{{4}}",
    r"(?<![\d.,])\b(?:19|20)\d\d[a-z]?\b(?![.,]\d|\\?%)",
    r"\b(?:(?i:figure|fig\.|table|section|appendix|equation|chapter|page|pp?\.|version)s?|Python|§)"
    r"[ ~\xa0]\d+(?:\.\d+)*(?:(?:-+|\u2013| and )\d+)?",
)
_TYPED = re.compile(r"(?P<name>\\[a-zA-Z]+|[^\W\d_](?:\w|[-.](?=\w))*)|\d+(?:[.,]\d+)*(?:\\?%|\w+)?|\.\d+")
_SIZE = re.compile(r"[\d.]+[BMD]")  # 135M, 1.7B and 3D are parts of names


class Prose:
    """The sentences of a manuscript."""

    def __init__(self, manuscript: Manuscript) -> None:
        self.manuscript, self.is_latex = manuscript, manuscript.dialect is LATEX
        self.masked = manuscript.fill(manuscript.text, _mask).replace(JOINT, _SILENT)
        self.bounds = sentence_bounds(self.masked, self.is_latex)

    def sentence_at(self, offset: int) -> str:
        after = bisect_right(self.bounds, offset)
        return self.plain(self.bounds[after - 1], self.bounds[after])

    def plain(self, start: int, stop: int) -> str:
        """A stretch of the manuscript as plain text, with its numbers put in."""
        text = self.manuscript.text[start:stop].replace(JOINT, "")
        text = _plain_latex(text) if self.is_latex else _plain_markdown(text)
        return " ".join(self.manuscript.fill(text, _printed).split())

    def typed_numbers(self, names: Iterable[str]) -> Iterator[tuple[int, str]]:
        """Each figure that did not come from the ledger, with its offset. `names` may hold digits."""
        characters = list(self.masked)
        for start, slot in self.manuscript.placed():
            if isinstance(slot, Constant):
                stop = self.manuscript.end_of(slot)
                characters[start:stop] = " " * (stop - start)
        text = "".join(characters)
        yield from typed_figures(text, self.is_latex, names)


def typed_figures(text: str, is_latex: bool, names: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each figure that may be a result, with its offset: none of a year, a citation, a length or a name.

    Args:
        text: A manuscript with its comments and code blanked.
        is_latex: Or else Markdown.
        names: Names that hold digits, such as those of models.
    """
    if front := FRONT_MATTER.match(text):
        fields = r"(?m)^(?!title:|subtitle:|description:|summary:)\S.*(?:\n[ -].*)*"
        text = re.sub(fields, _blank, front[0]) + text[front.end() :]
    spelled = [re.escape(name).replace("\\ ", r"[\s~]+") for name in names if re.search(r"[^\W\d]", name)]
    named = [rf"(?<!\w){name}(?!\w)" for name in sorted(spelled, key=len, reverse=True)]
    for pattern in (*(_LATEX_MARKUP if is_latex else _MARKDOWN_MARKUP), *named, *_NOT_RESULTS):
        text = re.sub(pattern, _blank, text, flags=re.DOTALL | re.MULTILINE)
    for match in _TYPED.finditer(text):
        if not match["name"] and not _SIZE.fullmatch(match[0]):
            yield match.start(), match[0].replace("\\", "")


def sentence_bounds(text: str, is_latex: bool) -> list[int]:
    """The offsets at which sentences, headings and items start and end, with 0 and the text's length."""
    patterns = (_LATEX_BREAK, _LATEX_HEADING) if is_latex else (_MARKDOWN_BREAK, _MARKDOWN_HEADING)
    ends = [match.end() for pattern in patterns for match in pattern.finditer(text)]
    if front := FRONT_MATTER.match(text):
        ends += [match.end() for match in re.finditer(r"\n(?:\w+:)?", front[0])]
    return sorted({0, *ends, len(text)})


def _blank(match: re.Match[str]) -> str:
    """Spaces of the same length, but for the group `keep`."""
    if "keep" not in match.groupdict():
        return " " * len(match[0])
    return (" " * (match.start("keep") - match.start()) + match["keep"]).ljust(len(match[0]))


def _mask(slot: Slot) -> str:
    match slot:
        case Figure() | PlacedTable() | End(Figure() | PlacedTable()):
            return "\f"
        case Value() | Words() | Reason() | Reference():
            return "\N{OBJECT REPLACEMENT CHARACTER}"
        case Code(text):
            return "\f" if "\n" in text else "\N{OBJECT REPLACEMENT CHARACTER}"
    return _SILENT


def _printed(slot: Slot) -> str:
    match slot:
        case Value(_, text) | Words(text) | Reason(_, text):
            return text
        case Reference(label):
            return f"[{label}]"
        case Code(text) if "\n" not in text and not text.startswith(("<!--", "\\href")):
            return re.sub(r"^`+|`+$|^\\[a-z]+\*?.(.*).$", r"\1", text)
    return ""


@cache  # a sentence is asked for once for each of its numbers
def _plain_latex(text: str) -> str:
    text = re.sub(rf"[ ~]*\\(?:begin|end|label|[a-z]*cite[a-z]*)\*?{_OPTIONAL}\{{[^}}]*\}}", "", text)
    text = re.sub(r"\\[a-zA-Z]*ref\{([^}]*)\}", r"[\1]", text)
    text = re.sub(r"\\(?:(?:sub)*section|paragraph|caption|title|item|maketitle)\b\*?", "", text)
    # A sentence may open or close only one brace of a pair, which would cut the conversion short.
    surplus = len(re.findall(r"(?<!\\)\}", text))
    return _latex_converter()("{" * surplus + text)


@cache
def _latex_converter() -> Callable[[str], str]:
    from pylatexenc.latex2text import LatexNodes2Text
    from pylatexenc.latexwalker import get_default_latex_context_db

    return partial(LatexNodes2Text().latex_to_text, latex_context=get_default_latex_context_db())


def _plain_markdown(text: str) -> str:
    text = re.sub(r"!?\[([^\]]*)\]\([^)]*\)", r"\1", text)
    text = re.sub(r"</?[a-zA-Z][^<>]*>|(?<!\\)\*+|\b_+|_+\b|\n\s*(?:[-*+>]|\d+[.)]|#+|---)\s*$", "", text)
    return re.sub(r"\\([^\w\s]|_)", r"\1", text)
