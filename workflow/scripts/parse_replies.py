"""Parse the shard that a stamp describes. Arguments: STAMP OUTPUT FIELD..."""

import sys
from pathlib import Path

from earned.build.shards import Piece
from earned.build.stamps import read_job
from earned.errors import reporting_errors
from earned.ledger.batches import write_batches
from earned.replies.parse import parse_replies

with reporting_errors():
    stamp, output, *fields = sys.argv[1:]
    rows = parse_replies(Path(), read_job(Path(stamp), list[Piece]), fields)
    write_batches(rows, Path(output))
