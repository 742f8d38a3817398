"""Scoring rows: each outcome of the config becomes a score and a status."""

import math
from collections.abc import Mapping

import polars as pl

from earned.errors import UserError
from earned.ledger import display
from earned.scoring import answers
from earned.scoring.columns import (
    MISSING,
    READ,
    UNREADABLE,
    answer_column,
    field_column,
    score_column,
    status_column,
)
from earned.study.outcomes import OutcomeSettings
from earned.study.records import CUT_OFF

STATUS = pl.Enum([READ, UNREADABLE, MISSING])
_NO_NUMBER = ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "\N{EN DASH}", "\N{EM DASH}"]
_TRUTH = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_LONGEST_ANSWER = 200
"""Characters of a matched answer that are kept for the audit trail. All of it is compared."""


def score_rows(rows: pl.DataFrame, outcomes: Mapping[str, OutcomeSettings]) -> list[pl.Series]:
    """Score every row on every outcome.

    Args:
        rows: Parsed rows, with `file`, `line`, `reply`, the `field.<name>` columns that the outcomes read,
            and `label` if one of them reads labels.
        outcomes: The config's outcomes by name.

    Returns:
        For each outcome its score and its status, and the matched text where it has a gold or an extractor.

    Raises:
        UserError: At the first row whose score is no number, or lies outside its range.
    """
    return [column for name, outcome in outcomes.items() for column in _score(rows, name, outcome)]


def _score(rows: pl.DataFrame, name: str, outcome: OutcomeSettings) -> list[pl.Series]:
    text = _filled(rows[field_column(outcome.field)]) if outcome.field else rows["reply"]
    is_missing, answer = text.is_null(), text
    if outcome.label:
        answer = rows["label"]
        found = answer.is_in(outcome.label)
    elif not outcome.is_binary:
        answer = found = _numbers(rows, text, name)
        is_missing = found.is_null()
    elif outcome.equals:
        gold = _filled(rows[field_column(outcome.equals)])
        answer, is_missing = _extract(rows, text, outcome), is_missing | gold.is_null()
        found = answers.same_answers(answer, gold, outcome.as_ or answers.default_kind(outcome.extract))
    else:
        answer = _extract(rows, text, outcome) if outcome.extract or not outcome.field else text
        found = answer.str.to_lowercase().is_in([value.strip().lower() for value in outcome.is_])

    score = pl.when(is_missing).then(outcome.missing).otherwise(found.cast(pl.Float64).fill_null(0))
    status = pl.when(is_missing).then(pl.lit(MISSING)).when(answer.is_null()).then(pl.lit(UNREADABLE))
    scored = pl.select(
        score.clip(*_limits(outcome)).alias(score_column(name)),
        status.otherwise(pl.lit(READ)).cast(STATUS).alias(status_column(name)),
    )
    _check_range(rows, scored[score_column(name)], name, outcome)
    is_matched = outcome.extract or outcome.equals
    matched = [answer.str.head(_LONGEST_ANSWER).alias(answer_column(name))] if is_matched else []
    return [*scored, *matched]


def _extract(rows: pl.DataFrame, text: pl.Series, outcome: OutcomeSettings) -> pl.Series:
    is_of_reply = not outcome.field and "finish_reason" in rows.columns
    cut_off = rows["finish_reason"].is_in(CUT_OFF) if is_of_reply else None
    return answers.extract_answers(text, outcome.extract, cut_off)


def _filled(field: pl.Series) -> pl.Series:
    return field.replace("", None)


def _limits(outcome: OutcomeSettings) -> tuple[float, float]:
    return (
        -math.inf if outcome.floor is None else outcome.floor,
        math.inf if outcome.cap is None else outcome.cap,
    )


def _numbers(rows: pl.DataFrame, text: pl.Series, name: str) -> pl.Series:
    """Numbers and truth values as floats, with null for the usual ways of writing that there is none."""
    plain = text.str.to_lowercase().str.replace("\N{MINUS SIGN}", "-").replace(_TRUTH)
    is_given = ~plain.is_in(_NO_NUMBER).fill_null(True)
    numbers = pl.select(pl.when(is_given).then(plain.cast(pl.Float64, strict=False))).to_series()
    for at in (is_given & ~numbers.is_finite().fill_null(False)).arg_true().head(1):
        problem = f"the outcome {name} finds {display.short(text[at], 60)!r}, which is no finite number"
        mend = (
            "Write a score as 0.5, true or N/A. If the field holds words, list those that score 1 with `is`."
        )
        raise UserError(problem, file=rows["file"][at], line=rows["line"][at], mend=mend)
    return numbers


def _check_range(rows: pl.DataFrame, scores: pl.Series, name: str, outcome: OutcomeSettings) -> None:
    low, high = outcome.bounds or (-math.inf, math.inf)
    for at in (~scores.is_between(low, high)).arg_true().head(1):
        problem = f"the outcome {name} is {scores[at]:.12g}, outside its range of {low:g} to {high:g}"
        mend = "Widen its `range`, or give it a `floor` or a `cap`."
        raise UserError(problem, file=rows["file"][at], line=rows["line"][at], mend=mend)
