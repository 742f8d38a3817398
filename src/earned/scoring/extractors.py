"""Finding the answer in a text: by a user's regex, or as a choice letter, a number or a boxed expression."""

from collections.abc import Callable, Iterable
from functools import partial

import polars as pl

_START, _GROUP, _END = "\ufdd0", "\ufdd1", "\ufdd2"
"""Code points that Unicode keeps for a program's own use. They fence the matches in a text."""


def last_match(texts: pl.Series, pattern: str) -> pl.Series:
    """Return the trimmed text of each text's last match of a regex, or null if there is none or it is empty.

    With groups in the pattern, the text is that of the first group that captured any.
    """
    # Polars reports the groups of the first match only, so every match is fenced and the last fence is read.
    pattern = f"(?:){pattern}"
    groups = len(pl.Series([""]).str.extract_groups(f"(){pattern}").struct.fields) - 1
    captured = _GROUP.join(f"${{{group}}}" for group in range(min(groups, 1), groups + 1))
    fenced = texts.str.replace_all(pattern, f"{_START}{captured}{_END}")
    last = fenced.str.extract(f"{_START}([^{_START}]*){_END}[^{_START}]*\\z")
    return trimmed(last.str.extract(f"[^{_GROUP}]+", 0))


def trimmed(texts: pl.Series) -> pl.Series:
    """Return the texts without the white space at their ends, and null for one that is then empty."""
    return texts.str.strip_chars().replace("", None)


def _first_found(texts: pl.Series, patterns: Iterable[str]) -> pl.Series:
    """For each text, the last match of the first pattern that it matches."""
    found = texts.clear(len(texts))
    for pattern in patterns:
        pending = (found.is_null() & texts.is_not_null()).arg_true()
        found = found.scatter(pending, last_match(texts[pending], pattern))
    return found


def _balanced(depth: int) -> str:
    """A regex for LaTeX whose braces pair up, nested at most `depth` deep."""
    return rf"(?:[^{{}}\\]|\\(?s:.)|\{{{_balanced(depth - 1)}\}})*" if depth else r"[^{}]*"


_BOXED = rf"\\(?:boxed|fbox)(?:\s*\{{({_balanced(8)})\}}| +([^\s${{}}]*[^\s${{}}.,]))"
_DECORATION = r"""(?:[\s*_`"'$:=]|\\[(\[]|\\(?:boxed|text|textbf|mathrm|mathbf)\s*\{)*"""
_ANNOUNCEMENT = (
    r"(?i:\b(?:answer|(?:correct|best|right) (?:option|choice))(?: to (?:the|this) (?:question|problem))?"
    r"""[*_"']*(?:,? (?:therefore|then),?)?(?: (?:is|would be|should be|must be)\b| ?[:=>\n])|\\boxed\s*\{)"""
)

_WHOLE = r"(?:[0-9]{1,3}(?:(?:,|\{,\}|,\\!|\\,|[\u00a0\u2009\u202f])[0-9]{3})+(?-u:\b)|[0-9]+)"
_DECIMAL = rf"(?:{_WHOLE}(?:\.[0-9]+)?|(?-u:\B)\.[0-9]+)"
_EXPONENT = r"[-+]?[0-9]{1,3}(?-u:\b)"
_POWER = rf"(?:[eE]{_EXPONENT}|\s*(?:\\times|\\cdot|[\u00d7x*])\s*10\^(?:\{{{_EXPONENT}\}}|{_EXPONENT}))"
NUMBER = (
    r"(?:(?-u:\B)[-\u2212](?:\\?\p{Sc})?)?"
    rf"(?:[0-9]*\\[dt]?frac(?:\{{-?{_DECIMAL}\}}\{{{_DECIMAL}\}}|[0-9]{{2}})|[0-9]+ [0-9]/[0-9]+"
    rf"|{_DECIMAL}(?:/{_DECIMAL}|{_POWER})?)"
)
"""A number as people write it. A hyphen after a word or a digit, as in `16-3`, is no sign."""

_WORKING = r"(?:[-+*/x\u00d7\u00f7^().,0-9$ ]+= *)*"
_HEDGE = r"(?:(?:about|approximately|exactly) )?"
_STATED_NUMBER = (
    rf"(?:{_ANNOUNCEMENT}|(?m:^)A:){_DECORATION}{_HEDGE}{_WORKING}(?:\\?\p{{Sc}} ?)?({NUMBER})"
    rf"|#### *\p{{Sc}}?({NUMBER})[ .]*(?mR:$)"
)
_OPENING_NUMBER = rf"\A{_DECORATION}({NUMBER})[*$. ]*(?mR:$)"

# A bare "A" or "I" before a word is the article or the pronoun, unless that word gives a reason.
_LETTER = (
    r"(?:[(\[][*]*([A-Za-z])[*]*[)\]]|([B-HJ-Z])(?:[^\w'-]|_|\z)"
    r"""|([AI])(?: *(?:[^\w '-]|_|\z)| - | (?:because|since|as|or|and)\b)|([a-z])(?:\)|[.*_$}"]* *(?mR:$)))"""
)
_OPTION = r"(?:(?i:option|choice|letter) )?"
_MENTION = r"(?:(?i:option|choice) \(?([A-Z])\b\)?|\(([A-Z])\))"
_PICKS = r"(?:\A|[.,;:\n]\s*|\b[Ss]o )(?:I|[Ww]e)(?:'d|'ll| would| will)? (?:pick|choose|select|go with)\b"
_STATED_CHOICES = (
    rf"{_ANNOUNCEMENT}{_DECORATION}{_OPTION}{_DECORATION}{_LETTER}",
    r"(?:(?i:option|choice) \(?([A-Z])\)?|\(([A-Z])\)|\b([A-Z]))[*]* is (?:the )?(?:correct|right|best)\b",
    rf"\A{_DECORATION}{_OPTION}(?:\(([A-Za-z])\)|([A-Z])[*]*(?:[):\r\n]|\.[\s*]| - )|([A-Za-z])\W*\z)",
)
_CLOSING_CHOICES = (
    r"\n[*_ ]*\(?([A-Z])\)?[*_.\s]*\z",
    rf"(?i:\b(?:is|it's|be|so|thus|therefore|hence),?) [*]*{_MENTION}[^.?\n()]{{0,40}}[.!][*\s]*\z",
)
_PICKED = rf"{_PICKS}{_DECORATION}{_OPTION}{_LETTER}"
_REJECTED = r"(?:isn't|(?:is|seems|would be|might be) (?:not|wrong|incorrect|false|unlikely))\b"
_DISCUSSED = (
    rf"\A{_DECORATION}{_MENTION}[*]* (?:says|states|is an?)\b|{_MENTION}[*]* {_REJECTED}"
    rf"|(?:\bnot|n't)(?: \w+)? [*]*{_MENTION}"
)
_LISTED = r"(?mR)^[-* ]*\(?A[).].*\s+[-* ]*\(?B[).].*(?:\s+[-* ]*\(?[C-Z][).].*)*"
_UNDECIDED = r"(?:\([A-Z]\)|\b[A-Z])(?:, \(?[A-Z]\)?)*,?(?: or | and |/)(?:\([A-Z]\)|[B-HJ-Z]\b)"


def boxed(texts: pl.Series) -> pl.Series:
    r"""Return what the last `\boxed{...}` or `\fbox{...}` of each text holds."""
    return last_match(texts, _BOXED)


def number(texts: pl.Series) -> pl.Series:
    """Return the last number that each text announces as its answer, or else its last number, as written."""
    return _first_found(texts, (_STATED_NUMBER, NUMBER))


def choice(texts: pl.Series) -> pl.Series:
    """Return the letter that each text chooses, in upper case.

    That is the last letter announced as the answer; else one called correct; else the letter that opens the
    text, stands alone on its last line, concludes its last sentence or is picked; else the only one that a
    finished text mentions. A rejected option, a list of the options and "A or B" choose nothing.
    """
    options = _open_options(texts)
    rest = options.str.replace(r"(?s)\A.*answer is", "")
    letters = rest.str.extract_all(_MENTION).list.eval(pl.element().str.strip_suffix(")").str.tail(1))
    is_sure = (letters.list.n_unique() == 1) & texts.str.contains(r"[.!*]\s*\z")
    only = letters.list.first().set(~is_sure.fill_null(False), None)
    chosen = _first_found(options, (*_STATED_CHOICES, *_CLOSING_CHOICES, _PICKED))
    return chosen.str.to_uppercase().fill_null(only)


def _open_options(texts: pl.Series) -> pl.Series:
    """The texts without the letters that they only list, weigh or reject."""
    return texts.str.replace_all(f"{_LISTED}|{_UNDECIDED}|{_DISCUSSED}", " ? ")


def _stated_choice(texts: pl.Series) -> pl.Series:
    return _first_found(_open_options(texts), (*_STATED_CHOICES, _PICKED)).str.to_uppercase()


EXTRACTORS: dict[str, Callable[[pl.Series], pl.Series]] = {"choice": choice, "number": number, "boxed": boxed}
WHEN_CUT_OFF: dict[str, Callable[[pl.Series], pl.Series]] = {
    "choice": _stated_choice,
    "number": partial(_first_found, patterns=(_STATED_NUMBER, _OPENING_NUMBER)),
}
"""For a reply that the output cap ended. What happens to stand last in it is no answer."""
