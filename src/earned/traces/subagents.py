"""Subagents that log to files of their own. Their work belongs to their parent's run."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import repeat
from pathlib import Path

from earned.io.decoding import loose_text
from earned.traces.documents import Json, Record, embedded_object, read_records

UNSEEN = "a subagent worked where the log does not show it"
"""A gap whose place is known: the call that started the subagent stands for all that it did."""
_MAX_FIRST_LINE = 1 << 20


def may_be_part(path: Path) -> bool:
    """Whether a file is named like a part of another's run, so that it is to be read after the others."""
    return ".cont-" in path.name or path.name.startswith("agent-")


def first_record(path: Path) -> Json:
    """The object on the first line of a file, which says whose log it is."""
    if path.is_symlink() or not path.is_file():
        return {}
    with path.open("rb") as stream:
        return embedded_object(loose_text(stream.readline(_MAX_FIRST_LINE)))


def in_order(records: list[Record], path: Path, others: Iterable[Path]) -> Iterator[tuple[Path, Record]]:
    """The records of a log and of its subagents' logs, each with its file, merged by their times."""
    logs = [zip(repeat(path), records), *(zip(repeat(other), read_records(other)) for other in others)]
    return heapq.merge(*logs, key=lambda each: str(each[1].value.get("timestamp") or ""))
