"""How well a key fits a figure's context, whatever the two values are.

A cost of 0 means that the context says just what the key means. Each name or word that the key needs and the
context lacks adds to it, and so does each name that the context stresses and the key ignores.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean

from earned.adopt.context import Context
from earned.adopt.figures import Typed
from earned.adopt.meanings import COPIES, DESIGN, Meaning, Meanings
from earned.adopt.sentence import CARRIED, EARLIER, FIRM, LIKELY, OTHER, RIVAL
from earned.adopt.words import GENERAL, REPORTING, SUMMARIES, spellings, stem

LEFT, UNNAMED = 4.0, 5.0
"""For a name that the text has moved on from, and one that it lacks."""
CONTRASTED = 1.5
"""For the other side of "from 5% to" or "against 5%", which often goes unnamed."""
UNSAID = 2.5
SAID = 0.6
FOREIGN = 3.0
_IGNORED = {FIRM: 2.0, LIKELY: 1.0, CARRIED: 0.5}
_ROWS = spellings("scenarios") | spellings("replies")
_GENERAL = frozenset(map(stem, GENERAL.split())) | _ROWS
_REPORTING = _GENERAL.union(map(stem, REPORTING.split()), [""])
RARE = 12
"""A word that stands in no more kinds of definition than this tells them apart."""


@dataclass(frozen=True)
class Fit:
    """One way to read a figure as a key."""

    meaning: Meaning
    scale: float
    """What the key's value is multiplied by: 100 for a percentage, negative for a difference turned round."""
    cost: float
    doubt: float
    """The greatest distance of anything that the key needs, on the scale of `FIRM` to `UNNAMED`."""
    is_backed: bool = False
    """Whether the interval that follows the figure is the key's."""

    @property
    def is_named(self) -> bool:
        """Whether the context says all that the key means, and stresses nothing else."""
        return self.doubt <= CARRIED

    @property
    def value(self) -> float:
        return self.meaning.value * self.scale


class Weigher:
    """Weighs keys for one figure. `near` holds the keys that the figures around it were found to be."""

    def __init__(self, figure: Typed, context: Context, meanings: Meanings, near: Sequence[Meaning]) -> None:
        self.figure, self.context, self.meanings, self.near = figure, context, meanings, near
        self.cues, self.near_keys = context.cues, {each.key for each in near}
        self._names: dict[object, tuple[float, float]] = {}
        self._words: dict[object, tuple[float, bool]] = {}
        self._said = cache(self._nearness)

    def is_in_reach(self, meaning: Meaning) -> bool:
        """Whether the context lacks at most one of a key's words."""
        return sum(not self._said(word) for word in meaning.words) < 2

    def strangeness(self, fit: Fit) -> float:
        """The share of the words in an estimate's clause that are neither its own nor those of any result."""
        meaning = fit.meaning
        if meaning.is_count or meaning.statistic or fit.is_backed or self.figure.role == "level":
            return 0
        known = _REPORTING.union(meaning.defined_by, *map(spellings, meaning.words))
        unknown = [word not in known for word in self.context.clause if word not in _ROWS]
        return 1 if self.context.condition - known else fmean(unknown or [0])

    def fits(self, meaning: Meaning) -> Iterator[Fit]:
        """Each way in which the figure could be a key."""
        figure = self.figure
        if figure.role == "level":
            yield from [Fit(meaning, 100, 0, FIRM)] if meaning.key == "settings/confidence" else []
            return
        kind = self._kind_cost(meaning)
        if kind is None or not (scales := self._scales(meaning)):
            return
        is_total = meaning.is_count and meaning.is_whole and is_counted(meaning, self.context)
        is_extreme = "extreme" in self.cues and meaning.key in self.meanings.extremes
        # Thousands of keys share their names, or their words.
        if (names := (meaning.parts, tuple(meaning.about), is_total, is_extreme)) not in self._names:
            self._names[names] = self._name_cost(meaning, is_total, is_extreme)
        if (words := (meaning.words, meaning.defined_by, meaning.is_count)) not in self._words:
            self._words[words] = self._word_cost(meaning)
        (for_names, doubt), (for_words, are_said) = self._names[names], self._words[words]
        doubt = max(doubt, FIRM if are_said and kind < 1 else RIVAL)
        cost = kind + for_names + for_words + meaning.key.startswith(COPIES)
        whose, _, last = meaning.key.rpartition("/")
        is_wanted = meaning.statistic == "p" or (last == "items" and "n" in self.context.counts)
        if is_wanted and whose in self.near_keys:
            cost, doubt = cost - 2.5, FIRM if are_said and kind < 1 else doubt  # a neighbour's test or size
        # A round figure such as 50% is near many values.
        is_coarse = figure.places == 0 < meaning.places and not figure.relation and "rough" not in self.cues
        for scale, more in scales:
            if is_coarse and round(meaning.value * scale, 1) % 1:
                more += 1 if figure.value % 5 else 2
            yield Fit(meaning, scale, cost + more, doubt)

    def _kind_cost(self, meaning: Meaning) -> float | None:
        """For the kind of statistic. None if the figure cannot be of the key's kind."""
        figure, cues = self.figure, self.cues
        wanted = {"spread": "se", "estimate": ""}.get(figure.role, figure.role)
        if not wanted:
            wanted = next((each for each in ("p", "se", "low", "high") if each in cues), "")
        if meaning.statistic != wanted:
            is_hinted = "interval" in cues or meaning.key.rpartition("/")[0] in self.near_keys
            return 3 if not wanted and (is_hinted or meaning.statistic == "p") else None
        if wanted == "p":
            return 1.5 if "corrected" in cues and "holm" not in meaning.words else 0
        is_change = figure.unit == "points" or figure.is_signed or "difference" in cues
        if meaning.is_difference == is_change or (meaning.value < 0 and not meaning.is_difference):
            return 0
        return 1 if wanted else 3 if is_change else 2

    def _scales(self, meaning: Meaning) -> list[tuple[float, float]]:
        """What the key's value may have been multiplied by, each with its cost."""
        figure, is_share = self.figure, meaning.is_share
        if meaning.is_count:
            scales = [] if figure.unit or figure.places else [(1.0, 0.0)]
        elif is_share and "measure" in self.cues and not figure.unit:
            scales = []
        elif figure.unit:
            scales = [(100.0, 0.0)] if is_share else [(1.0, 1.0)] * meaning.is_score
        elif figure.places <= 0 and "table" not in self.cues and figure.role == "estimate":
            scales = [(100.0 if is_share else 1.0, 3.0)]  # a whole number with no unit is a count
        elif is_share:
            scales = [(100.0, 0.3 if abs(figure.value) > 1 or figure.places < 2 else 1.0)]
            scales += [(1.0, 0.3)] if abs(figure.value) <= 1 and figure.places > 1 else []
        else:
            scales = [(1.0, 0.0)]
        # Authors write "drops by 5" for -5, and subtract two models in either order.
        is_free = len(meaning.about.get("model", ())) == 2 or not figure.is_signed
        if meaning.is_difference and meaning.statistic != "se" and is_free:
            scales += [(-scale, cost + 0.01) for scale, cost in scales]
        return scales

    def _name_cost(self, meaning: Meaning, is_total: bool, is_extreme: bool) -> tuple[float, float]:
        """For the models, arms and groups: their cost, and the greatest doubt."""
        distances, doubts, may_contrast = [FIRM], [FIRM], "contrast" in self.cues
        for kind, parts in meaning.about.items():
            known = self.context.about.get(kind, {})
            if len(parts) == 2:
                pair = self._pair(kind, parts)
                distances, doubts = distances + pair, doubts + pair
                continue
            distance = self._one(kind, parts[0])
            is_free = kind == "model" and FIRM not in known.values()
            is_open = kind == "arm" or parts[0] in known or is_free
            if may_contrast and is_open and distance > CONTRASTED:
                distance, may_contrast = CONTRASTED, False
            elif is_extreme and kind == "model" and min(known.values(), default=UNNAMED) > LIKELY:
                distance = min(distance, CONTRASTED)
            distances.append(distance)
            is_contested = distance == LIKELY and sum(far <= OTHER for far in known.values()) > 1
            # A model or a group must be in the sentence, or be the last that was spoken of.
            latest = min(known.values(), default=0) if kind == "model" else 0
            is_left = distance > max(CONTRASTED, latest) and kind not in ("arm", "outcome")
            is_left &= parts[0] not in self.context.here
            doubts.append(LEFT if is_left else OTHER if is_contested else distance)
        for kind, known in self.context.about.items():
            distance, part = min(((far, part) for part, far in known.items()), default=(UNNAMED, ""))
            if kind not in meaning.about and self.meanings.levels[kind][1:] and part not in meaning.parts:
                is_moot = is_total and (kind in DESIGN or distance > FIRM)  # all models have the same items
                distances.append(_IGNORED.get(distance, 0) / (4 if is_moot else 1))
                doubt = LEFT if distance == FIRM and kind not in DESIGN else EARLIER
                doubts.append(doubt if distance <= LIKELY and not is_moot else FIRM)
        return sum(distances) - 0.5 * (is_total and "table" not in self.cues), max(doubts)

    def _one(self, kind: str, part: str) -> float:
        """How far a name is. An arm or an outcome often goes unsaid, and then the first is the likeliest."""
        known = self.context.about.get(kind, {})
        distance, nearest = known.get(part, UNNAMED), min(known.values(), default=UNNAMED)
        # What a neighbour is about carries on, unless the text has since turned to something else.
        if nearest > FIRM and not distance > nearest >= EARLIER:
            sides = [len(each.about[kind]) for each in self.near if part in each.about.get(kind, ())]
            distance = min([distance, *(CARRIED if count == 1 else CONTRASTED for count in sides)])
        if kind in ("arm", "outcome") and nearest > FIRM:
            usual = LIKELY if nearest == UNNAMED else CARRIED if nearest >= EARLIER else OTHER
            return min(distance, usual if part == self.meanings.levels[kind][0] else EARLIER)
        return distance

    def _pair(self, kind: str, parts: tuple[str, ...]) -> list[float]:
        """How far the two sides of a comparison are. Neither is the other's rival."""
        known, levels = self.context.about.get(kind, {}), self.meanings.levels[kind]
        if any(each.about.get(kind) == parts for each in self.near) and min(known.values(), default=1) > FIRM:
            return [FIRM, LIKELY]
        here = self.context.here
        if len(levels) == 2:
            return [FIRM, FIRM if here.intersection(parts) else LIKELY]
        carried = {part for each in self.near for part in each.about.get(kind, ())}
        near = {levels[0]: OTHER} | dict.fromkeys(known, OTHER) | dict.fromkeys(carried, CARRIED)
        near |= dict.fromkeys(here, FIRM)
        return [min(known.get(part, UNNAMED), near.get(part, UNNAMED)) for part in parts]

    def _nearness(self, word: str) -> float:
        """How near a word of a key stands, from 0 to 1. A neighbour's, or the study's summary, is implied."""
        said = max(self.context.words.get(each, 0) for each in spellings(word))
        return max(said, SAID * (word in SUMMARIES or any(word in each.words for each in self.near)))

    def _word_cost(self, meaning: Meaning) -> tuple[float, bool]:
        """For the key's other words and its definition: their cost, and whether all are said."""
        context, nearness = self.context, []
        for word in meaning.words:
            said = self._said(word)
            if word == "holm" and meaning.statistic:
                said = max(said, SAID) if "corrected" in self.cues else min(said, 0.3)
            nearness.append(1.3 if meaning.is_count and spellings(word) & context.counts else said)
        unsaid = sorted((UNSAID * (1 - each / SAID) for each in nearness if each < SAID), reverse=True)
        cost = sum(each / count for count, each in enumerate(unsaid, 1))  # prose omits much of a long key
        cost -= 2 * sum(each - SAID for each in nearness if each > SAID)
        own = {each for word in meaning.words for each in spellings(word)}
        rare = (word for word in meaning.defined_by - own if self.meanings.spread[word] <= RARE)
        cost -= min(0.6 * sum(context.words.get(word, 0) ** 2 for word in rare), 1.5)
        # One known word vouches for a phrase, but a label such as "Human (avg.)" needs most of its own.
        known, share = own | meaning.defined_by | _GENERAL, 0.5 if context.column else 0
        foreign = sum(
            len(words & known) <= share * len(words) for words in context.subjects.values() if words
        )
        if meaning.key.startswith("settings/") and min(nearness, default=1) < 0.55:
            foreign += 2  # their round values are everywhere
        return cost + FOREIGN * foreign, not foreign and min(nearness, default=1) >= 0.55


def is_counted(meaning: Meaning, context: Context) -> bool:
    """Whether the words that follow a figure, or head its column, say what a key counts."""
    return any(spellings(word) & context.counts for word in meaning.words)
