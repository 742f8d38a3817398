"""Tables of each model's own scores: how they were made, the leaderboard, the groups and the pass rates."""

from collections.abc import Sequence

from earned.analysis.design import SUMMARIES
from earned.ledger import display
from earned.publish import selection
from earned.publish.results import Results
from earned.publish.selection import rows_of
from earned.publish.table import Cell, Column, Heading, Table, Val
from earned.publish.tables.cells import interval, key, value
from earned.study.outcomes import OutcomeSettings

Rows = list[Sequence[Cell] | Heading]
MOST_COLUMNS, MOST_WITH_INTERVALS, MOST_GROUPS = 6, 3, 60
_EXTRACTED = {"choice": "the choice letter", "number": "the final number", "boxed": "the boxed answer"}
_COMPARED = {"number": " as a number", "choice": " as a choice", "math": " as mathematics"}


def describe(outcome: OutcomeSettings) -> str:
    """How an outcome scores a row, in words that follow from its config."""
    text = f"the field “{outcome.field}”" if outcome.field else "the reply"
    if outcome.extract:
        text = f"{_EXTRACTED.get(outcome.extract, f'the last match of {outcome.extract}')} in {text}"
    if outcome.label:
        how = f"1 if the reply's label is {' or '.join(outcome.label)}"
    elif outcome.is_:
        how = f"1 if {text} is {' or '.join(outcome.is_)}"
    elif outcome.equals:
        how = f"1 if {text} equals the field “{outcome.equals}”{_COMPARED.get(outcome.as_ or '', '')}"
    else:
        how = f"The value of {text}"
    limits = {"raised to at least": outcome.floor, "lowered to at most": outcome.cap}
    how += "".join(f", {words} {limit:g}" for words, limit in limits.items() if limit is not None)
    filled = "" if outcome.missing is None else f" A missing score counts as {outcome.missing:g}."
    return f"{how}.{filled}{' Lower is better.' if outcome.lower_is_better else ''}"


def outcomes(results: Results) -> Table:
    """Each outcome with the way that it is scored and summarised."""
    rows: Rows = [
        [results.config.outcome_name(name), describe(outcome), SUMMARIES[outcome.summary]]
        for name, outcome in results.config.outcomes.items()
    ]
    return Table([Column("Outcome"), Column("Score of one row", wrap=True), Column("Summary")], rows)


def heading(results: Results, outcome: str, *more: str) -> list[Heading]:
    """A row that names an outcome, unless the study has no other, and whatever else sets some rows apart."""
    named = [results.config.outcome_name(outcome)] if len(results.config.outcomes) > 1 else []
    return [Heading(text)] if (text := ", ".join(filter(None, [*named, *more]))) else []


def score_title(results: Results) -> str:
    """The title of a column of scores."""
    (name, outcome), *others = results.config.outcomes.items()
    summary = "" if outcome.summary == "mean" else f"{SUMMARIES[outcome.summary]} "
    return display.capitalised("score" if others else summary + results.config.outcome_name(name))


def leaderboard(results: Results) -> Table:
    """Every model's score with its interval and its rank, beside the rows that could not be scored."""
    counts, is_ranked = results.table("scored_rows"), len(results.models) > 1
    lacks = [which for which in ("unreadable", "missing") if counts[which].sum()]
    macro = next(iter(results.config.groups), None)
    columns = [Column("Rank", "right"), Column("Could be", "right")] if is_ranked else []
    columns += [
        Column("Model" if is_ranked or not results.arms[1:] else "Arm"),
        Column(score_title(results), "right"),
    ]
    columns += [Column(f"Mean over {macro}", "right")] if macro else []
    columns += [Column(title, "right") for title in ("Items", *(f"{which.title()} rows" for which in lacks))]
    rows: Rows = []
    for name, outcome in results.config.outcomes.items():
        rows += [] if is_ranked else heading(results, name)
        for arm in results.arms:
            arm_name = results.config.arm_name(arm) if results.arms[1:] else ""
            rows += heading(results, name, arm_name) if is_ranked else []
            for model in selection.ranking(results, name, arm):
                of = key(name, arm, model)
                row = _rank(results, f"rank/{of}") if is_ranked else []
                row += [results.model_name(model) if is_ranked or not arm_name else arm_name]
                row += [interval(results, f"{outcome.summary}/{of}")]
                row += [interval(results, f"macro/{of}/{key(macro)}")] if macro else []
                rows.append([*row, *(Val(f"mean/{of}/{count}") for count in ("items", *lacks))])
    return Table(columns, rows)


def _rank(results: Results, name: str) -> list[Cell]:
    low, high = f"{name}/low", f"{name}/high"
    is_one = results.ledger[low].value == results.ledger[high].value
    return [Val(name, marked=False), Val(low) if is_one else (Val(low), "\N{EN DASH}", Val(high))]


def groups(results: Results) -> Table:
    """The scores within each group, for as many of the first outcome's best models as fit side by side.

    Later outcomes are broken down by the first field alone, and the cluster only serves if no other does.
    """
    cells = selection.cells(results, next(iter(results.config.outcomes)))[:MOST_COLUMNS]
    show = interval if len(cells) <= MOST_WITH_INTERVALS else value
    rows: Rows = []
    for number, (name, outcome) in enumerate(results.config.outcomes.items()):
        found: dict[str, set[str]] = {}
        for row in rows_of(results, "estimates", outcome=name, statistic=outcome.summary):
            if row["field"] and (row["arm"], row["model"]) in cells:
                found.setdefault(row["field"], set()).add(row["group"])
        fields = [field for field in found if field != results.config.cluster] or list(found)
        for field in fields[:1] if number else fields:
            values = found[field]
            rows += heading(results, name, f"by {field}")
            for group in sorted(values, key=display.natural_order)[:MOST_GROUPS]:
                keys = (key(outcome.summary, name, *cell, "by", field, group) for cell in cells)
                rows.append([display.short(group, 44), *(show(results, each) for each in keys)])
            if len(values) > MOST_GROUPS:
                rows.append(Heading(f"and {len(values) - MOST_GROUPS:,} more groups"))
    titles = (Column(selection.cell_name(results, *cell, most=32), "right") for cell in cells)
    return Table([Column("Group"), *titles], rows)


def pass_rates(results: Results) -> Table:
    """The chance that all of k runs pass, and that any does. Many models are shown at the largest k alone."""
    rows: Rows = []
    for name in results.config.outcomes:
        found = [row for row in selection.pass_rates(results, name) if row["statistic"] == "pass_all"]
        cells = selection.cells(results, name)
        rows += heading(results, name) if found else []
        for cell in cells:
            ks = [row["k"] for row in found if (row["arm"], row["model"]) == cell]
            for k in ks if len(found) <= 24 else ks[-1:]:
                rates = (
                    interval(results, key(kind, str(k), name, *cell)) for kind in ("pass_all", "pass_any")
                )
                items = Val(key("pass_all", str(k), name, *cell, "items"))
                rows.append([selection.cell_name(results, *cell), str(k), *rates, items])
    titles = ("Runs, k", "All k pass", "At least one passes", "Items")
    return Table([Column("Model"), *(Column(title, "right") for title in titles)], rows)
