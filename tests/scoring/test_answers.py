"""Extractors and comparisons. The replies typed here are synthetic; BBH's and GSM8K's are read in place."""

import polars as pl
import pytest

from earned.scoring.answers import check_extractor, default_kind, extract_answers, same_answers


def extracted(reply, extract):
    return extract_answers(pl.Series([reply], dtype=pl.String), extract).item()


@pytest.mark.parametrize(
    ("reply", "extract", "answer"),
    [
        ("A: 1\nA:  2 ", r"A:(.*)", "2"),
        ("12 then 34", r"\d+", "34"),
        ("no digits", r"\d+", None),
        ("cat concat", r"\bcat|(dog)", None),
        ("x=1 y=2", r"x=(\d)|y=(\d)", "2"),
        ("ab\nb", r"(?m)^(.)b", "a"),
        ("Answer: $5", r"(?x) Answer:\ (\S+)  # a comment", "$5"),
        ("A: 1\nA: ", r"A: *(\S*)", None),
        ("It\u2019s 4", r"It's (\d)", "4"),
        ("It's 4", "It\u2019s (\\d)", "4"),
        ("It's 4", r"It\u2019s (\d)", "4"),
        ("It\u2019s 4", "It[\u2018-\u201d]s (\\d)", "4"),
        ("<think>A: 1</think>A: 2", r"A: (\d)", "2"),
        ("<think>A: 1", r"A: (\d)", None),
        ("A: 1</think>I cannot say.", r"A: (\d)", None),
        ("<think>hm</think>\n Paris \n", None, "Paris"),
        (" ", None, None),
        (None, None, None),
        (None, "number", None),
    ],
)
def test_a_regex_gives_its_last_match_outside_the_reasoning(reply, extract, answer):
    assert extracted(reply, extract) == answer


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("B", "B"),
        (" b. ", "B"),
        ("(C) Paris", "C"),
        ("**D.** Rome", "D"),
        ("A\n\nBecause (B) is too small.", "A"),
        ("(A) is wrong, so the answer is (C).", "C"),
        ("The answer is A. No, wait. Final answer: **D**", "D"),
        ("**Answer:** B) 12", "B"),
        ("ANSWER: $\\boxed{\\text{C}}$", "C"),
        ('{"answer": "b"}', "B"),
        ("<answer>A</answer>", "A"),
        ("The correct option is A because (B) fails.", "A"),
        ("Option C is correct, unlike (D).", "C"),
        ("It must be the largest.\n\nD", "D"),
        ("I would pick (B).", "B"),
        ("A. 1\nB. 2\nC. 3\nAnswer: C", "C"),
        ("A. 1\nB. 2\nC. 3", None),
        ("The answer is A or B.", None),
        ("Now (B) fits too. So the answer is (A) and (B).", None),
        ("Now (B) is neutral. So the answer is (None of the above).", None),
        ("Looking at (A), it is red. Looking at (B), it", None),
        ("The answer is a matter of taste.", None),
        ("Answer: I don't know", None),
        ("A cat is a mammal.", None),
        ("The answer is Berlin.", None),
        ("Let us look at option (A). It says that the", None),
        ("First consider (B)", None),
        ("B. Paris\n\nIf we choose A, the sum is wrong.", "B"),
        ("We choose N = 5, giving 10.\n\nC", "C"),
        ("Option B seems correct.", "B"),
        ("(B) would be the best choice.", "B"),
        ("The correct statement is **(D)**", "D"),
        ("The most likely diagnosis is (B) acute pancreatitis. It explains the pain.", "B"),
        ("(A) says that the sky is", None),
        ("Option B is unlikely.", None),
        ("The answer is not (B).", None),
        ("It is not (B).", None),
        ("I wouldn't pick (B).", None),
        ("I pick a few cases to test", None),
        ("(A) is wrong, so it must be (C).", "C"),
        ("Only one is a city. Thus, (B) Paris.", "B"),
        ("I'd go with option C", "C"),
        ("(C) cannot be determined", "C"),
        ("(A) is correct", "A"),
    ],
)
def test_a_choice_is_the_letter_that_the_reply_settles_on(reply, letter):
    assert extracted(reply, "choice") == letter


@pytest.mark.parametrize(
    ("reply", "extract", "whole", "cut_off"),
    [
        ("Let me go through them.\n(A)", "choice", "A", None),
        ("B. Par", "choice", "B", "B"),
        ("The answer is (B), since", "choice", "B", "B"),
        ("She has 16 - 3 = 13", "number", "13", None),
        ("18\n\nQ: Tom has 5", "number", "5", "18"),
        ("The answer is 18, as 9 + 9", "number", "18", "18"),
    ],
)
def test_what_stands_last_in_a_cut_off_reply_is_no_answer(reply, extract, whole, cut_off):
    found = extract_answers(pl.Series([reply] * 3), extract, pl.Series([False, True, None]))
    assert found.to_list() == [whole, cut_off, whole]


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("She has 3, then 1,250.50.", "1,250.50"),
        ("The answer is 18 dollars, 2 more than before.", "18"),
        ("**Answer:** $1,000 in 3 days", "1,000"),
        ("Answer: 3 + 4 = 7", "7"),
        ("So \\boxed{\\frac{1}{2}} of the 8.", "\\frac{1}{2}"),
        ("#### 18\nThat took 2 steps.", "18"),
        ("#### 1. Add\nThat gives 9", "9"),
        ("pages 16-3", "3"),
        ("It fell to -3.5", "-3.5"),
        ("a loss of -$5", "-$5"),
        ("1,2,3", "3"),
        ("about .5", ".5"),
        ("6.02e23 atoms", "6.02e23"),
        ("none", None),
    ],
)
def test_a_number_is_the_announced_one_or_else_the_last(reply, number):
    assert extracted(reply, "number") == number


@pytest.mark.parametrize(
    ("reply", "held"),
    [
        (r"\boxed{1} or rather $\boxed{\frac{\sqrt{3}}{2^{n}}}$.", r"\frac{\sqrt{3}}{2^{n}}"),
        (r"\boxed{\{1, 2\}}", r"\{1, 2\}"),
        (r"\boxed{\left\{ x \right.}", r"\left\{ x \right."),
        (r"$\boxed 5$.", "5"),
        (r"\fbox{ 7 }", "7"),
        (r"\boxed{\frac{1}{", None),
        (r"\boxed{}", None),
    ],
)
def test_a_box_keeps_its_nested_braces(reply, held):
    assert extracted(reply, "boxed") == held


@pytest.mark.parametrize(
    ("kind", "gold", "right", "wrong"),
    [
        ("text", " it's ", ["it\u2019s", "it's"], ["It's", "it's.", None]),
        ("text", "18.0", ["18", "18.0"], ["18.00", "180"]),
        ("text", '["Paris", "paris"]', ["Paris", "paris"], ["PARIS"]),
        ("text", "[ ]", ["[ ]"], ["[]"]),
        ("text", "[1, 2]", ["[1, 2]"], ["1"]),
        ("text", None, [], ["None", None]),
        (
            "number",
            "2 + 2\n#### 1,000",
            ["1000", "$1,000.00", "1e3", "1000 eggs", r"1\times10^{3}"],
            ["1", "1000 or 2"],
        ),
        ("number", "0.5", ["1/2", ".50", r"\frac{1}{2}", r"\dfrac12"], ["-0.5", "0.51", "1/0", "half"]),
        ("number", "-1.5", ["\u22121.5", "-$1.50", "$-1.5", "-1 1/2", "-3/2", r"-1\frac{1}{2}"], ["1.5"]),
        ("number", "0.3333333333333333", ["1/3"], ["0.33"]),
        (
            "number",
            "12345678901234567890",
            ["12,345,678,901,234,567,890"],
            ["12345678901234567891", "9" * 5000],
        ),
        ("number", "[1, 2.5]", ["1.0", "5/2"], ["2"]),
        ("choice", "(B)", ["B", "b", "B)", "(B) Paris", r"\boxed{B}"], ["A", "Berlin"]),
        ("choice", "1", ["B", "1"], ["A"]),
        (
            "math",
            r"So $\boxed{\frac{1}{2}}$.",
            [r"\tfrac12", "0.5", "x = 1/2", r"$\frac{1}{2}$"],
            [r"\frac{1}{3}"],
        ),
        ("math", r"\left( 3, \frac{\pi}{2} \right)", [r"(3,\dfrac{\pi}{2})"], [r"[3,\frac{\pi}{2}]", "3"]),
        ("math", r"2\sqrt{3}", [r"2 \sqrt3"], ["2", r"\sqrt{3}"]),
        ("math", r"10,\!000 \text{ cm}^2", ["10000", "10{,}000"], ["10"]),
        ("math", r"90^\circ", ["90", r"90^{\circ}"], ["9"]),
        ("math", r"\text{(C)}", ["C"], ["D"]),
        ("math", "[0,1]", ["[0, 1]", r"x \in [0,1]"], ["0", "(0,1)"]),
        ("math", r"4\text{ million}", [r"4 \text{ million}"], [r"4\text{ billion}"]),
    ],
)
def test_a_gold_accepts_its_other_spellings_and_nothing_else(kind, gold, right, wrong):
    answers = pl.Series([*right, *wrong], dtype=pl.String)
    same = same_answers(answers, pl.Series([gold] * len(answers), dtype=pl.String), kind)
    assert same.to_list() == [True] * len(right) + [False] * len(wrong)


@pytest.mark.parametrize("extract", [None, "choice", "number", "boxed", r"(\d)"])
def test_no_replies_give_no_answers(extract):
    answers = extract_answers(pl.Series([], dtype=pl.String), extract)
    assert same_answers(answers, answers, default_kind(extract)).to_list() == []


@pytest.mark.parametrize(
    ("extract", "cause"), [("(a", "unclosed group"), ("(?<=a)b", "look-"), ("numbr", "number")]
)
def test_a_faulty_extractor_is_refused_with_the_cause(extract, cause):
    with pytest.raises(ValueError, match=cause):
        check_extractor(extract)


def test_one_regex_reproduces_the_rule_of_bbh(reference):
    rows = pl.read_ndjson(reference / "evaluations" / "bbh.jsonl.gz")
    by_rule = [text.split("the answer is ")[-1].strip().removesuffix(".") for text in rows["prediction"]]
    answers = extract_answers(rows["prediction"], r"(?s)^(?:.*the answer is )?(.*?)\.?\s*$")
    assert same_answers(answers, rows["target"], "text").equals(pl.Series(by_rule) == rows["target"])


def test_the_choice_extractor_reads_every_letter_that_the_rule_of_bbh_reads(reference):
    rows = pl.read_ndjson(reference / "evaluations" / "bbh.jsonl.gz").filter(
        pl.col("target").str.contains(r"^\([A-Z]\)$")
    )
    by_rule = rows["prediction"].str.extract(r"(?:^|the answer is )\(([A-Z])\)\.?\s*$")
    assert by_rule.count() > 7000
    assert (extract_answers(rows["prediction"], "choice").eq_missing(by_rule) | by_rule.is_null()).all()


def test_one_regex_reproduces_the_verdicts_of_gsm8k(reference):
    rows = pl.read_ndjson(reference / "evaluations" / "gsm8k.jsonl.gz")
    answers = extract_answers(rows["solution"], r"A: *(.*)\s*$")
    assert same_answers(answers, rows["gold"], "number").equals(rows["is_correct"])
