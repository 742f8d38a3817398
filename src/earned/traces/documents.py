"""The JSON records of a trace file, each with the line where it starts."""

import io
import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from earned.errors import UserError
from earned.io.archives import MAX_MEMBER_BYTES, open_unpacked
from earned.io.decoding import decode_text, json_values
from earned.io.scanner import Scanner

Json = dict[str, Any]
_INDENTED_OBJECT = re.compile(r"\s*\{(?=[ \t]*\n)")


@dataclass(frozen=True, slots=True)
class Record:
    """A JSON object of a file: the whole document, an item of its array, or one of its lines."""

    line: int
    value: Json
    item_lines: dict[str, list[int]] = field(default_factory=dict)

    def items(self, key: str) -> Iterator["Record"]:
        """The objects in the list under `key`."""
        items, lines = self.value.get(key), self.item_lines.get(key)
        for index, item in enumerate(items if isinstance(items, list) else ()):
            if isinstance(item, dict):
                yield Record(lines[index] if lines else self.line, item)


def file_bytes(path: Path) -> bytes:
    """The content of a file, unpacked if it is gzip."""
    content, size = io.BytesIO(), path.stat().st_size
    with open_unpacked(path) as stream:
        while size <= MAX_MEMBER_BYTES and content.write(stream.read(1 << 20)):
            size = content.tell()
    if size > MAX_MEMBER_BYTES:
        problem = f"holds more than {MAX_MEMBER_BYTES >> 20:,} MiB"
        raise UserError(problem, file=path, mend="Split it into one file for each run.")
    return content.getvalue()


def read_records(path: Path) -> list[Record]:
    """The objects of a JSON file, however it was saved."""
    return parse_records(decode_text(file_bytes(path), path), path)


def parse_records(text: str, file: Path | str) -> list[Record]:
    """The objects of a JSON document, a JSON array or JSON Lines."""
    if _INDENTED_OBJECT.match(text):
        # The general reader names a fault as `json` does, and finds several objects.
        with suppress(UserError):
            scanner = Scanner(text, file)
            record = _with_item_lines(scanner, text.count("\n", 0, text.index("{")) + 1)
            if not scanner.peek():
                return [record]
    return [Record(line, value) for line, value in json_values(text, file) if isinstance(value, dict)]


def _with_item_lines(scanner: Scanner, line: int) -> Record:
    """Decode an object member by member, to learn in the same pass where its lists' items start."""
    record = Record(line, {})
    scanner.peek()
    for key in scanner.members():
        if scanner.peek() == "[":
            items = list(scanner.items())
            record.item_lines[key], record.value[key] = [at for at, _ in items], [item for _, item in items]
        else:
            _, record.value[key] = scanner.value()
    return record


def as_object(value: object) -> Json:
    """The value if it is an object, and otherwise an empty one: harnesses write null for what they lack."""
    return value if isinstance(value, dict) else {}


def as_objects(value: object) -> list[Json]:
    """The objects of a list."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_number(value: object) -> float | None:
    """The finite number that a value is or spells."""
    try:
        number = float(value) if isinstance(value, str | int | float) else math.nan
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def embedded_object(value: object) -> Json:
    """An object, or the object that a string holds as JSON."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            return as_object(json.loads(value, strict=False))
        except (ValueError, RecursionError):
            return {}
    return as_object(value)


def as_text(content: object) -> str:
    """A message's content, a string or a list of parts, as text. An image leaves its type in brackets."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list):
        return "\n".join(part if isinstance(part, str) else _part_text(part) for part in content)
    return _part_text(content)


def _part_text(part: object) -> str:
    if isinstance(part, dict) and isinstance(text := part.get("text"), str):
        return text
    if isinstance(part, dict) and re.search("image|audio|video|document", str(part.get("type"))):
        return f"[{part['type']}]"
    return json.dumps(part, ensure_ascii=False)
