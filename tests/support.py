"""Shared by the tests. Every reply made here is synthetic."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import warm

REPOSITORY = Path(__file__).resolve().parents[1]


def earned(*arguments, cwd, **options):
    """Run the command as a user would."""
    return _run("earned", *arguments, cwd=cwd, **options)


def snakemake(*arguments, cwd, **options):
    return _run("snakemake", "--cores", "2", *arguments, cwd=cwd, **options)


def _run(module, *arguments, **options):
    """A command gets a real interpreter if it sets what only a new process would heed."""
    changed = {name for name, _ in options.get("env", os.environ).items() ^ os.environ.items()}
    is_cold = changed - {"PATH"} or options.keys() - {"cwd", "env", "input"}
    command = [sys.executable if is_cold else warm.python(), "-m", module, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def preset_config(root):
    """Give a folder the preset's config, with no plan, and return it."""
    (root / "config").mkdir(parents=True, exist_ok=True)
    for name in ("study.yaml", "scenarios.yaml", "prompts.yaml", "rules.yaml", "reference.yaml"):
        shutil.copy(REPOSITORY / "config" / name, root / "config")
    return root


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path
