"""Parquet files that are written and read a batch at a time."""

import polars as pl
import pytest

from earned.errors import UserError
from earned.ledger.batches import GROUP_ROWS, read_batches, write_batches


@pytest.mark.parametrize(("rows", "batches"), [(0, 1), (1, 1), (14_001, 5)])
def test_the_rows_come_back_in_order(tmp_path, rows, batches):
    frame, path = pl.select(n=pl.int_range(rows)), tmp_path / "a [1].parquet"
    write_batches(iter([frame.clear(), *frame.iter_slices(7_000)]), path, group_rows=4_000)
    found = list(read_batches(path, size=1000))
    assert len(found) == batches and pl.concat(found).equals(frame)


def test_a_mistake_in_a_later_batch_reaches_the_user_and_leaves_no_file(tmp_path):
    def batches():
        yield pl.select(n=pl.int_range(2 * GROUP_ROWS))
        raise UserError("is broken", file="a.jsonl", line=7)

    with pytest.raises(UserError, match=r"a\.jsonl:7: is broken"):
        write_batches(batches(), tmp_path / "a.parquet")
    assert list(tmp_path.iterdir()) == []
