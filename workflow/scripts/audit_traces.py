"""Audit the runs of the shard that a stamp describes. Arguments: STAMP OUTPUT."""

import sys
from pathlib import Path

from earned.audit.analysis.judging import audit_shard
from earned.audit.analysis.shards import Folder
from earned.study.errors import reporting_errors
from earned.study.stamps import read_job

with reporting_errors():
    stamp, output = map(Path, sys.argv[1:])
    audit_shard([Path(folder.path) for folder in read_job(stamp, list[Folder])], output)
