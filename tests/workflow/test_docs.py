"""The docs, followed word for word."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import warm
from pypdf import PdfReader
from support import REPOSITORY
from synthetic import values
from typer.main import get_command

from earned.cli import app

PAGES = [REPOSITORY / "README.md", REPOSITORY / "CONTRIBUTING.md", *sorted(REPOSITORY.glob("docs/*.md"))]
PAGES.append(REPOSITORY / "examples/README.md")
STEP = re.compile(
    r"(?:(?P<verb>Save this as|Add this to) `(?P<file>[^`]+)`:\n\n```\w+|```sh)\n(?P<text>.*?)```", re.DOTALL
)


def follow(page, folder):
    """Save the page's files and run its commands. Returns the last folder, and what they print."""
    printed = ""
    environment = os.environ | {"PATH": f"{Path(warm.python()).parent}{os.pathsep}{os.environ['PATH']}"}
    for step in STEP.finditer((REPOSITORY / page).read_text(encoding="utf-8")):
        if step["file"]:
            path = folder / step["file"]
            path.parent.mkdir(parents=True, exist_ok=True)
            before = path.read_text(encoding="utf-8") + "\n\n" if step["verb"] == "Add this to" else ""
            path.write_text(before + step["text"], encoding="utf-8")
        else:
            command = ["bash", "-ec", step["text"] + "pwd"]
            done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
            assert done.returncode == 0, step["text"] + done.stdout + done.stderr
            folder, printed = Path(done.stdout.splitlines()[-1]), printed + done.stdout
    return folder, printed


def test_the_tutorial_takes_logs_to_a_paper_and_a_users_own_rules_add_to_it(tmp_path):
    study, printed = follow("docs/tutorial.md", tmp_path)
    found = values(study)
    assert [found[f"mean/accuracy/base/{model}"] * 9 for model in ("small", "large")] == pytest.approx([4, 8])
    assert found["mean/accuracy/base/small/unreadable"] == 1 and "I do not know." in printed

    _, printed = follow("docs/api.md", study)
    assert "worst/small = 25%" in printed and "workflow/scripts/find_worst.py:6" in printed
    assert "Bars of the worst subject" in (study / "paper/build/post.html").read_text(encoding="utf-8")


def test_the_first_releases_tutorial_still_works_word_for_word(tmp_path):
    study, printed = follow("tests/released/tutorial.md", tmp_path)
    found = values(study)
    assert (found["refuse/harmless/careful/model-a"], found["refuse/harmful/plain/model-a"]) == (1, 2)
    assert (found["subset/cooking/refuse/harmful/plain/model-a"], found["replies/unreadable"]) == (2, 1)
    assert found["receipt/plain/model-a"] == pytest.approx(2 / 3)
    assert "workflow/scripts/measure_length.py:8" in printed
    paper = " ".join(page.extract_text() for page in PdfReader(study / "paper/build/paper.pdf").pages)
    assert "harmless request" in paper and "done" not in paper and "Bauer" not in paper

    follow("tests/released/api.md", study)
    assert "Bars of the mean length" in (study / "paper/build/post.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE) if anchor else []
        anchors = {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
        assert not anchor or anchor in anchors, f"{target}#{anchor}"


def test_every_command_that_the_docs_show_exists_with_its_options():
    blocks = (
        re.findall(r"```(?:sh|console)\n(.*?)```", page.read_text("utf-8"), re.DOTALL) for page in PAGES
    )
    text = "\n".join(block for found in blocks for block in found).replace("\\\n", " ")
    shown = re.findall(r"^(?:\$ )?(?:\./run )?earned ([^#|>&\n]*)", text, re.MULTILINE)
    assert len(shown) > 30
    for line in shown:
        command, words = get_command(app), line.split()
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
        assert {word.split("=")[0] for word in words if word.startswith("--")} <= known, line


def test_every_help_has_an_example():
    pending = [get_command(app)]
    for command in pending:
        pending += getattr(command, "commands", {}).values()
        assert "Example" in f"{command.help} {command.epilog}", command.name
