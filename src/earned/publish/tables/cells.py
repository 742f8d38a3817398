"""Cells that several tables share."""

from earned.ledger.numbers import key_of, slug
from earned.publish.results import Results
from earned.publish.table import ABSENT, Cell, Val


def key(*parts: str) -> str:
    return key_of(*parts)


def pair(arm_a: str, arm_b: str) -> str:
    return f"{slug(arm_a)}-{slug(arm_b)}"


def value(results: Results, name: str) -> str | Val:
    """A number, or a dash where the study has no such cell."""
    return Val(name) if name in results.ledger else ABSENT


def ratio(results: Results, some: str, total: str) -> Cell:
    return (
        (Val(some), "/", Val(total))
        if some in results.ledger and results.ledger[some].value is not None
        else value(results, some)
    )


def interval(results: Results, name: str) -> Cell:
    """An estimate with its bounds."""
    low = results.ledger.get(f"{name}/low")
    if low is None or low.value is None:
        return value(results, name)
    return Val(name), " (", Val(f"{name}/low"), " to ", Val(f"{name}/high"), ")"
