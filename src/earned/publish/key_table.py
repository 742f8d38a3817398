"""A table laid out from a key pattern, such as `mean/accuracy/{arm}/{model}`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from earned.errors import suggest
from earned.ledger.numbers import Number
from earned.ledger.patterns import Pattern
from earned.publish import formats
from earned.publish.names import Named, study_names
from earned.publish.syntax import Command
from earned.publish.table import ABSENT, Cell, Column, Table, Val
from earned.study.config import StudyConfig, load_config

OPTIONS = ("rows", "columns", "best", "within", *formats.OPTIONS)
MOST_CELLS = 20_000
_ESTIMATE = re.compile(r"(?:mean|median|geometric|harmonic|macro|pass_a\w+/\d+)/([^/]+)/")
_NO_ESTIMATES = ("/se", "/low", "/high", "/items", "/rows", "/missing", "/unreadable", "/unreadable_rate")
_TIED = {
    "test": "Underlined: not significantly different from it by a paired test, after Holm's correction.",
    "interval": "Underlined: its interval overlaps that of the best.",
}
Line = tuple[str, ...]
"""A row or a column, as the parts of keys that its wildcards stand for."""


def key_table(root: Path, text: str, command: Command, ledger: Mapping[str, Number]) -> Table:
    """The table of all numbers whose keys match a pattern.

    Args:
        root: The study, whose config gives the names and the order of rows and columns.
        text: The pattern.
        command: The `\\earnedtable` whose options choose the rows, the columns, the format and the best.
        ledger: The numbers.
    """
    pattern, config = Pattern(text), load_config(root)
    down, across = _axes(pattern, command)
    keys = {
        (tuple(found[name] for name in down), tuple(found[name] for name in across)): pattern.fill(found)
        for found in pattern.bindings(ledger)
    }
    if not keys:
        raise command.error(f"no number has a key like {text!r}", suggest(text, ledger))
    named = study_names(root, config)
    names = {each.part: each.name for each in reversed(named)}
    rows, columns = (_ordered({place[axis] for place in keys}, named) for axis in (0, 1))
    if len(rows) * len(columns) > MOST_CELLS:
        problem = f"this table has {len(rows):,} rows and {len(columns):,} columns"
        raise command.error(problem, f"Narrow its pattern to {MOST_CELLS:,} cells at most.")

    by_row = _choice(command, "within", ("column", "row")) == "row"
    contests: dict[Line, list[str]] = {}
    for (row, column), key in keys.items():
        contests.setdefault(row if by_row else column, []).append(key)
    best = _choice(command, "best", ("", "max", "min", "none"))
    standing = {
        key: how
        for contest in contests.values()
        for key, how in _standings(contest, best, ledger, config).items()
    }
    form = formats.read_format(command)
    if form.unit is None and all(ledger[key].text.endswith("%") for key in keys.values()):
        form = replace(form, unit="percent")  # 39.0% under 21.7%

    def cell(key: str | None) -> Cell:
        if key is None:
            return ABSENT
        has_interval = all(each in ledger for each in formats.keys_shown(key, form))
        first, *rest = formats.formatted(key, form if has_interval else replace(form, interval=None), ledger)
        assert isinstance(first, Val)
        emphasis = "best" if standing.get(key) == "best" else "tie" if key in standing else ""
        return [replace(first, emphasis=emphasis), *rest]

    def titles(line: Line) -> list[str]:
        return [names.get(part, part) for part in line]

    heads = [Column("" if name.startswith("*") else name.replace("_", " ").capitalize()) for name in down]
    for *group, title in (titles(column) or [""] for column in columns):
        heads.append(Column(title, "right", group=", ".join(group)))
    notes = [f"Bold: the best of its {'row' if by_row else 'column'}."] if standing else []
    notes += [note for how, note in _TIED.items() if how in standing.values()]
    body = [[*titles(row), *(cell(keys.get((row, column))) for column in columns)] for row in rows]
    return Table(heads, body, " ".join(notes))


def _axes(pattern: Pattern, command: Command) -> tuple[list[str], list[str]]:
    """The wildcards of the rows and of the columns. By default the last one makes the rows."""
    wildcards = list(dict.fromkeys(pattern.wildcards))
    down, across = (re.findall(r"\w+", command.options.get(axis, "")) for axis in ("rows", "columns"))
    for name in (*down, *across):
        if name not in wildcards:
            raise command.error(f"the pattern has no {{{name}}}", suggest(name, wildcards))
        if [*down, *across].count(name) > 1:
            raise command.error(f"{{{name}}} is named twice", "Give it to the rows or to the columns.")
    others = [name for name in wildcards if name not in (*down, *across)]
    if not down:
        down, others = (others, []) if across else (others[-1:], others[:-1])
    return down, [*others, *across]


def _ordered(lines: set[Line], named: Sequence[Named]) -> list[Line]:
    """In the config's order, and otherwise by the alphabet, with 2 before 10."""
    order = {each.part: index for index, each in reversed(list(enumerate(named)))}

    def place(part: str) -> tuple[int, str]:
        padded = re.sub(r"\d+", lambda digits: digits[0].zfill(12), part)
        return (0, padded) if part.isdecimal() else (order.get(part, len(named)), padded)

    return sorted(lines, key=lambda line: (list(map(place, line)), line))


def _choice(command: Command, option: str, values: tuple[str, ...]) -> str:
    given = command.options.get(option, values[0])
    if given not in values:
        raise command.error(f"{option} cannot be {given!r}", suggest(given, filter(None, values)))
    return given


def _standings(
    keys: list[str], best: str, ledger: Mapping[str, Number], config: StudyConfig
) -> dict[str, str]:
    """The `best` of some keys, and those that a `test` or an `interval` shows to tie with it."""
    values = {key: float(ledger[key].value or 0) for key in keys if formats.is_numeric(ledger[key])}
    best = best or _direction(keys, config)
    if best == "none" or len(values) < 2:
        return {}
    top = (min if best == "min" else max)(values, key=values.__getitem__)
    ties = {
        key: "best" if value == values[top] else _tie(key, top, ledger, config)
        for key, value in values.items()
    }
    return {key: how for key, how in ties.items() if how}


def _direction(keys: list[str], config: StudyConfig) -> str:
    """Which end is best. That is known only for estimates of one outcome."""
    kinds = {found and found[1] for found in map(_ESTIMATE.match, keys)}
    outcome = config.outcomes.get(kinds.pop() or "") if len(kinds) == 1 else None
    if outcome is None or any(key.endswith(_NO_ESTIMATES) for key in keys):
        return "none"
    return "min" if outcome.lower_is_better else "max"


def _tie(key: str, top: str, ledger: Mapping[str, Number], config: StudyConfig) -> str:
    for test in (*_tests(key, top, config), *_tests(top, key, config)):
        if test in ledger and formats.is_numeric(ledger[test]):
            return "test" if float(ledger[test].value or 0) >= config.statistics.alpha else ""
    bounds = [ledger.get(f"{each}/{end}") for each in (key, top) for end in ("low", "high")]
    ends = [float(bound.value or 0) for bound in bounds if bound and formats.is_numeric(bound)]
    return "interval" if len(ends) == 4 and max(ends[::2]) <= min(ends[1::2]) else ""


def _tests(first: str, second: str, config: StudyConfig) -> list[str]:
    """The key that a paired test of two estimates has, if they differ in only the model or only the arm."""
    # An outcome's tests compare its own summary, and say nothing of its other ones.
    tested = tuple(f"{outcome.summary}/{name}/" for name, outcome in config.outcomes.items())
    if not all(key.startswith(tested) and key.count("/") >= 3 for key in (first, second)):
        return []
    (_, outcome, arm, model, *group), (_, other, arm_b, model_b, *group_b) = (
        first.split("/"),
        second.split("/"),
    )
    if (outcome, group) != (other, group_b) or (arm != arm_b and model != model_b):
        return []
    pair = (
        ["versus", outcome, arm, model, model_b]
        if arm == arm_b
        else ["effect", outcome, f"{arm}-{arm_b}", model]
    )
    return ["/".join([*pair, *group, "p_holm"])]
