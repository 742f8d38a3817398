"""A first `config/study.yaml` for the rows that a study holds."""

import math
import textwrap
from collections.abc import Collection
from dataclasses import dataclass, field

import yaml

from earned.errors import lookalikes
from earned.importers import usual_names
from earned.importers.draft_outcomes import Drafted, draft_outcomes
from earned.importers.survey import Field, Survey
from earned.importers.usual_names import has_word
from earned.ledger.display import capitalised
from earned.ledger.terminal import printable
from earned.study.records import field_name

MAX_COMPARISONS = 2_000
_MOST_GROUPS = 3
_MOST_VALUES = 100
_NO_OUTCOME = "no field looks like a score or a gold answer, so say how a row is scored"


@dataclass
class Draft:
    """The lines of a config, and what it leaves to the user."""

    lines: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    outcomes: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    def add(self, key: str, value: object, note: str = "", *, is_used: bool = True, indent: str = "") -> None:
        """Add a setting, or offer it in a comment. A note stands above it."""
        if note:
            sentence = printable(f"{capitalised(note)}.")
            self.lines += textwrap.wrap(
                sentence, 110, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# "
            )
        self.lines.append(f"{indent}{'' if is_used else '# '}{_yaml(key)}: {_yaml(value)}")


def draft_config(survey: Survey, declared: Collection[str] = ()) -> Draft:
    """Draft the outcomes, the groups, the cluster and the comparisons.

    Args:
        survey: What the rows hold.
        declared: The fields that a harness logged as its scores.

    Returns:
        The config. Whatever the rows do not settle is a comment in it, and one of its `doubts`.
    """
    draft = Draft(
        ["# Drafted from the logs. Edit it freely: the next build follows.", "version: 1", "", "outcomes:"]
    )
    outcomes = draft_outcomes(survey, declared)
    _add_outcomes(draft, outcomes)
    taken = {each.settings.get(key) for each in outcomes for key in ("field", "equals") if each.is_used}
    parts = [
        each for each in survey.fields.values() if each.name not in taken and _divides_items(each, survey)
    ]
    clusters = [each for each in parts if has_word(each.name, usual_names.CLUSTERS)]
    groups = _add_groups(draft, [each for each in parts if each not in clusters], survey)
    _add_cluster(draft, clusters)
    _add_comparisons(draft, groups, survey)
    if len(survey.arms) > 1:
        draft.add(
            "arms", sorted(survey.arms), "a difference is the later arm less the earlier", is_used=False
        )
    return draft


def _add_outcomes(draft: Draft, outcomes: list[Drafted]) -> None:
    for each in outcomes:
        draft.add(each.name, each.settings, each.note, is_used=each.is_used, indent="  ")
        if each.note and (each.is_used or "equals" not in each.settings):
            draft.doubts.append(f"{each.name}{'' if each.is_used else ' (not used)'}: {each.note}.")
    draft.outcomes = [each.name for each in outcomes if each.is_used]
    if not draft.outcomes:
        example = {"extract": "(?i)\\A(sorry|I cannot)", "is": ["sorry", "I cannot"]}
        draft.add("refused", example, _NO_OUTCOME, is_used=False, indent="  ")
        draft.doubts.append(f"outcomes: {_NO_OUTCOME}.")
    draft.lines.append("")


def _divides_items(each: Field, survey: Survey) -> bool:
    """Whether every item has one value of a field, and values are shared by two items or more on average."""
    is_answer = has_word(each.name, usual_names.ANSWERS) or field_name(each.name) in usual_names.GOLD
    is_whole = each.is_short and not each.varies and each.filled == survey.rows
    return is_whole and not is_answer and 1 < len(set(each.by_item.values())) <= len(each.by_item) / 2


def _add_groups(draft: Draft, parts: list[Field], survey: Survey) -> list[Field]:
    """A field is a group by its name, or if it is a word that the rows of an item always share."""
    groups: list[Field] = []
    others = []
    for each in sorted(parts, key=lambda each: not has_word(each.name, usual_names.GROUPS)):
        is_group = has_word(each.name, usual_names.GROUPS) or (each.word and survey.is_about_items(each))
        if len(each.values) > _MOST_VALUES * (3 if each.name == "task" else 1) or any(
            _same_split(each, group) for group in groups
        ):
            continue
        if is_group and len(groups) < _MOST_GROUPS:
            groups.append(each)
        elif each.word or is_group:
            others.append(each.name)
    for each in groups:
        for alike in lookalikes(each.values)[:3]:
            draft.doubts.append(
                f"groups: {' and '.join(map(repr, alike))} count as different values of {each.name}."
            )
    if groups or others:
        note = (
            "every outcome is broken down by these fields"
            + f"; others are {', '.join(others[:6])}" * bool(groups and others)
        )
        draft.add("groups", [each.name for each in groups] or others[:6], note, is_used=bool(groups))
    return groups


def _same_split(one: Field, other: Field) -> bool:
    pairs = {(value, other.by_item.get(item)) for item, value in one.by_item.items()}
    return len(pairs) == len(one.values) == len(other.values)


def _add_cluster(draft: Draft, clusters: list[Field]) -> None:
    """Only the user knows whether items depend on each other, unless a field is called `cluster`."""
    if stated := [each for each in clusters if field_name(each.name) in ("cluster", "cluster_id")]:
        draft.add("cluster", stated[0].name, "items that share this field are not independent")
        return
    name = clusters[0].name if clusters else "FIELD"
    note = "items are taken as independent; if those that share a field are not, name it"
    draft.add("cluster", name, note, is_used=False)
    if clusters:
        draft.doubts.append(
            f"cluster: items are taken as independent. If those of one {name} are alike, set it."
        )


def _add_comparisons(draft: Draft, groups: list[Field], survey: Survey) -> None:
    models, arms = len(survey.models), len(survey.arms)
    in_a_group = len(draft.outcomes) * (arms * math.comb(models, 2) + models * math.comb(arms, 2))
    if not (groups and in_a_group):
        return
    within, count = [], 0
    for each in groups:
        if count + in_a_group * len(each.values) <= MAX_COMPARISONS:
            within.append(each.name)
            count += in_a_group * len(each.values)
    note = "comparisons are repeated within these groups"
    if not within:
        note = f"this would add {in_a_group * len(groups[0].values):,} comparisons; fewer with a `baseline`"
    draft.add("compare", {"within": within or [groups[0].name]}, note, is_used=bool(within))


def _yaml(value: object) -> str:
    """A value on one line, quoted where YAML needs it."""
    return yaml.safe_dump(
        [value], default_flow_style=True, sort_keys=False, allow_unicode=True, width=1 << 30
    )[1:-2]
