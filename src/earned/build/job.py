"""Run a rule's script as Python would, with less collecting of garbage. Arguments: SCRIPT ARGUMENT..."""

import atexit
import gc
import os
import runpy
import sys
from pathlib import Path

COLLECT_EVERY = 200_000
"""New objects. At the default, looking for cycles takes a third of the time that a job needs to start."""

if __name__ == "__main__":
    gc.set_threshold(COLLECT_EVERY)
    atexit.register(gc.freeze)  # the last collection would only free what the exit frees anyway
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own pool holds on to what it has freed
    del sys.argv[0]
    sys.path.insert(0, str(Path(sys.argv[0]).resolve().parent))
    runpy.run_path(sys.argv[0], run_name="__main__")
