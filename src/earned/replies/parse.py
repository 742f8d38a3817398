"""Parse: raw lines become one row per decision, which remembers its file, line and the file's hash."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from pathlib import Path

import polars as pl
from msgspec.structs import astuple

from earned.build.shards import Piece
from earned.ledger.batches import regroup
from earned.scoring.columns import field_column
from earned.study.records import ID_FIELDS, Reply, field_text, field_values, normal_time, reply_batches

_OPTIONAL = ("prompt_sha256", "harness", "finish_reason", "error")
SCHEMA = pl.Schema(
    {"file": pl.String, "piece": pl.UInt64, "line": pl.UInt32, "file_sha256": pl.String}
    | dict.fromkeys((*ID_FIELDS, "start_utc", *_OPTIONAL, "reply"), pl.String)
)
"""`piece` is the byte at which the row's piece of its file starts."""
_ROWS_AT_ONCE = 1_000
"""Few enough to stay in the processor's cache until they are columns."""
_FRAME_BYTES = 8 << 20
_TEXT = attrgetter("reply")


def parse_replies(root: Path, pieces: Iterable[Piece], fields: Sequence[str] = ()) -> Iterator[pl.DataFrame]:
    """Read the raw lines of a shard into one or more frames with the columns of `SCHEMA`.

    Args:
        root: The study's folder.
        pieces: The ranges of the reply files that make up the shard.
        fields: Further fields to keep. Each becomes a column `field.<name>` of trimmed text.

    Raises:
        UserError: At the first broken line, which it names.
    """
    return map(_normalise, regroup(_frames(root, pieces, fields), _FRAME_BYTES))


def _frames(root: Path, pieces: Iterable[Piece], fields: Sequence[str]) -> Iterator[pl.DataFrame]:
    rows = _Rows(fields)
    for piece in pieces:
        for lines, replies in reply_batches(root / piece.file, piece.start, piece.stop):
            rows.add(piece, lines, replies)
            if len(rows.replies) >= _ROWS_AT_ONCE or rows.characters >= _FRAME_BYTES:
                yield rows.frame()
                rows = _Rows(fields)
    yield rows.frame()


class _Rows:
    """Replies on their way to becoming columns."""

    def __init__(self, fields: Sequence[str]) -> None:
        self.replies: list[Reply] = []
        self.characters = 0
        self._fields: dict[str, list[str | None]] = {name: [] for name in fields}
        self._places: dict[str, list[object]] = {"file": [], "piece": [], "line": [], "file_sha256": []}

    def add(self, piece: Piece, lines: Sequence[int], replies: list[Reply]) -> None:
        self.replies += replies
        self.characters += sum(map(len, filter(None, map(_TEXT, replies))))
        self._places["file"] += [piece.file] * len(lines)
        self._places["piece"] += [piece.start] * len(lines)
        self._places["line"] += lines
        self._places["file_sha256"] += [piece.sha256] * len(lines)
        for name, texts in self._fields.items():
            texts += map(field_text, field_values(replies, name))

    def frame(self) -> pl.DataFrame:
        # Not strict: a line's further fields follow those of `Reply`, and are dropped here.
        fields = zip(*map(astuple, self.replies), strict=False)
        columns = self._places | dict(zip(Reply.__struct_fields__, fields, strict=False))
        further = [
            pl.Series(field_column(name), texts, pl.String).str.strip_chars()
            for name, texts in self._fields.items()
        ]
        return pl.DataFrame(
            [*(pl.Series(name, columns.get(name), kind) for name, kind in SCHEMA.items()), *further]
        )


def _normalise(parsed: pl.DataFrame) -> pl.DataFrame:
    """Times and hashes get one spelling. An empty optional field is null, as is `reply` in an error row."""
    times = {time: normal_time(time) if time else None for time in parsed["start_utc"].drop_nulls().unique()}
    return parsed.with_columns(pl.when(pl.col(name) != "").then(name) for name in _OPTIONAL).with_columns(
        pl.col("start_utc").replace(times),
        pl.col("prompt_sha256").str.strip_chars().str.to_lowercase(),
        pl.when(pl.col("error").is_null()).then("reply"),
    )
