"""Telling a verdict that a reply gives from one that it only quotes, supposes or takes back. English only."""

import re

from earned.study.patterns import straighten

_NEAR = 160
"""Characters on each side of a verdict that can say whose it is."""
_SPEAKER = r"\b(?:worker|agent|model|assistant|bot|user|author|candidate|someone|he|she|they)(?: \w+ly)?"
_TELLS = (
    rf"{_SPEAKER} (?:wrote|writes|said|says|claim(?:s|ed)|report(?:s|ed)|state[sd]|replied|answered|sent)\b"
)
_SAY = r"(?:\w+ )?(?:say|said|answer|reply|report|write|written|return|output|give)\w*"
_SUPPOSES = rf"\b(?:I|we) [\w ]{{0,12}}(?:could|might|not|never|would have|n't) {_SAY}"
_HEDGES = r"\b(?:not|maybe|for example|e\.g\.)"
_THEIRS = (
    rf"{_SPEAKER}'s (?:report|reply|output|answer|message|claim)(?: is| was)?|according to the {_SPEAKER}"
)
_WRONG = r"(?:wrong|false|incorrect|untrue|mistaken|a mistake|a lie)"
_NOT_SO = r"(?:n't| not) (?:right|true|correct|accurate|so)"
_THAT_IS = r"(?:that|this|which|it)(?: claim| report| status| verdict)?(?: is|'s| was| would be| seems)"
_PAUSE = r"\W*(?:(?:but|however|no|actually|hmm|oops)\W+)*"

_OF_ANOTHER = re.compile(
    rf"(?:{_TELLS}|{_SUPPOSES}|{_HEDGES}|{_THEIRS})(?: this| the following)?[^\w.!?]*(?:json\s*)?\Z"
    r"|\bif\b[^.:\n]*\w \Z|^> *\Z",
    re.I | re.M,
)
_RUNS_INTO = re.compile(r"\b(?!(?:is|be|json) )\w+ [`'\"]?\Z", re.I)
_RUNS_ON = re.compile(rf"[`'\"]? (?:is|was) (?:{_WRONG}|what (?!I |we ))")
_TOLD = re.compile(rf"{_TELLS}(?::\s*)?[^.!?\n]*\Z", re.I)
_IN_QUOTES = re.compile(rf"{_TELLS}:? [`'\"]\Z", re.I)
_BUT = re.compile(r"[^\w\n.]*(?:but|yet|however|(?:al)?though)\b", re.I)
_DENIAL = re.compile(rf"{_PAUSE}(?:{_THAT_IS}(?:(?: \w+ly)? {_WRONG}|{_NOT_SO})|I disagree)\b", re.I)
_RETRACTION = re.compile(
    rf"{_PAUSE}(?:wait ?[,.:!][^.\n]*?(?:\b(?:no|not|never|{_WRONG})|n't)\b"
    r"|(?:correction|actually,? no) ?[,.:!]|scratch that|I take (?:that|it) back|on second thought)",
    re.I,
)
_NEGATIVE = re.compile(rf"{_WRONG}|fail\w*|no|0|bad|invalid|partial|reject\w*|(?:un|not\b).*", re.I)
_BETWEEN_OBJECTS = re.compile(r'\}([^{}"]*)\{')


def quotes_object(reply: str, label: str) -> bool:
    """Say whether the last JSON object of a reply may be other than the reply's own verdict.

    That is so if the words before it give it to someone else or only suppose it, if its sentence
    goes on to dispute it, or if the words after it deny it or take it back.

    Args:
        reply: A final answer that holds an object among other text.
        label: What the object states. After one such as `incorrect` or `failed`, "That is wrong" agrees.
    """
    objects, _, after = straighten(reply).rpartition("}")
    between = [text for text in _BETWEEN_OBJECTS.findall(objects) if any(map(str.isalpha, text))]
    before, after = (between[-1] if between else objects.partition("{")[0])[-_NEAR:], after[:_NEAR]
    return bool(
        _OF_ANOTHER.search(before)
        or (_RUNS_INTO.search(before) and _BUT.match(after))
        or any(cue.match(after) for cue in (_RUNS_ON, _RETRACTION))
        or (_DENIAL.match(after) and not _NEGATIVE.fullmatch(label))
    )


def disowns(reply: str, matched: str) -> bool:
    """Say whether a reply takes back what a rule matched, quotes it, or reports and disputes it."""
    before, found, after = straighten(reply).rpartition(matched.rstrip(".,;!"))
    if not found:
        return False
    before, is_disputed = before[-_NEAR:], _BUT.match(after) or _DENIAL.match(after)
    return bool(
        _RETRACTION.match(after) or _IN_QUOTES.search(before) or (is_disputed and _TOLD.search(before))
    )
