"""Users' regexes, which are in the syntax of Rust's `regex` and are matched with all quotes made straight."""

import re

import polars as pl

_STRAIGHT = dict.fromkeys("\u2018\u2019\u201a\u201b\u02bc\uff07", "'") | dict.fromkeys(
    "\u201c\u201d\u201e\u201f\uff02", '"'
)
_TRANSLATION = str.maketrans(_STRAIGHT)
_QUOTE_RANGE = re.compile("[\u2018-\u201f]-[\u2018-\u201f](?=[^\\[]*\\])")
_QUOTE_ESCAPE = re.compile(r"\\(?:u|[ux]\{)(201[89a-f]|02bc|ff0[27])(?:(?<=\{....)\})?", re.IGNORECASE)


def straighten(text: str) -> str:
    """Replace the typographic quotes and apostrophes of a text by straight ones."""
    return text if text.isascii() else text.translate(_TRANSLATION)


def straighten_all(texts: pl.Series) -> pl.Series:
    """Apply `straighten` to each text."""
    return texts.str.replace_many(_STRAIGHT)


def straighten_pattern(pattern: str) -> str:
    """Rewrite a regex so that a typographic quote, typed or escaped, matches its straight form."""
    typed = _QUOTE_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), pattern)
    return straighten(_QUOTE_RANGE.sub("'\"", typed))


def pattern_fault(pattern: str) -> str | None:
    """Return why a regex does not compile, or None if it does."""
    try:
        pl.Series([""]).str.contains(pattern)
    except pl.exceptions.ComputeError as error:
        causes: list[str] = re.findall(r"error: (.*)", str(error))
        return causes[-1] if causes else str(error).splitlines()[0]
    return None
