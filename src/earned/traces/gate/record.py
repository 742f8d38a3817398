"""Open what the gate is given: a trace, a run's folder or a plain terminal log."""

import re
from pathlib import Path

from earned.errors import UserError, suggest
from earned.io.archives import is_zip
from earned.io.decoding import decode_text, loose_text
from earned.traces.documents import file_bytes, parse_records
from earned.traces.gate.calls import steps_of
from earned.traces.gate.steps import Step
from earned.traces.gate.terminal import log_lines, split_at_prompts
from earned.traces.read import find_runs, only_errors, only_run, runs_in_records
from earned.traces.trace import Run

_JSON = re.compile(r'\s*+(?:(?:```|//|#)[^\n]*+\s*+)?(?:\[\s*+)?\{\s*+"(?!Time":|ImportPath":)')
"""A JSON object, other than one of `go test -json`. One below a comment is a faulty trace, not a log."""


def read_steps(path: Path, run: str = "") -> tuple[list[Step], tuple[str, ...]]:
    """What was run, and what the record is known to lack. `run` picks one of several by name."""
    if path.is_dir() or (path.is_file() and is_zip(path)):
        runs = find_runs(path, only_errors)
    else:
        text = _text(file_bytes(path), path)
        if not _JSON.match(text):
            return split_at_prompts(log_lines(text, str(path))), ()
        runs = runs_in_records(parse_records(text, path), path)
    trace = only_run(path, _picked(runs, run, path) if run else runs, "Pick one with --run.").trace
    return steps_of(trace), trace.gaps


def _text(data: bytes, path: Path) -> str:
    try:
        return decode_text(data, path)
    except UserError:
        # A program can print any bytes, and a log can end in the middle of a character.
        text = loose_text(data)
        if "\0" in text[:4096]:
            raise UserError("is not text", file=path, mend="Give a trace or a terminal log.") from None
        return text


def _picked(runs: list[Run], name: str, path: Path) -> list[Run]:
    if picked := [run for run in runs if name in (run.name, run.name.rpartition("#")[2])]:
        return picked
    raise UserError(f"holds no run {name!r}", file=path, mend=suggest(name, [run.name for run in runs]))
