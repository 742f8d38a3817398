"""Every rule follows the content of what it really read, however it is written. The workflows are toys."""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule
from support import snakemake
from workflow.toy_workflow import FILES, OUT, RULES, build, expected, make, said, start, write_unseen

from earned.build.contents import Contents
from earned.build.receipts import Receipts

ALL = {"styled", "plain", "joined"}
JOINED = OUT / "joined.txt"
EDITS = {name: FILES[name] for name in FILES if "0" in FILES[name]}
EDITS |= {"optional.txt": "o0", "notes/second.txt": "m0", "notes/.hidden.txt": "i0", "config/parts/b": "b0"}


@pytest.fixture
def toy(tmp_path):
    root = make(tmp_path / "my toy")
    assert build(root, JOINED) == ALL
    return root


def wait_for(path):
    deadline = time.monotonic() + 60
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def shift_times(root, hours):
    for path in root.rglob("*"):
        os.utime(path, (time.time() + 3600 * hours,) * 2)


def test_an_edit_under_the_old_size_and_time_reruns_just_the_rules_that_read_the_file(toy):
    for name, text in EDITS.items():
        write_unseen(toy / name, text.replace("0", "1"))
        reader = "plain" if "plain" in name or "parts" in name else "styled"
        # `plain` has a temporary output, which `joined` needs again whenever it runs.
        assert build(toy, JOINED) == {"joined", "plain", *([] if name == "config/declared.txt" else [reader])}
        assert (toy / JOINED).read_text() == expected(toy), name


def test_neither_new_times_nor_a_move_nor_an_unrelated_file_reruns_a_rule(toy, tmp_path):
    moved = shutil.copytree(toy, tmp_path / "moved", ignore=shutil.ignore_patterns(".snakemake"))
    for name in FILES:
        os.utime(moved / name, (time.time() + 3600,) * 2)
    for name in ("README.md", "config/other.txt", "study.lock", "notes/.DS_Store", "notes/.first.txt.swp"):
        (moved / name).write_text("new")
    assert build(moved, JOINED) == set()


def test_a_study_from_the_future_rebuilds_even_after_touch(toy):
    shift_times(toy, 5)
    write_unseen(toy / "config/declared.txt", "d1")
    build(toy, JOINED, "--touch")
    build(toy, JOINED)
    assert (toy / JOINED).read_text() == expected(toy)


def test_a_backup_moved_over_an_edited_output_does_not_leave_the_edit_downstream(toy):
    backup = shutil.copy2(toy / OUT / "styled.txt", toy / "backup")
    (toy / OUT / "styled.txt").write_text("edited")
    build(toy, JOINED)
    Path(backup).replace(toy / OUT / "styled.txt")
    build(toy, JOINED)
    assert (toy / JOINED).read_text() == expected(toy)


def test_a_changed_command_reruns_its_rule_with_none_of_snakemakes_records(toy):
    shutil.rmtree(toy / ".snakemake")
    write_unseen(toy / "Snakefile", (toy / "Snakefile").read_text().replace("cat {input}", "rev {input}"))
    assert "joined" in build(toy, JOINED)


def test_the_output_of_a_rule_that_is_gone_is_deleted(toy):
    make(toy, RULES[: RULES.index("rule joined")])
    build(toy, OUT / "styled.txt")
    assert sorted(path.name for path in (toy / OUT).glob("*.txt")) == ["styled.txt"]


OTHER_STYLES = """
import shared

rule all:
    input: expand("results/{name}.txt", name=["block", "directive", "native", "gathered", "shadowed"])

rule block:
    output: "results/block.txt"
    run: Path(output[0]).write_text(shared.word() + Path("bl" + "ock.txt").read_text())

rule directive:
    output: "results/directive.txt"
    script: "tools/directive.py"

rule native:
    output: "results/native.txt"
    shell: "{sys.executable:q} tools/native.py > {output}"

rule shadowed:
    output: "results/shadowed.txt"
    shadow: "shallow"
    shell: "{sys.executable:q} tools/shadowed.py > {output}"

checkpoint split:
    output: directory("results/pieces")
    shell: "mkdir {output}; for name in $(cat names.txt); do printf $name > {output}/$name; done"

rule gathered:
    input: lambda _: sorted(Path(checkpoints.split.get().output[0]).glob("[!.]*"))
    output: "results/gathered.txt"
    shell: "cat {input} > {output}"
"""


def test_run_blocks_script_directives_native_readers_shadows_and_checkpoints_follow_too(tmp_path):
    sources = {
        "shared.py": "def word(): return 's0'",
        "block.txt": "b0",
        "tools/sibling.py": "WORD = 'd0'",
        "../outside.csv": "column\nn0",
        "shadowed.txt": "w0",
        "names.txt": "g0",
    }
    scripts = {
        "tools/shadowed.py": "print(open('sha' + 'dowed.txt').read(), end='')",
        "tools/directive.py": "import sibling\nopen(snakemake.output[0], 'w').write(sibling.WORD)",
        "tools/native.py": "import polars\nprint(polars.read_csv('../out' + 'side.csv').item(), end='')",
    }
    root = make(tmp_path / "toy", OTHER_STYLES, sources | scripts)

    def results():
        done = snakemake("--scheduler", "greedy", cwd=root)
        assert done.returncode == 0, done.stderr
        return "".join(path.read_text() for path in sorted(root.glob("results/*.txt")))

    assert results() == "s0b0d0g0n0w0"
    assert build(root) == set()
    for name, text in sources.items():
        write_unseen(root / name, text.replace("0", "1"))
    receipts = Receipts(Contents(root))
    assert {Path(name).name for name in receipts.changes(*receipts.by_job.values())} == {
        Path(name).name for name in sources
    }
    assert results() == "s1b1d1g1n1w1"


def test_a_new_version_of_a_library_reruns_the_rules_that_import_it(tmp_path):
    rules = RULES.replace('shell: "cat {input}', "shell: \"{sys.executable:q} -c 'import yaml'; cat {input}")
    root = make(tmp_path / "toy", rules)
    build(root, JOINED)
    for name, stale in (("pytest", False), ("PyYAML", True)):
        (newer := tmp_path / "newer" / f"{name}-99.dist-info").mkdir(parents=True)
        (newer / "METADATA").write_text(f"Name: {name}\nVersion: 99\n")
        path = os.pathsep.join([str(newer.parent), *sys.path])
        plan = snakemake(JOINED, "--dry-run", cwd=root, env=os.environ | {"PYTHONPATH": path}).stdout
        assert ("library:PyYAML" in plan, "Nothing to be done" in plan) == (stale, not stale)


WAITING = """
rule slow:
    output: "data/processed/slow.txt"
    shell:
        "level=$(cat config/level.txt); echo $$ > ../$level.pid;"
        "until test -e ../$level.go; do sleep 0.02; done; echo $level > {output}"
"""


def test_a_cache_of_bytecode_elsewhere_is_not_among_a_job_s_reads(tmp_path):
    rules = RULES.replace(
        'script("styled")',
        f'"PYTHONDONTWRITEBYTECODE= PYTHONPYCACHEPREFIX={tmp_path}/cache " + script("styled")',
    )
    root = make(tmp_path / "toy", rules)
    for _ in range(3):  # the first two write the cache, and the third only reads it
        build(root, OUT / "styled.txt", "--force")
    shutil.rmtree(tmp_path / "cache")
    assert build(root, OUT / "styled.txt") == set()


def test_the_job_of_a_killed_build_writes_nothing(tmp_path):
    root = make(tmp_path / "toy", WAITING, FILES | {"config/level.txt": "95"})
    killed = start(root)
    wait_for(tmp_path / "95.pid")
    killed.kill()
    killed.wait()
    (root / "config/level.txt").write_text("90")
    (tmp_path / "90.go").touch()
    build(root)
    (tmp_path / "95.go").touch()
    old_job = int((tmp_path / "95.pid").read_text())
    while psutil.pid_exists(old_job) and psutil.Process(old_job).status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.01)
    assert (root / OUT / "slow.txt").read_text() == "90\n"


def test_an_edit_while_a_job_runs_is_not_taken_for_what_it_read(tmp_path):
    root = make(tmp_path / "toy", WAITING, FILES | {"config/level.txt": "95"})
    running = start(root)
    wait_for(tmp_path / "95.pid")
    write_unseen(root / "config/level.txt", "90")
    for name in ("95.go", "90.go"):
        (tmp_path / name).touch()
    running.wait()
    assert (root / OUT / "slow.txt").read_text() == "95\n"
    build(root)
    assert (root / OUT / "slow.txt").read_text() == "90\n"


def test_a_job_that_makes_raw_data_is_not_rerun_for_want_of_a_receipt(tmp_path):
    rules = 'rule ask:\n    output: "data/raw/replies/none.jsonl"\n    shell: "echo again > {output}"'
    assert build(make(tmp_path / "toy", rules)) == set()


@pytest.mark.parametrize(
    ("file", "arguments", "message"),
    [
        ("config/plan.yml", (), "config/plan.yml: would be ignored. Rename it to plan.yaml"),
        ("config/Prediction.yaml.txt", (), "Rename it to predictions.yaml"),
        ("config/mine.yml", ("--config", "alpha=0.01"), "no rule reads 'alpha'"),
    ],
)
def test_a_setting_that_would_be_ignored_is_refused_by_name(tmp_path, file, arguments, message):
    root = make(tmp_path / "toy", files=FILES | {file: ""})
    build(root, *arguments, status=2)
    assert message in said(root)


def test_a_study_s_own_rule_may_read_snakemakes_config(tmp_path):
    root = make(
        tmp_path / "toy", 'rule own:\n    output: "own.txt"\n    shell: "echo {config[word]} > {output}"'
    )
    for word in ("one", "two"):
        build(root, "--config", f"word={word}")
        assert (root / "own.txt").read_text() == f"{word}\n"


class AnyHistory(RuleBasedStateMachine):
    """After any edits, restores, shifts of time, kills and builds, a build gives what a clean one would."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.root = make(Path(self.folder.name, "toy"))
        self.build()
        self.backup = shutil.copytree(self.root, Path(self.folder.name, "backup"))

    @rule(name=st.sampled_from(sorted(EDITS)), digit=st.sampled_from("012"))
    def edit(self, name, digit):
        write_unseen(self.root / name, EDITS[name].replace("0", digit))

    @rule(name=st.sampled_from(["optional.txt", "notes/first.txt", "config/parts/b", OUT / "styled.txt"]))
    def delete(self, name):
        (self.root / name).unlink(missing_ok=True)

    @rule(name=st.sampled_from([JOINED, OUT / "styled.txt"]))
    def edit_an_output(self, name):
        write_unseen(self.root / name, "edited")

    @rule(place=st.sampled_from(["config", "workflow", OUT, OUT / "stamps", ".snakemake"]))
    def restore(self, place):
        shutil.copytree(self.backup / place, self.root / place, dirs_exist_ok=True)

    @rule(hours=st.sampled_from([-5, 5]))
    def shift_the_clock(self, hours):
        shift_times(self.root, hours)

    @rule(lines=st.integers(1, 3))
    def kill_a_build(self, lines):
        process = start(self.root, JOINED)
        while process.poll() is None and said(self.root).count("rule ") < lines:
            time.sleep(0.002)
        process.kill()
        process.wait()

    @rule(arguments=st.sampled_from([(OUT / "styled.txt",), (JOINED, "--touch")]))
    def build_in_part(self, arguments):
        build(self.root, *arguments)

    @rule()
    def build(self):
        build(self.root, JOINED)
        assert (self.root / JOINED).read_text() == expected(self.root)

    def teardown(self):
        with self.folder:
            self.build()


TestAnyHistory = AnyHistory.TestCase
TestAnyHistory.settings = settings(max_examples=4, stateful_step_count=12)
