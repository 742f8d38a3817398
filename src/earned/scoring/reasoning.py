"""Setting a model's reasoning aside, so that a draft is never taken for its answer."""

import re

import polars as pl

_TAGS = (
    *(
        f"(?i:{name})"
        for name in ("think", "thinking", "thoughts?", "reasoning", "scratch_?pad", "longcat_think")
    ),
    "(?i:analysis|reflection|deliberation|chain_of_thought|(?:thinking|thought)_process|inner_monologue)",
    r"[a-z]+[:|]think(?:_[a-z]+)?",  # Seed-OSS, MiniMax M3, K2 Horizon
)
MARKS: tuple[tuple[str, str], ...] = (
    *((f"<{tag}(?: [^<>]*=[^<>]*)?>", f"</{tag} ?>") for tag in _TAGS),
    (r"\[THINK\]", r"\[/THINK\]"),  # Magistral
    ("◁think▷", "◁/think▷"),  # Kimi
    (r"<\|open\|>think<\|sep\|>", r"<\|close\|>think<\|sep\|>"),  # Kimi K3
    (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),  # Command
    (r"<\|think:start\|>", r"<\|think:end\|>"),  # Solar
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),  # OpenThinker
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),  # Apertus
    (r"<\|content_thinking\|>", r"<\|content_text\|>"),  # Inkling
    (r"<\|channel>thought", r"<channel\|>"),  # Gemma 4
    ("<unused94>", "<unused95>"),  # MedGemma
    (r"to=self<\|message\|>", r"to=user<\|message\|>"),  # Muse
    (r"<\|channel\|>analysis", r"<\|channel\|>final(?: ?<\|constrain\|>\w+)?<\|message\|>"),  # gpt-oss
    (r"\Aanalysis[A-Z]", "assistantfinal"),  # gpt-oss, decoded without its special tokens
    (r"\A\s*Here(?: is|'s) my thought process:", r"Here(?: is|'s) my response:"),  # Granite 3.2
    (r"\A\s*Here are my reasoning steps:", r"\[BEGIN FINAL RESPONSE\]"),  # Apriel
)
"""Regexes for the opening and the closing mark of each model family's reasoning."""

_HINTS = r"THINK\]|◁|assistantfinal|thought process:|my response:|reasoning steps:|RESPONSE\]"
"""Every mark has one of these or a `<`, or is an opening `analysis`. Plain text is far quicker to find."""
_OPENING, _CLOSING = ("|".join(marks) for marks in zip(*MARKS, strict=True))
_BLOCK = "(?s)" + "|".join(f"{opening}.*?(?:{closing}|\\z)" for opening, closing in MARKS)
_FRAMING = (
    r"<\|start\|>assistant|<\|(?:open|close)\|>(?:response|message)<\|sep\|>|\[END FINAL RESPONSE\]"
    r"|<\|[a-zA-Z_:]+\|>|<turn\|>"
)
"""Special tokens that stand around the answer."""

_STRING = r'(?:[^"\\\n]|\\.)*'
_QUOTES_A_MARK = rf'[:,\[]\s*"{_STRING}(?:{_OPENING}|{_CLOSING})|`(?:{_OPENING}|{_CLOSING})`'
_QUOTATION = re.compile(rf'(?:":|",|\[)\s*"{_STRING}+(?="\s*[,}}\]])|`[<\[][^`\n]{{1,30}}[>\]]`')
_SPACER = "\ufdd3"

_FIRST_TAG = re.compile(r"(?s)\s*(<([A-Za-z][\w:-]{2,40})(?: [^<>]*)?>)\s*+(?!\{.*\}\s*\Z)\S+\s+\S")
"""A tag that opens a reply and is followed by words. One word, or a JSON object, is an answer in any tag."""
_HOLDS_ANSWER = re.compile(
    "answer|final|response|reply|result|output|solution|verdict|status|label|report|assistant|json"
    r"|<(?:pad|bos|eos|cls|sep|unk|extra_id_\d+|start_of_\w+)>",  # a tokenizer's own marks never close
    re.I,
)


def has_reasoning(replies: pl.Series) -> pl.Series:
    """Say for each reply whether it holds a mark of reasoning. A missing reply holds none."""
    hinted = _is_hinted(replies)
    at = hinted.arg_true()
    return hinted.scatter(at, replies[at].str.contains(f"{_OPENING}|{_CLOSING}"))


def without_reasoning(replies: pl.Series) -> pl.Series:
    """Remove the reasoning from each reply, and return what the model gave as its answer.

    A block that never closes was cut off, and runs to the end of the reply. A closing mark with no opening
    ends reasoning that the chat template opened in the prompt, so everything before it goes. A mark inside a
    JSON string or between backticks is a quotation, and stays. A tag of any other name that opens the
    answer and never closes was cut off too, unless it is named like an answer.
    """
    hinted = _is_hinted(replies).arg_true()
    if hinted.is_empty():
        return replies
    answers = replies[hinted]
    marked = answers.str.contains(f"{_OPENING}|{_CLOSING}").arg_true()
    unmarked = (
        _space_quotations(answers[marked])
        .str.replace_all(_BLOCK, "")
        .str.replace(f"(?s)\\A.*(?:{_CLOSING})", "")
        .str.replace_all(f"{_FRAMING}|{_SPACER}", "")
    )
    answers = answers.scatter(marked, unmarked)
    return replies.clone().scatter(hinted, answers.scatter(_left_open(answers), ""))


def _is_hinted(replies: pl.Series) -> pl.Series:
    text = replies.str
    return (
        text.contains("<", literal=True) | text.contains(_HINTS) | text.starts_with("analysis")
    ).fill_null(False)


def _left_open(answers: pl.Series) -> list[int]:
    """The positions of the texts that end inside the tag with which they open."""
    at = answers.str.strip_chars_start().str.starts_with("<").arg_true()
    tags = zip(at, map(_FIRST_TAG.match, answers[at]), strict=True)
    return [
        at
        for at, tag in tags
        if tag and not _HOLDS_ANSWER.search(tag[1]) and f"</{tag[2]}".lower() not in tag.string.lower()
    ]


def _space_quotations(replies: pl.Series) -> pl.Series:
    """Put a spacer between the characters of each quotation, so that no mark is found in it."""
    at = replies.str.contains(_QUOTES_A_MARK).arg_true()
    spaced = [_QUOTATION.sub(lambda quoted: _SPACER.join(quoted[0]), reply) for reply in replies[at]]
    return replies.scatter(at, pl.Series(spaced, dtype=pl.String))
