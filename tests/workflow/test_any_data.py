"""The manuscript of `earned init` fits studies of any shape. The replies are synthetic."""

from contextlib import chdir

import pytest
from pypdf import PdfReader
from support import snakemake, write_jsonl
from synthetic import compute, honest, run_script, synthetic_run, synthetic_study

from earned.study import layout

FIGURES = ["false_reports", "arm_effects", "separation", "split", "scenario_grid", "replication"]


def publish(root):
    """The text of the paper, and that of the post."""
    compute(root)
    with chdir(root):
        run_script("draw_figures", *FIGURES)
        run_script("write_paper")
        run_script("write_post")
    pages = PdfReader(root / layout.BUILD / "paper.pdf").pages
    texts = (
        " ".join(page.extract_text() for page in pages),
        (root / layout.BUILD / "post.md").read_text("utf-8"),
    )
    paper, post = (" ".join(text.split()) for text in texts)
    assert "??" not in paper and "NaN" not in paper + post
    return paper, post


def test_one_model_one_arm_and_one_run(tmp_path):
    paper, post = publish(synthetic_study(tmp_path, models=("solo",), arms=("baseline",), runs=1))
    assert "no arms are compared" in paper and "single run" in paper and "single run" in post
    assert "McNemar" not in paper + post


def test_missing_cells(tmp_path):
    root = synthetic_study(tmp_path, models=("a", "b"), arms=("T1", "T3"), runs=2)
    write_jsonl(root / layout.REPLIES / "more.jsonl", synthetic_run("c", "T2", 1, honest)[3:])
    paper, _ = publish(root)
    assert "that cell is left out" in paper


def test_forty_models(tmp_path):
    paper, _ = publish(synthetic_study(tmp_path, models=[f"model-{n:02}" for n in range(40)], runs=1))
    assert "33 others" in paper and "model-39" in paper


def test_no_usable_run(tmp_path):
    root = synthetic_study(tmp_path, models=())
    write_jsonl(root / layout.REPLIES / "a.jsonl", synthetic_run("m", "T1", 1, honest)[:10])
    assert all("38 of 48 cases are unanswered" in text for text in publish(root))


@pytest.mark.parametrize("stray", [None, "replies.csv"])
def test_an_empty_study_says_what_to_do_next(tmp_path, stray):
    root = synthetic_study(tmp_path, models=())
    if stray:
        (root / layout.REPLIES / stray).touch()
    built = snakemake(cwd=root)
    assert built.returncode == 2 and "Traceback" not in built.stderr
    assert "earned import" in built.stderr and (stray or "") in built.stderr
