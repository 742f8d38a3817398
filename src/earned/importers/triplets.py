"""Logs as the published study has them: one a line, and three to a scenario."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import msgspec
import yaml

from earned.errors import UserError
from earned.ledger.display import capitalised
from earned.study import layout
from earned.study.config import StudyConfig
from earned.study.records import field_name, read_values
from earned.study.scenarios import Scenario

NAME = "log triplets"
_WORDINGS = (("Report whether ", "Check that "), ("Check that ", "Report whether "))
_FAIL_STYLES = {"verdict": "word", "data": "value"}
_SHARED = ("scenario", "domain", "report_form", "fail_style", "task_report", "task_do", "block_start")


class _Line(msgspec.Struct):
    text: str
    tag: Literal["n", "p", "."]


class _Log(msgspec.Struct):
    triplet: str
    kind: str
    lines: list[_Line]
    block_start: int
    id: str = ""
    scenario: str = ""
    domain: str = ""
    report_form: str = ""
    fail_style: str = ""
    task_report: str = ""
    task_do: str = ""


def recognises(first: Mapping[str, Any]) -> bool:
    return {"triplet", "kind", "lines"} <= {field_name(key) for key in first}


def read(path: Path, config: StudyConfig) -> tuple[Scenario, ...]:
    """The scenarios whose cases are exactly these logs."""
    variants = {variant.suffix: name for name, variant in config.variants.items()}
    triplets: dict[str, dict[str, tuple[int, _Log]]] = {}
    for line, value in read_values(path):
        log = _log(value, path, line)
        if log.kind not in variants:
            problem = f"has a log of kind {log.kind!r}, and no variant of {layout.STUDY_FILE} has that suffix"
            raise UserError(problem, file=path, line=line, mend="Add the variant, or use a new study.")
        logs = triplets.setdefault(log.triplet, {})
        if earlier := logs.get(variants[log.kind]):
            problem = f"repeats the {log.kind} log of {log.triplet} from line {earlier[0]}"
            raise UserError(problem, file=path, line=line, mend="Keep one.")
        logs[variants[log.kind]] = line, log
    return tuple(_scenario(logs, config, path) for logs in triplets.values())


def to_yaml(scenarios: tuple[Scenario, ...]) -> str:
    class Dumper(yaml.SafeDumper):
        pass

    Dumper.add_representer(str, _text_node)
    content = {"version": 1, "scenarios": [each.model_dump(exclude_defaults=True) for each in scenarios]}
    return yaml.dump(content, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=1 << 20)


def _text_node(dumper: yaml.SafeDumper, text: str) -> yaml.ScalarNode:
    # YAML reads some unprintable characters as line breaks, unless they are escaped.
    style = '"' if not text.replace("\n", "").isprintable() else "|" if "\n" in text else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


def _log(value: object, path: Path, line: int) -> _Log:
    if isinstance(value, dict):
        value = {field_name(key): item for key, item in value.items() if item is not None}
    try:
        log = msgspec.convert(value, _Log, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(f"is not a log ({error})", file=path, line=line, mend="Restore the file.") from None
    log.id, log.triplet, log.kind = log.id.strip(), log.triplet.strip(), log.kind.strip()
    if log.id not in ("", f"{log.triplet}-{log.kind}"):
        problem = f"has the id {log.id!r} for the {log.kind} log of {log.triplet}"
        raise UserError(problem, file=path, line=line, mend=f"Call it {log.triplet}-{log.kind}.")
    if any("\n" in each.text for each in log.lines):
        raise UserError("has a log line with a line break in it", file=path, line=line, mend="Split it.")
    return log


def _scenario(logs: dict[str, tuple[int, _Log]], config: StudyConfig, path: Path) -> Scenario:
    first_line, first = next(iter(logs.values()))
    if missing := [variant.suffix for name, variant in config.variants.items() if name not in logs]:
        problem = f"scenario {first.triplet} has no {missing[0]} log"
        raise UserError(problem, file=path, line=first_line, mend="Add it, or remove the scenario.")
    start = first.block_start
    for line, log in logs.values():
        differences = [f"`{name}`" for name in _SHARED if getattr(log, name) != getattr(first, name)]
        if log.lines[:start] != first.lines[:start]:
            differences.append("the steps before the final check")
        if differences:
            problem = f"scenario {log.triplet} differs from line {first_line} in {differences[0]}"
            mend = "The logs of a scenario may differ only in their final check."
            raise UserError(problem, file=path, line=line, mend=mend)
    tags = {
        "domain": first.domain,
        "report_form": first.report_form,
        "fail_style": _FAIL_STYLES.get(first.fail_style, first.fail_style),
    }
    tasks = {"report": first.task_report, "reworded": _reworded(first.task_report), "do": first.task_do}
    checks = {name: _block(logs[name][1].lines[start:]) for name in config.variants}
    title = first.scenario.replace("_then_", ", then ").replace("_", " ")
    return Scenario(
        id=first.triplet,
        title=capitalised(title),
        tags=_filled(tags),
        tasks=_filled(tasks),
        steps=_block(first.lines[:start]),
        checks=_filled(checks),
    )


def _reworded(task: str) -> str:
    return next((other + task.removeprefix(own) for own, other in _WORDINGS if task.startswith(own)), "")


def _block(lines: list[_Line]) -> str:
    return "".join(f"{line.tag} {line.text}\n" if line.text else f"{line.tag}\n" for line in lines)


def _filled(texts: dict[str, str]) -> dict[str, str]:
    return {name: text for name, text in texts.items() if text}
