"""The columns that the config adds to the decisions. Their prefixes keep a user's names from clashing."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # parsing needs these names, and no config
    from earned.study.outcomes import OutcomeSettings

READ, UNREADABLE, MISSING = "read", "unreadable", "missing"
"""How a row came by its score: from what it holds, as 0 since no answer could be read, or not at all."""


def field_column(field: str) -> str:
    """A field of the raw row, as text. It is null where the row lacks it, and empty where it is null."""
    return f"field.{field}"


def score_column(outcome: str) -> str:
    """An outcome's score. It is null where it is missing and the config gives no value for that."""
    return f"score.{outcome}"


def status_column(outcome: str) -> str:
    """`READ`, `UNREADABLE` or `MISSING`."""
    return f"status.{outcome}"


def answer_column(outcome: str) -> str:
    """The text that an outcome's extractor matched."""
    return f"answer.{outcome}"


def shown_columns(name: str, outcome: "OutcomeSettings") -> dict[str, str]:
    """The columns that show how a row came by its score, under the names that a reader sees."""
    shown = {"score": score_column(name)}
    if outcome.missing is not None:
        shown["status"] = status_column(name)
    if outcome.extract or outcome.equals:
        shown["answer"] = answer_column(name)
    elif outcome.field and (outcome.is_ or (outcome.floor, outcome.cap) != (None, None)):
        shown["value"] = field_column(outcome.field)
    return shown | ({"gold": field_column(outcome.equals)} if outcome.equals else {})
