"""Receipts: what each job read and wrote, by content. They are the one judgement of what is stale.

A build runs a job if it has no receipt, or if `Receipts.changes` finds a difference. `explain`, `diff`,
`lock` and `verify` ask the same of the receipts behind the files that they look at.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath

import msgspec

from earned.build.contents import Contents
from earned.io.files import write_file
from earned.study import layout

FOLDER = layout.STAMPS / ".receipts"
FORMAT_VERSION = 1
_LITTER = re.compile(
    r"__pycache__|\.(?:DS_Store|[_#~].*|.*\.(?:sw.|partial)|(?:snakemake|nfs).*|\w+_(?:cache|checkpoints)"
    r"|git|gitkeep|venv|vscode|idea)"
)

FileChanges = dict[str, str]
"""`changed`, `missing` or `added`, by name."""


class Reads(msgspec.Struct, omit_defaults=True):
    """All that a job's result can depend on, under the names of `earned.build.contents`."""

    contents: dict[str, str | None] = {}
    """The content of each file that it read, and the version of each library."""
    listings: dict[str, list[str]] = {}
    """The names in each folder that it listed."""
    probes: dict[str, bool] = {}
    """Whether it found each path that it only looked for."""


class Receipt(msgspec.Struct, frozen=True):
    """The record of one finished job."""

    rule: str
    own: bool
    """Whether the study wrote the rule or its script."""
    recipe: str
    """A hash of the job's command, parameters and lists of files."""
    reads: Reads
    outputs: dict[str, str | None]
    undeclared: list[str] = []
    """The outputs that it wrote in a built folder without naming them."""
    temporary: list[str] = []
    """The outputs that Snakemake deletes once they are used."""
    version: int = FORMAT_VERSION


def compare_files(old: Mapping[str, str | None], new: Mapping[str, str | None]) -> FileChanges:
    """What differs between two sets of hashes. None stands for a file that is absent."""
    return {
        path: "added" if old.get(path) is None else "missing" if new.get(path) is None else "changed"
        for path in sorted(old.keys() | new.keys())
        if old.get(path) != new.get(path)
    }


def is_built(name: str) -> bool:
    """Whether a path of the study is, or lies in, a folder that only builds write."""
    return f"{name}/".startswith(_BUILT)


_BUILT = tuple(f"{folder.as_posix()}/" for folder in layout.BUILT)


class Receipts:
    """The receipts of one study by job, and the judgement of each against the study as it is now."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.by_job: dict[str, Receipt] = {}
        for path in sorted((contents.root / FOLDER).glob("*.json")):
            with suppress(msgspec.DecodeError, UnicodeDecodeError):  # without its receipt, a job runs again
                receipt = msgspec.json.decode(path.read_bytes(), type=Receipt)
                if receipt.version == FORMAT_VERSION:
                    self.by_job[path.stem] = receipt

    def add(self, job: str, receipt: Receipt) -> None:
        """Keep a finished job's receipt."""
        self.remove(job)
        self.by_job[job] = receipt
        write_file(self.contents.root / FOLDER / f"{job}.json", msgspec.json.encode(receipt, order="sorted"))

    def remove(self, job: str) -> Receipt | None:
        """Take a job's receipt away, and return it."""
        (self.contents.root / FOLDER / f"{job}.json").unlink(missing_ok=True)
        vars(self).pop("makers", None)
        return self.by_job.pop(job, None)

    @cached_property
    def makers(self) -> dict[str, Receipt]:
        """The receipt of each output."""
        return {name: receipt for receipt in self.by_job.values() for name in receipt.outputs}

    def maker(self, name: str) -> Receipt | None:
        """The receipt of a built file, which may lie in a folder that is an output."""
        return next(filter(None, map(self.makers.get, with_folders(name))), None)

    def behind(self, files: Iterable[str]) -> list[Receipt]:
        """The receipts of some built files, and of all the built files that those were made from."""
        found: dict[int, Receipt] = {}
        pending = list(files)
        while pending:
            if (receipt := self.maker(pending.pop())) and id(receipt) not in found:
                found[id(receipt)] = receipt
                pending += receipt.reads.contents
        return list(found.values())

    def changes(self, *receipts: Receipt) -> FileChanges:
        """Everything that some jobs read or wrote, and that is no longer as it was. Empty means fresh."""
        changes: FileChanges = {}
        for receipt in receipts:
            then = receipt.reads.contents | receipt.outputs
            changes |= compare_files(then, {name: self._content(name) for name in then})
            changes |= {name: how for name, how in self._comings(receipt.reads) if not self._is_made(name)}
        return dict(sorted(changes.items()))

    def _content(self, name: str) -> str | None:
        content, maker = self.contents[name], self.makers.get(name)
        return maker.outputs[name] if content is None and maker and name in maker.temporary else content

    def _comings(self, reads: Reads) -> Iterator[tuple[str, str]]:
        """The paths that have come or gone, where a job listed a folder or looked for a file."""
        for name, was_there in reads.probes.items():
            if os.path.exists(self.contents.path(name)) != was_there:  # noqa: PTH110 - never raises
                yield name, "missing" if was_there else "added"
        for folder, names in reads.listings.items():
            now = names_in(self.contents.path(folder))
            for name in set(now) ^ set(names):
                yield PurePosixPath(folder, name).as_posix(), "added" if name in now else "missing"

    def _is_made(self, name: str) -> bool:
        """Outputs come and go in any build. Whether one matters is for a rule's inputs to say."""
        is_output = any(f"{output}/".startswith(f"{name}/") for output in self.makers)
        return is_output or bool(self.maker(name)) or is_built(name) or name == layout.LOCK_FILE.name


def with_folders(name: str) -> Iterator[str]:
    """A path, and then each folder above it."""
    while name:
        yield name
        name = name.rpartition("/")[0]


def names_in(folder: Path) -> list[str]:
    """The names in a folder that can matter to a job. A folder that is absent has none."""
    try:
        return visible(path.name for path in folder.iterdir())
    except OSError:
        return []


def visible(names: Iterable[str]) -> list[str]:
    """The names in order, without what tools and editors leave lying about."""
    return sorted(name for name in names if not _LITTER.fullmatch(name))
