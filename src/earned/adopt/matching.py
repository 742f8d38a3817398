"""Deciding, for each typed figure, which key it is and whether it has that key's value."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from earned.adopt.context import Context, Reader
from earned.adopt.costs import LEFT, UNNAMED, Fit, Weigher, is_counted
from earned.adopt.draft import Draft
from earned.adopt.figures import Typed, find_figures
from earned.adopt.meanings import Meaning, Meanings
from earned.adopt.mentions import find_mentions
from earned.adopt.sentence import FIRM, LIKELY, OTHER
from earned.adopt.words import stem
from earned.publish.syntax import Span

Status = Literal["matched", "ambiguous", "differs", "unknown"]
# By a figure's significant digits: the greatest cost of a sure match, how much less it must cost than a key
# one digit away, and how much more it may cost than a named one. With few digits, values are equal by chance.
_SURE = {1: (1.0, 1.2, 1.0), 2: (3.0, 1.2, 1.9), 3: (5.0, 0.45, 2.4), 4: (6.0, 0.45, 2.9)}
MARGIN = 1.2
"""By how much a key must fit better than another of the same value."""
PLAUSIBLE = 8.0
BACKED = 5.0
"""How much better a key fits if the interval that follows the figure is the key's."""


@dataclass(frozen=True)
class Finding:
    figure: Typed
    status: Status
    fit: Fit | None = None
    """The key that it matches or differs from."""
    candidates: tuple[str, ...] = ()
    """The keys that have its value, the likeliest first."""


def check_draft(draft: Draft, meanings: Meanings, preamble: str = "") -> list[Finding]:
    """Judge each typed figure of a draft. `preamble` is the text of other files, for its macros.

    A second pass lets the figures that were placed in the first inform their neighbours. The bounds of an
    interval are judged last, as those of their estimate.
    """
    mentions = find_mentions(draft.names, meanings.named, preamble)
    figures = find_figures(draft, [mention.span for mention in mentions], meanings.by_key)
    reader = Reader(draft, mentions, figures, meanings.named)
    contexts = [reader.context(figure) for figure in figures]
    ends: dict[int | None, list[Typed]] = defaultdict(list)
    for figure in figures:
        ends[figure.of].append(figure)
    found = [
        Finding(figure, "matched", Fit(known, figure.scale, 0, FIRM), (known.key,))
        if (known := meanings.by_key.get(figure.key or ""))
        else Finding(figure, "unknown")
        for figure in figures
    ]
    for _ in range(2):
        _learn_from_lines(contexts, found, meanings)
        for at, (figure, context) in enumerate(zip(figures, contexts, strict=True)):
            if figure.of is None and figure.key is None and (context.column or found[at].status != "matched"):
                near = _neighbours(found[max(0, at - 8) : at + 9], figure, context)
                found[at] = _judge(Weigher(figure, context, meanings, near), ends[figure.span.start])
    estimates = {finding.figure.span.start: finding for finding in found}
    found = [
        each if (of := each.figure.of) is None else _judge_end(each.figure, estimates[of], meanings)
        for each in found
    ]
    return list(_without_false_alarms(found, contexts))


def _without_false_alarms(found: Sequence[Finding], contexts: Sequence[Context]) -> Iterator[Finding]:
    """The findings of the typed figures. Where like figures are all wrong, they are something else."""
    tally = Counter(
        (each.figure.role == "spread", each.status) for each in found if each.figure.of is not None
    )
    columns: dict[Span | None, list[bool]] = defaultdict(list)
    for each, context in zip(found, contexts, strict=True):
        if context.column and each.figure.of is None:
            is_close = each.fit and _is_close(each.figure.value, each.fit.value)
            columns[context.column].append(each.status == "matched" or bool(is_close))
    for each, context in zip(found, contexts, strict=True):
        if each.figure.of is None:
            is_other = len(cells := columns[context.column]) > 1 and 2 * sum(cells) < len(cells)
        else:  # after "±" may stand a standard deviation, and in brackets a range
            is_spread = each.figure.role == "spread"
            is_other = tally[is_spread, "matched"] < tally[is_spread, "differs"] * (1 + is_spread)
            is_other &= ("error" if is_spread else "interval") not in context.cues
        if each.figure.key is None:
            yield Finding(each.figure, "unknown") if each.status == "differs" and is_other else each


def agrees(figure: Typed, value: float) -> bool:
    """Whether a value rounds to a figure, with a half going either way, or lies within its bound."""
    if figure.relation:
        return value < figure.value if figure.relation == "<" else value > figure.value
    return abs(value - figure.value) <= _half_step(figure)


def _half_step(figure: Typed) -> float:
    return 0.5 * 10.0**-figure.places * (1 + 1e-6)


def _learn_from_lines(contexts: Sequence[Context], found: Sequence[Finding], meanings: Meanings) -> None:
    """Let the values of a table's column or row say what its title does not, such as "Ours" or "Acc."."""
    lines: dict[Span, list[tuple[Context, Finding]]] = defaultdict(list)
    for context, finding in zip(contexts, found, strict=True):
        for line in (context.column, context.unit) if context.column and finding.figure.of is None else ():
            lines[line].append((context, finding))
    for line, cells in lines.items():
        votes = Counter(
            name
            for _, finding in cells
            if finding.figure.digits > 1 and not finding.figure.relation
            for name in {
                (kind, parts[0])
                for key in finding.candidates
                for kind, parts in meanings.by_key[key].about.items()
                if len(parts) == 1
            }
        )
        names = [name for name, count in votes.items() if count > max(1, len(cells) / 2)]
        # What the cells' other labels name differs along the line.
        kinds = {kind for each, _ in cells for kind, known in each.about.items() if FIRM in known.values()}
        once = [name for name in names if sum(name[0] == other[0] for other in names) == 1]
        learnt = {kind: {part: FIRM} for kind, part in once if kind not in kinds}
        is_vouched = learnt or 2 * sum(each.status == "matched" for _, each in cells) >= len(cells)
        for context, _ in cells if is_vouched else ():
            context.about |= learnt
            context.subjects.pop(line, None)


def _neighbours(around: Sequence[Finding], figure: Typed, context: Context) -> list[Meaning]:
    """The keys of the figures in the same sentence or row, or else of the one just before."""
    placed = [
        (each.figure.span.start, each.fit.meaning)
        for each in around
        if each.fit and each.figure is not figure and each.figure.role != "level"
    ]
    same = [(start, meaning) for start, meaning in placed if start in range(*context.unit)]
    if figure.role == "p" or "p" in context.cues:
        same = [each for each in same if each[0] < figure.span.start and not each[1].statistic][-1:] or same
    elif context.column and not ("n" in context.counts or context.cues & {"se", "interval"}):
        return []  # the cells of a row differ in just what its label leaves open
    before = [
        meaning for start, meaning in placed if start in range(*context.lead_in) and not figure.relation
    ]
    return [meaning for _, meaning in same] or before[-1:]


def _ways(weigher: Weigher, ends: Sequence[Typed]) -> Iterator[Fit]:
    """The keys that the context may name, and those that have the figure's value."""
    figure, meanings = weigher.figure, weigher.meanings
    parts = {part for known in weigher.context.about.values() for part in known}
    parts |= {part for each in weigher.near for part in each.parts}
    for kind, levels in meanings.levels.items():
        parts.update(
            levels if len(levels) == 2 or (kind == "model" and "extreme" in weigher.cues) else levels[:1]
        )
    candidates = {each.key: each for each in meanings.about(parts) if weigher.is_in_reach(each)}
    for scale in () if figure.relation else (1, 100):
        size, step = abs(figure.value) / scale, _half_step(figure) / scale
        candidates |= {meaning.key: meaning for meaning in meanings.sized(size - step, size + step)}
    bounds = [end for end in ends if end.role != "spread"]
    for meaning in candidates.values():
        for fit in weigher.fits(meaning):
            keys = [_end(end, fit, meanings) for end in bounds]
            right = [end for end, key in zip(bounds, keys, strict=True) if key and agrees(end, key.value)]
            # Two of an estimate and its bounds seldom agree by chance, and then the third is a slip.
            backing = [*right, *[figure] * (len(right) == 1 and agrees(figure, fit.value))]
            if len(backing) > 1 and sum(each.digits for each in backing) > 3 + (figure in backing):
                yield replace(fit, cost=fit.cost - BACKED, doubt=FIRM, is_backed=True)
            elif fit.cost <= PLAUSIBLE + 2 * ("table" in weigher.cues):
                yield fit


def _judge(weigher: Weigher, ends: Sequence[Typed]) -> Finding:
    figure, context = weigher.figure, weigher.context
    if "setting" in context.cues:
        return Finding(figure, "unknown")
    ways = sorted(
        _ways(weigher, ends),
        key=lambda fit: (round(fit.cost, 6), len(fit.meaning.words), len(fit.meaning.key), fit.meaning.key),
    )
    if figure.relation and not context.column:  # with no estimate beside it, "p < 0.05" is a convention
        ways = [fit for fit in ways if fit.meaning.key.rpartition("/")[0] in weigher.near_keys]
    equal = [fit for fit in ways if agrees(figure, fit.value)]
    keys = tuple(dict.fromkeys(fit.meaning.key for fit in equal))
    if equal and _is_sure(weigher, equal[0], ways):
        return Finding(figure, "matched", _plainest(equal, context), keys[:1])
    if meant := _meant(weigher, ways, equal):
        return Finding(figure, "differs", meant, keys)
    return Finding(figure, "ambiguous" if keys else "unknown", candidates=keys)


def _is_sure(weigher: Weigher, fit: Fit, ways: Sequence[Fit]) -> bool:
    """Whether the context bears out a key that has the figure's value, and tells it from every other."""
    figure, context, meaning = weigher.figure, weigher.context, fit.meaning
    # The zeros of a small p-value are as good as another digit.
    digits = 1 if figure.relation else figure.digits + (figure.role == "p" and figure.value < 0.1)
    most, margin, slack = _SURE[min(digits, 4)]
    if fit.cost > most or fit.doubt >= LEFT or (digits == 1 and not fit.is_named):
        return False
    if "cited" in context.cues and not (fit.is_backed or meaning.key.endswith("/total")):
        return False
    if digits < 3 and weigher.strangeness(fit) > 0.5:
        return False

    def may_be_meant(other: Fit) -> bool:
        worse = other.cost - fit.cost
        if agrees(figure, other.value):
            return worse < MARGIN
        # The value may be equal by a slip: of a digit in a key that fits no worse, or of a key for its like.
        if worse < margin and _is_typo(figure, other.value) and other.meaning not in weigher.near:
            return True
        is_like = other.meaning.words == meaning.words or _is_close(fit.value, other.value)
        return is_like and other.is_named and worse < -slack

    others = (each for each in ways if each.meaning is not meaning and not each.meaning.is_twin(meaning))
    return not any(map(may_be_meant, others))


def _is_close(value: float, other: float) -> bool:
    return abs(value - other) <= 0.25 * abs(other)


def _plainest(equal: Sequence[Fit], context: Context) -> Fit:
    """Of the keys that hold the same quantity as the best, the one that says no more than the text does."""
    first = equal[0]
    twins = [fit for fit in equal if fit is first or fit.meaning.is_twin(first.meaning)]
    if "n" not in context.counts and not context.column and first.meaning.is_count:
        return min(twins, key=lambda fit: not fit.meaning.is_whole)

    def excess(fit: Fit) -> int:
        said = (context.words.get(stem(word), 0) > 0.5 for word in fit.meaning.words if word != "done")
        return sum(-1 if is_said else 2 for is_said in said)

    return min((fit for fit in twins if fit.cost - first.cost < 2), key=excess)


def _is_typo(figure: Typed, value: float) -> bool:
    """Whether one wrong digit, or two swapped, would make the figure of a value."""
    typed, own = (f"{abs(each):.{max(figure.places, 0)}f}" for each in (figure.value, value))
    wrong = sum(one != other for one, other in zip(typed, own, strict=False))
    return len(typed) == len(own) and (wrong <= 1 or (wrong == 2 and sorted(typed) == sorted(own)))


def _meant(weigher: Weigher, ways: Sequence[Fit], equal: Sequence[Fit]) -> Fit | None:
    """The key that a figure is offered as, if the context leaves no doubt that it is a result and wrong."""
    figure, context, cues = weigher.figure, weigher.context, weigher.cues
    is_test, in_table = figure.role == "p" or "p" in cues, "table" in cues
    if cues & {"rough", "cited"} or figure.role == "level" or (figure.relation and not is_test):
        return None

    def unlikeness(fit: Fit) -> float:
        gap = abs(figure.value - fit.value) / (abs(fit.value) or 1)
        return min(8 * gap, 1 if _is_typo(figure, fit.value) else 2.5) + min(gap, 1) / 100

    # Of the keys that the context leaves open, the one that looks most like the figure.
    open_keys = [
        fit
        for fit in ways
        if fit.doubt <= OTHER
        and fit.cost <= min(ways[0].cost + 2, 4)
        and not any(each is fit.meaning or each.is_twin(fit.meaning) for each in weigher.near)
    ]
    fit = min(open_keys, key=lambda fit: fit.cost + unlikeness(fit), default=None)
    if fit is None or (abs(fit.scale) == 100 and figure.digits > 2 and agrees(figure, 100 - fit.value)):
        return None
    # Another key's value is a slip only if it cannot be that key that is meant.
    for other in equal:
        is_open = other.cost - fit.cost < _SURE[4][-1] or is_test or (fit.doubt > LIKELY and not in_table)
        is_misread = set() < other.meaning.parts <= context.here or (
            other.meaning.words == fit.meaning.words and ("list" in cues or not context.here)
        )
        if (is_misread and not in_table) or (
            is_open and (other.doubt < UNNAMED or not (in_table or is_test))
        ):
            return None
    return fit if _may_be_so_wrong(weigher, fit, in_table or is_test) else None


def _may_be_so_wrong(weigher: Weigher, fit: Fit, is_labelled: bool) -> bool:
    """The less firmly the context names a key, the more a wrong figure must look like its value."""
    figure, context, meaning = weigher.figure, weigher.context, fit.meaning
    gap = abs(abs(figure.value) - abs(fit.value)) / (abs(fit.value) or 1)
    typo = figure.digits * _is_typo(figure, fit.value)  # the more digits, the less it is so by chance
    needed = {part for kind in meaning.about.keys() - {"arm", "outcome"} for part in meaning.about[kind]}
    if (strangeness := weigher.strangeness(fit)) > 0.5:
        return typo > 2 and needed <= context.here and "measure" not in context.cues
    is_unlikely = figure.unit == "percent" and fit.scale == 1  # a score that need not be in percent
    if is_unlikely or not (fit.is_named and (is_labelled or needed <= context.here)):
        return (typo > 2 or gap < 0.05) and figure.places > 0 and figure.digits > 1 and bool(meaning.about)
    is_close = gap <= 0.25 or typo > 1 + meaning.is_count
    if meaning.is_count:
        return is_counted(meaning, context) and (is_labelled or (is_close and figure.digits > 1))
    if is_labelled:
        return is_close or bool(meaning.about)
    has_form = figure.places > 0 and (abs(fit.scale) == 100 if figure.unit else meaning.is_difference)
    is_subject = any(context.about.values()) or meaning.is_difference or meaning.words or not meaning.is_whole
    is_plain = fit.cost <= 1.4 and fit.doubt <= LIKELY and not strangeness
    return bool(is_subject) and (is_close or (has_form and is_plain))


def _end(figure: Typed, estimate: Fit, meanings: Meanings) -> Fit | None:
    """The key of an estimate's bound or standard error."""
    role: str = "se" if figure.role == "spread" else figure.role
    if estimate.scale < 0:
        role = {"low": "high", "high": "low"}.get(role, role)
    meaning = meanings.by_key.get(f"{estimate.meaning.key}/{role}")
    scale = abs(estimate.scale) if role == "se" else estimate.scale
    return Fit(meaning, scale, estimate.cost, estimate.doubt) if meaning else None


def _judge_end(figure: Typed, estimate: Finding, meanings: Meanings) -> Finding:
    fit = estimate.fit and _end(figure, estimate.fit, meanings)
    if fit is None:
        return Finding(figure, "unknown")
    return Finding(figure, "matched" if agrees(figure, fit.value) else "differs", fit)
