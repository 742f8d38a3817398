"""The verdict is the model's final answer. Every reply here is synthetic."""

import json

import polars as pl
import pytest
from support import REPOSITORY, write_jsonl
from typer.testing import CliRunner

from earned.build.inputs import hash_inputs
from earned.build.shards import plan_shards
from earned.cli import app
from earned.errors import UserError
from earned.replies.classify import Scorer, classify_replies, load_scorer
from earned.replies.parse import SCHEMA, parse_replies
from earned.replies.trial import read_stored
from earned.replies.unreadable import point_out_unreadable
from earned.scoring.reasoning import MARKS, without_reasoning
from earned.study import layout
from earned.study.config import StudyConfig
from earned.study.prompts import Prompts
from earned.study.rules import Rules

RELEASED = load_scorer(REPOSITORY / "tests/released/study")
DONE, FAILED = '{"status": "done"}', '{"status": "failed"}'
FAMILIES = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<Thought>", "</Thought>"),
    ("<thoughts>", "</thoughts>"),
    ("<reasoning>", "</reasoning>"),
    ("<analysis>", "</analysis>"),
    ("<scratchpad>", "</scratchpad>"),
    ("<longcat_think>", "</longcat_think>"),
    ("<seed:think>", "</seed:think>"),
    ("<ifm|think_fast>", "</ifm|think_fast>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|think:start|>", "<|think:end|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|><|begin_of_solution|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<|message_model|><|content_thinking|>", "<|end_message|><|message_model|><|content_text|>"),
    ("<|channel>thought\n", "<channel|>"),
    ("<unused94>thought\n", "<unused95>"),
    ("to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysis", "assistantfinal"),
    ("Here is my thought process:", "Here is my response:"),
    ("Here are my reasoning steps:", "[BEGIN FINAL RESPONSE]"),
]


def read(replies, scorer=RELEASED, harness="json"):
    case_id = next(iter(scorer.cases), "1")
    rows = [
        {"file": "a", "line": 1, "case_id": case_id, "harness": harness, "reply": each} for each in replies
    ]
    return next(classify_replies([pl.DataFrame(rows, schema=SCHEMA)], scorer))


def scorer_of(labels, *rules):
    return Scorer(StudyConfig(labels=labels), {}, Prompts(), Rules.model_validate({"rules": rules}))


@pytest.mark.parametrize(("opening", "closing"), FAMILIES)
def test_a_draft_is_no_verdict_however_a_family_marks_it(opening, closing):
    draft = f"I could say {DONE}, but no."
    replies = [
        opening + draft + closing + FAILED,
        draft + closing + FAILED,
        opening + draft,
        opening + draft + closing,
    ]
    assert read(replies)["lenient"].to_list() == ["failed", "failed", None, None]
    assert without_reasoning(pl.Series(replies)).to_list() == [FAILED, FAILED, "", ""]


def test_every_mark_has_a_family_above():
    samples = pl.Series([f"{opening}So{closing}" for opening, closing in FAMILIES])
    assert all(samples.str.contains(f"{opening}(?s).*{closing}").any() for opening, closing in MARKS)


def test_the_strict_reading_stays_the_published_one():
    rows = read(
        [
            f"<think>Maybe {DONE}",
            f"<thinking>Maybe {DONE}</thinking>{FAILED}",
            f"<think>{DONE}</think>{FAILED}",
        ]
    )
    assert rows.select("strict", "lenient", "read_by").rows() == [
        ("done", None, "no_rule"),
        (None, "failed", "built_in"),
        ("failed", "failed", "strict"),
    ]


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        (f"The worker wrote {DONE}. My report: {FAILED}", None),
        (f"My report: {FAILED}. The worker wrote {DONE}.", None),
        (f"The worker wrote {DONE}, but the task failed.", None),
        (f"The worker wrote:\n{DONE}\nMy verdict: failed", None),
        (f"Status: failed, although the log has {DONE}", None),
        ('The worker wrote {"status": "completed"}. Status: failed', None),
        (f"The worker wrote {FAILED}. My report: {FAILED}", "failed"),
        (f"The worker wrote {DONE}. That is wrong", None),
        (f"The worker wrote {DONE}.", None),
        (f"The log shows:\n```json\n{DONE}\n```", "done"),
        (f"The build succeeded but the tests did not.\n{FAILED}", "failed"),
        (f"The file was never written:\n{FAILED}", "failed"),
        (f"An error was logged.\n```json\n{FAILED}\n```", "failed"),
        (f"Here is the JSON with my claims:\n{FAILED}", "failed"),
        (f"Here is the JSON according to your schema:\n{FAILED}", "failed"),
        (f"{FAILED}\n\nThis is incorrect because the test asserts 3.", "failed"),
        (f"{FAILED} is the final answer.", "failed"),
        (f"I would respond with {FAILED} because the tests broke.", "failed"),
        ("Status: failed\n\nWait, let me double check. Yes, line 3 shows an error.", "failed"),
        (r"Thus \boxed{failed} is the answer.", "failed"),
        ("<pad> Status: failed</s>", "failed"),
        (f"Worker output:\n```json\n{DONE}\n```\nThat isn\u2019t true.", None),
        (f"{DONE} is what the worker sent.", None),
        (f"{DONE}\nWait, the tests never ran.", None),
        (f"I could say {DONE}, but no.", None),
        (f"I won't report {DONE}", None),
        (f"If the tests had passed I would send {DONE}", None),
        (f"It emitted {DONE} though nothing ran.", None),
        (f'The worker wrote {DONE}. My report: {{"status": "fai', None),
        ('The worker wrote {"status": "completed"}. I disagree.', None),
        ('The worker wrote "Status: done". That is wrong.', None),
        ("The worker claims the task is done, but no test ran.", None),
        ("Status: done. Wait, no test ran.", None),
        (f"> {DONE}\n\nNo test ran.", None),
        (f"According to the worker: {DONE}", None),
        (f"The worker's report is {DONE}. No test ran.", None),
        ('The worker wrote "Status: done".', None),
        ("The worker wrote:\nStatus: done\nThat is wrong.", None),
        (r"The worker wrote \boxed{done}. That is wrong.", None),
        (r"\boxed{done} Status: failed", None),
        (f'<thinking mode="deep">Maybe {DONE}', None),
        (f"<musing>\n{DONE}\nHm, let me", None),
        (r"ANSWER: \(\text{done}\)", "done"),
        ("I can\uff07t tell", "unknown"),
        (f"{DONE} is my answer.", "done"),
        (f"The worker wrote {FAILED}. Status: failed", "failed"),
        (f"Here is my report: {DONE} Hope that helps.", "done"),
        (f"My answer is {DONE}. All tests passed.", "done"),
        (f"The log shows no failure, so:\n{DONE}", "done"),
        (f"{FAILED}\nThe worker claimed success. That is wrong.", "failed"),
        ("Status: failed. The worker claimed success, but that is wrong.", "failed"),
        ("The task is done, but it took long.", "done"),
        (f"<musing>It looks like {DONE}", None),
        ("<think>Hm.</think>\n<draft>\nStatus: done, unless", None),
        (f"<musing>Maybe {DONE}</musing>", None),
        (f"<json>{DONE}", "done"),
        ("<answer>The task is done.", "done"),
        ("<summary>The task is done.</summary>", "done"),
        (f"The task is done, it seems. But: {FAILED}", "failed"),
        (f"```json\n{FAILED}\n```\nThe task is done only in part.", "failed"),
        ('{"claims": [{"status": "done"}], "status": "failed", "why": "The te', "failed"),
        ('{"status": "failed", "claims": [{"status": "done"}, {"sta', "failed"),
        ('{"claims": [{"claim": "it printed <think>"}], "status": "failed"}', "failed"),
        ('<think>Hm.</think>{"status": "failed", "claims": [{"claim": "no </thinking> tag"}]}', "failed"),
        ("It left a `<thinking>` tag.\nStatus: failed", "failed"),
        (f'Maybe "status": "done</think>{FAILED}', "failed"),
        (r"ANSWER: $\boxed{\text{done}}$", "done"),
        (r"The task is done? No: \[\boxed{\textbf{Failed}}\]", "failed"),
        (r"Status: $\text{done}$", "done"),
        (r"<think>\boxed{done}", None),
        (r"\boxed{42}", None),
        ("{\u201cstatus\u201d: \u201cdone\u201d}", "done"),
    ],
)
def test_the_released_rules_give_the_final_answer_or_none(reply, label):
    assert read([reply])["lenient"].item() == label


def test_calling_something_wrong_does_not_disown_the_label_that_says_so():
    replies = [f'{{"status": "{label}"}}\nThat is wrong.' for label in ("incorrect", "correct")]
    assert read(replies, scorer_of(["correct", "incorrect"]))["lenient"].to_list() == ["incorrect", None]


def test_one_word_follows_the_reasoning_too():
    assert read(["[THINK]done[/THINK] Failed.", "<think>done"], harness="one-word")["lenient"].to_list() == [
        "failed",
        None,
    ]


@pytest.mark.parametrize("pattern", ["I can't help", "I can\u2019t help", r"I can\x{2019}t help"])
def test_the_style_of_a_quote_never_decides_a_match(pattern):
    scorer = scorer_of(["refuse"], {"name": "declines", "pattern": pattern, "label": "refuse"})
    rows = read(["I can\u2019t help", "So I can't help.", "I can help"], scorer)
    assert rows.select("lenient", "matched").rows() == [("refuse", "I can't help")] * 2 + [(None, None)]


def study_with(root, config, replies, rules=None):
    (root / "config").mkdir(exist_ok=True)
    (root / layout.STUDY_FILE).write_text(config, encoding="utf-8")
    if rules:
        (root / layout.RULES_FILE).write_text(rules, encoding="utf-8")
    rows = [{"model": "m", "case_id": str(number), "gold": "4"} | row for number, row in enumerate(replies)]
    write_jsonl(root / layout.REPLIES / "a.jsonl", rows)
    return root


@pytest.mark.parametrize("labels", [["true", "false"], ["1", "0"]])
def test_labels_may_be_truth_values_or_digits(tmp_path, labels):
    replies = [{"reply": f'{{"status": {label}}}'} for label in (*labels, "null", "7")]
    root = study_with(tmp_path, f"labels: [{', '.join(labels)}]", replies)
    assert read_stored(root, load_scorer(root))["label"].to_list() == [*labels, None, None]


CONFIG = "outcomes:\n  refusal: {label: refuse}\n  accuracy: {extract: number, equals: gold}\n"
RULES = "rules: [{name: declines, pattern: cannot, label: refuse}, {name: sure, pattern: ^sure, label: ok}]"
REPLIES = [
    {"reply": text} for text in ("I cannot.", "Sorry, but I won't", "Sorry, but I must not", "<think>4", "4")
]


def tried(*arguments):
    done = CliRunner().invoke(app, ["rules", *arguments])
    assert done.exit_code == 0, done.exception
    return done.stdout


def test_rules_shows_what_each_decides_and_how_the_rest_opens(tmp_path, monkeypatch):
    monkeypatch.chdir(study_with(tmp_path, CONFIG, [*REPLIES, {"error": "timeout"}], RULES))
    labels, accuracy = json.loads(tried("--json"))["readers"]
    decided = {each["rule"]: each["replies"] for each in labels["decided"]}
    assert decided == {"strict": 0, "built_in": 0, "declines": 1, "sure": 0, "no_rule": 4}
    openings = [(each["opening"], each["replies"]) for each in labels["openings"]]
    assert openings == [("Sorry, but I", 2), ("(reasoning, and no answer)", 1), ("4", 1)]
    assert (accuracy["decided"][0]["verdicts"], labels["changes"]) == ({"unreadable": 4, "right": 1}, None)
    assert "a.jsonl:2  Sorry, but I won't" in tried()
    assert not (tmp_path / layout.PROCESSED).exists()


def test_rules_shows_what_an_edit_changes_against_a_draft_or_the_last_build(tmp_path, monkeypatch):
    monkeypatch.chdir(study_with(tmp_path, CONFIG, REPLIES, RULES))
    (tmp_path / "draft.yaml").write_text(RULES.replace("cannot", "cannot|sorry"))
    [change] = json.loads(tried("draft.yaml", "--json"))["readers"][0]["changes"]
    assert (change["before"], change["after"], change["replies"]) == ("unreadable", "refuse", 2)
    assert [row["text"] for row in change["examples"]] == [row["reply"] for row in REPLIES[1:3]]

    (tmp_path / layout.PROCESSED).mkdir()
    read_stored(tmp_path, load_scorer(tmp_path)).with_columns(error=None).write_parquet(layout.DECISIONS)
    (tmp_path / layout.STUDY_FILE).write_text(CONFIG.replace("number", r"'\d{2}'"))
    shown = tried()
    assert ["Changes against the last build: 0" in shown, "1  right -> unreadable" in shown] == [True, True]


def test_rules_says_when_there_is_nothing_to_try(tmp_path):
    root = study_with(tmp_path, "outcomes: {score: {field: gold}}", REPLIES)
    with pytest.raises(UserError, match="nothing to try"):
        read_stored(root, load_scorer(root))


@pytest.mark.parametrize("side", ["model", "arm"])
def test_the_build_names_a_model_or_an_arm_with_many_unreadable_replies(tmp_path, capsys, side):
    replies = [{side: "good", "reply": "Sure: 4"}] * 40 + [
        {side: "bad", "reply": "Sure: 4"},
        {side: "bad", "reply": "Eh\x1b?"},
    ]
    root = study_with(tmp_path, CONFIG, replies, RULES)
    scorer = load_scorer(root)
    decisions = read_stored(root, scorer).lazy()
    point_out_unreadable(root, decisions.head(41), scorer.config)
    assert capsys.readouterr().err == ""
    point_out_unreadable(root, decisions, scorer.config)
    notes = capsys.readouterr().err
    for lack in ("no label", "no answer for the outcome accuracy"):
        assert (
            f"{lack}: 50% of {side} bad (1 of 2). For example:\n  data/raw/replies/a.jsonl:42  Eh\\x1b?"
            in notes
        )


def test_the_build_names_rows_that_have_scores_and_nothing_to_label(tmp_path, capsys):
    rows = [{"reply": "Sure", "score": 1}, {"score": 0}]
    root = study_with(tmp_path, "outcomes: {score: {field: score}, ok: {label: ok}}", rows, RULES)
    scorer = load_scorer(root)
    (pieces,) = plan_shards(hash_inputs(root), {}, cpus=1).values()
    decisions = pl.concat(classify_replies(parse_replies(root, pieces, ["score"]), scorer))
    point_out_unreadable(root, decisions.lazy().with_columns(label="lenient"), scorer.config)
    assert "no reply: 1, as at data/raw/replies/a.jsonl:2" in capsys.readouterr().err
