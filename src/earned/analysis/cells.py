"""Reduce a long table of scores to each group's item means, and those to the samples of `earned.stats`."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from earned.analysis.design import SUMMARIES, Design, Outcome
from earned.errors import UserError
from earned.stats.arrays import Counts, Floats
from earned.stats.samples import LINEAR, LOGARITHMIC, RECIPROCAL, Sample

_SCALES = {"mean": LINEAR, "median": LINEAR, "geometric": LOGARITHMIC, "harmonic": RECIPROCAL}


@dataclass(frozen=True)
class Cells:
    """One group's mean score on each of its items, in the order of the items' names.

    Where the groups are split further into strata (a macro mean's tasks, a pooled effect's models), an item
    has a cell in each stratum that holds it.
    """

    key: tuple[Any, ...]
    """The group's value in each column that it was grouped by."""
    means: Floats
    rows: Counts
    ids: Counts
    """A rising number for each cell, the same in every group that has this item in this stratum."""
    items: Counts
    clusters: Counts | None
    strata: Counts | None
    binary: bool

    def take(self, chosen: NDArray[Any] | slice) -> "Cells":
        """The cells at these positions, or where this mask is true."""
        arrays: dict[str, Any] = {
            name: value[chosen] for name, value in vars(self).items() if isinstance(value, np.ndarray)
        }
        return replace(self, **arrays)

    @property
    def item_count(self) -> int:
        """The number of distinct items."""
        return len(self.items) if self.strata is None else int(np.count_nonzero(np.bincount(self.items)))

    @property
    def clustered(self) -> bool:
        """Whether clusters are the units. Within a single cluster, its items are."""
        return self.clusters is not None and len(self.clusters) > 0 and bool(np.ptp(self.clusters))


def cells_by(
    scores: pl.DataFrame, outcome: Outcome, design: Design, by: Sequence[str], over: str | None = None
) -> list[Cells]:
    """Average each item's rows within each group.

    Args:
        scores: The long table.
        outcome: The column of scores.
        design: The columns of items and clusters.
        by: The columns that make a group.
        over: The column of strata, if any.

    Returns:
        The groups, sorted by their keys. One whose every score is missing has no cells.
    """
    if scores.is_empty():
        return []
    values = _values(scores, outcome)
    items = codes(scores, [design.item])
    clusters = None if design.cluster is None else _clusters(scores, design, items)
    strata = None if over is None else codes(scores, [over])
    ids = items if strata is None else items * (strata.max() + 1) + strata
    groups = codes(scores, by)
    cells = groups * (ids.max() + 1) + ids

    # Sorting by score as well makes each sum the same, whatever the order of the rows.
    table = pl.DataFrame({"cell": cells, "value": values})
    rows = table.select(pl.arg_sort_by("cell", "value")).to_series().to_numpy()
    leaders = rows[_starts(groups[rows])]
    keys = scores.select(by)[leaders].rows() if by else [()]

    rows = rows[~np.isnan(values[rows])]
    scored, starts = values[rows], _starts(cells[rows])
    counts, first = np.diff(starts, append=len(rows)), rows[starts]
    whole = Cells(
        (),
        np.add.reduceat(scored, starts) / counts,
        counts,
        ids[first],
        items[first],
        None if clusters is None else clusters[first],
        None if strata is None else strata[first],
        binary=False,
    )
    edges = [*np.searchsorted(groups[first], groups[leaders]).tolist(), len(first)]
    is_binary = ~np.isin(groups[leaders], groups[rows[(scored != 0) & (scored != 1)]])
    return [
        replace(whole.take(slice(*ends)), key=key, binary=binary)
        for key, ends, binary in zip(keys, pairwise(edges), is_binary.tolist(), strict=True)
    ]


def _starts(ordered: Counts) -> Counts:
    """Where each run of equal numbers begins."""
    return np.flatnonzero(np.diff(ordered, prepend=-1))


def codes(scores: pl.DataFrame, columns: Sequence[str]) -> Counts:
    """Number the rows' values from 0, in sorted order. An enum keeps its own order, and null comes first."""
    numbered = np.zeros(scores.height, dtype=np.int64)
    for column in columns:
        series = scores[column]
        levels = series.unique().sort()
        if series.dtype == pl.String and not levels.has_nulls():  # The usual case, three times as fast.
            own = series.cast(pl.Enum(levels)).to_physical()
        else:
            own = series.replace_strict(levels, range(len(levels)), return_dtype=pl.Int64)
        numbered = numbered * len(levels) + own.to_numpy()
        if numbered.max(initial=0) >= scores.height:
            numbered = np.unique(numbered, return_inverse=True)[1]
    return numbered


def shared(first: Cells, second: Cells) -> tuple[Cells, Cells]:
    """Two groups' cells on the items that both have."""
    if np.array_equal(first.ids, second.ids):
        return first, second
    return first.take(np.isin(first.ids, second.ids)), second.take(np.isin(second.ids, first.ids))


def why_undefined(outcome: Outcome, *groups: Cells) -> str:
    """Why the outcome's summary of these cells does not exist, or "" if it does."""
    if not len(groups[0].means):
        return "No item has a score." if len(groups) == 1 else "No item has a score on both sides."
    if _SCALES[outcome.summary] is not LINEAR and any((cells.means <= 0).any() for cells in groups):
        return f"The {SUMMARIES[outcome.summary]} needs scores above 0. Give the outcome a floor."
    return ""


def sample_of(cells: Cells, outcome: Outcome, baseline: Cells | None = None) -> Sample:
    """The sample for a group's summary, or for its difference from a baseline with the same items."""
    binary = cells.binary and (baseline is None or baseline.binary)
    limits = np.array(outcome.range or ((0, 1) if binary else (-math.inf, math.inf)), dtype=np.float64)
    scale = _SCALES[outcome.summary]
    if scale is not LINEAR:
        with np.errstate(divide="ignore"):
            limits = scale.forward(np.maximum(limits, 0.0))
    units = cells.clusters if cells.clustered else None if cells.strata is None else cells.items
    if units is not None and np.bincount(units).max() == 1:
        units = None
    return Sample(
        scale.forward(cells.means),
        None if baseline is None else scale.forward(baseline.means),
        None if units is None else renumbered(units),
        None if cells.strata is None else 1 / np.bincount(cells.strata)[cells.strata],
        (float(limits[0]), float(limits[1])),
        scale,
    )


def renumbered(numbers: Counts) -> Counts:
    """The same order, from 0 and without gaps."""
    return np.asarray(np.cumsum(np.bincount(numbers) > 0)[numbers] - 1)


def frame_of(
    rows: Iterable[Sequence[Any]], keys: Mapping[str, Any], results: Mapping[str, Any]
) -> pl.DataFrame:
    """A result with these key columns and then these columns of results, in which NaN is null."""
    if clash := sorted(keys.keys() & results.keys()):
        raise UserError(f"The result has a column {clash[0]!r} of its own. Rename that column of the scores.")
    frame = pl.DataFrame(list(rows), schema={**keys, **results}, orient="row")
    return frame.with_columns(
        pl.col(name).fill_nan(None) for name, kind in results.items() if kind == pl.Float64
    )


def _values(scores: pl.DataFrame, outcome: Outcome) -> Floats:
    values = scores[outcome.column].cast(pl.Float64).to_numpy()
    if infinite := np.count_nonzero(np.isinf(values)):
        raise UserError(
            f"{outcome.column!r} is infinite in {infinite:,} of its rows. Cap those, or leave them out."
        )
    lowest, highest = outcome.range or (-math.inf, math.inf)
    if len(outside := values[(values < lowest) | (values > highest)]):
        raise UserError(
            f"{outcome.column!r} lies outside its range of {lowest:g} to {highest:g} in {len(outside):,} "
            f"of its rows, such as {outside.max():g}. Mend the range or the scores."
        )
    return values


def _clusters(scores: pl.DataFrame, design: Design, items: Counts) -> Counts:
    assert design.cluster is not None
    if missing := scores[design.cluster].null_count():
        raise UserError(
            f"The cluster {design.cluster!r} is missing in {missing:,} rows. Give every item one."
        )
    clusters = codes(scores, [design.cluster])
    of_item = np.zeros(items.max() + 1, dtype=np.int64)
    of_item[items] = clusters
    if len(split := np.flatnonzero(of_item[items] != clusters)):
        raise UserError(
            f"The item {scores[design.item][int(split[0])]!r} lies in more than one {design.cluster!r}. "
            "An item belongs to one cluster: give different items different names."
        )
    return clusters
