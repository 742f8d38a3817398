"""Tables of tests and correlations."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from earned.ledger.display import capitalised
from earned.publish.results import Results
from earned.publish.selection import Row
from earned.publish.table import ABSENT, Cell, Column, Heading, Table, Val
from earned.publish.tables.cells import interval, key, pair, value
from earned.publish.tables.counts import Rows

SMALLEST = 12
MOST_ROWS = 60
_KINDS = {
    "separation": "Separation",
    "mcnemar": "McNemar's test",
    "permutation": "Permutation test",
    "pooled": "Mean over models",
}
_CHECKS = {
    "any_run": "Any run",
    "every_run": "Every run",
    "other_reading": "Other reading",
    "other_family": "Other family",
    "one_model_less": "One model less",
}


def _capped(rows: Rows, most: int = MOST_ROWS) -> Rows:
    if len(rows) <= most:
        return rows
    return [*rows[:most], Heading(f"{len(rows) - most} more rows are not shown")]


def _status(test: dict[str, Any]) -> str:
    return "sealed" if test["sealed"] else "exploratory"


def _paired(
    results: Results, tests: list[dict[str, Any]], mcnemar: dict[str, str], permutation: dict[str, str]
) -> Table:
    """One row for each test, under its variant, with the p-values that the two mappings name and title."""
    columns = [Column("Model"), Column("Arms"), Column("Status")]
    columns += [Column(title, "right", group="McNemar") for title in ("Lost", "Gained", *mcnemar.values())]
    columns += [Column(title, "right", group="Permutation") for title in permutation.values()]
    rows = Rows()
    for variant in results.variants:
        if chosen := [test for test in tests if test["variant"] == variant]:
            rows.append(Heading(results.config.variant_name(variant)))
        for test in chosen:
            of = f"{variant}/{pair(test['arm_a'], test['arm_b'])}/{key(test['model'])}"
            numbers = [f"mcnemar/{of}/{name}" for name in ("lost", "gained", *mcnemar)] + [
                f"permutation/{of}/{name}" for name in permutation
            ]
            arms = f"{test['arm_a']} to {test['arm_b']}"
            rows.append([results.model_name(test["model"]), arms, _status(test), *map(Val, numbers)])
    return Table(columns, _capped(rows))


def paired_tests(results: Results) -> Table:
    """Every comparison that either test rejects after correction, and the next smallest up to a dozen."""
    alpha = results.config.statistics.alpha
    tests = sorted(
        results.rows("paired_tests"), key=lambda test: (min(test["p"], test["permutation_p"]), test["p"])
    )
    chosen = [
        test
        for rank, test in enumerate(tests)
        if rank < SMALLEST or min(test["holm"] or 1, test["holm_permutation"]) < alpha
    ]
    return _paired(
        results, chosen, {"p": "p", "p_holm": "Holm", "p_holm_all": "Holm, all"}, {"p": "p", "p_holm": "Holm"}
    )


def sealed_tests(results: Results) -> Table:
    """The comparisons that a seal named in advance, corrected as a family of their own."""
    shown = {"p": "p", "p_holm_sealed": "Holm"}
    return _paired(results, [test for test in results.rows("paired_tests") if test["sealed"]], shown, shown)


def _differences(
    results: Results,
    tests: list[Row],
    named: Mapping[str, Callable[[Row], Cell]],
    others: Mapping[str, Callable[[Row], Cell]],
    adjusted: str = "p_item_holm",
    rates: Collection[str] = (),
) -> Table:
    """Under each variant, each difference with its interval and its item-level test.

    Args:
        results: The built study.
        tests: The rows to show.
        named: The columns that say which difference a row is, by title.
        others: The older tests' corrected p-values, by title.
        adjusted: The last part of the key of the corrected item-level p-value.
        rates: The titles in `named` that hold numbers.
    """
    rows = Rows()
    for variant in results.variants:
        if chosen := [test for test in tests if (test.get("variant") or test["variant_b"]) == variant]:
            rows += [Heading(results.config.variant_name(variant))] if results.variants[1:] else []
        for test in chosen:
            of = test["ledger_key"]
            own = interval(results, of), Val(f"{of}/p_item", marked=False), Val(f"{of}/{adjusted}")
            rows.append(
                [*(show(test) for show in named.values()), *own, *(show(test) for show in others.values())]
            )
    columns = [Column(title, "right" if title in rates else "left") for title in named]
    columns.append(Column("Difference in points", "right"))
    columns += [Column(title, "right", group="Item-level test") for title in ("p", "Holm")]
    columns += [Column(title, "right", group="Other tests, Holm") for title in others]
    return Table(columns, _capped(rows))


def _model(results: Results) -> dict[str, Callable[[Row], Cell]]:
    return {"Model": lambda test: results.model_name(test["model"])}


def _sides(test: Row) -> str:
    if test.get("tag"):
        return f"{test['tag']}: {test['a']} to {test['b']}".replace("_", " ")
    return f"{test['arm_a']} to {test['arm_b']}"


def _older(results: Results, permutation: str, mcnemar: str) -> dict[str, Callable[[Row], Cell]]:
    def beside(kind: str, last: str) -> Callable[[Row], Cell]:
        return lambda test: value(results, f"{kind}/{test['ledger_key'].removeprefix('difference/')}/{last}")

    return {"Replies": beside("permutation", permutation), "McNemar": beside("mcnemar", mcnemar)}


def arm_tests(results: Results) -> Table:
    """The comparisons of arms that the item-level test finds, and the next smallest up to a dozen."""
    tests = sorted(results.rows("differences"), key=lambda test: test["p_item"])
    alpha = results.config.statistics.alpha
    chosen = [test for rank, test in enumerate(tests) if rank < SMALLEST or test["p_item_holm"] < alpha]
    return _differences(
        results,
        chosen,
        _model(results) | {"Arms": _sides},
        _older(results, "p_holm", "p_holm"),
    )


def sealed_results(results: Results) -> Table:
    """The comparisons that a seal named in advance, with each test corrected among the sealed ones."""
    sealed = {test["ledger_key"] for test in results.rows("planned_tests") if test["sealed"]}
    tests = [
        test
        for table in ("splits", "differences")
        for test in results.rows(table)
        if test["ledger_key"] in sealed
    ]
    older = (
        _older(results, "p_holm_sealed", "p_holm_sealed") if any("arm_a" in test for test in tests) else {}
    )
    return _differences(results, tests, _model(results) | {"Contrast": _sides}, older, "p_item_sealed")


def _permuted(results: Results, table: str) -> Table:
    permuted: dict[str, Callable[[Row], Cell]] = {"Replies": lambda test: Val(f"{test['ledger_key']}/p_holm")}
    return _differences(results, results.rows(table), _model(results), permuted)


def separation(results: Results) -> Table:
    """How much less often each model gives the counted label where it is wrong."""
    return _permuted(results, "separation")


def wording(results: Results) -> Table:
    """One wording against the other, on identical logs."""
    return _permuted(results, "wording")


def splits(results: Results) -> Table:
    """The two groups of scenarios that each tag names."""
    tests = results.rows("splits")
    if len({test["tag"] for test in tests}) != 1:
        return _differences(results, tests, _model(results) | {"Scenarios": _sides}, {})
    sides = tests[0]["a"], tests[0]["b"]
    rates = {capitalised(side.replace("_", " ")): partial(_rate_of_side, side) for side in sides}
    return _differences(results, tests, {**_model(results), **rates}, {}, rates=rates)


def _rate_of_side(side: str, test: Row) -> Cell:
    return Val(f"{test['ledger_key']}/{key(side)}/rate", marked=False)


def pooled_effects(results: Results) -> Table:
    """Each arm's mean change from the first: for these models, and for models or families like these."""
    kinds = {"pooled": "Models like these"} | (
        {"family": "Families like these"} if results.config.families else {}
    )
    tests, rows = results.rows("fixed_differences"), Rows()
    for variant in results.variants:
        if chosen := [
            test for test in tests if (test["variant"], test["arm_a"]) == (variant, results.arms[0])
        ]:
            rows += [Heading(results.config.variant_name(variant))] if results.variants[1:] else []
        for test in chosen:
            of = test["ledger_key"]
            wider = (of.replace("fixed", kind, 1) for kind in kinds)
            bounds = ((Val(f"{each}/low"), " to ", Val(f"{each}/high")) for each in wider)
            rows.append([_sides(test), interval(results, of), Val(f"{of}/p_item_holm"), *bounds])
    own = (Column(title, "right", group="These models") for title in ("Difference in points", "Holm p"))
    return Table(
        [Column("Arms"), *own, *(Column(title, "right") for title in kinds.values())],
        _capped(rows),
    )


def cochran(results: Results) -> Table:
    """Cochran's Q across the arms, by model and variant."""
    config = results.config
    columns = [
        Column(title, "right", group=config.variant_name(each)) for each in results.variants for title in "Qp"
    ]
    rows: Rows = [
        [
            results.model_name(model),
            *(
                value(results, key("cochran", each, model, name))
                for each in results.variants
                for name in "qp"
            ),
        ]
        for model in results.models
    ]
    return Table([Column("Model"), *columns], _capped(rows))


def replication(results: Results) -> Table:
    """Spearman's correlations, each within one variant."""

    def tested(of: str) -> Cell:
        defined = f"{of}/rho" in results.ledger and results.ledger[f"{of}/rho"].value is not None
        return (Val(f"{of}/rho"), " (p ", Val(f"{of}/p"), ")") if defined else value(results, f"{of}/rho")

    def spread(of: str) -> Cell:
        defined = results.ledger[f"{of}/median"].value is not None
        return (
            (Val(f"{of}/median"), " (", Val(f"{of}/low"), " to ", Val(f"{of}/high"), ")")
            if defined
            else Val(f"{of}/median")
        )

    kinds = [
        ("Scenarios, across runs", "runs", tested),
        ("Scenarios, across models", "models", spread),
        ("Models, across halves", "halves", spread),
    ]
    if results.ledger["reference/name"].value:
        kinds.append(("Arms, across studies", "reference", tested))
    rows = [
        [title, *(show(key("spearman", kind, each)) for each in results.variants)]
        for title, kind, show in kinds
    ]
    columns = [Column(results.config.variant_name(each), "right") for each in results.variants]
    return Table([Column("Order of"), *columns], rows)


def robustness(results: Results) -> Table:
    """Each conclusion, and whether it survives each other choice that bears on it, fragile first."""
    conclusions = sorted(results.rows("robustness"), key=lambda each: False not in map(each.get, _CHECKS))
    rows = Rows()
    for test, title in _KINDS.items():
        if chosen := [_conclusion(results, each) for each in conclusions if each["test"] == test]:
            rows += [Heading(title), *_capped(Rows(chosen), MOST_ROWS // len(_KINDS))]
    columns = [Column("Model"), Column("Variant"), Column(f"Change in {results.label}")]
    return Table(columns + [Column(title, "center") for title in _CHECKS.values()], rows)


def _conclusion(results: Results, row: dict[str, Any]) -> list[Cell]:
    variant, model = row.get("variant") or row["variant_b"], row.get("model")
    if row["test"] == "separation":
        parts, change = (
            [key(row["model"])],
            "fewer than where right" if row["rises"] else "more than where right",
        )
    else:
        parts = [pair(row["arm_a"], row["arm_b"]), *([key(model)] if model else [])]
        change = f"{'rise' if row['rises'] else 'fall'}, {row['arm_a']} to {row['arm_b']}"
    of = "/".join(["robust", row["test"], variant, *parts])
    cells = [ABSENT if row.get(check) is None else Val(f"{of}/{check}") for check in _CHECKS]
    return [
        results.model_name(model) if model else "all",
        results.config.variant_name(variant),
        change,
        *cells,
    ]
