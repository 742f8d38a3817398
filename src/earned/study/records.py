"""The raw reply format: JSON Lines, one decision a line. Every reader of `data/raw/replies/` comes here."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import starmap
from operator import attrgetter
from pathlib import Path
from typing import Any, ClassVar

import msgspec

from earned.errors import UserError, suggest
from earned.io.decoding import decode_text, json_values, read_text
from earned.io.lines import is_line_per_value, line_batches
from earned.study import layout

FORMAT_VERSION = 1
ID_FIELDS = ("model", "arm", "run_id", "case_id")
DEFAULT_IDS = {"arm": "base", "run_id": "1"}
CUT_OFF = ["length", "max_tokens", "max_output_tokens"]
"""The values of `finish_reason` for a reply that the output cap ended."""
NO_REPLY = "needs `reply` as text, a field that an outcome reads, or an `error` that says why it has neither"
SCORES_UNREAD = (
    f"This study reads only replies. To use a score, name its field in {layout.STUDY_FILE}, as in "
    "`outcomes: {score: {field: score}}`, or start a study of scores with `earned init DIR --from PATH`."
)


class Reply(msgspec.Struct, gc=False, forbid_unknown_fields=True):
    """The fields of a raw line that every study reads. `field_values` gives the line's others."""

    further: ClassVar[Mapping[str, str]] = {}
    """The attribute that holds each other field. Lines that have any are of a subclass."""

    model: str
    arm: str = DEFAULT_IDS["arm"]
    run_id: str = DEFAULT_IDS["run_id"]
    case_id: str = ""
    reply: str | None = None
    start_utc: str | None = None
    prompt_sha256: str | None = None
    harness: str | None = None
    finish_reason: str | None = None
    error: str | None = None
    earned_format: int = FORMAT_VERSION

    @property
    def is_answer(self) -> bool:
        """An error row is no answer. An empty reply is one, and so is a score with no text."""
        return not self.error


Batch = tuple[Sequence[int], list[Reply]]
"""Line numbers, and the reply at each. The replies of a batch are of one class."""

_FIELDS = frozenset(Reply.__struct_fields__)
_FIELD_NAMES = msgspec.json.Decoder(dict[str, msgspec.Raw])
_PLAIN_NAME = re.compile(r'[^"\\\x00-\x1f]*')
"""msgspec allows no other name for a field."""
_CASE_ID = attrgetter("case_id")
_RUN_FACTS = attrgetter("model", "arm", "run_id", "start_utc", "earned_format")


def is_reply_file(path: Path | str) -> bool:
    return str(path).lower().endswith(".jsonl")


def reply_files(root: Path) -> list[Path]:
    """The study's reply files, relative to it and in order."""
    return [path for path in layout.files_under(root, layout.REPLIES) if is_reply_file(path)]


def read_replies(path: Path, start: int = 0, stop: int | None = None) -> Iterator[tuple[int, Reply]]:
    """Each reply of `reply_batches` with its line number."""
    for numbers, replies in reply_batches(path, start, stop):
        yield from zip(numbers, replies, strict=True)


def replies_at(path: Path, lines: Collection[int]) -> Iterator[tuple[int, Reply]]:
    """Yield the replies on some lines of a file with their line numbers, and decode no other line."""
    if not is_line_per_value(path):
        yield from (each for each in read_replies(path) if each[0] in lines)
        return
    wanted = sorted(lines, reverse=True)
    for first, batch in line_batches(path):
        while wanted and wanted[-1] < first + len(batch):
            number = wanted.pop()
            for _, replies in _decode_lines([batch[number - first]], path, number):
                yield from ((number, reply) for reply in replies)
        if not wanted:
            return


def reply_batches(path: Path, start: int = 0, stop: int | None = None) -> Iterator[Batch]:
    """The replies of the lines that begin in a range of bytes.

    A file that is not one UTF-8 object a line cannot be cut into ranges: the range at 0 reads all of it.
    """
    if is_line_per_value(path):
        for first, lines in line_batches(path, start, stop):
            yield from _decode_lines(lines, path, first)
    elif start == 0:
        yield from _convert_each(json_values(read_text(path), path), path)


def _decode_lines(lines: Sequence[bytes], path: Path, first: int) -> Iterator[Batch]:
    """All at once if they are as the format has them. Otherwise by halves, down to the lines that are not."""
    if replies := tidy_replies(lines):
        yield range(first, first + len(lines)), replies
    elif len(lines) == 1:
        yield from _convert_each(_unusual_values(lines[0], path, first), path)
    else:
        half = len(lines) // 2
        yield from _decode_lines(lines[:half], path, first)
        yield from _decode_lines(lines[half:], path, first + half)


def tidy_replies(lines: Sequence[bytes]) -> list[Reply] | None:
    """The replies of some lines, or None if any needs a mend or has a field that the first line lacks."""
    try:
        decoder = _decoder(tuple(_FIELD_NAMES.decode(lines[0])))
        replies = list(map(decoder.decode, lines))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    runs, cases = set(map(_RUN_FACTS, replies)), set(map(_CASE_ID, replies))
    if int in {type(run[2]) for run in runs}.union(map(type, cases)):
        for reply in replies:
            reply.run_id, reply.case_id = str(reply.run_id), str(reply.case_id)
        runs, cases = set(map(_RUN_FACTS, replies)), set(map(_CASE_ID, replies))
    is_tidy = (
        all(starmap(_is_tidy_run, runs))
        and all(case == case.strip() != "" for case in cases)
        and (bool(replies[0].further) or all(reply.error for reply in replies if reply.reply is None))
    )
    return replies if is_tidy else None


@lru_cache(maxsize=256)
def _decoder(names: tuple[str, ...]) -> msgspec.json.Decoder[Reply]:
    """A decoder that also allows these fields. It refuses one that is a field of `Reply`, misspelt."""
    further = tuple(name for name in names if field_name(name) not in _FIELDS and _PLAIN_NAME.fullmatch(name))
    return msgspec.json.Decoder(_with_further(further))


@lru_cache(maxsize=256)
def _with_further(names: tuple[str, ...]) -> type[Reply]:
    """The class of lines that have these further fields. It decodes an id that is a whole number, too."""
    if not names:
        return Reply
    further = {name: f"_{number}" for number, name in enumerate(names)}
    fields: list[Any] = [("run_id", str | int, DEFAULT_IDS["run_id"]), ("case_id", str | int, "")]
    for name, attribute in further.items():
        plain = name if _PLAIN_NAME.fullmatch(name) else None
        fields.append((attribute, Any, msgspec.field(default=msgspec.UNSET, name=plain)))
    kind: Any = msgspec.defstruct("Reply", fields, bases=(Reply,), namespace={"further": further})
    return kind  # type: ignore[no-any-return]


def field_values(replies: Sequence[Reply], name: str) -> list[Any]:
    """One field of each reply of a batch, with `msgspec.UNSET` where a line lacks it.

    Args:
        replies: The replies of one batch of `reply_batches`.
        name: The field's name, in any case and spacing. `a.b` also names the field `b` inside `a`.
    """
    attributes = {field: field for field in _FIELDS} | dict(replies[0].further)
    spelt = {field_name(field): attribute for field, attribute in attributes.items()}
    if attribute := attributes.get(name) or spelt.get(field_name(name)):
        return list(map(attrgetter(attribute), replies))
    outer, _, inner = name.rpartition(".")
    holders = field_values(replies, outer) if outer else [None] * len(replies)
    return [each.get(inner, msgspec.UNSET) if isinstance(each, dict) else msgspec.UNSET for each in holders]


def _convert_each(values: Iterable[tuple[int, Any]], path: Path) -> Iterator[Batch]:
    return (([number], [to_reply(value, path, number)]) for number, value in values)


def read_values(path: Path) -> Iterator[tuple[int, Any]]:
    """Each value of a JSON Lines file with its line number, whatever its fields, in little memory."""
    if not is_line_per_value(path):
        yield from json_values(read_text(path), path)
        return
    for first, lines in line_batches(path):
        for number, line in enumerate(lines, first):
            try:
                value = msgspec.json.decode(line)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                yield from _unusual_values(line, path, number)
            else:
                yield number, value


def to_reply(value: object, file: Path | str, line: int | None) -> Reply:
    """A reply from a decoded line, with keys in any case, padded or numeric ids, and any clear date."""
    if not isinstance(value, Mapping):
        raise UserError("is not a JSON object", file=file, line=line, mend="Write one reply a line.")
    fields = {field_name(str(key)): item for key, item in value.items()} | dict(value)
    # A data frame writes a missing value as NaN, and NaN under `error` is no error.
    fields = {name: item if item == item else None for name, item in fields.items()}
    if fields.get("earned_format") not in (None, FORMAT_VERSION, str(FORMAT_VERSION)):
        problem = f"has reply format {fields['earned_format']}"
        raise UserError(problem, file=file, line=line, mend="A newer `earned` may read it.")
    try:
        model, arm, run_id, case_id = (_identifier(name, fields) for name in ID_FIELDS)
        error = _text(fields.get("error") or None)
        reply = fields.get("reply")
        further = {str(key): fields[key] for key in value if field_name(str(key)) not in _FIELDS}
        if not isinstance(reply, str) and not (reply is None and (error or further)):
            raise ValueError(NO_REPLY)
        start_utc = normal_time(str(fields["start_utc"])) if fields.get("start_utc") else None
    except (ValueError, OverflowError) as problem:
        raise UserError(str(problem), file=file, line=line) from None
    optional = (_text(fields.get(name) or None) for name in ("prompt_sha256", "harness", "finish_reason"))
    known: list[Any] = [
        model,
        arm,
        run_id,
        case_id,
        _text(reply),
        start_utc,
        *optional,
        error,
        FORMAT_VERSION,
    ]
    return _with_further(tuple(further))(*known, *further.values())


@lru_cache(maxsize=4096)
def field_name(header: str) -> str:
    """`Run ID`, `run-id` and `runId` all name `run_id`."""
    return re.sub(r"[\s_-]+|(?<=[a-z])(?=[A-Z])", "_", header.strip()).lower()


@lru_cache(maxsize=4096)
def normal_time(text: str) -> str:
    """A time as ISO 8601 in UTC, to the microsecond. One without a zone is taken as UTC."""
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        moment = _unusual_time(text.strip())
    moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    return moment.isoformat(timespec="microseconds").replace("+00:00", "Z")


def _unusual_time(text: str) -> datetime:
    from dateutil import parser

    if re.fullmatch(r"\d{10}(\d{3})?(\.\d+)?", text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    mend = "Write it as 2026-10-01T07:09:24Z"
    day_first = (False,) if re.match(r"\d{4}", text) else (False, True)
    try:
        # Two defaults show whether the text leaves a part of the date out.
        defaults = (datetime(2000, 1, 1), datetime(2004, 3, 3))
        readings = {
            parser.parse(text, default=default, dayfirst=first) for first in day_first for default in defaults
        }
    except (ValueError, OverflowError):
        raise ValueError(f"`start_utc` is {text!r}, which is not a time. {mend}") from None
    if len(readings) > 1:
        raise ValueError(f"`start_utc` is {text!r}, which can be read as more than one day. {mend}")
    return readings.pop()


@lru_cache(maxsize=4096)
def _is_tidy_run(model: str, arm: str, run_id: str, start_utc: str | None, version: int) -> bool:
    try:
        normal_time(start_utc or "2000-01-01")
    except ValueError:
        return False
    return version == FORMAT_VERSION and all(name == name.strip() != "" for name in (model, arm, run_id))


def _identifier(name: str, fields: dict[str, Any]) -> str:
    if name not in fields and name in DEFAULT_IDS:
        return DEFAULT_IDS[name]
    if name not in fields:
        near = suggest(name, fields).replace("Did you mean", "Is it")
        raise ValueError(f"has no `{name}`. {near if near.startswith('Is it') else 'Add it'}")
    value = fields[name]
    if isinstance(value, str) and value.isascii() and (text := value.strip()):
        return text
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int | float) or not str(value).strip():
        raise ValueError(f"`{name}` is {value!r}. Give it a name or a number")
    return _whole(str(value).strip())


def field_text(value: object) -> str | None:
    """A field's value as text: None if it is absent, empty if it is null, and JSON if it is no string.

    A whole number has no decimals, so that 18, 18.0 and "18" are one value.
    """
    if value is msgspec.UNSET:
        return None
    if isinstance(value, float):
        return "" if value != value else str(int(value)) if value.is_integer() else repr(value)
    return _text(value) or ""


def _text(value: object) -> str | None:
    if value is None:
        return None
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    return text if text.isascii() else _whole(text)


def _whole(text: str) -> str:
    """Half a surrogate pair, as a reply cut off inside an emoji has, cannot be stored as UTF-8."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unusual_values(line: bytes, path: Path, number: int) -> Iterator[tuple[int, Any]]:
    """What a line holds, in whatever encoding. All of it has the line's number."""
    try:
        text = decode_text(line.removesuffix(b"\n"), path)
    except UserError as error:
        raise UserError(error.problem, file=path, line=number, mend=error.mend) from None
    return ((number, value) for _, value in json_values(text.rstrip(), path, number))
