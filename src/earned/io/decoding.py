"""Text as people save it: in any Unicode encoding or in Windows-1252, and with any line ends."""

import codecs
import io
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from earned.errors import UserError
from earned.io.scanner import Scanner

MAX_LINE_BYTES = 64 << 20
WESTERN = "Windows-1252"
"""The one encoding besides Unicode's that a study's own files may have."""


def wide_encoding(head: bytes) -> str | None:
    """The UTF-16 or UTF-32 encoding that a file's first bytes show, if any."""
    encoding = json.detect_encoding(head[:4])
    is_unmarked = encoding.startswith("utf-16-") and head[:4].count(0) == 2
    return encoding if is_unmarked or encoding in ("utf-16", "utf-32") else None


def default_encoding(data: bytes) -> str:
    """Unicode, or Windows-1252 for bytes that hold no UTF-8 at all."""
    is_western = not data.isascii() and data.decode(errors="ignore").isascii()
    return wide_encoding(data) or (WESTERN if is_western else "UTF-8")


def decode_text(data: bytes, file: Path | str, encoding: str | None = None, errors: str = "strict") -> str:
    """The text of a file's bytes, with LF line ends and no byte-order mark.

    Nothing is guessed, so a stored file reads the same under any version of any library.

    Args:
        data: The bytes.
        file: What an error calls them.
        encoding: Their encoding. By default Unicode, or Windows-1252 if they hold no UTF-8 at all.
        errors: As for `bytes.decode`.
    """
    used = encoding or default_encoding(data)
    try:
        text = data.decode(used, errors)
    except UnicodeDecodeError as error:
        problem = (
            f"is not {used} text"
            if encoding or wide_encoding(data)
            else f"is neither UTF-8 nor {WESTERN} text"
        )
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(problem, file=file, line=line, mend="Save it as UTF-8.") from None
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return text if "\n" in text else text.replace("\r", "\n")


def loose_text(data: bytes) -> str:
    """The text of bytes that may be cut off or hold anything. What cannot be decoded becomes U+FFFD."""
    return decode_text(data, "", errors="replace")


def head_text(path: Path) -> str:
    """The `loose_text` of a file's first bytes, without leading white space, to tell its format by."""
    with path.open("rb") as stream:
        return loose_text(stream.read(4096)).lstrip()


def read_text(path: Path) -> str:
    """The text of a file, however it was saved."""
    return decode_text(path.read_bytes(), path)


def text_lines(path: Path) -> Iterator[str]:
    """The lines of a file, however it was saved, each with its end. UTF-8 is read in little memory."""
    is_plain = is_utf8(path)
    with (
        path.open(encoding="utf-8-sig", newline="") if is_plain else io.StringIO(read_text(path), "") as text
    ):
        for line in text:
            yield line[:-2] + "\n" if line.endswith("\r\n") else line


def is_utf8(path: Path) -> bool:
    """Whether all of a file is UTF-8. It is read in little memory."""
    with path.open("rb") as stream, suppress(UnicodeDecodeError):
        chunks = iter(lambda: stream.read(1 << 20), b"")
        return not wide_encoding(stream.peek(4)) and all(codecs.iterdecode(chunks, "utf-8"))
    return False


def json_values(text: str, file: Path | str, first_line: int = 1) -> Iterator[tuple[int, Any]]:
    """Each value of JSON Lines, of a JSON array or of one JSON document, with the line where it starts."""
    scanner = Scanner(text, file, first_line)
    while opening := scanner.peek():
        yield from scanner.items() if opening == "[" else [scanner.value()]
