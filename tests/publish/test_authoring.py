"""Formats, short names and tables of the author's own. The ledger is synthetic."""

import pytest

from earned.errors import UserError
from earned.ledger.numbers import Number
from earned.publish.csv_table import table_of_rows
from earned.publish.expand import read_manuscript
from earned.publish.manuscript import PlacedTable
from earned.publish.outputs import POST_SOURCE
from earned.publish.prose import Prose
from earned.publish.table import Val, cell_text, parts

CONFIG = """\
outcomes:
  acc: {field: acc}
  cost: {field: cost, lower_is_better: true}
  pace: {field: pace, summary: median}
models: {c: Model C, a: Model A}
"""
VALUES = {
    "mean/acc/base/a": (0.5625, "56.2%"),
    "mean/acc/base/a/low": (0.5, "50%"),
    "mean/acc/base/a/high": (0.61, "61%"),
    "mean/acc/base/a/se": (0.028, "2.8%"),
    "mean/acc/base/b": (0.55, "55%"),
    "mean/acc/base/c": (0.52, "52%"),
    "mean/acc/new/a": (0.9999, ">99.9%"),
    "mean/cost/base/a": (1234.5, "1,234.50"),
    "mean/cost/base/b": (12.0, "12.00"),
    "versus/acc/base/a/b/p_holm": (0.4, "0.4"),
    "versus/acc/base/c/a/p_holm": (0.00002, "<0.0001"),
    "median/pace/fast/a": (2.0, "2.0"),
    "median/pace/fast/b": (1.9, "1.9"),
    "mean/pace/fast/a": (30.0, "30.0"),
    "mean/pace/fast/b": (3.0, "3.0"),
    "mean/pace/fast/a/missing": (7, "7"),
    "mean/pace/fast/b/missing": (1, "1"),
    "versus/pace/fast/a/b/p_holm": (0.4, "0.4"),
    "fall": (-0.125, "\u221212.5"),
    "rise": (0.004, "+0.4"),
    "rho": (None, "undefined"),
}
LEDGER = {key: Number(*value, "Synthetic.", "count", "a:b") for key, value in VALUES.items()}


@pytest.fixture
def read(tmp_path):
    def read(text):
        for name, content in (("config/study.yaml", CONFIG), (POST_SOURCE, text)):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content, encoding="utf-8")
        return read_manuscript(tmp_path, POST_SOURCE, LEDGER)

    return read


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\val[digits=0]{mean/acc/base/a}", "56%"),
        (r"\val[fraction]{mean/acc/base/b} \val[fraction, digits=2, nozero]{mean/acc/base/b}", "0.550 .55"),
        (r"\val[points, digits=2]{mean/acc/base/a}", "56.25"),
        (r"\val[interval]{mean/acc/base/a}", "56.2% (50% to 61%)"),
        (r"\val[interval=brackets, points]{mean/acc/base/a}", "56.2 [50.0, 61.0]"),
        (r"\val[interval=se]{mean/acc/base/a}", "56.2% ± 2.8%"),
        (r"\val[digits=0]{mean/acc/new/a} \val[digits=0]{rise}", ">99% <1"),
        (r"\val[negate]{fall} \val[fraction, hyphen]{fall} \val[nosign]{rise}", "12.5 -0.125 0.4"),
        (r"\val[nocomma, sign, digits=1]{mean/cost/base/a}", "+1234.5"),
        (r"p = \val[digits=3]{versus/acc/base/c/a/p_holm}", "p < 0.001"),
        (r"p \val[relation]{versus/acc/base/c/a/p_holm}, \val[relation]{rise}", "p < 0.0001, = +0.4"),
        (r"\val[percent]{rho}", "undefined"),
        (r"\valname{acc}{mean/acc/base}\when{acc/a > acc/b}{\val{acc/a}}{no}", "56.2%"),
    ],
)
def test_a_number_is_printed_in_the_form_asked_for(read, text, expected):
    manuscript = read(text)
    assert Prose(manuscript).plain(0, len(manuscript.text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\val[digit=1]{fall}", "Did you mean 'digits'"),
        (r"\val[digits=-1]{fall}", "not a number from 0"),
        (r"\val[percent, fraction]{fall}", "cannot be both"),
        (r"\val[interval]{fall}", "no number has the key 'fall/low'"),
        (r"\newcommand{\val}{validation}", "Give your macro another name"),
        (r"\valname{mean}{fall}", "is taken"),
        (r"\valname{x}{mean/ac}", "no number has the key"),
        (r"\earnedtable{mean/ac/{arm}/{model}}{}", "no number has a key like"),
        (r"\earnedtable[rows=models]{mean/acc/{arm}/{model}}{}", "Did you mean 'model'"),
    ],
)
def test_a_wrong_option_names_its_line(read, text, expected):
    with pytest.raises(UserError, match=f"post.md:2: .*{expected}"):
        read(f"\n{text}")


def shown(manuscript):
    table = next(slot.table for slot in manuscript.slots if isinstance(slot, PlacedTable))

    def text(cell):
        first = parts(cell)[0]
        return cell_text(cell, LEDGER) + (f" {first.emphasis}".rstrip() if isinstance(first, Val) else "")

    return [[column.title for column in table.columns], *([text(cell) for cell in row] for row in table.rows)]


def test_a_pattern_gives_a_table_with_the_best_and_its_ties(read, monkeypatch):
    from earned.publish.names import Named

    named = [Named("model", "c", "Model C"), Named("model", "a", "Model A")]
    monkeypatch.setattr("earned.publish.key_table.study_names", lambda *_: named)
    assert shown(read(r"\earnedtable[interval, digits=0]{mean/{outcome}/base/{model}}{}")) == [
        ["Model", "acc", "cost"],
        ["Model C", "52%", "\u2013"],
        ["Model A", "56% (50% to 61%) best", "1,234"],
        ["b", "55% tie", "12 best"],
    ]
    assert shown(read(r"\earnedtable[rows=arm, within=row, best=min]{mean/acc/{arm}/{model}}{}"))[1:] == [
        ["base", "52.0% best", "56.2%", "55.0%"],
        ["new", "\u2013", ">99.9%", "\u2013"],
    ]


@pytest.mark.parametrize(
    ("pattern", "cells"),
    [
        ("median/pace/fast/{model}", ["2.0 best", "1.9 tie"]),
        ("mean/pace/fast/{model}", ["30.0 best", "3.0"]),  # the test is of the medians
        ("mean/pace/fast/{model}/missing", ["7", "1"]),
    ],
)
def test_only_estimates_have_a_best_and_only_their_own_test_ties_them(read, pattern, cells):
    assert [row[1] for row in shown(read(rf"\earnedtable{{{pattern}}}{{}}"))[1:]] == cells


def test_a_csv_files_long_decimals_are_rounded_and_all_else_stays():
    rows = [
        ["id", "year", "rate", "typed"],
        ["3.10", "2026", "0.17188240356708076", "1.25"],
        ["3.9", "1999", "-0.5", "0.125"],
        ["4", "", "1.2345678e-09", "n/a"],
    ]
    assert table_of_rows(rows).rows == [
        ["3.10", "2026", "0.172", "1.25"],
        ["3.9", "1999", "\u22120.500", "0.125"],
        ["4", "", "1.2e\u221209", "n/a"],
    ]
    assert table_of_rows(rows, digits=1).rows[0][2] == "0.2"
