"""`config/rules.yaml`: the named regex rules of the lenient reading."""

import re
from functools import cache
from pathlib import Path

import polars as pl

from earned.errors import suggest
from earned.study import layout
from earned.study.config import Name, StudyConfig
from earned.study.patterns import pattern_fault, straighten, straighten_pattern
from earned.study.yaml_files import Location, Settings, Version, load_yaml, setting_error

UNREADABLE = "unreadable"
_FRAGMENT = re.compile(r"(?<!\\[pPxu])\{([a-z_]+)\}")


class Rule(Settings):
    """One way in which a reply gives its verdict."""

    name: Name
    pattern: str
    """A regex in the syntax of Rust's `regex`: linear in time, with no look-around. Case is ignored."""
    label: str | None = None
    """A label, or `unreadable`. Without one, the word in the group `(?P<word>...)` gives the label."""


class Rules(Settings):
    """The lenient reading."""

    version: Version = 1
    words: dict[str, tuple[str, ...]] = {}
    """The words that mean each label. In a pattern `{<label>}` matches its own, and `{words}` all."""
    fragments: dict[str, str] = {}
    """Named pieces of regex, which `{name}` puts into a pattern."""
    ignore: dict[Name, str] = {}
    """Named patterns for text that is no verdict. In this order, each match becomes `§name§`."""
    rules: tuple[Rule, ...] = ()
    """The first that matches decides."""

    @property
    def labels_by_word(self) -> dict[str, str]:
        return {straighten(word.lower()): label for label, words in self.words.items() for word in words}

    def expand(self, pattern: str) -> str:
        """A pattern as it runs, with its fragments put in and its quotes made straight."""
        known = {label: _any_of(words) for label, words in self.words.items()}
        known["words"] = _any_of(tuple(self.labels_by_word))

        def fill(text: str) -> str:
            return _FRAGMENT.sub(lambda use: f"(?:{known[use[1]]})" if use[1] in known else use[0], text)

        for name, fragment in self.fragments.items():
            known[name] = fill(fragment)
        return f"(?i){straighten_pattern(fill(pattern))}"


@cache
def _any_of(words: tuple[str, ...]) -> str:
    return "|".join(map(pl.escape_regex, sorted(words, key=lambda word: (-len(word), word))))


def load_rules(root: Path, config: StudyConfig) -> Rules:
    """Return the rules of the study in `root`, or none if it has no file of them."""
    path = root / layout.RULES_FILE
    return read_rules(path, config) if path.is_file() else Rules()


def read_rules(path: Path, config: StudyConfig) -> Rules:
    """Read a file of rules, and check its patterns, and its labels against those of the config."""
    rules = load_yaml(path, Rules)
    for label in rules.words:
        _check_label(path, ["words", label], label, config.labels)
    for name, pattern in rules.ignore.items():
        _check_pattern(path, ["ignore", name], rules.expand(pattern))
    for index, rule in enumerate(rules.rules):
        _check_pattern(path, ["rules", index, "pattern"], rules.expand(rule.pattern))
        if rule.label is not None:
            _check_label(path, ["rules", index, "label"], rule.label, (*config.labels, UNREADABLE))
        elif not re.search(r"\(\?P?<word>", rules.expand(rule.pattern)):
            mend = "Give it a `label`, or a group (?P<word>{words})."
            raise setting_error(path, ["rules", index], f"rule {rule.name} names no label", mend)
        if rule.name in ("strict", "no_rule", *(earlier.name for earlier in rules.rules[:index])):
            raise setting_error(path, ["rules", index], f"the name {rule.name} is taken", "Rename the rule.")
    return rules


def _check_label(path: Path, location: Location, label: str, labels: tuple[str, ...]) -> None:
    is_open = set(labels) <= {UNREADABLE}  # without labels in the config, the rules give them
    if label not in labels and not is_open:
        problem = f"{label!r} is not a label of {layout.STUDY_FILE}"
        raise setting_error(path, location, problem, suggest(label, labels))


def _check_pattern(path: Path, location: Location, pattern: str) -> None:
    if cause := pattern_fault(pattern):
        mend = "Use the syntax of Rust's `regex`, and only fragments that are defined above."
        raise setting_error(path, location, f"the pattern is not valid ({cause})", mend)
