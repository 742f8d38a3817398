"""Traces: a run's own folder is copied whole, and a run in any other form gets a folder with ATIF."""

import json
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from earned.audit.protocol import FILE_NAMES, find_protocol
from earned.errors import UserError
from earned.importers.gather import LINK, naming
from earned.importers.report import Outcome, Report
from earned.importers.source import Source
from earned.importers.stage import Stage, safe_name
from earned.io.decoding import head_text
from earned.io.hashes import sha256_file, sha256_value
from earned.study import layout
from earned.traces.read import Ignored, find_runs
from earned.traces.subagents import may_be_part
from earned.traces.trace import Run
from earned.traces.write import to_atif

_ENDINGS = re.compile(r"(?:\.(?:jsonl?|ndjson|traj|trajectory|eval)){1,3}$", re.IGNORECASE)


@dataclass
class TraceStore:
    root: Path
    stage: Stage
    report: Report
    _digests: dict[str, str] = field(default_factory=dict)
    """The content of each stored run, by its name in lower case, since some systems ignore case."""
    _continuations: set[str] = field(default_factory=set)
    _attempts: set[str] = field(default_factory=set)
    """The runs that a retry could repeat. The last attempt is read first."""
    protocols: set[Path] = field(default_factory=set)
    """The protocol files that went with a run."""

    def add(self, sources: list[Source]) -> list[Source]:
        """Stage the runs of these folders and files. Returns the sources that hold none."""
        if sources and (stored := self.root / layout.TRACES).is_dir():
            self._digests = {run.name.lower(): _digest(run) for run in stored.iterdir() if run.is_dir()}
        others = []
        for source in sorted(sources, key=lambda source: may_be_part(source.path)):
            with naming(source):
                if source.path.is_dir():
                    self._add_folder(source)
                elif str(source.path) not in self._continuations and not self._add_file(source):
                    others.append(source)
        return others

    def _add_folder(self, source: Source) -> None:
        # The copy is read, and not the original, so that no reader follows a link out of the folder.
        draft = self.stage.folder / "draft" / "run"
        self._copy(source, draft, source.path.resolve())
        with naming(Source(draft, source.shown, source.name)):
            runs = find_runs(draft, _raise_errors)
        if not runs:
            raise UserError("holds no trace in a known format", file=source.shown, mend="Leave it out.")
        outcome = Outcome(source, "traces", "run folder", _digest(draft))
        self.report.outcomes.append(outcome)
        whole = source.path.resolve()
        name = f"{whole.parents[1].name}__{whole.name}" if whole.parent.name == "steps" else whole.name
        self._keep(draft, name, outcome, by_content=False)

    def _add_file(self, source: Source) -> bool:
        is_json = source.is_argument and head_text(source.path).startswith(("{", "["))
        if not (is_json or _ENDINGS.search(source.path.name)):
            return False
        passed_over: list[Ignored] = []
        runs = find_runs(source.path, passed_over.append)
        for each in passed_over:
            _raise_errors(each)
            if runs or each.path != source.path:
                self.report.ignore(source, each.reason)
        if not runs:
            return False
        outcome = Outcome(source, "traces", runs[0].trace.format, sha256_file(source.path))
        self.report.outcomes.append(outcome)
        for run in runs:
            if run.broke_off and run.attempt_at in self._attempts:
                self.report.ignore(source, "a retry takes its place")
                continue
            self._attempts.update(filter(None, [run.attempt_at]))
            self._continuations.update(event.file for event in run.trace.events)
            own_id = run.name.removeprefix(source.path.name).removeprefix("#")
            draft = self.stage.folder / "draft" / "run"
            _write_run(run, own_id or "run", draft)
            name = "__".join(filter(None, (_ENDINGS.sub("", source.path.name), own_id)))
            self._keep(draft, name, outcome, by_content=True)
        return True

    def _keep(self, draft: Path, name: str, outcome: Outcome, *, by_content: bool) -> None:
        """Stage a run unless it is there. A folder's name is its run's; a file's name says little."""
        # The stored runs lie side by side, so each takes along the protocol that lay above it.
        has_own = any((draft / each).exists() for each in FILE_NAMES)
        protocol = None if has_own else find_protocol(outcome.source.path.resolve().parent)
        if protocol and not protocol.is_symlink():
            self.protocols.add(protocol)
            shutil.copyfile(protocol, draft / protocol.name)
        name, digest = safe_name(name), _digest(draft)
        is_taken = self._digests.get(name.lower(), digest) != digest
        name = f"{name}-{digest[:8]}" if is_taken else name
        if name.lower() in self._digests or (by_content and digest in self._digests.values()):
            outcome.present += 1
            shutil.rmtree(draft)
            return
        if is_taken:
            self.report.warnings.append(f"another run has the name of {outcome.source.shown}: it is {name}.")
        self._digests[name.lower()] = digest
        draft.rename(self.stage.reserve(layout.TRACES / name))
        outcome.added += 1
        outcome.stored.append((layout.TRACES / name).as_posix())

    def _copy(self, folder: Source, target: Path, top: Path) -> None:
        target.mkdir(parents=True)
        for entry in sorted(folder.path.iterdir()):
            below = folder.below(entry.name)
            if entry.is_symlink() and not (entry.is_file() and entry.resolve().is_relative_to(top)):
                self.report.ignore(below, LINK)
            elif entry.name == ".git":
                self.report.ignore(below, "a git repository, which cannot be committed inside another")
            elif entry.is_dir():
                self._copy(below, target / entry.name, top)
            elif entry.is_file():
                shutil.copyfile(entry, target / entry.name)
            else:
                self.report.ignore(below, "a pipe or a device")


def _write_run(run: Run, session_id: str, folder: Path) -> None:
    files = {"trajectory.json": json.dumps(to_atif(run.trace, session_id), indent=1) + "\n"}
    if run.score is not None:
        score = {"metric": run.metric or "score", "value": run.score, "item": run.item}
        files["score.json"] = json.dumps(score, indent=1) + "\n"
    if run.patch:
        files["artifacts/submission.patch"] = run.patch
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode(errors="replace"))


def _digest(folder: Path) -> str:
    files = layout.files_under(folder, Path())
    return sha256_value({ascii(path.as_posix()): sha256_file(folder / path) for path in files})


def _raise_errors(ignored: Ignored) -> None:
    if ignored.error:
        raise ignored.error
