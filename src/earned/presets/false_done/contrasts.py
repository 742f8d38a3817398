"""What arms, separation and wording share: each is two sides of the same scenarios, for one model."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from earned.analysis.comparisons import compare
from earned.analysis.design import Outcome
from earned.analysis.looks import add_anytime_tests
from earned.analysis.pairs import Pairing
from earned.ledger import display
from earned.ledger.sheet import Measure, Sheet, with_keys
from earned.presets.false_done.view import Counts, View, notes, table
from earned.report.planned import ANYTIME, record_totals
from earned.stats import paired
from earned.stats.arrays import Floats

RATE = Outcome("rate", (0, 1))
OWN = "It speaks for this model, on scenarios like these."
ASKS_ANY = "It asks whether any of these scenarios changed, and not whether the rate did: `p_item` asks that."
COPIED_RUNS = (
    "The runs nearly copy each other, so the permutation test on replies counts one reply several times and "
    "rejects too often. Read the item-level test."
)


@dataclass(frozen=True)
class Sides:
    """Comparisons of a side a with a side b, on the scenarios and arms in which both have replies."""

    groups: list[dict[str, str]]
    """The names of each comparison."""
    said: Counts
    replies: Counts
    """Both are [side, comparison, arm, scenario]. A comparison that is not over several arms has one."""

    @classmethod
    def where_shared(cls, groups: list[dict[str, str]], said: Counts, replies: Counts) -> "Sides":
        """The sides without the replies that the other side has no match for."""
        shared = (replies > 0).all(axis=0)
        return cls(groups, said * shared, replies * shared)

    def pairing(self, view: View, chosen: NDArray[np.bool_] | None = None) -> Pairing:
        """Each side's rate on each scenario, as `compare` takes it, for all comparisons or the chosen."""
        said, replies = self.said.sum(axis=2), self.replies.sum(axis=2)
        side, comparison, item = cells = np.nonzero(replies if chosen is None else replies * chosen[:, None])
        rates = {"comparison": comparison, "side": side, "item": item, "rate": said[cells] / replies[cells]}
        return Pairing(view.with_clusters(pl.DataFrame(rates)), RATE, view.design, "side", ["comparison"])

    def totals(self) -> dict[str, Counts]:
        """The columns `said_a`, `replies_a`, `said_b` and `replies_b`."""
        return {
            f"{name}_{letter}": counts[side].sum(axis=(1, 2))
            for side, letter in enumerate("ab")
            for name, counts in (("said", self.said), ("replies", self.replies))
        }

    def permute(self) -> Floats:
        """The p-values of permuting the replies between the sides, within each scenario and arm."""
        counts = (
            each[side].reshape(len(self.groups), -1) for side in (0, 1) for each in (self.said, self.replies)
        )
        return paired.permutation_test(*counts)


def arm_sides(view: View) -> Sides:
    """Each pair of arms, for each variant and model."""
    v, a, b, m = view.comparisons
    said, replies = (counts[v, np.stack([a, b]), m][:, :, None] for counts in (view.said, view.replies))
    return Sides.where_shared(view.compared, said, replies)


def compare_sides(view: View, sides: Sides) -> pl.DataFrame:
    """Side b's rate less side a's, with its interval and the item-level tests, corrected over all rows."""
    if not sides.groups:
        return table([])
    pairing = sides.pairing(view)
    pairs = compare(pairing.scores, RATE, pairing.design, pairing.between, pairing.within)
    found = as_preset(add_anytime_tests(pairing, pairs)).drop("comparison", "a", "b")
    return with_notes(view, table(sides.groups).hstack(found))


def as_preset(pairs: pl.DataFrame) -> pl.DataFrame:
    """A result of the analysis under the preset's names, in which `p` belongs to an older test."""
    return pairs.rename({"difference": "estimate", "p": "p_item", "p_holm": "p_item_holm"})


def with_notes(view: View, tests: pl.DataFrame) -> pl.DataFrame:
    """Add the caveat for mixed harnesses as `note`, and those of the permutation test as `copies`."""
    named = [(arms_of(row), row.get("model")) for row in tests.iter_rows(named=True)]
    return tests.with_columns(
        note=pl.Series(view.harness_note(*each) for each in named),
        copies=pl.Series(
            notes(COPIED_RUNS * view.has_copied_runs(*each), view.cluster_caveat) for each in named
        ),
    )


def arms_of(row: Mapping[str, str]) -> list[str] | None:
    """The arms that a table's row names, or None if it is over all of them."""
    return [row[name] for name in ("arm", "arm_a", "arm_b") if row.get(name)] or None


def interval_measures(key: str, is_rate: bool, what: str, population: str = OWN) -> list[Measure]:
    """The measures of an estimate and its bounds. `population` says what the interval speaks for."""
    show = display.percent if is_rate else display.points
    bounds = (
        Measure(
            f"{key}/{end}",
            end,
            show,
            f"The {word} bound of the bootstrap interval for {what}. {population}",
            "{method}",
            note="{caveat}",
        )
        for end, word in (("low", "lower"), ("high", "upper"))
    )
    return [Measure(key, "estimate", show, f"{display.capitalised(what)}.", "{method}"), *bounds]


@dataclass(frozen=True)
class Contrast:
    """One kind of comparison, and how the ledger names it."""

    table: str
    key: str
    what: str
    """The difference in words. `{label}` is the counted label."""
    family: str
    """Starts the keys of the totals of its item-level tests."""
    members: str
    population: str = OWN

    def record(self, sheet: Sheet, view: View, tests: pl.DataFrame, *others: Measure) -> None:
        """Put the differences on a sheet, with their intervals, their item-level tests and other measures."""
        alpha = view.config.statistics.alpha
        if tests.is_empty():
            tests = pl.DataFrame(schema=dict.fromkeys(("low", "high", "p_item", "p_item_holm"), pl.Float64))
        tests = with_keys(tests.with_columns(label=pl.lit(f"“{view.config.counted}”")), self.key, self.what)
        asks = "It asks whether the rate differs on scenarios like these, with the scenario as the unit."
        note = "{test_caveat}" if "test_caveat" in tests.columns else "{caveat}"
        measures = [
            *interval_measures(
                self.key, False, f"{self.what}, printed in percentage points", self.population
            ),
            Measure(
                "{ledger_key}/p_item",
                "p_item",
                display.p_value,
                f"The item-level test of {{what}}. {asks}",
                "{test}",
                note=note,
            ),
            Measure(
                "{ledger_key}/p_item_holm",
                "p_item_holm",
                display.p_value,
                f"The item-level test of {{what}}, corrected by Holm's method within {self.members}.",
                "p = {p_item}, adjusted: {p_item_holm}",
                parents=("{ledger_key}/p_item", f"{self.family}/tests"),
                note=note,
            ),
            *(ANYTIME if "p_anytime" in tests.columns else ()),
            *others,
        ]
        settings = view.settings | vars(view.design.resampling)
        sheet.record(self.table, tests, measures, function=compare_sides, rows=view.rows, settings=settings)
        record_totals(sheet, self.table, tests["p_item_holm"], self.family, self.members, alpha)
        disagree = (pl.col("p_item") < alpha) != (pl.col("low") * pl.col("high") > 0)
        definition = f"How many of {self.members}, uncorrected, disagree with their interval about zero."
        count = Measure(f"{self.family}/disagree", "disagree", display.count, definition)
        sheet.take(self.table, tests.select(disagree=disagree.sum()), [count], function=compare_sides)
