"""The lenient reading: ordered regex rules for the replies that the strict reading cannot take."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import accumulate

import polars as pl

from earned.replies.reading.strict import without_thinking
from earned.study.patterns import straighten, straighten_all
from earned.study.rules import UNREADABLE, Rule, Rules

NO_RULE = "no_rule"
STATEMENT = r"\w\W*[:=]"
"""What marks a match as an outright statement of the verdict, such as `Status: done`."""
LONGEST_MATCH = 200
_FENCE = "\ufdd0"
_STYLED_WORD = r"(?:\$|\\\()*\\(?:text|textbf|textit|texttt|mathrm|mathbf)\{([^{}]*)\}(?:\$|\\\))*"
_MIN_COPY = 12
"""Shorter text, such as a log line `FAILED`, may just as well be the model's own."""
_SENTENCE_END = re.compile(r"\n|(?<=[.?!])\s+")


def copyable(texts: Iterable[str]) -> tuple[str, ...]:
    """The lines and sentences of a prompt or log that a reply might copy, longest first."""
    texts = list(map(straighten, texts))
    lines = [line for text in texts for line in text.splitlines()]
    sentences = [sentence for text in texts for sentence in _SENTENCE_END.split(text)]
    pieces = {piece.strip().removeprefix("- ").rstrip(".") for piece in lines + sentences}
    return tuple(sorted((piece for piece in pieces if len(piece) >= _MIN_COPY), key=lambda p: (-len(p), p)))


def own_words(reply: str, given: tuple[str, ...]) -> str:
    """A reply less its thinking and what it copied from `given`, since neither is its verdict."""
    text = straighten(without_thinking(reply))
    for piece in given:
        if piece in text:
            text = text.replace(piece, " ")
    # A copy may be cut off by the output cap.
    before, _, last = text.rstrip().rpartition("\n")
    last = last.strip().removeprefix("- ")
    return before if len(last) >= _MIN_COPY and f"\n{last}" in _as_lines(given) else text


@lru_cache(maxsize=4096)
def _as_lines(pieces: tuple[str, ...]) -> str:
    return "\n".join(["", *pieces])


def apply_rules(texts: pl.Series, rules: Rules) -> pl.DataFrame:
    """Read each text by the first rule that matches it.

    Args:
        texts: Replies, less their reasoning and what they copied.
        rules: The study's rules. Neither they nor the texts depend on the style of a quote.

    Returns:
        For each text its `label`, which is null if it is unreadable; `read_by`, the rule's name or `NO_RULE`;
        and `matched`, the text that the rule matched.
    """
    text = pl.col("text")
    for name, pattern in rules.ignore.items():
        text = text.str.replace_all(rules.expand(pattern), f" §{name}§\n")
    plain = straighten_all(texts.cast(pl.String)).str.replace_all(_STYLED_WORD, "${1}")
    pending = pl.DataFrame({"text": plain}).with_columns(text).with_row_index()
    decided = []
    for rule in rules.rules:
        matches = pending["text"].str.contains(rules.expand(rule.pattern))
        if matches.any():
            taken, pending = pending.filter(matches), pending.filter(~matches)
            decided.append(_decide(taken, rule, rules))
    none = pl.lit(None, pl.String)
    decided.append(pending.select("index", label=none, read_by=pl.lit(NO_RULE), matched=none))
    return pl.concat(decided).sort("index").drop("index")


def _decide(taken: pl.DataFrame, rule: Rule, rules: Rules) -> pl.DataFrame:
    """The result of a rule for the texts that it matches."""
    pattern, texts = rules.expand(rule.pattern), taken["text"]
    matches = texts.str.extract_all(pattern)
    first = matches.list.first()
    if rule.label is not None:
        label = pl.Series([None if rule.label == UNREADABLE else rule.label] * len(texts), dtype=pl.String)
    else:
        words = texts.str.extract_groups(pattern).struct.field("word").str.to_lowercase()
        label = words.replace_strict(rules.labels_by_word, default=None, return_dtype=pl.String)
        several = ((matches.list.len() > 1) & first.str.contains(STATEMENT)).arg_true()
        fenced = texts[several].str.replace_all(pattern, f"{_FENCE}${{word}}{_FENCE}${{0}}")
        agreed = [_agreed_label(text, rules.labels_by_word) for text in fenced]
        label = label.scatter(several, pl.Series(agreed, dtype=pl.String))
    matched = first.str.strip_chars().str.head(LONGEST_MATCH)
    return taken.select("index", label=label, read_by=pl.lit(rule.name), matched=matched)


def _agreed_label(fenced: str, labels_by_word: Mapping[str, str]) -> str | None:
    """The label that all of a text's statements give, or None: of two that differ, either may be a quotation.

    What lies deeper in a JSON value, such as the status of one claim, is no statement of its own. If all
    matches do, the first decides.
    """
    parts = fenced.split(_FENCE)
    words = parts[1::2]
    depths = accumulate(sum(map(text.count, "{[")) - sum(map(text.count, "}]")) for text in parts[:-1:2])
    stated = [word for word, depth in zip(words, depths, strict=True) if depth <= 1] or words[:1]
    labels = {labels_by_word.get(word.lower()) for word in stated}
    return labels.pop() if len(labels) == 1 else None
