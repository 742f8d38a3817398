"""A synthetic workflow of tiny rules that declare almost nothing of what they read."""

import os
import subprocess
from pathlib import Path

import warm
from support import REPOSITORY

OUT = Path("data/processed")
RULES = """
rule styled:
    input: stamp=stamp("styled")
    output: "data/processed/styled.txt"
    log: "logs/styled.log"
    shell: script("styled")

rule plain:
    output: temp("data/processed/plain.txt")
    shell: "bash tools/plain.sh > {output}; cat config/plain.txt >> {output}"

rule joined:
    input: "data/processed/styled.txt", "data/processed/plain.txt", "config/declared.txt"
    output: "data/processed/joined.txt"
    shell: "cat {input} > {output}"
"""
STUDY = {"config/study.yaml": "outcomes: {score: {field: score}}", "data/raw/replies/none.jsonl": ""}
FILES = {
    "workflow/scripts/styled.py": """\
from pathlib import Path
import helper
parts = [helper.WORD, Path("con" + "fig", "un" + "declared.txt").read_text()]
if (optional := Path("opt" + "ional.txt")).exists():
    parts.append(optional.read_text())
parts += [path.read_text() for path in sorted(Path("no" + "tes").glob("*.txt"))]
Path("data/processed/styled.txt").write_text("".join(parts))
""",
    "workflow/scripts/helper.py": "WORD = 'h0'",
    "tools/plain.sh": "printf s0; folder=config/parts; for part in $folder/*; do cat $part; done",
    "config/undeclared.txt": "u0",
    "config/declared.txt": "d0",
    "config/plain.txt": "p0",
    "config/parts/a": "a0",
    "notes/first.txt": "n0",
}


def make(root, rules=RULES, files=FILES):
    snakefile = f"include: {str(REPOSITORY / 'workflow/rules/common.smk')!r}\n{rules}"
    for name, text in (STUDY | files | {"Snakefile": snakefile}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def expected(root):
    """What a clean build writes to `joined.txt`, worked out with no build."""

    def text(*patterns):
        return "".join(path.read_text() for pattern in patterns for path in sorted(root.glob(pattern)))

    styled = text("workflow/scripts/helper.py")[8:10] + text(
        "config/undeclared.txt", "optional.txt", "notes/*"
    )
    return (
        styled
        + text("tools/plain.sh")[7:9]
        + text("config/parts/*", "config/plain.txt", "config/declared.txt")
    )


def start(root, *arguments):
    """Start Snakemake, whose jobs get real interpreters. What it prints goes to `said(root)`."""
    options = ["--cores", "2", "--nolock", "--rerun-incomplete", "--scheduler", "greedy"]
    command = [warm.python(), "-m", "snakemake", *map(str, arguments), *options]
    with Path(f"{root}.log").open("w") as log:
        return subprocess.Popen(
            command, cwd=root, env=os.environ | {"EARNED_COLD": "1"}, stdout=log, stderr=log
        )


def said(root):
    return Path(f"{root}.log").read_text()


def build(root, *arguments, status=0):
    """Build, and return the rules that ran."""
    assert start(root, *arguments).wait() == status, said(root)
    return {line.split()[1].rstrip(":") for line in said(root).splitlines() if line.startswith("rule ")}


def write_unseen(path, text):
    """Write a file, and put its old time back."""
    before = path.stat() if path.exists() else None
    path.write_text(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns) if before else (0, 0))
