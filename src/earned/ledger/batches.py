"""Parquet files that need not fit in memory, written and read a batch of rows at a time."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, pairwise
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from earned.io.files import replacing

GROUP_ROWS = 100_000
BATCH_BYTES = 16 << 20


def write_batches(batches: Iterator[pl.DataFrame], path: Path, group_rows: int = GROUP_ROWS) -> None:
    """Write one or more frames with the same columns as one file.

    Each frame becomes a row group, or several if it has more than `group_rows` rows. A group is read whole.
    """
    tables = (batch.to_arrow() for batch in batches)
    first = next(tables)
    options = {
        "compression": "lz4",
        "write_statistics": False,
        "use_dictionary": _repetitive(first.schema.names),
    }
    with replacing(path) as partial, pq.ParquetWriter(partial, first.schema, **options) as writer:
        for table in chain([first], tables):
            writer.write_table(table, row_group_size=group_rows)


def _repetitive(columns: list[str]) -> list[str]:
    return [name for name in columns if name not in ("reply", "line")]


def read_batches(path: Path, size: int = BATCH_BYTES) -> Iterator[pl.DataFrame]:
    """A file's rows in order, as one or more frames of about `size` bytes."""
    scan, metadata = pl.scan_parquet(path, glob=False), pq.read_metadata(path)
    edges = accumulate(
        (metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)), initial=0
    )
    # Text that PyArrow decodes must be converted, which takes as long again.
    groups = (scan[start:stop].collect() for start, stop in pairwise(edges))
    return regroup(chain([scan.clear().collect()], groups), size)


def regroup(frames: Iterable[pl.DataFrame], size: int) -> Iterator[pl.DataFrame]:
    """The same rows in frames of about `size` bytes, or more where one of `frames` is larger."""
    group: list[pl.DataFrame] = []
    held = 0.0
    for frame in frames:
        group.append(frame)
        held += frame.estimated_size()
        if held >= size:
            yield pl.concat(group, rechunk=True)
            group, held = [], 0
    if group:
        yield pl.concat(group, rechunk=True)
