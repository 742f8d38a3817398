"""Parse the shard that a stamp describes. Arguments: STAMP OUTPUT."""

import sys
from pathlib import Path

from earned.ledger.batches import TEXT_GROUP_ROWS, write_batches
from earned.replies.parse import parse_replies
from earned.study.errors import reporting_errors
from earned.study.shards import Piece
from earned.study.stamps import read_job

with reporting_errors():
    stamp, output = map(Path, sys.argv[1:])
    write_batches(parse_replies(Path(), read_job(stamp, list[Piece])), output, TEXT_GROUP_ROWS)
