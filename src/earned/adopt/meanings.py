"""What each key of the ledger is about, in the terms of prose: names, words and a kind of statistic."""

import math
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from earned.adopt.words import FILLERS, SAME, SILENT, WORD, stem
from earned.ledger.numbers import Number
from earned.publish.formats import is_numeric, own_form
from earned.publish.names import Named

COPIES = ("lead/", "headline/", "reading/")
"""These may repeat another key, and then that one is meant."""
DESIGN = ("model", "arm", "outcome")
"""The kinds of name that do not group the items."""
_DIFFERENCE = re.compile(r"versus|effect|contrast|\w*difference|separation|wording")
_SCORE = re.compile(r"(?:mean|median|geometric|harmonic|macro|versus|effect\w*|contrast\w*)/([^/]+)/")
_DETAIL = re.compile(r"checks/.*/")
"""How one finding fared under each check, which only generated tables print."""
_TRIES = re.compile(r"^(pass_a(?:ll|ny))/(\d+)/")
_SIDE = re.compile(r"split/([^/]+)/.*/([^/]+)/rate$")


@dataclass(frozen=True)
class Meaning:
    key: str
    value: float
    is_share: bool
    """Whether it may be printed times 100."""
    places: int
    is_count: bool
    is_score: bool
    """Whether it is in the units of an outcome."""
    is_difference: bool
    is_whole: bool
    """Whether it is about the whole study, and names no model, arm or group."""
    statistic: str
    """`low`, `high`, `se` or `p`, or nothing for an estimate or a count."""
    about: Mapping[str, tuple[str, ...]]
    """By kind, the model, arm or group that it is about, or the two that it compares."""
    words: tuple[str, ...]
    """Its other words, which prose must say in some way to mean it."""
    defined_by: frozenset[str]
    """The stems of its definition."""

    @cached_property
    def parts(self) -> frozenset[str]:
        return frozenset(part for parts in self.about.values() for part in parts)

    def is_twin(self, other: "Meaning") -> bool:
        """Whether two keys hold the same quantity, such as a task's mean and that of its family of one."""
        if self.statistic != other.statistic or not math.isclose(self.value, other.value):
            return False
        if {"corrected", "holm"} & (set(self.words) ^ set(other.words)):
            return False  # a correction that changes nothing today may change something later
        if self.is_count:  # one model's items are all the items
            is_part = self.parts <= other.parts or other.parts <= self.parts
            return is_part and self.words == other.words and not (self.is_whole and other.is_whole)
        fewer, more = sorted((set(each.words) - {"done"} for each in (self, other)), key=len)
        return self.parts == other.parts and fewer <= more


def _is_copy(key: str, number: Number, ledger: Mapping[str, Number]) -> bool:
    originals = (*number.parents, key.split("/", 2)[-1]) if key.startswith(COPIES) else ()
    return any(each in ledger and each != key and ledger[each].value == number.value for each in originals)


def _words(parts: Iterable[str]) -> list[str]:
    return WORD.findall(" ".join(parts).replace("_", " ").lower())


def _things(part: str, known: Collection[str]) -> tuple[str, ...]:
    """The one known thing that a part of a key names, or the two of a pair such as `direct-cot`."""
    pairs = ((part[: dash.start()], part[dash.end() :]) for dash in re.finditer("-", part))
    return next((things for things in ((part,), *pairs) if all(each in known for each in things)), ())


class Meanings:
    """The meanings of a ledger's keys, found by value or by what they are about."""

    def __init__(self, ledger: Mapping[str, Number], named: Sequence[Named]) -> None:
        tries = dict.fromkeys(f"{found[1]}-{found[2]}" for found in map(_TRIES.match, ledger) if found)
        sides = (Named(found[1], found[2], found[2]) for found in map(_SIDE.match, ledger) if found)
        self.named = list(dict.fromkeys([*named, *sides, *(Named("tries", each, each) for each in tries)]))
        self.levels: dict[str, list[str]] = defaultdict(list)
        for each in self.named:
            self.levels[each.kind].append(each.part)
        bare = (*DESIGN, "variant", "tries")  # these stand in a key without their field
        self._kinds = {each.part: each.kind for each in reversed(self.named) if each.kind in bare}
        self._definitions: dict[tuple[str, ...], frozenset[str]] = {}
        numbers = {key: ledger[key] for key in ledger if not _DETAIL.match(key) and is_numeric(ledger[key])}
        # An outcome with no declared range is taken for a share if its means could be one.
        self._unbounded = {
            mean[1]
            for key, number in numbers.items()
            if (mean := re.fullmatch(r"mean/([^/]+)/[^/]+/[^/]+", key)) and abs(float(number.value or 0)) > 1
        }
        self.by_key = {
            key: self._meaning(key, each) for key, each in numbers.items() if not _is_copy(key, each, ledger)
        }
        self._by_size = sorted(self.by_key.values(), key=lambda each: abs(each.value))
        self._sizes = [abs(each.value) for each in self._by_size]
        self._by_parts: dict[frozenset[str], list[Meaning]] = defaultdict(list)
        for meaning in self.by_key.values():
            self._by_parts[meaning.parts].append(meaning)
        self.spread = Counter(word for words in self._definitions.values() for word in words)
        """In how many kinds of definition each stem stands."""

    @cached_property
    def extremes(self) -> frozenset[str]:
        """The keys that hold the highest or the lowest value of any model."""
        alike = defaultdict(list)
        for each in self.by_key.values():
            if len(model := each.about.get("model", ())) == 1 and not each.statistic:
                alike[each.key.replace(f"/{model[0]}", "")].append((each.value, each.key))
        return frozenset(end(group)[1] for group in alike.values() for end in (min, max))

    def sized(self, least: float, most: float) -> Sequence[Meaning]:
        """Those whose value, without its sign, lies in a range."""
        return self._by_size[bisect_left(self._sizes, least) : bisect_left(self._sizes, most)]

    def about(self, parts: set[str]) -> Iterator[Meaning]:
        """Those that are about nothing but some of these."""
        return (each for needed, meanings in self._by_parts.items() if needed <= parts for each in meanings)

    def _meaning(self, key: str, number: Number) -> Meaning:
        parts = _TRIES.sub(r"\1-\2/", key).split("/")
        about: dict[str, tuple[str, ...]] = defaultdict(tuple)
        literal: list[str] = []
        for at, part in enumerate(parts):
            # A group follows its field, as in `by/kind/safe`, or is one side of a pair that does.
            fields = (each for each in parts[:at] if each in self.levels and each not in DESIGN)
            if field := next((each for each in fields if _things(part, self.levels[each])), ""):
                about[field] = _things(part, self.levels[field])
                literal = [each for each in literal if each != field]
            elif (at or self._kinds.get(part) == "tries") and (things := _things(part, self._kinds)):
                about[self._kinds[things[0]]] += things
            else:
                literal.append(part)
        last = re.fullmatch(r"low|high|se|(p)(?:_\w+)?", parts[-1])
        statistic = (last[1] or last[0]) if last else ""
        words = [SAME.get(word, word) for word in _words(literal)]
        shape = tuple(literal)
        if shape not in self._definitions:
            names = set(map(stem, _words(part for each in about.values() for part in each)))
            said = (word for word in WORD.findall(number.definition.lower()) if word not in FILLERS)
            self._definitions[shape] = frozenset(map(stem, said)) - names
        unit, places = own_form(number)
        score = _SCORE.match(key) if statistic != "p" else None
        is_count = isinstance(number.value, int)
        return Meaning(
            key,
            float(number.value or 0),
            unit != "fraction" or (score is not None and score[1] not in self._unbounded),
            places,
            is_count,
            score is not None,
            not is_count and statistic != "p" and (bool(_DIFFERENCE.match(key)) or unit == "points"),
            not about,
            statistic,
            # What a study has only one of needs no mention.
            {kind: things for kind, things in about.items() if len(self.levels[kind]) > 1},
            tuple(dict.fromkeys(word for word in words if word not in SILENT and word != statistic)),
            self._definitions[shape],
        )
