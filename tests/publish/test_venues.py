"""A paper in a venue's class, with the author's engine, packages and ways of bringing in files."""

import re
import shutil
import subprocess

import pytest
from pypdf import PdfReader
from typeset_support import compile_alone, links, needs, text_of, unpack

from earned.errors import UserError
from earned.publish import outputs
from earned.publish.overleaf import write_overleaf
from earned.publish.paper import write_paper

NAME = "Synthetic Author"
BODY = r"\section{Of \val{replies/total}} It was \val{rate/c} for \val{name}. \earnedtable{rates}{Rates.}"


def paper(study, preamble, body):
    study.write("paper/paper.tex", f"{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n")


@pytest.mark.parametrize(
    ("kind", "preamble", "title", "is_blind"),
    [
        (
            "[conference]{IEEEtran}",
            rf"\title{{T}}\author{{\IEEEauthorblockN{{{NAME}}}\IEEEauthorblockA{{Lab}}}}",
            r"\maketitle",
            False,
        ),
        (
            "[doubleblind, 5p]{elsarticle}",
            "",
            rf"\begin{{frontmatter}}\title{{T}}\author[a]{{{NAME}}}\end{{frontmatter}}",
            True,
        ),
        ("{amsart}", r"\title{Of \val{replies/total}}", r"\maketitle", True),
        (
            "{article}",
            rf"\usepackage{{hyperref}}\title{{T}}\author{{{NAME}}}\renewcommand\maketitle{{Anonymous}}",
            r"\maketitle",
            True,
        ),
    ],
)
def test_a_venues_class_builds_and_a_blind_one_names_no_author(study, kind, preamble, title, is_blind):
    needs(re.search(r"\{(.*)\}", kind)[1] + ".cls")
    paper(study, rf"\documentclass{kind}\usepackage{{earned}}{preamble}", title + BODY)
    write_paper(study.root)
    pdf = study.root / outputs.PDF
    assert "Itwas25%†fora_b&c" in text_of(pdf)
    assert "??" not in text_of(pdf)
    assert ("SyntheticAuthor" in text_of(pdf) + "".join(str(PdfReader(pdf).metadata).split())) != is_blind


def test_a_float_that_tex_loses_is_reported(study, capsys):
    needs("article.cls")
    study.paper(r"Text. \earnedtable{rates}{Kept.}\ifnum1=2 \earnedfigure{bars}{Lost.}\fi")
    write_paper(study.root)
    assert re.findall(r"(\S+) is not in the PDF", capsys.readouterr().err) == ["fig:bars"]


def test_the_package_changes_nothing_else(study, tmp_path):
    needs("article.cls")
    study.write("paper/plots/own.png", (study.root / "figures/bars.png").read_bytes())
    preamble = (
        r"\documentclass{article}\usepackage{graphicx}\graphicspath{{plots/}}\usepackage{earned}"
        r"\usepackage[dvipsnames]{xcolor}\newtheorem{claim}{Claim}\title{T}\author{A}"
    )
    body = r"\maketitle\section{S}\label{s}\ref{s} $\hbar$ \includegraphics{own}\begin{claim}C\end{claim}"
    paper(study, preamble, body)
    write_paper(study.root)
    unpack(study, tmp_path / "alone")
    (tmp_path / "alone/earned.sty").write_text("")
    pages = [
        PdfReader(pdf).pages[0] for pdf in (study.root / outputs.PDF, compile_alone(tmp_path / "alone", 2))
    ]
    assert pages[0].get_contents().get_data() == pages[1].get_contents().get_data()
    assert [("/Annots" in page, page.mediabox) for page in pages] == [(False, pages[1].mediabox)] * 2


def test_a_file_is_read_however_it_is_included_and_no_private_note_ships(study, tmp_path):
    needs("import.sty", "comment.sty")
    preamble = r"\usepackage{import,comment}\excludecomment{aside}\newcommand\chapter[1]{\input{parts/#1}}"
    notes = "\\begin{comment}\nsecret \\val{gone}\n\\end{comment}\n\\begin{aside}\nsecret\n\\end{aside}\n"
    study.paper(f"{notes}\\import{{parts/}}{{one}} \\chapter{{three}} \\iffalse x\\fi End.", preamble)
    study.write("paper/parts/one.tex", "One \\val{replies/total}. % secret\n\\input{two}")
    study.write("paper/parts/two.tex", "Two \\val{name}.")
    study.write("paper/parts/three.tex", "% secret\n\\claim{shift > 0}{Three \\val{mcnemar/m2/p}.}")
    study.write("paper/parts/unused.tex", "secret \\val{gone}")
    write_paper(study.root)
    assert "One23.Twoa_b&c.Three0.0625.[falseclaim]End." in text_of(study.root / outputs.PDF)
    assert '"file": "paper/parts/three.tex"' in (study.root / outputs.PAPER_USES).read_text()
    names = unpack(study, tmp_path / "alone")
    assert not any(b"secret" in (tmp_path / "alone" / name).read_bytes() for name in names)


@pytest.mark.parametrize(
    ("start", "settings", "producer"),
    [("", "$pdf_mode = 4;\n$out_dir = 'out';\n", "LuaTeX"), ("% !TEX program = xelatex\n", "", "xdvipdfmx")],
)
def test_the_authors_engine_is_run(study, start, settings, producer):
    needs("luaotfload.sty", "xelatex.ini")
    paper(study, start + r"\documentclass{article}\usepackage{fontspec,earned}", r"Ça \val{rate/c}.")
    if settings:
        study.write("paper/.latexmkrc", settings)
    write_paper(study.root)
    pdf = study.root / outputs.PDF
    assert producer in PdfReader(pdf).metadata.producer
    assert text_of(pdf).startswith("Ça25%")
    assert links(pdf) == {"evidence.html#rate/c"}


@pytest.mark.skipif(not shutil.which("biber"), reason="biber is not installed")
def test_biber_formats_the_bibliography(study, tmp_path):
    study.paper(r"\cite{key}\printbibliography", r"\usepackage{biblatex}\addbibresource{refs.bib}")
    study.write("paper/refs.bib", "@misc{key, title={Synthetic Reference}, author={Nobody}, year=2026}")
    study.write("paper/unused.bib", "")
    write_paper(study.root)
    assert "SyntheticReference" in text_of(study.root / outputs.PDF)
    names = unpack(study, tmp_path / "alone")
    assert [name for name in names if name.endswith((".bbl", ".bib"))] == ["paper.bbl", "refs.bib"]


def test_a_manuscript_that_counts_on_the_first_releases_packages_builds(study, capsys):
    needs("article.cls")
    study.paper(r"$\mathbb{R}$ \href{https://example.org}{here}", r"\hypersetup{colorlinks}")
    write_paper(study.root)
    assert links(study.root / outputs.PDF) == {"https://example.org"}
    assert "a package that it does not load" in capsys.readouterr().err
    study.paper("$\\mathbb{R}$\n\\oops")
    with pytest.raises(UserError, match=r"paper.tex:3: .*\\oops"):
        write_paper(study.root)


def test_the_paper_folder_compiles_as_it_is_after_one_command(study, tmp_path, capsys):
    needs("article.cls")
    body = (
        r"\valname{r}{rate}\valname{m}{mcnemar}"
        r"\section{Of \val{replies/total}} \val[fraction, digits=2]{r/c} \why{rho}."
        r"$p \val[relation]{mcnemar/m1/p}$"
        "\n\\when{shift < 0\n  and r/c > 0}{Fell.\n\n\\input{part}}{\\val{gone}} "
        r"\whendrawn{scatter}{Yes.}{No.}"
        r"\claim{shift > 0}{Rose.} \constant{7} \earnedfigure[width=0.5]{bars}{Bars.} \earnedtable{rates}{R.}"
    )
    study.paper(body)
    study.write("paper/part.tex", r"For \val{name}.")
    source = (study.root / "paper/paper.tex").read_bytes()
    write_overleaf(study.root)
    write_paper(study.root)
    assert (study.root / "paper/paper.tex").read_bytes() == source
    assert capsys.readouterr().err == ""
    remote = shutil.copytree(
        study.root / "paper", tmp_path / "remote", ignore=shutil.ignore_patterns("build")
    )
    assert text_of(compile_alone(remote)) == text_of(study.root / outputs.PDF)
    assert links(remote / "paper.pdf") == set()

    # A co-author prints two more numbers. One needs the study, and stops nobody until then.
    (remote / "part.tex").write_text(r"For \val{m/m2/p} and \val[digits=1]{mcnemar/m2/p}.")
    assert "For0.0625and??." in text_of(compile_alone(remote))
    shutil.copytree(remote, study.root / "paper", dirs_exist_ok=True)
    write_paper(study.root)
    assert "For0.0625and0.1." in text_of(study.root / outputs.PDF)
    assert "out of date" in capsys.readouterr().err


def test_an_edited_paper_takes_one_pass_and_has_the_bytes_of_a_clean_build(study, monkeypatch):
    needs("article.cls")
    body = r"\section{S}\label{s}See \ref{s} \cite{key}. WORD \bibliographystyle{plain}\bibliography{refs}"
    study.write("paper/refs.bib", "@misc{key, title={Synthetic Reference}, author={Nobody}, year=2026}")
    study.paper(body.replace("WORD", "Before."))
    write_paper(study.root)
    study.paper(body.replace("WORD", "After."))
    runs, run = [], subprocess.run
    monkeypatch.setattr(
        subprocess, "run", lambda *given, **more: runs.append(run(*given, **more)) or runs[-1]
    )
    write_paper(study.root)
    assert re.findall(
        rb"Run number \d of rule '(\w+)", b"".join(each.stdout + each.stderr for each in runs)
    ) == [b"pdflatex"]
    edited = (study.root / outputs.PDF).read_bytes()
    shutil.rmtree(study.root / ".snakemake")
    write_paper(study.root)
    assert (study.root / outputs.PDF).read_bytes() == edited
