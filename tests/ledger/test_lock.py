"""`earned lock` and `earned verify`, on a toy study with a Snakefile of its own."""

import json
import os

import pytest
from ledger import toy_study

from earned.errors import UserError
from earned.ledger.lock import encode_lock, load_lock, snapshot
from earned.ledger.workflow import clean_copy
from earned.study import layout

A, B = "data/raw/replies/a1.jsonl", "data/raw/replies/b1.jsonl"


@pytest.fixture
def locked(toy):
    (toy / layout.LOCK_FILE).write_text(encode_lock(snapshot(toy)), encoding="utf-8")
    return toy


def edit(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


def test_the_lock_is_json_with_a_line_for_each_file_run_and_number(toy, run):
    assert "3 input files, 2 runs and 6 numbers" in run("lock").stdout
    text = (toy / layout.LOCK_FILE).read_text(encoding="utf-8")
    assert json.loads(text)["version"] == 1
    assert sum(line.startswith(" ") for line in text.splitlines()) == 3 + 2 + 6
    assert '\n "done/a": {"value": 2, "text": "2"},\n' in text


def test_changed_data_is_not_locked(toy, run):
    edit(toy / A, b'"done"', b'"dune"')
    os.utime(toy / A, (0, 0))
    with pytest.raises(UserError, match=r"stale: data/raw/replies/a1.jsonl \(changed\)"):
        run("lock")
    assert not (toy / layout.LOCK_FILE).exists()


def test_a_build_by_older_code_is_not_locked(toy, run):
    os.utime(toy / layout.NUMBERS, (1e9, 1e9))
    with pytest.raises(UserError, match=r"stale: .* count would run"):
        run("lock")


def test_a_crlf_checkout_with_nothing_built_verifies_and_gives_the_same_lock(locked, run):
    lock = (locked / layout.LOCK_FILE).read_bytes()
    for file in (A, B, layout.STUDY_FILE, layout.LOCK_FILE):
        edit(locked / file, b"\n", b"\r\n")
    (locked / layout.NUMBERS).unlink()
    verified = run("verify")
    assert verified.exit_code == 0, verified.stdout
    assert not (locked / layout.NUMBERS).exists()
    toy_study.build(locked)
    assert encode_lock(snapshot(locked)).encode() == lock


def test_each_differing_file_run_and_number_is_named(locked, run):
    edit(locked / A, b'"s2", "reply": "failed"', b'"s2", "reply": "done"')
    (locked / B).unlink()
    toy_study.add_run(locked, "c", "1", ["failed"])
    verified = run("verify")
    assert verified.exit_code == 1
    assert verified.stdout.split("\n\n")[0].splitlines() == [
        f"changed file: {A}",
        f"missing file: {B}",
        "added file: data/raw/replies/c1.jsonl",
        "differing run: b, arm T1, run 1: gone",
        "differing run: c, arm T1, run 1: added, counted",
        "differing number: done/a is 2 in the lock, and 3 when recomputed",
        "differing number: done/b is 1 in the lock, and absent when recomputed",
        "differing number: done/c is absent in the lock, and 0 when recomputed",
        "differing build: data/processed/numbers.json has the lock's numbers, not the recomputed ones",
    ]


def test_files_are_named_even_if_the_rebuild_fails(locked, run):
    edit(locked / B, b'"done"}', b'"do')
    verified = run("verify")
    assert verified.exit_code == 1
    assert (
        f"changed file: {B}\nthe numbers could not be recomputed:\n{B}:2: is not valid JSON"
        in verified.stdout
    )


def test_an_edited_lock_and_an_edited_ledger_are_each_caught(locked, run):
    edit(locked / layout.LOCK_FILE, b'"value": 0.125,', b'"value": 0.1251,')
    edit(locked / layout.LOCK_FILE, b'"value": -0.125,', b'"value": -0.12500000000001,')
    edit(locked / layout.NUMBERS, b'"text":"3"', b'"text":"30"')
    verified = run("verify")
    assert verified.exit_code == 1
    assert verified.stdout.split("\n\n")[0].splitlines() == [
        "differing number: test/p is 0.12 (0.1251) in the lock, and 0.12 (0.125) when recomputed",
        "differing build: total is 30 in data/processed/numbers.json, and 3 when recomputed",
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_lock_reads_the_same_however_it_was_saved(locked, encoding):
    (locked / layout.LOCK_FILE).write_text(encode_lock(snapshot(locked)), encoding=encoding, newline="\r\n")
    assert load_lock(locked) == snapshot(locked)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (b'"version": 1', b'"version": 2', "lock format 2"),
        (b'"version": 1,', b"", "is not a lock"),
        (b'"runs"', b'<<<<<<< HEAD\n"runs"', ":9: holds git"),
        (b'"text": "2"', b'"text": 2', "is damaged"),
    ],
)
def test_a_lock_that_cannot_be_read_is_one_message(locked, run, old, new, said):
    edit(locked / layout.LOCK_FILE, old, new)
    with pytest.raises(UserError, match=said):
        run("verify")


def test_the_study_s_own_script_is_rerun_and_its_crash_is_shown(locked, run):
    edit(locked / "workflow/scripts/count.py", b"0.5**total,", b"total / 0,")
    verified = run("verify")
    assert verified.exit_code == 1 and "ZeroDivisionError: division by zero" in verified.stdout


def test_a_clean_copy_keeps_the_hidden_files_of_a_run_since_the_audit_reads_them(toy):
    hidden = layout.TRACES / "run/artifacts/.config/answers"
    (toy / hidden).parent.mkdir(parents=True)
    (toy / hidden).write_text("kept")
    with clean_copy(toy) as copy:
        assert (copy / hidden).read_text() == "kept"
