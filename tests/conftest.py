import os
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
import warm
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the workers fill the cores, and idle BLAS threads spin

BUILDS_STUDIES = ("tests/workflow/", "tests/released/", "tests/ledger/", "tests/report/", "tests/publish/")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """The whole suite uses every core. Named tests run in this process, unless `-n` gives a number."""
    return None if [Path(each).name for each in config.args] == ["tests"] else 0


def pytest_collection_modifyitems(items):
    """The slow files go first, so that no worker is left with one at the end."""
    items.sort(key=lambda item: [not item.nodeid.startswith(folder) for folder in BUILDS_STUDIES])


@pytest.fixture(scope="session", autouse=True)
def warm_python():
    with warm.serving() if sys.platform == "linux" and not os.environ.get("EARNED_COLD") else nullcontext():
        yield


@pytest.fixture(scope="session")
def reference():
    """Other people's data, which is read in place and never committed."""
    default = Path(__file__).resolve().parents[2] / "shared" / "reference"
    folder = Path(os.environ.get("EARNED_REFERENCE", default))
    if not folder.is_dir():
        pytest.skip(f"the reference data is not at {folder}; set EARNED_REFERENCE")
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Under EARNED_NO_SKIPS, which CI sets where the reference data is present, a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("EARNED_NO_SKIPS"):
        report.outcome = "failed"
    return report
