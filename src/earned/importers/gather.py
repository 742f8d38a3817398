"""From the paths that the user typed to the files to read, through folders and archives."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from earned.errors import UserError, suggest
from earned.importers.report import Report
from earned.importers.source import Source
from earned.importers.usual_names import ENDINGS
from earned.io import archives
from earned.io.damage import git_damage
from earned.io.decoding import WESTERN, decode_text, head_text, is_utf8, wide_encoding
from earned.io.tables import WORKBOOK_SUFFIXES, sheet_names
from earned.traces.read import looks_like_trace
from earned.traces.run_folders import is_run_folder, is_trial, trajectory_in

MAX_ARCHIVE_DEPTH = 4
_ZIPS_THAT_ARE_DOCUMENTS = (".eval", ".docx", ".npz", ".pt", ".whl", ".jar", *WORKBOOK_SUFFIXES)
_TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson")
_LITTER = ("__MACOSX", "__pycache__")
LINK = "a link, which is not followed"


def argument_source(path: Path) -> Source:
    if not path.exists():
        beside = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
        near = suggest(path.name, beside)
        is_handle = len(path.parts) == 2 and not path.parent.exists()
        mend = f"For a Kaggle data set, write kaggle:{path.as_posix()}." if is_handle else ""
        raise UserError("does not exist", file=path, mend=near if near.startswith("Did") else mend)
    if not (path.is_file() or path.is_dir()):
        raise UserError("is a pipe or a device", file=path, mend="Save its content as a file first.")
    return Source(path, str(path), Path(os.path.normpath(path.absolute())).name or "root")


@dataclass
class Walk:
    """One pass over the user's paths. Archives are unpacked below `scratch`."""

    scratch: Path
    report: Report
    allowance: archives.Allowance = field(default_factory=archives.Allowance)
    encoding: str = ""

    def files(self, source: Source, depth: int = 0) -> Iterator[Source]:
        """The files at and below a source, in order. The folder of one agent run stays whole."""
        if source.path.is_dir() and _holds_one_run(source.path):
            yield source
        elif source.path.is_dir():
            for entry in sorted(source.path.iterdir()):
                below = source.below(entry.name)
                if entry.name.startswith((".", "~$")) or entry.name in _LITTER:
                    self.report.ignore(below, "hidden")
                elif entry.is_symlink():
                    self.report.ignore(below, LINK)
                elif entry.is_file() or entry.is_dir():
                    yield from self.files(below, depth)
                else:
                    self.report.ignore(below, "a pipe or a device")
        elif _is_archive(source.path):
            yield from self.files(self._unpack(source, depth), depth + 1)
        else:
            with naming(source):
                _refuse_pointer(source)
                readable = self._sheets(source) or [self._as_unicode(source)]
            yield from readable

    def _sheets(self, source: Source) -> list[Source]:
        """The sheets of a workbook that has several, as if they were the files of a folder."""
        sheets = sheet_names(source.path)
        below = [
            Source(source.path, f"{source.shown}/{each}", f"{source.name}/{each}", each) for each in sheets
        ]
        return below if len(below) > 1 else []

    def _as_unicode(self, source: Source) -> Source:
        """A text file itself, or a UTF-8 copy of it if the user has named its encoding."""
        suffix = source.path.suffix.lower()
        is_text = suffix in _TEXT_SUFFIXES or (source.is_argument and suffix == ".txt")
        if not is_text or is_utf8(source.path):
            return source
        data = source.path.read_bytes()
        wide = wide_encoding(data)
        self.report.encodings[source] = wide or self.encoding or _code_page(data, source.path)
        if wide or not self.encoding:
            return source
        copy = Path(tempfile.mkdtemp(dir=self.scratch), source.path.name)
        copy.write_bytes(decode_text(data, source.path, self.encoding).encode())
        self.report.read_too.append(source)
        return replace(source, path=copy)

    def _unpack(self, source: Source, depth: int) -> Source:
        if depth == MAX_ARCHIVE_DEPTH:
            problem = f"lies inside {MAX_ARCHIVE_DEPTH} other archives"
            raise UserError(problem, file=source.shown, mend="Unpack it yourself and give the folder.")
        # The folder takes the archive's name, because some formats name a run by its folder.
        folder = Path(tempfile.mkdtemp(dir=self.scratch)) / (source.path.stem.strip(".") or "archive")
        with naming(source):
            links = archives.unpack(source.path, folder, self.allowance)
        self.report.read_too.append(source)
        if archives.is_gzip(source.path):
            return Source(next(folder.iterdir()), source.shown, source.name)
        unpacked = Source(folder, source.shown, source.name)
        for link in links:
            self.report.ignore(unpacked.below(link), LINK)
        return unpacked


def _code_page(data: bytes, path: Path) -> str:
    """Windows-1252, if the detector finds that. Another guess is only offered, since it may be wrong."""
    import chardetng_py

    if (guess := chardetng_py.detect(data)).lower() == WESTERN.lower():
        return WESTERN
    sample = next(re.finditer(rb"[\x80-\xff][^\r\n]{0,15}", data))[0]
    ways = (f"--encoding {each} reads {sample.decode(each, 'replace')!r}" for each in (guess, WESTERN))
    raise UserError("is not UTF-8", file=path, mend=f"Name its encoding. For example, {', and '.join(ways)}.")


def _refuse_pointer(source: Source) -> None:
    """A log that Git LFS has not fetched would otherwise pass for a file of no known format."""
    is_wanted = source.is_argument or ENDINGS.search(source.path.name)
    if is_wanted and (damage := git_damage(head_text(source.path), source.path, 1)):
        raise damage


def _holds_one_run(folder: Path) -> bool:
    # A score alone could belong to anything.
    return is_run_folder(folder) and bool(
        trajectory_in(folder) or is_trial(folder) or looks_like_trace(folder)
    )


def _is_archive(path: Path) -> bool:
    if archives.is_zip(path):
        return path.suffix.lower() not in _ZIPS_THAT_ARE_DOCUMENTS
    return archives.is_gzip(path) or archives.is_tar(path)


@contextmanager
def naming(source: Source) -> Iterator[None]:
    """Make an error name the file as the user knows it, and not by the place where it was unpacked."""
    try:
        yield
    except UserError as error:
        if error.file is not None and Path(error.file).is_relative_to(source.path):
            error.file = source.below(Path(error.file).relative_to(source.path)).shown
        raise
