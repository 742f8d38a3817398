"""What the user should know of an import that succeeds: secrets, doubtful names, and repeats."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path

from earned.errors import lookalikes
from earned.importers.report import Report
from earned.importers.stage import Stage
from earned.io.archives import open_unpacked
from earned.io.decoding import wide_encoding
from earned.ledger.display import listing
from earned.study import layout
from earned.study.config import StudyConfig
from earned.traces.secrets import find_secrets

MAX_SECRETS = 20
_BATCH_BYTES = 4 << 20
_ORIGIN = re.compile(r'"imported_from":("(?:[^"\\]|\\.)*")')


def secrets(stage: Stage) -> Iterator[str]:
    """A warning for each suspect string in the files that are about to land."""
    found = (warning for path in _staged_files(stage) for warning in _secrets_in(stage.folder / path, path))
    count = 0
    for count, warning in enumerate(found, 1):
        if count <= MAX_SECRETS:
            yield warning
    if count:
        more = f"{count - MAX_SECRETS:,} more look like secrets. " if count > MAX_SECRETS else ""
        yield f"{more}If a secret is real, revoke it, and do not commit the file that holds it."


def doubtful_names(
    models: set[str], arms: set[str], new_arms: set[str], config: StudyConfig
) -> Iterator[str]:
    for kind, names in (("models", models), ("arms", arms | config.arms.keys())):
        for group in lookalikes(names):
            named = " and ".join(map(repr, group))
            yield f"{named} differ only in case or spacing, and count as different {kind}."
    if config.arms and (unknown := sorted(new_arms - config.arms.keys())):
        named = listing([repr(arm) for arm in unknown])
        yield f"{layout.STUDY_FILE} has no arm {named}. It counts as a new one; --arm gives another name."


def repeats(report: Report, earlier: dict[str, list[str]]) -> Iterator[str]:
    """`earlier` has, by hash, the stored files of each source that was imported whole before."""
    for outcome in report.outcomes:
        if outcome.kind == "replies" and outcome.added and (stored := earlier.get(outcome.sha256)):
            yield (
                f"{outcome.source.shown} was imported before under other ids, so its replies count twice. "
                f"The first copy is in {listing(stored)}."
            )


def _staged_files(stage: Stage) -> Iterator[Path]:
    for path in stage.paths:
        staged = stage.folder / path
        files = sorted(staged.rglob("*")) if staged.is_dir() else [staged]
        yield from (file.relative_to(stage.folder) for file in files if file.is_file())


def _secrets_in(file: Path, stored: Path) -> Iterator[str]:
    is_trace = file.name == "trajectory.json.gz"
    with open_unpacked(file) if is_trace else file.open("rb") as stream:
        text = io.TextIOWrapper(stream, wide_encoding(stream.peek(4)) or "utf-8", "replace", "\n")
        before = 0
        while lines := text.readlines(_BATCH_BYTES):
            for secret in find_secrets("".join(lines)):
                origin = (
                    _ORIGIN.search(lines[secret.line - 1]) if stored.is_relative_to(layout.REPLIES) else None
                )
                came_from = f" (from {json.loads(origin[1])})" if origin else ""
                yield f"{stored.as_posix()}:{before + secret.line}{came_from} holds what looks like {secret}."
            before += len(lines)
