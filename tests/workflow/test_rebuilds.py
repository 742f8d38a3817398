"""Content, and nothing else, decides what Snakemake rebuilds. The replies are synthetic."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest
import warm
from filelock import FileLock
from support import REPOSITORY, snakemake, write_jsonl
from synthetic import honest, synthetic_run, synthetic_study, values

from earned.study import layout

STATISTICS = {"gather_decisions", "count_decisions", "bootstrap_intervals", "test_pairs", "replicate_ranks"}
BIG = layout.REPLIES / "big {1}.jsonl"


def make_study(root):
    synthetic_study(root, models=("alpha", "a_b&c 你好"), runs=2)
    # Snakemake treats files over 1 MB differently from small ones.
    write_jsonl(root / BIG, synthetic_run("gamma", "T1", 1, honest, padding="x" * 50_000))
    return root


def build(root, *arguments, **options):
    done = snakemake(*arguments, cwd=root, **options)
    assert done.returncode == 0, done.stderr
    return root


def planned(root, **options):
    """The rules that a build would run."""
    dry = snakemake("--dry-run", cwd=root, **options)
    assert dry.returncode == 0, dry.stderr
    return set(re.findall(r"^(?:local)?rule (\w+):", dry.stdout + dry.stderr, re.MULTILINE)) - {"all"}


def outputs(root):
    folders = (layout.PROCESSED, layout.FIGURES, layout.BUILD)
    return {
        path: (root / path).read_bytes() for folder in folders for path in layout.files_under(root, folder)
    }


def edit_in_place(path, old, new):
    """Change a file's bytes, and put its time back."""
    before = path.stat()
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(make_study(tmp_path_factory.mktemp("built") / "my study"))


@pytest.fixture
def study(built, tmp_path):
    """A copy of the built study, with none of Snakemake's own records."""
    return shutil.copytree(built, tmp_path / "my study", ignore=shutil.ignore_patterns(".snakemake"))


@pytest.mark.parametrize("which", ["built", "study"])
def test_touching_every_source_as_a_checkout_does_runs_no_job(request, which):
    root = request.getfixturevalue(which)
    for folder in (layout.CONFIG, layout.RAW, layout.PAPER):
        for path in layout.files_under(root, folder):
            if not path.is_relative_to(layout.BUILD):
                (root / path).touch()
    assert planned(root) == set()


def test_changed_bytes_under_an_old_time_are_parsed_again(study):
    edit_in_place(study / BIG, b'\\"failed\\"', b'\\"done\\"  ')
    assert planned(study) >= {"parse_replies", "write_paper", *STATISTICS}


def test_hundreds_of_files_share_one_job_that_sees_a_change_in_any(tmp_path):
    root = synthetic_study(tmp_path / "study", models=())
    rows = [row for run in range(4) for row in synthetic_run("m", "T1", run, honest)]
    files = [write_jsonl(root / layout.REPLIES / f"{n}.jsonl", [row]) for n, row in enumerate(rows)]
    build(root, "--until", "parse_replies")
    assert len(list((root / layout.SHARDS).iterdir())) == 1
    assert "parse_replies" not in planned(root)
    edit_in_place(files[0], b"done", b"dune")
    assert "parse_replies" in planned(root)


def test_an_edited_regex_reruns_classifying_but_not_parsing(study):
    edit_in_place(study / layout.RULES_FILE, b"unclear", b"obscure")
    rules = planned(study)
    assert rules >= {"classify_replies", *STATISTICS} and "parse_replies" not in rules


def test_an_edited_module_reruns_the_rules_that_import_it(study, tmp_path):
    for folder in ("src", "workflow", "config"):
        shutil.copytree(REPOSITORY / folder, tmp_path / "package" / folder)
    edit_in_place(tmp_path / "package/src/earned/stats/ranks.py", b'"""', b'"""Edited. ')
    rules = planned(study, env=os.environ | {"PYTHONPATH": str(tmp_path / "package/src")})
    assert rules & {"parse_replies", "classify_replies", *STATISTICS} == {"replicate_ranks"}
    assert "write_paper" in rules


def test_an_edited_sentence_reruns_no_statistic(study):
    edit_in_place(study / "paper/replies.tex", b"The results speak", b"The numbers speak")
    assert planned(study) == {"write_paper", "write_evidence", "check_claims"}


def test_a_deleted_log_takes_its_model_out_of_every_result(study):
    assert "receipt/T1/gamma" in values(study)
    (study / BIG).unlink()
    build(study, layout.NUMBERS)
    assert [path for path in (study / layout.TABLES).glob("*.csv") if b"gamma" in path.read_bytes()] == []
    assert b"gamma" not in (study / layout.NUMBERS).read_bytes()


def test_no_stamp_changes_under_a_running_build(study):
    before = outputs(study)
    edit_in_place(study / BIG, b'\\"failed\\"', b'\\"done\\"  ')
    command = [warm.python(), "-m", "snakemake", "--cores", "1", "--until", "parse_replies"]
    with FileLock(study / layout.STAMPS / "build.lock") as running:
        assert "another build" in snakemake("--dry-run", cwd=study).stderr
        with subprocess.Popen(command, cwd=study, stderr=subprocess.PIPE, text=True) as second:
            waited = any("waiting for it to end" in line for line in second.stderr)
            meanwhile = outputs(study)
            running.release()
            assert "parse_replies" in second.stderr.read()
    assert waited and meanwhile == before and second.returncode == 0


def test_a_shard_that_is_no_longer_planned_is_deleted(study):
    shards = sorted((study / layout.SHARDS).iterdir())
    shutil.copy(shards[0], study / layout.SHARDS / "7.parsed.parquet")
    build(study, "--force", layout.NUMBERS)
    assert sorted((study / layout.SHARDS).iterdir()) == shards


def test_a_build_elsewhere_that_is_killed_and_resumed_gives_the_same_bytes(built, tmp_path):
    root = make_study(tmp_path / "elsewhere")
    other = os.environ | {"TZ": "Asia/Kathmandu", "LC_ALL": "C", "POLARS_MAX_THREADS": "3"}
    command = [sys.executable, "-m", "snakemake", "--cores", "1"]
    with subprocess.Popen(
        command, cwd=root, env=other, stderr=subprocess.DEVNULL, start_new_session=True
    ) as first:
        while first.poll() is None and not (root / layout.DECISIONS).exists():
            time.sleep(0.005)
        os.killpg(first.pid, signal.SIGKILL)
    assert not (root / layout.NUMBERS).exists()

    here, there = outputs(built), outputs(build(root, "--cores", "4", env=other))
    assert here.keys() == there.keys() and layout.BUILD / "paper.pdf" in here
    assert [path for path in here if here[path] != there[path]] == []


def test_a_mistake_ends_the_build_with_its_message_and_status_2(study):
    edit_in_place(study / layout.STUDY_FILE, b"primary: lenient", b"primary: lenent")
    failed = snakemake(cwd=study)
    assert failed.returncode == 2 and "Traceback" not in failed.stderr
    last = failed.stderr.strip().splitlines()[-1]
    assert last.startswith("error: config/study.yaml:") and last.endswith("Did you mean 'lenient'?")


def test_the_report_holds_the_figures_with_their_captions(built, tmp_path):
    build(built, "--report", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "false_reports" in report and "The paper gives its full caption" in report
