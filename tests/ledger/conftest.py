import sys

import pytest
import warm
from ledger import toy_study
from typer.testing import CliRunner

from earned.cli import app


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """A built toy study, which is the current folder."""
    root = toy_study.make(tmp_path / "my study")
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def run(monkeypatch):
    """Run a command in this process, which is quicker than a new one. A UserError is raised."""
    monkeypatch.setattr(sys, "executable", warm.python())
    return lambda *arguments: CliRunner().invoke(app, list(arguments), catch_exceptions=False)
