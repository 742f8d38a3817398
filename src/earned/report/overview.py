"""What a study holds: its rows, runs, models, items and settings."""

from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from earned.ledger import display
from earned.ledger.numbers import Filter, Rows
from earned.ledger.sheet import Measure, Sheet
from earned.replies.classify import ERROR, Scorer
from earned.study import layout
from earned.study.config import StudyConfig, in_order
from earned.study.records import CUT_OFF

Fact = tuple[Measure, Any]
"""A number that needs no table of its own, and its value."""

_COUNTED = {
    "replies/total": "Replies in the counted runs.",
    "replies/unreadable": "Replies in the counted runs that have no label under the primary reading.",
    "replies/not_strict": "Replies in the counted runs that the strict reading cannot take.",
    "replies/cut_off": "Replies in the counted runs that the output cap ended.",
    "replies/prompt_unchecked": "Replies in the counted runs that record no hash of their prompt.",
    "replies/prompt_differs": "Replies in the counted runs whose prompt is not that of the config.",
    "models/total": "Models with a counted run.",
    "arms/total": "Arms with a counted run.",
    "scenarios/total": "Items, or scenarios, with a reply in a counted run.",
    "cases/total": "Cases, each one variant of one item, with a reply in a counted run.",
    "harnesses/total": "Different harnesses among the counted runs.",
    "runs/counted": "Runs that are usable, and within the plan if there is one.",
    "runs/time_unchecked": "Counted runs with no start time to hold against the plan's stop time.",
    "runs/fewest": "The fewest counted runs that a model has in an arm that it was asked.",
    "runs/most": "The most counted runs that a model has in one arm.",
    "runs/single": "Pairs of a model and an arm that have a single counted run.",
    "runs/missing": "Pairs of a model and an arm that have no counted run.",
    "models/names": "The models with a counted run.",
    "arms/names": "The arms with a counted run.",
    "harnesses/names": "The harnesses of the counted runs.",
}
_ALL = {
    "runs/total": "Runs in the raw data.",
    "runs/uncounted": "Runs that do not count. The table `runs` gives each one's reason.",
    "replies/uncounted": "Replies in the runs that do not count.",
    "replies/errors": "Error rows, which are no answers.",
}
_COUNTS: dict[str, Filter] = {
    "replies/unreadable": {"label": [None], "answered": [True]},
    "replies/not_strict": {"strict": [None], "answered": [True]},
    "replies/cut_off": {"finish_reason": CUT_OFF},
    "replies/prompt_unchecked": {"prompt_sha256": [None], "answered": [True]},
    "replies/uncounted": {"counted": [False], "answered": [True]},
    "replies/errors": {"answered": [False]},
}


def measure_study(decisions: pl.LazyFrame, runs: pl.DataFrame, config: StudyConfig) -> dict[str, Any]:
    """The sizes of a study, by their keys.

    Args:
        decisions: The counted decisions.
        runs: All runs, the uncounted ones too.
        config: The study's config, for the order and the names of models and arms.
    """
    counts = {"replies/total": pl.len(), "replies/cut_off": pl.col("finish_reason").is_in(CUT_OFF).sum()}
    if config.reads_labels:
        for key, reading in (("replies/unreadable", "label"), ("replies/not_strict", "strict")):
            counts[key] = (pl.col(reading).is_null() & pl.col("read_by").ne_missing(ERROR)).sum()
    cases = decisions.select("scenario", *(["variant"] if config.has_variants else [])).unique()
    sizes, seen = pl.collect_all([decisions.select(**counts), cases], engine="streaming")
    counted, found = runs.filter("counted"), sizes.row(0, named=True)
    models, arms = in_order(counted["model"], config.models), in_order(counted["arm"], config.arms)
    per_cell, harnesses = counted.group_by("model", "arm").len()["len"], sorted(counted["harness"].unique())
    if config.reads_labels:
        found["replies/unreadable_rate"] = (
            found["replies/unreadable"] / found["replies/total"] if models else None
        )
    return found | {
        "replies/prompt_unchecked": counted["prompt_unchecked"].sum(),
        "replies/prompt_differs": counted["prompt_differs"].sum(),
        "replies/uncounted": runs.filter(~pl.col("counted"))["answered"].sum(),
        "replies/errors": runs["error_rows"].sum(),
        "models/total": len(models),
        "models/names": display.listing([config.model_name(model) for model in models]),
        "arms/total": len(arms),
        "arms/names": display.listing([config.arm_title(arm) for arm in arms]),
        "scenarios/total": seen["scenario"].n_unique(),
        "cases/total": seen.height,
        "harnesses/total": len(harnesses),
        "harnesses/names": display.listing(harnesses),
        "runs/total": runs.height,
        "runs/counted": counted.height,
        "runs/uncounted": runs.height - counted.height,
        "runs/time_unchecked": counted["time_unchecked"].sum(),
        "runs/fewest": per_cell.min(),
        "runs/most": per_cell.max(),
        "runs/single": (per_cell == 1).sum(),
        "runs/missing": len(models) * len(arms) - len(per_cell),
        "undefined": "no run counts",
    }


def general_settings(scorer: Scorer) -> Iterator[Fact]:
    """The parts of any study's config that a manuscript may want to print."""
    config, statistics = scorer.config, scorer.config.statistics
    unanswered = "The share of a usable run's cases that may be unanswered."
    yield setting("alpha", statistics.alpha, "The level of the tests.", "{:g}".format)
    yield setting("confidence", statistics.confidence, "The level of the intervals.", display.percent)
    yield setting("resamples", statistics.resamples, "The resamples of each bootstrap.", display.count)
    yield setting("seed", statistics.seed, "The seed of every random draw.")
    yield setting("max_unanswered", str(config.max_unanswered), unanswered)
    yield setting(
        "outcomes", len(config.outcomes), "The outcomes that every row is scored on.", display.count
    )
    yield setting(
        "groups", len(config.group_fields), "The fields that break the outcomes down.", display.count
    )
    yield setting("clustered", bool(config.cluster), "Whether the items come in clusters.")
    if config.cluster:
        yield setting("cluster", config.cluster, "The field whose items are not independent.")
    if config.reads_labels:
        yield setting("labels", display.listing(scorer.labels), "The labels that a reply can get.")
        yield setting("reading", config.reading.primary, "The primary reading.")
        yield setting(
            "rules", len(scorer.rules.rules), "The regex rules of the lenient reading.", display.count
        )


def setting(name: str, value: object, definition: str, show: Any = display.words) -> Fact:
    """A value of the config as the number `settings/<name>`."""
    return Measure(f"settings/{name}", name, show, definition), value


def record_facts(
    sheet: Sheet, table: str, facts: Iterable[Fact], function: Any, rows: Rows | None = None
) -> None:
    """Put single numbers on a sheet, as the one row of a table."""
    measures, values = zip(*facts, strict=True)
    row = {measure.column: value for measure, value in zip(measures, values, strict=True)}
    sheet.record(table, pl.DataFrame([row]), measures, function=function, rows=lambda _: rows)


def count_deciders(decisions: pl.LazyFrame, scorer: Scorer) -> pl.DataFrame:
    """How many of the counted replies each rule decided, in the order in which the rules run."""
    found = decisions.group_by("read_by").agg(replies=pl.len(), unreadable=pl.col("lenient").is_null().sum())
    order = pl.DataFrame({"read_by": scorer.deciders})
    return order.join(
        found.collect(engine="streaming"), on="read_by", how="left", maintain_order="left"
    ).fill_null(0)


def record_study(sheet: Sheet, decisions: pl.LazyFrame, runs: pl.DataFrame, scorer: Scorer) -> None:
    """Fill the tables `study`, `settings` and `rules`, from the counted decisions and all runs."""
    study = pl.DataFrame([measure_study(decisions, runs, scorer.config)])
    counted = [
        Measure(
            key, key, display.words if key.endswith("names") else display.count, text, counts=_COUNTS.get(key)
        )
        for key, text in _COUNTED.items()
        if key in study.columns
    ]
    if (key := "replies/unreadable_rate") in study.columns:
        share = "The share of the counted replies that have no label."
        counted.append(
            Measure(
                key,
                key,
                display.percent,
                share,
                "{replies/unreadable} / {replies/total}",
                counts=_COUNTS["replies/unreadable"],
            )
        )
    everything = [
        Measure(key, key, display.count, text, counts=_COUNTS.get(key)) for key, text in _ALL.items()
    ]
    sheet.record("study", study, counted, function=measure_study, rows=lambda _: _rows({"counted": [True]}))
    sheet.take("study", study, everything, function=measure_study, rows=lambda _: _rows({}))
    record_facts(sheet, "settings", general_settings(scorer), general_settings)
    sheet.record(
        "rules",
        count_deciders(decisions, scorer) if scorer.config.reads_labels else pl.DataFrame(),
        [Measure("read_by/{read_by}", "replies", display.count, "Replies that the rule {read_by} decided.")],
        function=count_deciders,
        rows=lambda row: _rows({"counted": [True], "read_by": [row["read_by"]]}),
    )


def _rows(where: Filter) -> Rows:
    return Rows(layout.DECISIONS.as_posix(), where)
