"""Encodings, what git leaves in files, full disks, and imports that meet."""

import errno
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from earned.build.building import hold_build_lock
from earned.errors import UserError
from earned.importers import replies
from earned.importers.report import describe
from earned.importers.stage import Stage
from earned.study.records import read_replies

ROW = '{"model": "m", "case_id": "1", "reply": "done"}\n'
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12\n"


def table(reply):
    return "model,item,reply\n" + "".join(f"m,{n},done\n" for n in range(50)) + f"m,last,{reply}\n"


@pytest.mark.parametrize(
    ("reply", "encoding"),
    [
        ("Задача выполнена", "cp1251"),
        ("Задача выполнена", "cp866"),
        ("Zadanie ukończone", "cp1250"),
        ("Ολοκληρώθηκε", "cp1253"),
        ("Görev tamamland\u0131", "cp1254"),
        ("งานเสร็จแล้ว", "cp874"),
        ("タスク完了", "cp932"),
        ("任务完成", "gbk"),
        ("작업 완료", "cp949"),
        ("£5", "cp1252"),  # the same bytes are Ł5 in Windows-1250
    ],
)
def test_a_doubtful_code_page_is_refused_until_it_is_named(blank, saved, reply, encoding):
    source = saved("in.csv", table(reply).encode(encoding))
    with pytest.raises(UserError, match=r"in\.csv: is not UTF-8.* --encoding"):
        blank.add(source)
    beside = saved("unicode.csv", f"model,item,reply\nm,beside,{reply}\n")
    report = blank.add(source, beside, options={"encoding": encoding})
    assert blank.fields("reply").count((reply,)) == 2
    assert report.as_json()["encodings"] == {"in.csv": encoding}


def test_the_refusal_shows_how_each_offered_encoding_reads(blank, saved):
    with pytest.raises(UserError, match=r"windows-1250 reads 'Ł5', and --encoding Windows-1252 reads '£5'"):
        blank.add(saved("in.csv", table("£5").encode("cp1252")))


@pytest.mark.parametrize(("encoding", "stated"), [("cp1252", "Windows-1252"), ("utf-16", "utf-16")])
def test_the_report_states_an_encoding_that_is_not_utf8(blank, saved, encoding, stated):
    source = saved("in.csv", table("Größe für 5 €").encode(encoding))
    assert f"Read as {stated}: {source}" in describe(blank.add(source), dry_run=False)
    assert blank.rows()[-1]["reply"] == "Größe für 5 €"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.jsonl", POINTER, "is a Git LFS pointer.*git lfs pull"),
        ("in.jsonl", f"{ROW}<<<<<<< HEAD\n{ROW}=======\n>>>>>>> other\n", ":2: holds git's conflict markers"),
        ("in.json", f"[\n{ROW},\n<<<<<<< HEAD\n]", ":4: holds git's conflict markers"),
        ("in.csv", "model,item,score\n<<<<<<< HEAD\nm,1,1\n", ":2: holds git's conflict markers"),
        *((name, POINTER, "is a Git LFS pointer") for name in ("in.csv", "in.eval", "in.xlsx", "in.csv.gz")),
    ],
    ids=range(8),
)
def test_what_git_left_in_a_file_is_named(blank, saved, name, content, message):
    source = saved(name, content)
    with pytest.raises(UserError, match=message):
        blank.add(source)
    if name.endswith(".jsonl"):
        with pytest.raises(UserError, match=message):
            list(read_replies(source))


def failing(code):
    def fail(*_, **__):
        raise OSError(code, "refused", "some other file")

    return fail


@pytest.mark.parametrize(("code", "cause"), [(errno.ENOSPC, "disk that is full"), (errno.EROFS, "read-only")])
def test_a_study_that_cannot_be_written_to_is_named(blank, saved, monkeypatch, code, cause):
    before = blank.snapshot()
    monkeypatch.setattr(shutil, "move", failing(code))
    with pytest.raises(UserError, match=f"blank study: is on a.* {cause}"):
        blank.add(saved("in.jsonl", ROW))
    assert blank.snapshot() == before


def test_a_build_of_a_read_only_study_says_so(blank, monkeypatch, capsys):
    monkeypatch.chdir(blank.root)
    monkeypatch.setattr(Path, "mkdir", failing(errno.EROFS))
    with pytest.raises(SystemExit, match="2"):
        hold_build_lock.__wrapped__(wait=True)
    assert "blank study: is on a read-only disk" in capsys.readouterr().err


def test_a_full_temporary_folder_is_named_and_not_the_study(blank, saved, monkeypatch):
    monkeypatch.setattr(replies, "_encode", failing(errno.ENOSPC))
    with pytest.raises(UserError, match="TMPDIR") as raised:
        blank.add(saved("in.jsonl", ROW))
    assert "blank study" not in str(raised.value)


def test_two_imports_of_one_file_at_once_store_it_once(blank, saved, monkeypatch):
    both_have_read, commit = threading.Barrier(2), Stage.commit

    def commit_together(stage, root):
        with suppress(threading.BrokenBarrierError):
            both_have_read.wait(timeout=0.5)
        commit(stage, root)

    monkeypatch.setattr(Stage, "commit", commit_together)
    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(blank.add, [saved("a.jsonl", ROW), saved("copy.jsonl", ROW)]))
    assert sorted(report.total("replies", "added") for report in reports) == [0, 1]
    assert len(blank.rows()) == 1
