"""The retained files of a run, each with its content hash."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from earned.io.decoding import loose_text, wide_encoding
from earned.io.hashes import sha256_file, sha256_text

ARTIFACTS = "artifacts"
MAX_TEXT_BYTES = 4 << 20
MAX_ARTIFACT_BYTES = 32 << 20
_NOT_SUBMITTED = {".git", "__pycache__", ".gitkeep", ".DS_Store", "Thumbs.db"}


@dataclass(frozen=True)
class File:
    name: str
    """What pointers call it: its path inside the bundle, with forward slashes."""
    sha256: str
    size: int
    text: str | None
    """None for a trajectory, which is cited by event, and for a file that is binary or too large."""
    path: Path | None = None
    """None for a record that the trace's source holds in a form of its own."""


def retained(name: str, path: Path, limit: int = MAX_TEXT_BYTES) -> File:
    size = path.stat().st_size
    return File(name, sha256_file(path), size, _text(path) if size <= limit else None, path)


def derived(name: str, text: str) -> File:
    text = text.encode(errors="replace").decode()
    return File(name, sha256_text(text), len(text.encode()), text)


def read_artifacts(folder: Path) -> tuple[list[File], list[str]]:
    """The files under `artifacts/`, and the names of those that could not be searched."""
    return read_folder(folder / ARTIFACTS, folder)


def read_folder(top: Path, folder: Path) -> tuple[list[File], list[str]]:
    """The files under `top`, named from `folder`, and the names of those that could not be searched."""
    files: list[File] = []
    unread: list[str] = []
    budget = MAX_ARTIFACT_BYTES
    for path in _walk(top):
        name = path.relative_to(folder).as_posix().encode(errors="replace").decode()
        if path.is_symlink() or not path.is_file():  # a link could put any file of this machine in a report
            unread.append(name)
            continue
        file = retained(name, path, min(budget, MAX_TEXT_BYTES))
        files.append(file)
        if file.text is None:
            unread.append(name)
        else:
            budget -= file.size
    return files, unread


def _walk(top: Path) -> Iterator[Path]:
    if top.is_symlink():
        yield top
        return
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(set(folders) - _NOT_SUBMITTED)
        links = [name for name in folders if Path(folder, name).is_symlink()]
        yield from (Path(folder, name) for name in sorted({*names, *links} - _NOT_SUBMITTED))


def _text(path: Path) -> str | None:
    data = path.read_bytes()
    return None if b"\0" in data[:8000] and not wide_encoding(data) else loose_text(data)
