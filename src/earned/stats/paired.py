"""Tests that compare arms on the same scenarios, Fisher's test, and Holm's correction."""

import gc
import math
from collections import Counter
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc

from earned.stats.arrays import Counts, Floats, binomial_counts

SMALLEST_P = float(np.finfo(np.float64).tiny)  # A p-value that underflows is still not 0.


def mcnemar(only_a: ArrayLike, only_b: ArrayLike) -> Floats:
    """McNemar's exact two-sided p, from the scenarios that count in one arm only. 1 if there are none."""
    fewer = np.minimum(only_a, only_b).astype(np.float64)
    more = np.maximum(only_a, only_b).astype(np.float64)
    tail = betainc(more, fewer + 1, 0.5)
    return np.where(more - fewer <= 1, 1.0, np.maximum(2 * tail, SMALLEST_P))


def permutation_test(
    successes_a: ArrayLike, trials_a: ArrayLike, successes_b: ArrayLike, trials_b: ArrayLike
) -> Floats:
    """The exact two-sided p of shuffling replies between two arms within each scenario.

    Arrays are [statistics, scenarios]. The test statistic is the distance of arm b's successes from their
    expectation, which orders shuffles as the difference in reply rates does whenever each arm has the same
    number of runs in every scenario. NaN where the arms share no scenario.

    It asks whether any scenario changed. To ask whether the mean did, or for scores that are not counts, use
    `earned.stats.signflip`.

    Raises:
        ValueError: If a count is not a whole number, or successes lie outside 0 to trials.
    """
    given = [np.asarray(each, dtype=np.float64) for each in (successes_a, trials_a, successes_b, trials_b)]
    if any((each % 1 != 0).any() for each in given):
        raise ValueError(
            "successes and trials must be whole numbers; compare other scores with earned.compare"
        )
    binomial_counts(*given[:2])
    binomial_counts(*given[2:])
    arrays = (each.astype(np.int64) for each in given)
    return np.array([_permutation_p(*row) for row in zip(*arrays, strict=True)], dtype=np.float64)


def _permutation_p(successes_a: Counts, trials_a: Counts, successes_b: Counts, trials_b: Counts) -> float:
    shared = (trials_a > 0) & (trials_b > 0)
    if not shared.any():
        return math.nan
    successes, trials = successes_a + successes_b, trials_a + trials_b
    mixed = shared & (successes > 0) & (successes < trials)  # Elsewhere every shuffle gives the same table.
    successes, trials, drawn = successes[mixed], trials[mixed], trials_b[mixed]

    null = np.ones(1)
    margins = Counter(zip(trials.tolist(), successes.tolist(), drawn.tolist(), strict=True))
    for margin, scenarios in sorted(margins.items()):
        null = np.convolve(null, _hypergeometric_sum(*margin, scenarios))

    distance = np.abs(np.arange(len(null)) - math.fsum(successes * drawn / trials))
    as_far = distance >= distance[successes_b[mixed].sum()] - 1e-9
    return 1.0 if as_far[null > 0].all() else min(max(float(null[as_far].sum()), SMALLEST_P), 1.0)


@lru_cache(maxsize=8192)
def _hypergeometric_sum(trials: int, successes: int, drawn: int, scenarios: int) -> Floats:
    """The distribution of the successes drawn, summed over scenarios that have the same margins."""
    if scenarios == 1:
        total, failures = math.comb(trials, drawn), trials - successes
        hits = range(min(successes, drawn) + 1)
        return np.array([math.comb(successes, k) * math.comb(failures, drawn - k) / total for k in hits])
    half = scenarios // 2
    return np.convolve(
        _hypergeometric_sum(trials, successes, drawn, half),
        _hypergeometric_sum(trials, successes, drawn, scenarios - half),
    )


def cochran_q(outcomes: ArrayLike) -> tuple[float, float] | None:
    """Cochran's Q and its chi-squared p for [scenarios, arms]. None if no scenario differs between arms."""
    table = np.asarray(outcomes, dtype=np.int64)
    if (table == table[:, :1]).all():
        return None
    from statsmodels.stats.contingency_tables import cochrans_q

    result = cochrans_q(table)
    return float(result.statistic), max(float(result.pvalue), SMALLEST_P)


def fisher(a: int, b: int, c: int, d: int) -> float:
    """Fisher's exact two-sided p for [[a, b], [c, d]]: the mass of the tables that are no more likely."""
    from scipy.stats import fisher_exact

    return max(float(fisher_exact([[a, b], [c, d]]).pvalue), SMALLEST_P)


def holm(p: ArrayLike) -> Floats:
    """Holm's step-down adjusted p-values, in the order given. A NaN stays NaN and is not in the family."""
    adjusted = np.array(p, dtype=np.float64)
    family = ~np.isnan(adjusted)
    if np.count_nonzero(family) > 1:
        from statsmodels.stats.multitest import multipletests

        gc.freeze()  # statsmodels collects all garbage here, which takes a thousand times as long as the sums
        try:
            adjusted[family] = multipletests(adjusted[family], method="holm")[1]
        finally:
            gc.unfreeze()
    return adjusted
