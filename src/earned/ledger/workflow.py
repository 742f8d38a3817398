"""Asking a study's own workflow whether it is up to date, and what it builds from scratch."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from earned.build.contents import Contents
from earned.build.receipts import Receipts, is_built, with_folders
from earned.errors import UserError
from earned.ledger import display
from earned.ledger.lock import Lock, snapshot
from earned.ledger.staleness import REBUILD, changes_since_build, stale_warning
from earned.study import layout

_LAST_RULE = "check_claims"
_LOG_LINES = 40
_LOG_WIDTH = 200


class BuildFailed(Exception):
    """The workflow stopped. The message is what it said of the cause."""


def fresh_snapshot(root: Path) -> Lock:
    """The built state of a study, if a build would change neither its ledger nor its exhibits."""
    built, receipts = snapshot(root), Receipts(Contents(root))
    exhibits = [
        each for name in built.exhibits or () for each in with_folders(name) if each in receipts.makers
    ]
    if changes := changes_since_build(root, exhibits):
        raise UserError(stale_warning(changes))
    try:  # only the Snakefile can tell of a rule that is new, or whose command has changed
        plan = _snakemake(root, layout.NUMBERS.as_posix(), *exhibits, "--dry-run")
    except BuildFailed as failure:
        raise UserError(f"Snakemake cannot tell whether the build is fresh:\n{failure}") from None
    if not re.search(r"^Nothing to be done", plan, re.M):
        rules = list(dict.fromkeys(re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):", plan, re.M)))
        raise UserError(
            f"the build is stale: the workflow has changed, and {display.listing(rules)} would run",
            mend=REBUILD,
        )
    return built


def recompute(root: Path, cores: int) -> Lock:
    """Build the ledger from the raw data in a temporary copy of the study. Raises BuildFailed."""
    with clean_copy(root) as copy:
        build_ledger(copy, cores)
        return snapshot(copy)


@contextmanager
def clean_copy(root: Path) -> Iterator[Path]:
    """A temporary copy of a study, with nothing built."""
    with TemporaryDirectory(prefix="earned-verify-") as folder:
        for file in _source_files(root):
            Path(folder, file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / file, Path(folder, file))
        yield Path(folder)


def build_ledger(root: Path, cores: int) -> None:
    """Run every rule that leads to the ledger, fresh or not. Raises BuildFailed."""
    _snakemake(root, layout.NUMBERS.as_posix(), "--forceall", cores=cores)


def build_manuscripts(root: Path, cores: int) -> None:
    """Build the manuscripts and check their claims, if the workflow can. Raises BuildFailed."""
    try:
        _snakemake(root, _LAST_RULE, cores=cores)
    except BuildFailed as failure:
        if f"No rule to produce {_LAST_RULE}" not in str(failure):
            raise


def _source_files(root: Path) -> Iterator[Path]:
    """All but built files, hidden folders and Python environments: a study's own rules may read any."""
    receipts = Receipts(Contents(root))
    files = [path.relative_to(root) for folder in (root, root / layout.PAPER) for path in folder.glob("*")]
    files += (path.relative_to(root) for path in (root / layout.TRACES).rglob("*"))  # with hidden files
    for entry in sorted(root.iterdir()):
        is_environment = (entry / "pyvenv.cfg").exists() or (entry / "conda-meta").exists()
        if not entry.name.startswith(".") and not is_environment:
            files += layout.files_under(root, Path(entry.name))
    for file in dict.fromkeys(files):
        is_authors_image = file.is_relative_to(layout.FIGURES) and not receipts.maker(file.as_posix())
        if (root / file).is_file() and (is_authors_image or not is_built(file.as_posix())):
            yield file


def _snakemake(root: Path, *arguments: str, cores: int = 1) -> str:
    options = [
        "--cores",
        str(cores),
        "--nocolor",
        *([] if "--dry-run" in arguments else ["--executor", "local"]),
    ]
    done = subprocess.run(
        [sys.executable, "-m", "snakemake", *arguments, *options],
        cwd=root,
        # A personal profile could silence the plan, or send jobs to nodes that cannot see the copy.
        env={name: value for name, value in os.environ.items() if name != "SNAKEMAKE_PROFILE"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise BuildFailed(_cause(done.stdout))
    return done.stdout


def _cause(log: str) -> str:
    """Our own message if there is one, or else the log from its first error on."""
    if mistakes := re.findall(r"^error: (.*)", log, re.M):
        return "\n".join(dict.fromkeys(mistakes))
    first = re.search(r"^(Traceback|fault|\w*(Error|Exception))\b", log, re.M)
    lines = log[first.start() :].splitlines()[:_LOG_LINES] if first else log.splitlines()[-_LOG_LINES:]
    return "\n".join(line[:_LOG_WIDTH] for line in lines if not line.startswith("Complete log"))
