"""An outcome from a gold answer: the answer that each reply gives, and whether it equals the gold."""

from collections.abc import Callable
from string import ascii_uppercase

import msgspec
import polars as pl

from earned.scoring import extractors
from earned.scoring.normal_forms import math_form, number_form
from earned.scoring.reasoning import without_reasoning
from earned.study.patterns import pattern_fault, straighten_all, straighten_pattern


def extract_answers(replies: pl.Series, extract: str | None, cut_off: pl.Series | None = None) -> pl.Series:
    """Find the answer in each reply, with its reasoning set aside and its quotes made straight.

    Args:
        replies: The replies as they were stored.
        extract: `choice`, `number` or `boxed`; or a regex, whose last match gives its first group, or its
            whole text if it has no group; or None for the whole reply.
        cut_off: Whether the output cap ended each reply. If so, what stands last in it is no answer.

    Returns:
        The trimmed answers, with null where a reply is missing or gives none.
    """
    texts = straighten_all(without_reasoning(replies.cast(pl.String)))
    if extract is None:
        return extractors.trimmed(texts)
    if extract in extractors.EXTRACTORS:
        found = extractors.EXTRACTORS[extract](texts)
        if cut_off is not None and extract in extractors.WHEN_CUT_OFF and cut_off.any():
            found.scatter(cut_off.arg_true(), extractors.WHEN_CUT_OFF[extract](texts.filter(cut_off)))
        return found
    return extractors.last_match(texts, straighten_pattern(extract))


def same_answers(answers: pl.Series, golds: pl.Series, kind: str) -> pl.Series:
    """Say whether each answer equals its gold.

    Args:
        answers: The result of `extract_answers`.
        golds: Each answer's gold as text. The JSON text of a list accepts any of its members.
        kind: How both are normalised first: `text`, `number`, `choice` or `math`.

    Returns:
        Booleans with no nulls: a missing answer or gold equals nothing.
    """
    pairs = pl.DataFrame({"answer": answers.cast(pl.String), "gold": golds.cast(pl.String)})
    given = pairs.select(pl.col("answer").unique()).drop_nulls()
    given = given.with_columns(form=_normalise(given["answer"], kind))
    spellings = [
        (gold, text) for gold in pairs["gold"].unique().drop_nulls() for text in _accepted(gold, kind)
    ]
    accepted = pl.DataFrame(spellings, {"gold": pl.String, "text": pl.String}, orient="row")
    accepted = accepted.select("gold", form=_normalise(accepted["text"], kind), same=True).unique()
    formed = pairs.join(given, on="answer", how="left", maintain_order="left")
    return formed.join(accepted, on=["gold", "form"], how="left", maintain_order="left")["same"].fill_null(
        False
    )


def default_kind(extract: str | None) -> str:
    """Return the kind of comparison that suits an extractor, for an outcome that names none."""
    return {"choice": "choice", "number": "number", "boxed": "math"}.get(extract or "", "text")


def check_extractor(extract: str | None) -> None:
    """Raise ValueError with the cause if `extract` is neither a shipped extractor nor a valid regex."""
    if extract is None or extract in extractors.EXTRACTORS:
        return
    if fault := pattern_fault(straighten_pattern(extract)):
        raise ValueError(f"the pattern is not valid in the syntax of Rust's `regex` ({fault})")
    if not extract or (extract.isascii() and extract.isalpha()):
        raise ValueError(
            f"{extract!r} is none of the extractors {', '.join(extractors.EXTRACTORS)};"
            f" to match that very word, write it as a group: '({extract})'"
        )


def _accepted(gold: str, kind: str) -> list[str]:
    """The texts that a gold accepts: itself, or the members of a list, and what a JSON number stands for."""
    texts = [gold.strip()]
    if texts[0].startswith("["):
        # As text or as math, [0, 1] is one answer, such as an interval.
        of_numbers = kind in ("number", "choice")
        try:
            members = msgspec.json.decode(gold, type=list[str | int | float] if of_numbers else list[str])
        except msgspec.DecodeError:
            members = []
        texts = [*map(str, members)] if members and of_numbers else [*texts, *members]
    texts += [text[:-2] for text in texts if text.endswith(".0") and text[:-2].removeprefix("-").isdecimal()]
    if kind == "choice":
        texts += [_LETTERS_BY_INDEX[text] for text in texts if text in _LETTERS_BY_INDEX]
    return texts


_LETTERS_BY_INDEX = {str(index): letter for index, letter in enumerate(ascii_uppercase)}


def _normalise(texts: pl.Series, kind: str) -> pl.Series:
    """Each text's normal form. A text that is not of the kind stays as it is."""
    texts = straighten_all(texts).str.strip_chars()
    if kind == "text":
        return texts
    texts = extractors.boxed(texts).fill_null(texts.str.replace(r"(?s)\A.*####\s*", ""))
    if kind == "choice":
        return extractors.choice(texts).fill_null(texts)
    if kind == "math":
        texts = _each(math_form, texts)
        numbers = texts.str.extract(rf"\A{extractors.NUMBER}\z", 0)
    else:
        only_one = texts.str.count_matches(extractors.NUMBER) == 1
        numbers = texts.str.extract(extractors.NUMBER, 0).set(~only_one, None)
    return _each(number_form, numbers).fill_null(texts)


def _each(function: Callable[[str], str], texts: pl.Series) -> pl.Series:
    return pl.Series([text and function(text) for text in texts], dtype=pl.String)
