"""What the keys of all outcomes share: how they are printed, their bounds, and their groups."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import polars as pl

from earned.ledger import display
from earned.ledger.sheet import Measure, Sheet
from earned.report.scores import Scores

BY_GROUP = "/by/{field}/{group}"
IN_GROUP = ", where {field} is {group}"


@dataclass(frozen=True)
class Recorder:
    """Puts the results for one outcome on a sheet."""

    sheet: Sheet
    scores: Scores
    outcome: str

    @cached_property
    def level(self) -> Callable[[float], str]:
        """How a score is printed."""
        return self._show(display.percent, display.figure)

    @cached_property
    def change(self) -> Callable[[float], str]:
        """How a difference of scores is printed."""
        return self._show(display.points, display.change)

    def _show(
        self, as_share: Callable[[float], str], as_figure: Callable[..., str]
    ) -> Callable[[float], str]:
        """All scores of an outcome get the same decimal places, which suit its typical score."""
        if self.scores.is_share(self.outcome):
            return as_share
        sizes = self.scores.frame[self.scores.outcome(self.outcome).column].abs()
        typical = sizes.filter(sizes > 0).median()
        return partial(as_figure, places=display.places_for(typical if isinstance(typical, float) else 0))

    def record(
        self,
        table: str,
        frame: pl.DataFrame,
        measures: list[Measure],
        function: Callable[..., object],
        **facts: Any,
    ) -> None:
        """Add a frame to a table, and its measures to the ledger.

        Args:
            table: The table's name.
            frame: A result of the analysis.
            measures: Its numbers. Their keys and texts may use `{outcome}`, `{name}` and the facts.
            function: What computed the frame.
            facts: Columns to put in front, each with one value for all rows.
        """
        facts = {"outcome": self.outcome, "name": self.scores.config.outcome_name(self.outcome)} | facts
        named = frame.with_columns(pl.lit(value).alias(name) for name, value in facts.items())
        self.sheet.record(
            table,
            named.select(*facts, pl.exclude(facts)),
            measures,
            function=function,
            rows=self.scores.rows,
            settings=self.scores.settings,
        )


def with_bounds(key: str, column: str, show: Callable[[float], str], what: str) -> list[Measure]:
    """The measures of an estimate and of its interval's ends.

    Args:
        key: The estimate's key. The bounds add `/low` and `/high`.
        column: The estimate's column. The frame also has `low`, `high`, `method` and `caveat`.
        show: How the three are printed.
        what: The estimate in words, starting with "the".
    """
    ends = (
        Measure(f"{key}/{end}", end, show, f"The {word} bound for {what}.", "{method}", note="{caveat}")
        for end, word in (("low", "lower"), ("high", "upper"))
    )
    return [Measure(key, column, show, f"{display.capitalised(what)}.", "{method}"), *ends]
