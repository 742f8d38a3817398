"""Figures of any outcome: the leaderboard, paired differences, groups and pass rates."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from earned.analysis.design import SUMMARIES
from earned.ledger import display
from earned.publish import selection
from earned.publish.figures import style
from earned.publish.figures.style import Drawing, NotDrawable
from earned.publish.results import Results
from earned.publish.selection import Row, rows_of

ROW_INCHES, MOST_ROWS, MOST_PANELS, MOST_NAMED = 0.135, 50, 3, 60
_SERIES = list(
    zip([style.BLUE, style.VERMILION, style.GREEN, style.PURPLE, style.ORANGE], "osD^v", strict=True)
)
Points = Mapping[tuple[Any, Any], Row]
"""Estimates by their row and their series."""


def _first_outcome(results: Results) -> str:
    if not results.models:
        raise NotDrawable("no run counts")
    if not results.config.outcomes:
        raise NotDrawable("the config has no outcome")
    return next(iter(results.config.outcomes))


def _is_share(results: Results, outcome: str) -> bool:
    return bool(rows_of(results, "estimates", outcome=outcome, statistic="mean")[0]["is_share"])


def _scale_title(results: Results, outcome: str) -> str:
    summary = results.config.outcomes[outcome].summary
    title = ("" if summary == "mean" else f"{SUMMARIES[summary]} ") + results.config.outcome_name(outcome)
    return style.short(display.capitalised(title), 44)


def _scale(is_share: bool, unit: str = "%") -> FuncFormatter:
    def text(value: float, _: object) -> str:
        return (f"{100 * value:.4g}{unit}" if is_share else f"{value:,.6g}").replace("-", display.MINUS)

    return FuncFormatter(text)


def _height(rows: int, series: int = 1) -> float:
    """Inches for a dot plot. Few rows get more room each, and many must fit on a page."""
    wanted = rows * max(1.8 if rows <= 10 else 1.1, 0.7 * series)
    return 0.65 + ROW_INCHES * min(wanted, MOST_ROWS)


def _dots(panel: Axes, rows: Sequence[Any], series: Sequence[Any], points: Points, is_share: bool) -> None:
    """A dot and an interval for each row and series."""
    for number, (name, (colour, marker)) in enumerate(zip(series, _SERIES, strict=False)):
        offset = (number - (len(series) - 1) / 2) * 0.6 / len(series)
        for place, row in enumerate(rows):
            if (point := points.get((row, name))) and point["mean"] is not None:
                style.dot(panel, place + offset, point | {"estimate": point["mean"]}, colour, marker)
    panel.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    panel.xaxis.set_major_formatter(_scale(is_share))


def _legend(figure: Figure, names: Sequence[str]) -> None:
    marks = [
        Line2D([], [], color=colour, marker=marker, markersize=4) for colour, marker in _SERIES[: len(names)]
    ]
    if len(names) > 1:
        figure.legend(
            marks,
            names,
            loc="outside upper center",
            ncols=min(len(names), int(style.WIDTH / 1.5)),
            frameon=False,
        )


def draw_leaderboard(results: Results) -> Drawing:
    """Each model's score with its interval, best first. A long list continues in a second column."""
    first, config = _first_outcome(results), results.config
    if len(selection.cells(results, first)) < 2:
        raise NotDrawable("the study has one model and one arm")
    by_model = len(results.models) > 1
    rows = selection.ranking(results, first)[: 2 * MOST_ROWS] if by_model else results.arms[: 2 * MOST_ROWS]
    series = results.arms[: len(_SERIES)] if by_model else results.models
    length = math.ceil(len(rows) / math.ceil(len(rows) / MOST_ROWS))
    parts = [rows[start : start + length] for start in range(0, len(rows), length)]
    outcomes = [first] * len(parts) if len(parts) > 1 else list(config.outcomes)[:MOST_PANELS]
    figure = Figure(figsize=(style.WIDTH, _height(length, len(series))), layout="constrained")
    axes = figure.subplots(1, len(outcomes), sharex=len(parts) > 1, sharey=len(parts) == 1, squeeze=False)[0]
    for number, (panel, outcome) in enumerate(zip(axes, outcomes, strict=True)):
        found = rows_of(
            results, "estimates", outcome=outcome, statistic=config.outcomes[outcome].summary, field=""
        )
        points = {(row["model"], row["arm"])[:: 1 if by_model else -1]: row for row in found}
        part = parts[number % len(parts)]
        _dots(panel, part, series, points, _is_share(results, outcome))
        names = [style.short((config.model_name if by_model else config.arm_name)(row), 30) for row in part]
        style.label_rows([panel], names + [""] * (length - len(part)))
        panel.set_xlabel(_scale_title(results, outcome))
    _legend(figure, [style.short(config.arm_name(arm)) for arm in series] if by_model else [])
    alt = f"Dot plot, with intervals, of the {config.outcome_name(first)} by model and arm."
    return Drawing(figure, alt)


def draw_differences(results: Results) -> Drawing:
    """The first outcome's paired differences: a forest plot, or a matrix if many models are compared."""
    outcome = _first_outcome(results)
    ranked = selection.ranking(results, outcome, results.arms[0])
    if effects := selection.effects(results, outcome):
        chosen = (
            effects
            if len(effects) <= MOST_ROWS // 2
            else [row for row in effects if row["population"] == "fixed"]
        )
        names = ["{} to {}".format(*selection.sides(results, row)) for row in chosen]
        if results.models[1:]:
            is_one = len(set(names)) == 1
            names = [
                selection.whose(results, row) + ("" if is_one else f": {name}")
                for row, name in zip(chosen, names, strict=True)
            ]
    elif len(ranked) > selection.ALL_PAIRS_UP_TO and not results.config.compare.baseline.model:
        return _draw_matrix(results, outcome, ranked)
    else:
        chosen = selection.model_pairs(results, outcome, results.arms[0])
        names = ["{} to {}".format(*selection.sides(results, row)) for row in chosen]
    shown = [(name, row) for name, row in zip(names, chosen, strict=True) if row["difference"] is not None][
        :MOST_ROWS
    ]
    if len(shown) < 2:
        raise NotDrawable("the study has fewer than two comparisons")
    figure = Figure(figsize=(style.WIDTH, _height(len(shown))), layout="constrained")
    panel, is_share = figure.subplots(), _is_share(results, outcome)
    for place, (_, row) in enumerate(shown):
        colour = style.BLUE if row["p_holm"] < results.config.statistics.alpha else style.GREY
        style.dot(
            panel, place, row | {"estimate": row["difference"]}, colour, "D" if row["population"] else "o"
        )
    style.label_rows([panel], [style.short(name, int(style.WIDTH * 8.5)) for name, _ in shown])
    panel.axvline(0, color=style.GREY, linewidth=0.8, zorder=1)
    panel.xaxis.set_major_formatter(_scale(is_share, ""))
    panel.set_xlabel(_change_title(results, outcome))
    return Drawing(
        figure,
        f"Forest plot of paired differences in {results.config.outcome_name(outcome)}, with intervals.",
    )


def _change_title(results: Results, outcome: str) -> str:
    points = " (points)" if _is_share(results, outcome) else ""
    return f"Difference in {style.short(results.config.outcome_name(outcome))}{points}"


def _draw_matrix(results: Results, outcome: str, ranked: list[str]) -> Drawing:
    place, table = {model: at for at, model in enumerate(ranked)}, np.full((len(ranked),) * 2, np.nan)
    for row in rows_of(results, "comparisons", outcome=outcome, kind="versus", field=""):
        if row["p_holm"] is not None and row["p_holm"] < results.config.statistics.alpha:
            a, b = place[row["model_a"]], place[row["model_b"]]
            table[b, a], table[a, b] = row["difference"], -row["difference"]
    if np.isnan(table).all():
        raise NotDrawable("no pair of models differs after Holm's correction")
    names = [
        f"{style.short(results.config.model_name(model), 30)}  {at}"
        for model, at in zip(ranked, range(1, len(ranked) + 1), strict=True)
    ]
    scale, limit = _scale(_is_share(results, outcome), ""), np.nanmax(table)
    columns = [str(at + 1) for at in range(len(ranked))]
    title = f"{_change_title(results, outcome)}, row less column"
    figure = _heatmap(table, names, columns, title, scale, cmap="RdBu", vmin=-limit, vmax=limit)
    return Drawing(figure, "Matrix of the differences between models that remain after Holm's correction.")


def _heatmap(
    table: np.ndarray,
    rows: Sequence[str],
    columns: Sequence[str],
    title: str,
    scale: FuncFormatter,
    **colours: Any,
) -> Figure:
    """A matrix whose names thin out where there is no room for all."""
    import seaborn

    upright = max(map(len, columns)) > 3
    below = 0.5 + (0.055 * max(map(len, columns)) if upright else 0)
    figure = Figure(
        figsize=(style.WIDTH, below + max(min(len(rows), MOST_NAMED) * 0.115, 1.6)), layout="constrained"
    )
    panel = figure.subplots()
    bar = {"label": title, "format": scale, "aspect": 30}
    seaborn.heatmap(table, ax=panel, xticklabels=False, yticklabels=False, cbar_kws=bar, **colours)
    room = int(style.WIDTH * (5.5 if upright else 3.5))
    for axis, names, most in ((panel.yaxis, rows, MOST_NAMED), (panel.xaxis, columns, room)):
        step = math.ceil(len(names) / most)
        axis.set_ticks(np.arange(len(names))[::step] + 0.5, names[::step], fontsize=7)
    panel.tick_params(length=0)
    panel.tick_params(axis="x", labelrotation=90 if upright else 0)
    panel.set_facecolor("#F4F4F4")
    return figure


def draw_groups(results: Results) -> Drawing:
    """The first outcome within the groups of the first field: dots for a few models, and shades for many."""
    outcome = _first_outcome(results)
    summary, cells = results.config.outcomes[outcome].summary, selection.cells(results, outcome)
    found = [row for row in rows_of(results, "estimates", outcome=outcome, statistic=summary) if row["field"]]
    points = {
        (row["group"], (row["arm"], row["model"])): row
        for row in found
        if row["field"] == found[0]["field"] and row["mean"] is not None
    }
    means: dict[str, list[float]] = {}
    for (group, _), row in points.items():
        means.setdefault(group, []).append(row["mean"])
    if len(means) < 2:
        raise NotDrawable("no field of `groups` has two values")
    groups = sorted(means, key=lambda group: (-round(float(np.mean(means[group])), 10), group))
    labels, title = [style.short(group, 42) for group in groups], _scale_title(results, outcome)
    names, is_share = (
        [selection.cell_name(results, *cell, most=28) for cell in cells],
        _is_share(results, outcome),
    )
    alt = f"{title} by {found[0]['field']}"
    if len(cells) > len(_SERIES) or len(groups) * max(len(cells), 2) > 2.4 * MOST_ROWS:
        table = np.array(
            [[points.get((group, cell), {}).get("mean", np.nan) for cell in cells] for group in groups]
        )
        return Drawing(
            _heatmap(table, labels, names, title, _scale(is_share), cmap="cividis"), f"{alt}, as a heat map."
        )
    figure = Figure(figsize=(style.WIDTH, _height(len(groups), len(cells)) + 0.2), layout="constrained")
    panel = figure.subplots()
    _dots(panel, groups, cells, points, is_share)
    style.label_rows([panel], labels)
    panel.set_xlabel(title)
    _legend(figure, names)
    return Drawing(figure, f"{alt}, as dots with intervals.")


def draw_pass_rates(results: Results) -> Drawing:
    """How the chance that all of k runs pass falls with k, and the chance that any does rises."""
    outcome = _first_outcome(results)
    found = selection.pass_rates(results, outcome)
    if all(row["k"] == 1 for row in found):
        raise NotDrawable("it needs several runs of an outcome that is 0 or 1")
    cells = selection.cells(results, outcome)[: len(_SERIES)]
    figure = Figure(figsize=(style.WIDTH, 2.3), layout="constrained")
    kinds = {"pass_all": "All k runs pass", "pass_any": "At least one of k passes"}
    for panel, (kind, title) in zip(figure.subplots(1, 2, sharey=True), kinds.items(), strict=True):
        for cell, (colour, marker) in zip(cells, _SERIES, strict=False):
            own = [row for row in found if (row["statistic"], row["arm"], row["model"]) == (kind, *cell)]
            k, mean, low, high = ([row[name] for row in own] for name in ("k", "mean", "low", "high"))
            panel.plot(k, mean, color=colour, marker=marker, markersize=4, linewidth=1.2)
            panel.fill_between(k, low, high, color=colour, alpha=0.15, linewidth=0)
        panel.set(title=title, xlabel="Runs of an item, k", ylim=(0, 1))
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
        panel.yaxis.set_major_formatter(_scale(is_share=True))
        panel.grid(axis="y")
    _legend(figure, [selection.cell_name(results, *cell, most=28) for cell in cells])
    return Drawing(figure, "Lines, with bands, of the chance that all or any of k runs of an item pass.")
