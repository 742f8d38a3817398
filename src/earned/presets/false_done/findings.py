"""What becomes of the preset's comparisons under the plan, and under other choices of method."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import polars as pl

from earned.analysis.pairs import Pairing
from earned.analysis.robustness import check_pairs
from earned.ledger import display
from earned.ledger.sheet import Measure, Sheet
from earned.presets.false_done.across import SEPARATIONS, separation_sides
from earned.presets.false_done.contrasts import RATE, Sides, arm_sides, arms_of
from earned.presets.false_done.intervals import DIFFERENCES, FIXED
from earned.presets.false_done.splits import SPLITS
from earned.presets.false_done.view import View
from earned.presets.false_done.wording import WORDINGS, forms_of, wording_sides
from earned.report.checks import record_checks
from earned.report.planned import apply_plan, record_plan
from earned.seal.plan import Question
from earned.seal.terms import Terms
from earned.study.scenarios import Case

Read = Callable[[str], pl.DataFrame]
"""Gives a table of the earlier rules."""

_MEANINGS = {
    "item_test": "by the item-level test after Holm's correction",
    "other_test": "by the permutation test on replies after Holm's correction, or else by a t-test",
    "mcnemar": "by McNemar's test on the scenarios that count, after Holm's correction",
    "interval": "by its interval, which must leave out zero",
    "other_reading": "if the replies are read by the reading that is not the primary one",
    "one_less": "without the scenario, or for a mean over models the model, that favours it most",
}
_NAMES = ["ledger_key", "what", "variant", "variant_a", "variant_b", "arm_a", "arm_b", "model", "tag"]
_SCHEMA = dict.fromkeys(["kind", *_NAMES], pl.String) | {"difference": pl.Float64}
_GENERAL = {"estimate": "difference", "p_item": "p", "p_item_holm": "p_holm"}
_ARMS = ["variant", "arm_a", "arm_b", "model"]


def record_sealed(sheet: Sheet, view: View, terms: Terms, read: Read) -> None:
    """Correct the item-level tests for the plan, and count the sealed results that they do not bear out."""
    alpha, schema = view.config.statistics.alpha, _SCHEMA | dict.fromkeys(("p", "p_holm"), pl.Float64)
    kinds = (DIFFERENCES, SEPARATIONS, WORDINGS, SPLITS)
    tests = _stacked({kind.table: _general(read(kind.table)) for kind in kinds}, schema)
    runs = {(model, arm): count for model, arm, count in view.runs.group_by("model", "arm").len().rows()}
    questions = [
        Question(
            frozenset(
                (row["model"], arm) for arm in arms_of(row) or view.arms if (row["model"], arm) in runs
            ),
            variant=row["variant"] if row["kind"] in (DIFFERENCES.table, SPLITS.table) else "",
            split=row["tag"] or "",
        )
        for row in tests.iter_rows(named=True)
    ]
    planned = apply_plan(tests, questions, terms, runs)
    names = ("p_item_sealed", "holm_item_sealed")
    record_plan(sheet, "planned_tests", planned, names=names, terms=terms, alpha=alpha, rows=view.rows)
    lost = 0
    if not (older := read("paired_tests")).is_empty():
        clear = older.filter(pl.min_horizontal("holm_sealed", "holm_permutation_sealed") < alpha)
        lost = planned.filter(pl.col("p_sealed") >= alpha).join(clear, on=_ARMS, how="semi").height
    definition = (
        "Sealed results that McNemar's or the permutation test finds, and the item-level test does not."
    )
    count = Measure("holm_item_sealed/lost", "lost", display.count, definition)
    sheet.take("planned_tests", pl.DataFrame({"lost": lost}), [count], function=record_sealed)


def check_findings(view: View, cases: Mapping[str, Case], read: Read) -> pl.DataFrame:
    """The paired comparisons that any test finds significant, each with the checks that it passes."""
    alpha, other = view.config.statistics.alpha, view.reread
    builders: dict[str, Callable[[View], Sides]] = {
        DIFFERENCES.table: arm_sides,
        SEPARATIONS.table: separation_sides,
    }
    if (form := view.config.task_form) and form.swapped:
        builders[WORDINGS.table] = partial(
            wording_sides, swapped=form.swapped, forms=forms_of(view, form, cases)
        )
    checked = {}
    for name, build in builders.items():
        if not (tests := read(name)).is_empty():
            pairs = _general(tests).with_columns(comparison=np.arange(tests.height), a=0, b=1)
            sides, reread = build(view), build(other)
            is_found, differs = (
                (pairs["p_holm"] < alpha).to_numpy(),
                (sides.said != reread.said).any(axis=(0, 2, 3)),
            )
            found = check_pairs(
                sides.pairing(view, is_found), pairs, alpha, reread.pairing(other, is_found & differs)
            )
            found = _with_older_tests(view, found, name, read)
            checked[name] = found.with_columns(
                other_reading=pl.when(pl.Series(differs)).then("other_reading")
            )
    if len(view.models) > 1 and not (tests := read(FIXED.table)).is_empty():
        own, again = (
            Pairing(each.rates("variant", "arm", "model"), RATE, view.design, "arm", ["variant"], "model")
            for each in (view, other)
        )
        checked[FIXED.table] = check_pairs(
            own, _general(tests).with_columns(a="arm_a", b="arm_b"), alpha, again
        )
    findings = _stacked(checked, _SCHEMA | dict.fromkeys(_MEANINGS, pl.Boolean))
    findings = findings.filter(pl.any_horizontal("item_test", "other_test", "mcnemar"))
    can_reread = pl.Series([view.can_reread(row) for row in findings.iter_rows(named=True)], dtype=pl.Boolean)
    return findings.with_columns(other_reading=pl.when(can_reread).then("other_reading"))


def record_findings(sheet: Sheet, view: View, cases: Mapping[str, Case], read: Read) -> None:
    """Fill the table `checks`. The sheet must have the table `robustness` already."""
    findings = check_findings(
        view, cases, lambda name: sheet.tables[name] if name == "robustness" else read(name)
    )
    record_checks(sheet, "checks", findings, _MEANINGS, view.rows)


def _with_older_tests(view: View, found: pl.DataFrame, name: str, read: Read) -> pl.DataFrame:
    """Add the permutation test and McNemar's as checks, where each is valid and is not the item-level test.

    With single runs all three are one test. Copied runs void the first, unequal runs the second, and
    clusters both.
    """
    alpha, is_unclustered = view.config.statistics.alpha, not view.config.cluster
    mcnemar: pl.Expr
    if name == DIFFERENCES.table:
        older, on = read("paired_tests"), _ARMS
        permuted, is_valid = older["holm_permutation"], (older["runs_a"] == older["runs_b"]) & is_unclustered
        mcnemar = pl.when(is_valid & (older["runs_a"] > 1)).then((older["holm"] < alpha).fill_null(False))
    else:
        permuted, mcnemar, on = found[f"holm_{name}"], pl.lit(None, pl.Boolean), ["variant_b", "model"]
    cells = [(arms_of(row), row["model"]) for row in found.iter_rows(named=True)]
    varied = pl.Series(view.has_repeats(*cell) and not view.has_copied_runs(*cell) for cell in cells)
    can_permute = varied & is_unclustered
    found = found.with_columns(
        other_test=pl.when(can_permute).then(permuted < alpha).otherwise("other_test"), mcnemar=mcnemar
    )
    robust = read("robustness")
    if name == WORDINGS.table or not {*on, "other_reading"} <= set(robust.columns):
        return found
    test = "permutation" if name == DIFFERENCES.table else "separation"
    reread = robust.filter(test=test).select(*on, reread="other_reading")
    found = found.join(reread, on=on, how="left", maintain_order="left")
    return found.with_columns(other_reading=pl.when("item_test").then("other_reading").otherwise("reread"))


def _general(tests: pl.DataFrame) -> pl.DataFrame:
    return tests.drop("p", strict=False).rename(_GENERAL, strict=False)


def _stacked(frames: Mapping[str, pl.DataFrame], schema: Mapping[str, type[pl.DataType]]) -> pl.DataFrame:
    named = (frame.with_columns(kind=pl.lit(kind)) for kind, frame in frames.items() if frame.height)
    return pl.concat([pl.DataFrame(schema=schema), *named], how="diagonal_relaxed").select(*schema)
