"""A manuscript with its branches chosen and its inputs read: the author's text, with slots in it.

A slot is one private-use character that stands for what the build puts there. So ledger text never meets
a pattern that reads the author's markup, and each output escapes it in its own way.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from earned.ledger.conditions import Outcome
from earned.ledger.numbers import Number
from earned.ledger.uses import Claimed
from earned.publish.syntax import Dialect, Place
from earned.publish.table import Cell, Table, Val, parts

_FIRST_SLOT = 0xF0000
SLOT = re.compile("[\U000f0000-\U0010ffff]")
JOINT = "\ue000"
"""Stands where a command that prints nothing began or ended."""
_MARKS = "†‡§¶"


@dataclass(frozen=True)
class Value:
    key: str
    text: str
    """The number's text, less a leading `<` or `>` that took the place of the author's `=`."""
    marked: bool = True
    """Whether it shows its caveat's mark. In "1 to 2" with one caveat, only the last number does."""


@dataclass(frozen=True)
class Words:
    """Plain text that the build puts between numbers, such as the "to" of an interval."""

    text: str


@dataclass(frozen=True)
class Reason:
    """Why a number is undefined."""

    key: str
    text: str


@dataclass(frozen=True)
class Code:
    """Verbatim text or a comment, as the author wrote it."""

    text: str


@dataclass(frozen=True)
class Claim:
    condition: str
    outcome: Outcome


@dataclass(frozen=True)
class Constant:
    """Opens text whose figures are not results."""


@dataclass(frozen=True)
class Figure:
    label: str
    image: Path | None
    """Relative to the study. None if the data did not allow the figure, and then `alt` says why."""
    alt: str
    width: float
    span: bool = False
    """Whether it spans both columns of a page that has two."""
    inches: tuple[float, float] | None = None
    """Its size, if the build drew it and so can draw it again for another."""
    narrow: Path | None = None
    """The same figure as drawn for a phone."""


@dataclass(frozen=True)
class PlacedTable:
    label: str
    table: Table


@dataclass(frozen=True)
class End:
    """Closes the sentence of a claim, the text of a constant, or a caption."""

    of: Claim | Constant | Figure | PlacedTable


@dataclass(frozen=True)
class Reference:
    label: str


@dataclass(frozen=True)
class Caveats:
    """Where the author wants the caveats."""


Slot = Value | Words | Reason | Code | Claim | Constant | Figure | PlacedTable | End | Reference | Caveats
Answer = bool | tuple[Slot, ...]


@dataclass
class Manuscript:
    dialect: Dialect
    text: str = ""
    slots: list[Slot] = field(default_factory=list)
    numbers: dict[str, Number] = field(default_factory=dict)
    """The numbers that it prints, tables included, in order."""
    branches: list[Claimed] = field(default_factory=list)
    """Each `\\when` that was reached, with the start of the text that it chose."""
    files: dict[str, int] = field(default_factory=dict)
    """Where each file starts that TeX reads by itself. The first holds all that `\\input` brings in."""
    answers: dict[str, Answer] = field(default_factory=dict)
    """What each `Command.call` gave, for a TeX that reads the author's source as it is."""
    short_names: dict[str, str] = field(default_factory=dict)
    """What each `\\valname` stands for."""
    _origins: list[tuple[int, Place]] = field(default_factory=list)
    _ends: dict[int, int] = field(default_factory=dict)

    def add(self, text: str, at: Place) -> None:
        self._origins.append((len(self.text), at))
        whole, self.text = self.text, ""  # with no other reference to it, the text grows in place
        whole += text
        self.text = whole

    def add_slot(self, slot: Slot, at: Place) -> None:
        if isinstance(slot, End):
            self._ends[id(slot.of)] = len(self.text)
        self.add(self.new_slot(slot), at)

    def new_slot(self, slot: Slot) -> str:
        self.slots.append(slot)
        return chr(_FIRST_SLOT + len(self.slots) - 1)

    def slot(self, character: str) -> Slot:
        return self.slots[ord(character) - _FIRST_SLOT]

    def placed(self) -> Iterator[tuple[int, Slot]]:
        """Each slot of the text, with its offset."""
        return ((match.start(), self.slot(match[0])) for match in SLOT.finditer(self.text))

    def end_of(self, slot: Slot) -> int:
        return self._ends[id(slot)]

    def place(self, offset: int) -> Place:
        """Where the author wrote the character at this offset."""
        start, at = self._origins[bisect_right(self._origins, offset, key=lambda origin: origin[0]) - 1]
        return Place(at.file, at.line + self.text.count("\n", start, offset))

    def fill(self, text: str, show: Callable[[Slot], str]) -> str:
        return SLOT.sub(lambda match: show(self.slot(match[0])), text)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its offset. One that held only joints is left out, lest it end a paragraph."""
        for line in re.finditer(r".*\n|.+", self.text):
            if JOINT not in line[0] or line[0].replace(JOINT, "").strip():
                yield line.start(), line[0]


def mark_once(cell: Cell, numbers: Mapping[str, Number]) -> Cell:
    """The cell, with each caveat's mark only on the last number that has it."""
    last = {numbers[part.key].note: at for at, part in enumerate(parts(cell)) if isinstance(part, Val)}
    return [
        replace(part, marked=at in last.values()) if isinstance(part, Val) else part
        for at, part in enumerate(parts(cell))
    ]


def caveat_marks(numbers: Mapping[str, Number]) -> dict[str, str]:
    """A mark for each distinct caveat, in order of first use: †, ‡, §, ¶, the same doubled, then †9, †10."""
    notes = dict.fromkeys(number.note for number in numbers.values() if number.note)
    marks = [*_MARKS, *(mark * 2 for mark in _MARKS)]
    return {note: marks[at] if at < len(marks) else f"†{at + 1}" for at, note in enumerate(notes)}
