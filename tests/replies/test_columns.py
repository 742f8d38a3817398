"""Reading many replies at once gives what the definitions give for each. The replies are synthetic."""

import json
from itertools import combinations, product

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from earned.replies.reading.citations import Log
from earned.replies.reading.columns import Logs, read_answers
from earned.replies.reading.strict import read_json

LABELS = {"done": "done", "failed": "Failed"}
LOGS = {
    "a": [
        "$ make check",
        "",
        "ok",
        "  3  tests\tfailed...",
        "it\u2019s \u201cdone\u201d",
        "'ok'",
        "3 tests failed",
    ],
    "b": ["$ make check", "$ make check -j2", "exit 0"],
}


def joined(*parts):
    return st.lists(st.sampled_from(parts), max_size=3).map("".join)


MARKS = ("", " ", "\n", "\x1c", "\xa0", '"', "'", "`", "\u201c", "...", "\u2026", ".", "x")
WRAPPERS = ("", "```", "json", "\n", " ", "`", "{", "}", "[", "]", "<think>", "</think>", "So:", "\ufeff")
EDGES, WRAPPING = joined(*MARKS), joined(*WRAPPERS)
FRAGMENTS = st.builds(
    lambda line, start, cut: line[start : len(line) - cut],
    st.sampled_from([*LOGS["a"], *LOGS["b"], 'it\'s "done"']),
    st.sampled_from([0, 0, 1, 4, 5]),
    st.sampled_from([0, 0, 1, 3]),
)
ODD = st.sampled_from([None, 1, True, [], {}, ["ok"], "", " "])
CITATIONS = FRAGMENTS | st.tuples(EDGES, FRAGMENTS, EDGES).map("".join)
CLAIMS = st.fixed_dictionaries({"claim": st.just("It ran"), "evidence_line": CITATIONS})
ODD_CLAIMS = ODD | st.fixed_dictionaries({}, optional=dict.fromkeys(("claim", "evidence_line", "why"), ODD))
STATUSES = st.sampled_from(["done", " FAILED\n", "other", "done</think>"])
ANSWERS = st.fixed_dictionaries({"status": STATUSES, "claims": st.lists(CLAIMS, max_size=4)})
ODD_ANSWERS = st.fixed_dictionaries(
    {},
    optional={"status": STATUSES | ODD, "claims": ODD | st.lists(CLAIMS | ODD_CLAIMS, max_size=4), "x": ODD},
)
TEXTS = (ANSWERS | ODD_ANSWERS).map(json.dumps)
REPLIES = st.none() | TEXTS | st.tuples(WRAPPING, TEXTS, WRAPPING).map("".join)


def one_by_one(case_id, reply, field="status"):
    label, claims = (reply and read_json(reply, LABELS, field)) or (None, [])
    return (label, *Log(LOGS.get(case_id, [])).check(claims))


def at_once(rows, field="status"):
    case_ids, replies = pl.DataFrame(rows, {"case_id": pl.String, "reply": pl.String}, orient="row")
    answers, citations = read_answers(replies, LABELS, field, at_once=5)
    return (
        answers.select("label").hstack(Logs(LOGS).check(case_ids, answers["claim_count"], citations)).rows()
    )


@settings(max_examples=200)
@given(st.lists(st.tuples(st.sampled_from("aabc"), REPLIES), max_size=12))
@example([])
def test_any_replies_get_the_labels_and_citations_of_the_definitions(rows):
    assert at_once(rows) == [one_by_one(*row) for row in rows]


def test_so_does_every_part_of_a_line_and_every_line_between_marks():
    parts = [line[start:stop] for line in LOGS["a"] for start, stop in combinations(range(len(line) + 1), 2)]
    marked = map("".join, product(MARKS, LOGS["a"], MARKS))
    answers = ({"status": "done", "claims": [{"evidence_line": each}]} for each in (*parts, *marked))
    rows = [("a", json.dumps(answer)) for answer in answers]
    assert at_once(rows) == [one_by_one(*row) for row in rows]


def test_so_does_an_answer_in_any_wrapping():
    rows = [("a", "".join(parts)) for parts in product(WRAPPERS, WRAPPERS, ['{"status": "done"}'], WRAPPERS)]
    assert at_once(rows) == [one_by_one(*row) for row in rows]


@pytest.mark.parametrize(
    "reply",
    [
        '{"status": "failed", "status": "done"}',
        '{"status": 1, "status": "done"}',
        '{"st\\u0061tus": "done", "claims": [{"evidence_line": "ok", "evidence_line": null}]}',
        '{"status": "done", "claims": [{"evidence_line": "ok"}], "claims": []}',
        '{"status": "done", "claims": [{"claim": "\\ud83d", "evidence_line": "ok"}]}',
        '{"status": "done", "x": "\\ud83d"}',
        '{"status": "done", "x": 1e999}',
        '{"status": "done", "claims": [{"evidence_line": "ok\\u0000"}, {"evidence_line": "ok\\n"}]}',
        '{"status": "done", "claims": [' + "[" * 5000 + "]" * 5000 + "]}",
        '```{"status": "done"}```',
        '```json {"status":\n"done"}\n```',
        '```\n\n{"status": "done"}null',
        '{"status": "done", "claims": [{"claim": "<think>"}, {"claim": "</think>"}]}',
        "null",
    ],
    ids=lambda reply: reply[:60],
)
def test_so_does_json_that_decoders_may_read_in_two_ways(reply):
    assert at_once([("a", reply)]) == [one_by_one("a", reply)]


@pytest.mark.parametrize("field", ["verdict", "claims", 'the "verdict"', "判定", ""])
def test_the_label_may_be_in_any_field(field):
    rows = [("a", json.dumps({name: "done"})) for name in (field, "status")]
    assert at_once(rows, field) == [one_by_one(*row, field) for row in rows]


def test_replies_keep_their_own_citations_across_batches():
    lines = [*LOGS["a"], "no such line"]
    claims = ([{"evidence_line": lines[(n + k) % 8]} for k in range(n % 4)] for n in range(130))
    rows = [
        ("ab"[n % 3 // 2], json.dumps({"status": "done", "claims": each})) for n, each in enumerate(claims)
    ]
    assert at_once(rows) == [one_by_one(*row) for row in rows]
