"""`earned adopt`, on sentences and tables about a synthetic study.

In a text, `<<KEY>>` is that key's value as a percentage, and `<<KEY|format>>` is it in another form.
"""

import json
import re
import shutil

import pytest
from support import earned
from synthetic_quiz import build_quiz
from typeset_support import needs, text_of

from earned.adopt.meanings import Meanings
from earned.adopt.run import bind, check_manuscript, study_meanings
from earned.errors import UserError
from earned.ledger.numbers import Number, load_ledger
from earned.publish import outputs
from earned.publish.paper import write_paper

BASE, MORE = "mean/score/base", "mean/score/retrieval"
GAIN, VERSUS = "effect/score/base-retrieval", "versus/score/base"
TYPED = re.compile(r"<<([^|>]+)(?:\|([^>]+))?>>")


class Quiz:
    def __init__(self, root):
        self.root, self.values = root, build_quiz(root)
        self.ledger = load_ledger(root)
        self.meanings = study_meanings(root, self.ledger)

    def typed(self, text, is_latex=False, slip=None):
        """The text with its numbers typed in. The one at the index `slip` is off in its last digit."""
        places = iter(range(len(text)))

        def figure(found):
            form = found[2] or "%"
            value = self.values[found[1]] * (100 if form in "%+-" else 1)
            value = {"-": -value}.get(form, value)
            text = format(value, {"%": ".1f", "-": ".1f", "+": "+.1f"}.get(form, form))
            text = text[:-1] + str((int(text[-1]) + 4) % 10) if next(places) == slip else text
            return text + ("" if found[2] else "\\%" if is_latex else "%")

        return TYPED.sub(figure, text)

    def check(self, path, text, slip=None):
        path.write_text(self.typed(text, path.suffix == ".tex", slip), encoding="utf-8")
        findings = check_manuscript(path, self.meanings)[0].findings
        return [
            (each.status, each.fit and each.fit.meaning.key)
            for each in findings
            if each.figure.role != "level"
        ]


@pytest.fixture(scope="module")
def quiz(tmp_path_factory):
    return Quiz(tmp_path_factory.mktemp("adopt") / "quiz")


RESULTS = {
    "plain.md": f"Borealis scores <<{BASE}/borealis>>.",
    "fraction.md": f"The mean score of `cinder-v2` is <<{BASE}/cinder-v2|.3f>>.",
    "listed.md": f"Without retrieval, Atlas-70B gets <<{BASE}/atlas-70b>>, and Atlas-7B <<{BASE}/atlas-7b>>.",
    "in_turn.md": f"Borealis and Atlas-7B get <<{MORE}/borealis>> and <<{MORE}/atlas-7b>> with retrieval.",
    "pronoun.md": f"Atlas-70B leads. It beats Borealis (<<{BASE}/atlas-70b>> vs. <<{BASE}/borealis>>).",
    "heading.md": f"## Retrieval\n\nIn biology, Borealis reaches <<{MORE}/borealis/by/subject/biology>>.",
    "interval.md": f"Atlas-7B: <<{BASE}/atlas-7b>> (95% CI <<{BASE}/atlas-7b/low|%>>"
    f"-<<{BASE}/atlas-7b/high|%>>)",
    "cited.tex": f"On the quiz~\\cite{{quiz}}, Borealis has an accuracy of <<{BASE}/borealis>>.",
    "macro.tex": r"\newcommand{\ours}{\textsc{Atlas-7B}}\begin{document}Borealis beats \ours{} "
    f"($<<{BASE}/atlas-7b|%>>_{{\\pm <<{BASE}/atlas-7b/se|%>>}}$, one standard error).",
    "best.md": f"With retrieval, the best model reaches <<{MORE}/atlas-70b>>.",
    "count.md": "We ask <<scenarios/total|d>> questions, and collect <<replies/total|,>> responses.",
    "rise.tex": f"Retrieval lifts Atlas-7B from <<{BASE}/atlas-7b>> to <<{MORE}/atlas-7b>> "
    f"($\\Delta = <<{GAIN}/atlas-7b|+>>$, $p = <<{GAIN}/atlas-7b/p|.3f>>$).",
    "versus.tex": f"Atlas-70B is ahead of Atlas-7B by <<{VERSUS}/atlas-70b/atlas-7b|->> points.",
    "seconds.tex": "Latency is <<mean/latency/base/borealis|.2f>>\\,s for Borealis and "
    "<<mean/latency/base/atlas-7b|.2f>>\\,s for Atlas-7B.",
    "table.md": f"""\
|| No retrieval | Retrieval |
| --- | --- | --- |
| Borealis | <<{BASE}/borealis>> | <<{MORE}/borealis>> |
| Atlas-7B | <<{BASE}/atlas-7b>> | **<<{MORE}/atlas-7b>>** |""",
    "table.tex": rf"""\begin{{tabular}}{{llrr}}
 & & \multicolumn{{2}}{{c}}{{Subject}} \\ \cmidrule(lr){{3-4}}
Model & Setting & Alg. & History \\ \midrule
\multirow{{2}}{{*}}{{Borealis}} & Base & <<{BASE}/borealis/by/subject/algebra|%>>
  & <<{BASE}/borealis/by/subject/history|%>> \\
 & + Retrieval & <<{MORE}/borealis/by/subject/algebra|%>> & <<{MORE}/borealis/by/subject/history|%>> \\
\end{{tabular}}""",
    "alias.md": f"We try retrieval (RAG). With RAG, Borealis gets <<{MORE}/borealis>>.",
    "unit.md": f"Atlas-70B and Atlas-7B gain <<{GAIN}/atlas-70b|%>> and <<{GAIN}/atlas-7b|%>> points "
    "from retrieval.",
    "aside.md": f"Cinder-v2 leads Atlas-7B (<<{BASE}/atlas-7b>>) and is level with "
    f"Atlas-70B (<<{BASE}/atlas-70b>>).",
    "short.md": f"""\
| Model | Score | 95% CI |
| --- | --- | --- |
| A-70B | <<{BASE}/atlas-70b|%>> | <<{BASE}/atlas-70b/low|%>>-<<{BASE}/atlas-70b/high|%>> |""",
    "ours.md": f"""\
| | Algebra | Biology | History |
| --- | --- | --- | --- |
| Ours | <<{BASE}/atlas-7b/by/subject/algebra>> | <<{BASE}/atlas-7b/by/subject/biology>> \
| <<{BASE}/atlas-7b/by/subject/history>> |""",
}


@pytest.mark.parametrize("name", RESULTS)
def test_each_result_is_matched_and_a_slip_in_it_is_found(quiz, tmp_path, name):
    keys = [key for key, _ in TYPED.findall(RESULTS[name])]
    assert quiz.check(tmp_path / name, RESULTS[name]) == [("matched", key) for key in keys]
    for slip in range(len(keys)):
        expected = [("differs" if at == slip else "matched", key) for at, key in enumerate(keys)]
        assert quiz.check(tmp_path / name, RESULTS[name], slip) == expected


@pytest.mark.parametrize("name", ["interval.md", "rise.tex", "table.tex"])
def test_a_slip_is_still_found_once_the_numbers_around_it_are_bound(quiz, tmp_path, name):
    for slip, (key, _) in enumerate(TYPED.findall(RESULTS[name])):
        quiz.check(tmp_path / name, RESULTS[name], slip)
        assert bind(check_manuscript(tmp_path / name, quiz.meanings), quiz.ledger)
        (left,) = check_manuscript(tmp_path / name, quiz.meanings)[0].findings
        assert (left.status, left.fit.meaning.key) == ("differs", key)


def test_another_models_value_is_a_slip(quiz, tmp_path):
    text = f"Borealis scores <<{BASE}/atlas-70b>>."
    assert quiz.check(tmp_path / "a.md", text) == [("differs", f"{BASE}/borealis")]


def meanings_of(counts):
    return Meanings({key: Number(value, str(value), "", "", "") for key, value in counts.items()}, [])


@pytest.mark.parametrize(
    ("counts", "status"),
    [
        ({"holm_item/tests": 180}, "matched"),
        ({"holm_item/tests": 180, "holm_all/tests": 180}, "ambiguous"),  # "all" says nothing
        ({"holm_item/tests": 180, "holm_all/tests": 130}, "ambiguous"),  # it may be a slip for 130
        ({"holm_item/tests": 180, "holm_all/tests": 36}, "matched"),
    ],
)
def test_a_number_is_bound_only_if_its_words_rule_out_the_other_keys(tmp_path, counts, status):
    (path := tmp_path / "a.md").write_text("We flip signs. Holm's method corrects all 180 comparisons.")
    (finding,) = check_manuscript(path, meanings_of(counts))[0].findings
    assert finding.status == status


def test_a_slip_that_repeats_a_cell_of_its_column_is_found(quiz, tmp_path):
    biology = f"<<{BASE}/borealis/by/subject/biology>>"
    text = f"| | Borealis |\n| --- | --- |\n| Biology | {biology} |\n| All | {biology} |"
    assert quiz.check(tmp_path / "a.md", text)[1][0] != "matched"


def test_a_group_that_the_text_has_left_does_not_bind(quiz, tmp_path):
    text = f"History is hard. We go on. With retrieval, Borealis gets <<{MORE}/borealis/by/subject/history>>."
    assert quiz.check(tmp_path / "a.md", text)[0][0] != "matched"
    assert quiz.check(tmp_path / "a.md", text.replace("We go on. ", ""))[0][0] == "matched"


@pytest.mark.parametrize(
    "text",
    [
        f"We held out <<{BASE}/atlas-70b>> of the corpus.",
        f"Borealis keeps <<{BASE}/atlas-7b>> of its weights, and needs 61.5 GB.",
        "We ran Borealis at temperature 0.6 with top-p 0.95, unlike Gemini 2.5.",
        "Earlier work reports 55.1% for Borealis [@them]. We expected Borealis to get about 50%.",
        f"The authors report <<{BASE}/borealis>> for Borealis, and it has an F1 of 55.5%.",
        "The error rate of Borealis is 42.2%, and retrieval makes its prompts 61.2% longer.",
        "| Model | Mean tokens |\n| --- | --- |\n| Borealis | 12.5 |\n| Atlas-7B | 14.1 |",
        "Borealis is small. The index holds the answer to 69.4% of the questions.",
        "Of the errors of Borealis, 58% repeat the wording of a passage.",
        "Bold marks a gain of Atlas-70B from retrieval with p < 0.05.",
        "Borealis quotes a long passage in 55.5% of its answers.",
        "On the training split, Borealis scores 61.3%. PaLM 540B scores 52.3%.",
        "| Model | Score |\n| --- | --- |\n| Borealis + voting | 61.3 |",
        "| Model | Algebra |\n| --- | --- |\n| Human (avg.) | 61.3 |",
        "| Model | Memory |\n| --- | --- |\n| Borealis | 58.3 |\n| Atlas-7B | 14.1 |",
    ],
)
def test_a_figure_that_is_no_result_is_neither_bound_nor_blamed(quiz, tmp_path, text):
    statuses = {status for status, _ in quiz.check(tmp_path / "a.md", text)}
    assert statuses and statuses <= {"ambiguous", "unknown"}


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_writing_changes_only_the_sure_numbers(quiz, tmp_path, encoding, end):
    lines = [
        r"\documentclass{article}",
        r"\begin{document}",
        "Voilà: Borealis scores A, % or 57.8",
        "Atlas-7B B.",
    ]

    def saved(first, package=()):
        text = end.join([lines[0], *package, *lines[1:], ""]).replace(" A,", f" {first},")
        return quiz.typed(text.replace(" B.", " 41.9\\%."), is_latex=True).encode(encoding)

    (path := tmp_path / "a.tex").write_bytes(saved(f"<<{BASE}/borealis>>"))
    for expected in (1, 0):
        assert bind(check_manuscript(path, quiz.meanings), quiz.ledger) == expected
        assert path.read_bytes() == saved(rf"\val{{{BASE}/borealis}}", [r"\usepackage{earned}"])


def test_the_adopted_paper_builds_and_reads_as_the_typed_one(quiz, tmp_path):
    needs("article.cls")
    root = shutil.copytree(quiz.root, tmp_path / "study")
    main = rf"""\documentclass{{article}}\usepackage{{earned}}
\newcommand\best[1]{{\textbf{{#1}}}}\newcommand\whole[1]{{\fpeval{{round(#1)}}}}
\begin{{document}}\section{{Borealis gets <<{BASE}/borealis>>}}
Borealis gets \best{{<<{BASE}/borealis|.3f>>}}, and Atlas-7B $\mathbf{{<<{BASE}/atlas-7b|%>>}}$.
Cinder-v2 gets \whole{{<<{BASE}/cinder-v2|%>>}}\%.

\input{{more}}\end{{document}}"""
    more = rf"Atlas-7B trails Atlas-70B by $<<{VERSUS}/atlas-70b/atlas-7b|+>>$ points ($p<0.001$)."
    (root / "paper/more.tex").write_text(quiz.typed(more, is_latex=True))
    (root / outputs.PAPER_SOURCE).write_text(quiz.typed(main, is_latex=True))
    write_paper(root)
    typed = text_of(root / outputs.PDF)
    assert bind(check_manuscript(root / outputs.PAPER_SOURCE, quiz.meanings), quiz.ledger) == 5
    write_paper(root)
    assert text_of(root / outputs.PDF) == typed


def test_the_command_prints_json_and_exits_1_on_a_slip(quiz, tmp_path):
    text = f"Borealis scores <<{BASE}/borealis>>.\n\nAtlas-7B scores 43.0%.\n\nIt took 37 hours."
    (tmp_path / "a.md").write_text(quiz.typed(text))
    done = earned("adopt", tmp_path / "a.md", "--json", cwd=quiz.root)
    assert done.returncode == 1
    assert list(map(json.loads, done.stdout.splitlines())) == [
        {"line": 1, "text": "57.8%", "status": "matched", "key": f"{BASE}/borealis"},
        {"line": 3, "text": "43.0%", "status": "differs", "key": f"{BASE}/atlas-7b"},
        {"line": 5, "text": "37", "status": "unknown", "key": None},
    ]
    assert (tmp_path / "a.md").read_text() == quiz.typed(text)


def test_a_file_of_another_kind_is_refused(quiz, tmp_path):
    with pytest.raises(UserError, match="neither LaTeX nor Markdown"):
        check_manuscript(tmp_path / "a.docx", quiz.meanings)
