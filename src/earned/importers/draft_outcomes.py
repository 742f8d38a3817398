"""Which outcomes a study's rows suggest: their scores, their gold answers, or failing those their labels."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from earned.importers import usual_names
from earned.importers.survey import Field, Survey
from earned.importers.trial import best_trial
from earned.importers.usual_names import has_word
from earned.scoring.answers import default_kind
from earned.study.records import field_name

_MOST_USED = 4
_MOST_LABELS = 6


@dataclass(frozen=True)
class Drafted:
    """An outcome for the config."""

    name: str
    settings: dict[str, Any]
    note: str = ""
    """What the user should check."""
    is_used: bool = True
    """One that is not is only offered, in a comment."""


def draft_outcomes(survey: Survey, declared: Collection[str]) -> list[Drafted]:
    """The outcomes to use, the likeliest first, and then a few to offer.

    Args:
        survey: What the rows hold.
        declared: The fields that a harness logged as its scores.
    """
    answers = (*usual_names.GOLD, *usual_names.GOLD_OR_REPLY)
    fields = [each for each in survey.fields.values() if each.filled and field_name(each.name) not in answers]
    scores = _scores(fields, survey, declared)
    found = [_score(each, survey) for each in scores if each.is_number] + _verdicts(fields)
    verdict = next((each.name for each in scores if each.is_binary), None)
    found += _against_gold(survey, verdict, is_needed=not found, is_wanted=not declared)

    unread = [each for each in fields if not _is_read(each, found) and not survey.is_about_items(each)]
    faulty = [_not_numeric(each) for each in scores if not _is_read(each, found)]
    others = [each for each in unread if each not in scores and len(each.values) > 1]
    found += [_score(each, survey) for each in others if each.is_truth and not declared]
    found = [each if number < _MOST_USED else _offered(each) for number, each in enumerate(found)]

    guesses = _guesses([each for each in others if not each.is_truth], survey)
    if guesses and not faulty and not any(each.is_used for each in found):
        first, *rest = guesses.pop(0)
        note = "; ".join(filter(None, ("no field is named as a score, so this is a guess", first.note)))
        found = [replace(first, note=note), *rest, *found]
    return list(_named([*found, *faulty, *(_offered(guess[0]) for guess in guesses[:_MOST_USED])]))


def _guesses(fields: list[Field], survey: Survey) -> list[list[Drafted]]:
    """The outcomes that each field would give: numbers, then labels. Beside replies, costs give none."""
    unwanted = usual_names.NOT_MEASURED | (usual_names.COSTS if survey.examples else frozenset())
    measured = [each for each in fields if not has_word(each.name, unwanted)]
    measured.sort(key=lambda each: (has_word(each.name, usual_names.COSTS), not each.is_number))
    usable = (each for each in measured if each.is_number or _is_label(each))
    return [[_score(each, survey)] if each.is_number else _labels(each) for each in usable]


def _offered(outcome: Drafted) -> Drafted:
    return replace(outcome, note="", is_used=False)


def _scores(fields: list[Field], survey: Survey, declared: Collection[str]) -> list[Field]:
    """The fields that are declared or named as scores. A `grade` that all models share describes the item."""
    named = [each for each in fields if each.is_short and usual_names.is_score(each.name)]
    of_rows = [each for each in named if field_name(each.name) == "score" or not survey.is_about_items(each)]
    scores = [each for each in fields if each.name in declared and each.is_short] or of_rows or named
    return sorted(scores, key=lambda each: field_name(each.name) != "score")


def _score(each: Field, survey: Survey) -> Drafted:
    settings: dict[str, Any] = {"field": each.name}
    notes = []
    if each.low >= 0 and each.high <= 1:
        settings["range"] = [0, 1]
    else:
        notes.append(f"seen from {each.low:g} to {each.high:g}; give it a `range` if it has one")
    if has_word(each.name, usual_names.COSTS | usual_names.FAULTS):
        settings["lower_is_better"] = True
    if missing := survey.rows - each.filled:
        notes.append(f"rows without it ({missing:,}) are left out; `missing: 0` scores them")
    return Drafted(field_name(each.name), settings, "; ".join(notes))


def _not_numeric(each: Field) -> Drafted:
    note = f"not used, since it holds {each.word[:30]!r}; for words, list those that score 1 under `is`"
    return Drafted(field_name(each.name), {"field": each.name}, note, is_used=False)


def _verdicts(fields: list[Field]) -> list[Drafted]:
    """The fields that say in words whether a row succeeded, such as `pass` and `fail`."""
    found = []
    for each in filter(_is_label, fields):
        good = sorted(value for value in each.values if value.lower() in usual_names.SUCCESS)
        if good and {value.lower() for value in each.values} <= usual_names.SUCCESS | usual_names.FAILURE:
            found.append(Drafted(good[0].lower(), {"field": each.name, "is": good}))
    return found


def _is_label(each: Field) -> bool:
    return (
        each.is_short
        and not each.is_number
        and 1 < len(each.values) <= _MOST_LABELS
        and (each.varies or has_word(each.name, usual_names.LABELS))
    )


def _labels(each: Field) -> list[Drafted]:
    """An outcome for each value, named without its ordinal: the share of rows that have it."""
    names = {value: re.sub(r"\A\d+[_. -]+(?=\D)", "", value) for value in sorted(each.values)}
    return [Drafted(name, {"field": each.name, "is": [value]}) for value, name in names.items()]


def _against_gold(survey: Survey, verdict: str | None, *, is_needed: bool, is_wanted: bool) -> list[Drafted]:
    """The reply against its gold. Beside the log's own verdict it is used only if it mostly agrees."""
    names = (*usual_names.GOLD, *usual_names.GOLD_OR_REPLY, "label")
    golds = [
        each.name for each in survey.fields.values() if field_name(each.name) in names and not each.varies
    ]
    if not (trial := best_trial(survey.examples, golds, verdict)):
        return []
    settings = {"extract": trial.extract} if trial.extract else {}
    settings |= {"equals": trial.gold} | (
        {"as": trial.kind} if trial.kind != default_kind(trial.extract) else {}
    )
    tried = f"{trial.rows:,} {'reply' if trial.rows == 1 else 'replies'}"
    note = f"tried on {tried}: {trial.read:,} gave an answer, and {trial.right:,} the right one"
    note += f"; {trial.agreeing:,} agreed with {verdict}" if verdict else ""
    fits = trial.agreeing >= (0.95 if verdict else 0.05) * trial.rows
    # Where next to nothing matches, the gold may be a free text, and the share of matches is no accuracy.
    name = "accuracy" if fits else "exact_match"
    return [
        Drafted(name, settings, f"{note}; check it with `earned rules`", is_needed or (fits and is_wanted))
    ]


def _is_read(each: Field, outcomes: list[Drafted]) -> bool:
    return any(
        each.name in (outcome.settings.get("field"), outcome.settings.get("equals")) for outcome in outcomes
    )


def _named(outcomes: list[Drafted]) -> Iterator[Drafted]:
    """The outcomes under distinct names that can stand in a number's key."""
    taken: set[str] = set()
    for each in outcomes:
        plain = re.sub(r"[^A-Za-z0-9_-]+", "_", each.name).strip("_") or "outcome"
        name = next(
            name
            for n in range(len(outcomes) + 1)
            if (name := f"{plain}_{n + 1}" if n else plain) not in taken
        )
        taken.add(name)
        yield replace(each, name=name)
