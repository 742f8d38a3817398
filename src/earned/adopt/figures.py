"""The typed figures of a draft: their values, and what the signs around them say they are."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from earned.adopt.draft import Draft, overwritten
from earned.adopt.meanings import Meaning
from earned.publish.prose import typed_figures
from earned.publish.syntax import Span

Role = Literal["estimate", "low", "high", "spread", "p", "level"]
_THIN = r"(?:\{,\}|\\,|[,\u202f\u2009])"
_FIGURE = re.compile(
    rf"(?P<digits>(?:\d{{1,3}}(?:{_THIN}\d{{3}})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)"
    r"(?:[eE](?P<power>[-\u2212]\d\d?)\b"
    r"|[ $]*(?:\\times|\\cdot|\u00d7)[ $]*10\^\{?(?P<tens>[-\u2212]\d\d?)\}?)?"
    r"(?P<percent>\\?%)?"
)
_GAP = r"(?:[\s~${}*_]|\\[,;! ]|\\(?:text(?!less)\w*|math\w*|emph|underline|\w+size|small|tiny)\b)*+"
_SIGN = re.compile(r"(?<![\d%)\]}-])(?<![^\W\d])(?:\$[-+]\$|[-+\u2212])\Z")
_RELATION = re.compile(rf"(<|>|\u2264|\\leq?\b|\\textless(?:\{{\}})?){_GAP}\Z")
_P_VALUE = re.compile(
    rf"(?i)(?<![a-z\\])p(?:[-\s$]*values?|_\{{?\\?\w+\{{?\w*\}}*)?{_GAP}(?:=|[<>]|\u2264|\\leq?\b|\\textless(?:\{{\}})?|\u2248|\\approx|of|is|was){_GAP}\Z"
)
_SPREAD = re.compile(rf"(?:±|\\pm|\+/-|\b(?:SE|s\.e\.|standard error)(?: of)?{_GAP}=?){_GAP}\Z")
_LEVEL = re.compile(rf"(?i){_GAP}(?:\w+\s+){{0,2}}(?:CIs?\b|confidence|credible|intervals?\b|level\b)")
_RANGE = re.compile(rf"{_GAP}(?:\\?%)?{_GAP}(?:to|and|[,;]|-+|\u2013|\u2014){_GAP}")
_OPENS = re.compile(
    rf"(?i)(?:[(\[&|]|\b(?:CI|intervals?)\b{_GAP}(?::|=|,|of|is|was|(?:\w+ )?from|between)?){_GAP}\Z"
)
_CLOSES = re.compile(rf"{_GAP}(?:\\?%|points|pp)?{_GAP}(?:[)\];,.&|]|\\\\)")
_ASIDE = re.compile(rf"{_GAP}(?:\\?%)?{_GAP}\({_GAP}")
_SHUT = re.compile(rf"{_GAP}\)")
_MACRO = re.compile(r"\\(?![dt]?frac)[A-Za-z]+\{\Z")
_PERCENT = re.compile(rf"{_GAP}(?:\\?%|per ?cent\b)")
_POINTS = re.compile(rf"{_GAP}-?(?:(?:percentage|absolute|accuracy)[\s~-]+)?(?:points?|pts?|pp|p\.p\.)(?!\w)")
_UNIT = re.compile(r"(?:x|pp|pts?)?(?![^\W_])")
_BEFORE = 60


@dataclass(frozen=True)
class Typed:
    """One typed figure."""

    span: Span
    """With its sign, and with a percent sign that touches it."""
    text: str
    """As it prints."""
    value: float
    places: int
    unit: Literal["percent", "points", ""]
    relation: str
    """`<` or `>` if it is given as a bound."""
    role: Role = "estimate"
    of: int | None = None
    """For a bound or a spread, the offset of the estimate that it follows."""
    key: str | None = None
    """Set if it is not typed after all, but a `\\val`, which informs the figures around it."""
    scale: float = 1
    """What that multiplies its key's value by."""

    @property
    def is_signed(self) -> bool:
        return self.text[0] in "+-\u2212"

    @property
    def digits(self) -> int:
        """How many are significant, and so how rarely it equals a value by chance."""
        return len(re.sub(r"[eE\\\u00d7].*|\D", "", self.text).lstrip("0")) or 1


def find_figures(draft: Draft, names: Sequence[Span], meanings: Mapping[str, Meaning]) -> list[Typed]:
    """The figures of a draft that may be results, in order.

    Args:
        draft: The manuscript.
        names: Where it names models and the like, whose digits are no figures.
        meanings: By key, for the numbers that are bound already.
    """
    bound, done = list(draft.bound()), 0
    marks = [(span, re.sub(r"\d", "x", draft.prose[slice(*span)])) for span in names]
    marks += [(Span(span.stop - 1, span.stop), "}") for span, *_ in bound]  # a dash after one is no sign
    text, found = overwritten(draft.prose, marks), []
    for offset, token in typed_figures(text, draft.is_latex, ()):
        # A run such as `53.6,58.9` is one token and two figures.
        for figure in _FIGURE.finditer(text, max(offset, done), offset + len(token) + _BEFORE):
            if figure.start() >= offset + len(token):
                break
            done = figure.end()
            if _UNIT.match(text, done) and not re.search(r"\.\d+\.\d", token):
                found.append(_typed(text, figure))
    for at in range(len(found) - 1, 0, -1):  # the unit in "5.1 and 7.2 points" is that of both
        first, second = found[at - 1 : at + 1]
        if first.places == second.places and _RANGE.fullmatch(text, first.span.stop, second.span.start):
            found[at - 1] = replace(first, unit=first.unit or second.unit)
    for span, key, options in bound:
        meaning = meanings.get(key)
        scale = 100 if meaning and meaning.is_share and "fraction" not in options else 1
        scale *= -1 if "negate" in options else 1
        value = meaning.value * scale if meaning else math.nan
        role = "level" if key == "settings/confidence" else _role(text, span.start)
        places = 0 if meaning and meaning.is_count else 3
        found.append(Typed(span, f"{value:.3f}", value, places, "", "", role, key=key, scale=scale))
    return _with_intervals(text, sorted(found, key=lambda each: each.span))


def _role(text: str, start: int) -> Role:
    before = text[max(0, start - _BEFORE) : start]
    return "p" if _P_VALUE.search(before) else "spread" if _SPREAD.search(before) else "estimate"


def _typed(text: str, figure: re.Match[str]) -> Typed:
    start, stop = figure.span()
    sign = _SIGN.search(text, max(0, start - 3), start)
    start = sign.start() if sign else start
    before = text[max(0, start - _BEFORE) : start]
    digits = re.sub(_THIN, "", figure["digits"])
    power = int((figure["power"] or figure["tens"] or "0").replace("\u2212", "-"))
    value = float(f"{digits}e{power}") * (-1 if sign and "+" not in sign[0] else 1)
    is_percent = bool(figure["percent"] or _PERCENT.match(text, stop))
    bound = _RELATION.search(before)
    return Typed(
        Span(start, stop),
        text[start:stop].replace("$-$", "\u2212").replace("{,}", ",").replace("\\%", "%").replace("$", ""),
        value,
        len(digits.partition(".")[2]) - power,
        "points" if _POINTS.match(text, stop) else "percent" if is_percent else "",
        "" if not bound else ">" if bound[1] == ">" else "<",
        "level" if is_percent and value >= 80 and _LEVEL.match(text, stop) else _role(text, start),
    )


def _with_intervals(text: str, figures: list[Typed]) -> list[Typed]:
    """Mark the two ends in `5 (4 to 6)` or `95% CI 4-6`, and tie them and each spread to their estimate."""
    estimate: Typed | None = None
    for at, first in enumerate(figures):
        first, second = figures[at], figures[at + 1] if at + 1 < len(figures) else None
        start = first.span.start
        between = text[estimate.span.stop : start] if estimate else "\n\n"
        is_near = len(between.split()) < 20 and not re.search(r"\n\s*\n|[.!?]\s+[A-Z]|\\\\|\|\s*\n", between)
        of = estimate.span.start if estimate and is_near else None
        is_aside = estimate and (estimate.places or estimate.unit) and first.places and not first.is_signed
        if first.role == "spread" or (
            is_aside and _ASIDE.fullmatch(between) and _SHUT.match(text, first.span.stop)
        ):
            figures[at] = replace(first, role="spread", of=of)
        elif first.role != "estimate":
            continue
        elif (second and _MACRO.search(between) and text[first.span.stop : second.span.start] == "}{") or (
            second
            and _RANGE.fullmatch(text, first.span.stop, second.span.start)
            and (opening := _OPENS.search(text, max(0, start - _BEFORE), start))
            and (opening[0][0].isalpha() or _CLOSES.match(text, second.span.stop))
            and (opening[0][0].isalpha() or "and" not in text[first.span.stop : second.span.start])
        ):
            figures[at : at + 2] = replace(first, role="low", of=of), replace(second, role="high", of=of)
        else:
            estimate = first
    return figures
