"""Spearman's rank correlation, with p-values that hold for few points and for ties."""

import itertools
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from earned.stats.arrays import Floats

EXACT_UP_TO = 8
"""Up to this many points, a p-value counts every order."""
_FEWEST_PAIRS = 3


@dataclass(frozen=True)
class Correlation:
    """Spearman's rho and its two-sided p, or why there are none."""

    rho: float | None
    p: float | None
    n: int
    method: str
    undefined: str


def spearman(x: ArrayLike, y: ArrayLike, *, resamples: int, seed: int) -> Correlation:
    """Correlate mid-ranks, over the pairs in which neither value is NaN."""
    pairs = np.array([x, y], dtype=np.float64)
    ranks_x, ranks_y = _centred_ranks(pairs[:, ~np.isnan(pairs).any(axis=0)])
    n = len(ranks_x)
    if undefined := _why_undefined(ranks_x, ranks_y):
        return Correlation(None, None, n, "Spearman's correlation of mid-ranks", undefined)

    orders = _every_order(n) if n <= EXACT_UP_TO else _random_orders(n, resamples, seed)
    products = _shuffled_products(ranks_x, ranks_y, orders)
    as_far = int(np.count_nonzero(np.abs(products) >= abs(ranks_x @ ranks_y)))
    if n <= EXACT_UP_TO:
        p, how = as_far / len(orders), f"exact p = {as_far:,} / {len(orders):,} orders"
    else:
        # The observed order counts as one of the shuffles, which keeps the test valid and p above 0.
        p = (as_far + 1) / (resamples + 1)
        how = f"p = ({as_far:,} + 1) / ({resamples:,} + 1) shuffles with seed {seed}"
    method = f"Spearman's correlation of {n} pairs of mid-ranks; two-sided {how}"
    return Correlation(float(_rho(ranks_x, ranks_y)), p, n, method, "")


def split_half_ranks(rates: ArrayLike, *, splits: int, seed: int) -> Floats:
    """For each random split of the scenarios, the correlation of the models' mean rates on the two halves.

    `rates` is [models, scenarios], NaN where missing. A split whose correlation is undefined gives NaN.
    """
    table = np.asarray(rates, dtype=np.float64)
    table = table[:, ~np.isnan(table).all(axis=0)]
    in_first = np.argsort(_random_orders(table.shape[1], splits, seed), axis=1) < table.shape[1] // 2
    first, second = _mean_rates(table, in_first), _mean_rates(table, ~in_first)
    paired = ~np.isnan(first + second)
    rhos = _rho(*(_centred_ranks(np.where(paired, half, np.nan)) for half in (first, second)))
    return np.where(paired.sum(axis=1) >= _FEWEST_PAIRS, rhos, np.nan)


def _shuffled_products(ranks_x: Floats, ranks_y: Floats, orders: NDArray[np.intp]) -> Floats:
    """The sum of products of ranks in each order. These are whole numbers, so ties among them are exact."""
    fixed, shuffled = np.sort(ranks_x), np.sort(ranks_y)  # So that the order of the points does not matter.
    blocks = np.array_split(orders, orders.size // 32_000 + 1)  # Each fits in the processor's cache.
    return np.concatenate([shuffled.take(block) @ fixed for block in blocks])


def _mean_rates(rates: Floats, chosen: NDArray[np.bool_]) -> Floats:
    """[choices, models]: each model's mean over each choice of scenarios."""
    weights = chosen.astype(np.float64)
    seen = weights @ ~np.isnan(rates.T)
    return np.asarray(weights @ np.nan_to_num(rates.T) / np.where(seen > 0, seen, np.nan))


def _centred_ranks(values: Floats) -> Floats:
    """Twice each mid-rank's distance from its row's mean rank: the values below it less those above it.

    A NaN takes no part, and gets 0.
    """
    missing = np.isnan(values)
    # Equal rates that were summed in another order differ in their last bits, and must still tie.
    peak = np.fmax.reduce(np.abs(values), axis=-1, initial=np.finfo(np.float64).tiny, keepdims=True)
    rounded = np.atleast_2d(np.where(missing, np.inf, np.round(values / peak, 12)))
    # Polars is loaded already, and `scipy.stats` would double the time of the jobs that correlate.
    cells = pl.DataFrame({"row": np.indices(rounded.shape)[0].ravel(), "value": rounded.ravel()})
    ranks = cells.select(pl.col("value").rank().over("row")).to_numpy().reshape(values.shape)
    return np.where(missing, 0.0, 2 * ranks - (~missing).sum(axis=-1, keepdims=True) - 1)


def _why_undefined(ranks_x: Floats, ranks_y: Floats) -> str:
    if len(ranks_x) < _FEWEST_PAIRS:
        return f"a rank correlation needs {_FEWEST_PAIRS} pairs, and has {len(ranks_x)}"
    if not (ranks_x.any() and ranks_y.any()):
        return "one side is constant, so it has no order to compare"
    return ""


def _rho(ranks_x: Floats, ranks_y: Floats) -> Floats:
    """The correlation of each row. NaN where one side is constant."""
    scale = np.sqrt((ranks_x**2).sum(axis=-1) * (ranks_y**2).sum(axis=-1))
    return np.asarray((ranks_x * ranks_y).sum(axis=-1) / np.where(scale > 0, scale, np.nan))


@lru_cache(maxsize=EXACT_UP_TO)
def _every_order(n: int) -> NDArray[np.intp]:
    return np.array(list(itertools.permutations(range(n))), dtype=np.intp)


@lru_cache(maxsize=4)
def _random_orders(n: int, count: int, seed: int) -> NDArray[np.intp]:
    orders = np.tile(np.arange(n, dtype=np.intp), (count, 1))
    return np.random.default_rng(seed).permuted(orders, axis=1, out=orders)
