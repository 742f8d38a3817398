"""Random weights and signs, shared by many statistics and applied as matrix products.

A resample gives each model and each scenario a random exponential weight (Rubin's Bayesian bootstrap). No
weight is 0, so no model drops out of a resample, however many of its cells are missing.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

import numpy as np

from earned.stats.arrays import Floats

BLOCK = 2_000
"""Resamples are drawn this many at a time, which bounds the memory that they take."""

# Weights and cells are rounded to these steps. Every sum of their products is then exact in 53 bits, up to
# 100,000 scenarios, so the order in which BLAS adds (which varies with threads and batch) changes nothing.
_WEIGHT_STEP, _CELL_STEP = 2.0**-12, 2.0**-24
_MODELS, _SCENARIOS, _UNSEEN, _SIGNS = range(4)
_MOST_CACHED_UNITS = 1_024
_UNITS_AT_ONCE = 256
_VALUES_AT_ONCE = 6_000_000  # The rows of one matrix product and their sums.

Label = TypeVar("Label")
Draw = Callable[[int, int, int, int], Iterator[Floats]]
"""From a seed, a block's first resample, its size and a number of units: [units, resamples], in pieces."""


@dataclass(frozen=True)
class Resamples:
    """The resampled means of some tables, and the total weights behind each resample."""

    means: Floats
    """[tables, resamples]"""
    model_weight: Floats
    scenario_weight: Floats


def resample(tables: Floats, resamples: int, seed: int) -> Resamples:
    """Resample [tables, models, scenarios], NaN where missing. Every model needs a cell."""
    count, models, scenarios = tables.shape
    rows = tables.reshape(count * models, scenarios)
    present = ~np.isnan(rows)
    weights = [np.ones(scenarios)] if present.all() else list(present.astype(np.float64))
    sums = weighted_sums(
        [*np.where(present, rows, 0), *weights, np.ones(scenarios)], unit_weights, resamples, seed
    )
    sums[: len(rows)] /= sums[len(rows) : -1]
    model_means = sums[: len(rows)].reshape(count, models, resamples)
    by_model = model_weights(models, resamples, seed)
    model_weight = by_model.sum(axis=0)
    return Resamples(np.einsum("tmr,mr->tr", model_means, by_model / model_weight), model_weight, sums[-1])


def unseen_share(seen_weight: Floats, unseen_weight: float, seed: int) -> Floats:
    """In each resample, the share of one more model or scenario, whose mean weight is `unseen_weight`."""
    drawn = _unseen_weights(unseen_weight, len(seen_weight), seed)
    return drawn / (drawn + seen_weight)


@lru_cache(maxsize=8)
def _unseen_weights(mean: float, resamples: int, seed: int) -> Floats:
    return np.random.default_rng((seed, _UNSEEN)).gamma(mean, size=resamples)


def bounds(means: Floats, share: Floats, floor: float, confidence: float) -> tuple[Floats, Floats]:
    """Percentile bounds, with the unseen share at `floor` for the low one and at 1 for the high one.

    A few models cannot show how far another may lie from them, so resampling them alone is too narrow. With
    an unseen weight of 1 and cells of 0 or 1, these bounds are Clopper and Pearson's.
    """
    seen = means * (1 - share)
    return percentiles(seen + floor * share, seen + share, confidence)


def percentiles(low: Floats, high: Floats, confidence: float) -> tuple[Floats, Floats]:
    """The lower percentile of `low` and the upper of `high`, along the last axis, which is reordered."""
    beyond = max(math.floor((low.shape[-1] + 1) * (1 - confidence) / 2 + 1e-9) - 1, 0)
    low.partition(beyond)
    high.partition(-1 - beyond)
    return low[..., beyond], high[..., -1 - beyond]


def unit_weights(seed: int, start: int, resamples: int, units: int) -> Iterator[Floats]:
    """Draw the exponential weights of items or clusters."""
    if units <= _MOST_CACHED_UNITS:
        yield _weights((seed, _SCENARIOS, start), units, resamples)
        return
    generator = np.random.default_rng((seed, _SCENARIOS, start))
    for first in range(0, units, _UNITS_AT_ONCE):
        yield _exponentials(generator, min(_UNITS_AT_ONCE, units - first), resamples)


def model_weights(models: int, resamples: int, seed: int) -> Floats:
    """Draw the exponential weights of models or their families, as [models, resamples]."""
    starts = range(0, resamples, BLOCK)
    return np.hstack(
        [_weights((seed, _MODELS, start), models, min(BLOCK, resamples - start)) for start in starts]
    )


def unit_signs(seed: int, start: int, resamples: int, units: int) -> Iterator[Floats]:
    """Draw a sign, -1 or 1, for each item or cluster."""
    generator = np.random.default_rng((seed, _SIGNS, start))
    for first in range(0, units, _UNITS_AT_ONCE):
        size = (min(_UNITS_AT_ONCE, units - first), math.ceil(resamples / 8))
        bits = np.unpackbits(generator.integers(256, size=size, dtype=np.uint8), axis=1, count=resamples)
        yield (2 * bits.view(np.int8) - 1).astype(np.float64)


def weighted_sums(rows: Sequence[Floats], draw: Draw, resamples: int, seed: int) -> Floats:
    """Sum each row under each resample's random weights, which all rows share.

    Rows may differ in length. A row's sums depend on nothing but its own values and the seed.

    Returns:
        The sums, as [rows, resamples].
    """
    table = np.zeros((len(rows), max(map(len, rows))))
    for padded, row in zip(table, rows, strict=True):
        step = _step(row)
        padded[: len(row)] = np.round(row / step) * step
    sums = np.empty((len(rows), resamples))
    for start in range(0, resamples, BLOCK):
        block, first = sums[:, start : start + BLOCK], 0
        for weights in draw(seed, start, block.shape[1], table.shape[1]):
            if first:
                block += table[:, first : first + len(weights)] @ weights
            else:
                np.matmul(table[:, : len(weights)], weights, out=block)
            first += len(weights)
    return sums


def batched_sums(
    requests: Iterable[tuple[Label, Sequence[Floats]]], draw: Draw, resamples: int, seed: int
) -> Iterator[tuple[Label, list[Floats]]]:
    """Give each labelled request the `weighted_sums` of its rows, in order and in bounded memory.

    A row that several requests hold is summed once, so all pairs of 40 models cost 40 rows and not 780.
    """
    distinct: dict[bytes, bytes] = {}
    waiting: list[tuple[Label, list[bytes]]] = []
    longest = 0

    def answers(remember: bool) -> Iterator[tuple[Label, list[Floats]]]:
        summing = _remembered_sums if remember else _sums
        sums = summing(frozenset(distinct), draw, resamples, seed) if distinct else {}
        return ((label, [sums[row] for row in own]) for label, own in waiting)

    for label, rows in requests:
        waiting.append((label, [distinct.setdefault(key, key) for key in map(np.ndarray.tobytes, rows)]))
        longest = max(longest, *map(len, rows), 0)
        if len(distinct) * (longest + resamples) > _VALUES_AT_ONCE:
            yield from answers(remember=False)
            distinct, waiting, longest = {}, [], 0
    yield from answers(remember=longest > _MOST_CACHED_UNITS)


def _sums(rows: frozenset[bytes], draw: Draw, resamples: int, seed: int) -> dict[bytes, Floats]:
    ordered = sorted(rows)
    sums = weighted_sums([np.frombuffer(row) for row in ordered], draw, resamples, seed)
    return dict(zip(ordered, sums, strict=True))


# Long rows' weights are too many to keep, and a comparison sums the rows that the estimates just did.
_remembered_sums = lru_cache(maxsize=2)(_sums)


def _step(row: Floats) -> float:
    """A power of two that leaves the row 24 bits. All but the smallest rates share one."""
    peak = float(np.abs(row).max())
    return _CELL_STEP if 2.0**-10 <= peak <= 1 else math.ldexp(_CELL_STEP, math.frexp(peak)[1])


def _weights(stream: tuple[int, int, int], units: int, resamples: int) -> Floats:
    """[units, resamples]. A unit's weights do not depend on how many units follow it."""
    if units > _MOST_CACHED_UNITS:
        return _draw(stream, units, resamples)
    return _cached_draw(stream, 1 << (units - 1).bit_length(), resamples)[:units]


def _draw(stream: tuple[int, int, int], units: int, resamples: int) -> Floats:
    return _exponentials(np.random.default_rng(stream), units, resamples)


def _exponentials(generator: np.random.Generator, units: int, resamples: int) -> Floats:
    weights = generator.standard_exponential((units, resamples))
    weights *= 1 / _WEIGHT_STEP
    np.ceil(weights, out=weights)
    weights *= _WEIGHT_STEP
    return weights


_cached_draw = lru_cache(maxsize=32)(_draw)
