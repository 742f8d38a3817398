"""Appending replies, so that a kill, a full disk or a second collector loses none and doubles none."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from earned.errors import UserError, notify, place
from earned.io.decoding import loose_text, wide_encoding
from earned.io.hashes import sha256_text
from earned.study import layout
from earned.study.records import FORMAT_VERSION

_LINE_START = b'{"earned_format": '


def run_file(root: Path, model: str, arm: str, run_id: str) -> Path:
    return root / layout.REPLIES / _file_name(model) / _file_name(arm) / f"{run_id}.jsonl"


def _file_name(name: str) -> str:
    """The name itself if every file system takes it; otherwise its safe letters and a hash."""
    if re.fullmatch(r"[A-Za-z0-9]([\w.-]{0,98}\w)?", name, re.ASCII):
        return name
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', name).strip('-')[:60] or 'x'}-{sha256_text(name)[:8]}"


@contextmanager
def holding(root: Path, model: str) -> Iterator[None]:
    """Be the only collector of a model. The system frees the lock when the process ends, however it ends."""
    lock = FileLock(root / layout.PROCESSED / "locks" / f"{_file_name(model)}.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        problem = f"another `earned collect` is asking {model} in this study"
        raise UserError(problem, mend="Wait for it to end, or stop it.") from None
    try:
        yield
    finally:
        lock.release()


def append(path: Path, row: Mapping[str, object]) -> None:
    """Add one reply."""
    # A reply that is cut off inside an emoji holds half a surrogate pair, which only an escape can store.
    line = json.dumps({"earned_format": FORMAT_VERSION, **row}, ensure_ascii=False)
    _append_bytes(path, f"{line}\n".encode(errors="backslashreplace"))


def _append_bytes(path: Path, line: bytes) -> None:
    """Add a line and wait until it is on disk. If that fails, the file is left as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab", buffering=0) as stream:
        size = stream.tell()
        try:
            while line:
                line = line[stream.write(line) :]
            os.fsync(stream.fileno())
        except OSError as error:
            stream.truncate(size)
            mend = "The stored replies are whole. Mend this and run the same command to go on."
            raise UserError(f"cannot add a reply: {error.strerror}", file=path, mend=mend) from None


def collected_files(root: Path, model: str) -> list[Path]:
    """The files that the collector appends to."""
    return sorted((root / layout.REPLIES / _file_name(model)).glob("*/run-*.jsonl"))


def first_answer(path: Path) -> tuple[int, dict[str, Any]] | None:
    """The first collected answer of a file with its line number, for the settings that it records."""
    with path.open("rb") as lines:
        for number, line in enumerate(map(loose_text, lines), 1):
            row = json.loads(line) if _is_json(line) else None
            if isinstance(row, dict) and "settings" in row and not row.get("error"):
                return number, row
    return None


def whole_length(path: Path) -> int:
    """A file's bytes, less a last line that a kill tore or that another collector is writing."""
    with path.open("rb") as stream:
        size = stream.seek(0, os.SEEK_END)
        stream.seek(max(0, size - 1))
        if stream.read() in (b"", b"\n") or not path.match("run-*.jsonl"):
            return size
        stream.seek(0)
        last = stream.read(size).rpartition(b"\n")[2]
    # After a power cut, the end of a file can read as zeros.
    is_ours = _LINE_START.startswith(last.rstrip(b"\0")[: len(_LINE_START)])
    return size - len(last) if is_ours and not _is_json(last) else size


def mend_last_line(path: Path) -> None:
    """Make a file ready for one more line. A torn line is moved to a hidden file beside it."""
    data, whole = path.read_bytes(), whole_length(path)
    if wide_encoding(data[:4]) or (b"\r" in data and b"\n" not in data):
        raise UserError(
            "cannot be added to as it is saved", file=path, mend="Save it as UTF-8 with LF or CRLF."
        )
    if whole < len(data):
        aside = path.with_name(f".{path.name}.torn")
        _append_bytes(aside, data[whole:] + b"\n")
        os.truncate(path, whole)
        notify(f"{place(path)} ended in a torn line, which is now in {aside.name}")
    elif data and not data.endswith(b"\n"):
        _append_bytes(path, b"\n")


def _is_json(line: bytes | str) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True
