"""The words of prose and of keys, cut to stems so that the two can be compared."""

import re
from functools import cache

WORD = re.compile(
    r"(?<![\\\w])[^\W\d_]{2,}|[\u0394\u03c1\u03b1\u03ba]|\\(?:Delta|rho|alpha|kappa)|(?<![\\\w])n\b"
)
_FILLERS = (
    "a an the its their our of in on for with to and or that which as at by is are was were be it not than "
    "this these those has have from over all each one"
)
FILLERS = frozenset(_FILLERS.split())
_ENDING = re.compile(
    r"(?<=\w{3})(?:ations?|itions?|ities|ity|ings?|iers?|ers?|ies|ied|ed|es|als?|ly|cy|te|[esy])$"
)

# For a word of a key, other words that authors use for it.
_SYNONYMS = {
    "scenarios": "n items problems questions tasks examples prompts instances jobs samples cases",
    "replies": "rows responses solutions completions outputs generations answers episodes samples"
    " trajectories rollouts",
    "models": "systems agents llms",
    "arms": "conditions",
    "runs": "trials seeds attempts repetitions times",
    "holm": "corrected adjusted correction",
    "tests": "comparisons pairs",
    "significant": "rejects rejected finds survive",
    "macro": "averaged unweighted avg",
    "unreadable": "unparseable unparsed readable invalid read parsed",
    "rho": "\u03c1 correlation correlates",
    "spearman": "\u03c1 rho correlation correlates",
    "replication": "\u03c1 rho spearman correlation correlates",
    "kappa": "\u03ba",
    "alpha": "\u03b1 level corrects",
    "confidence": "ci intervals interval level",
    "most": "each per has",
    "firm": "survive pass",
    "said": "done replies times",
    "contenders": "first",
    "groups": "values",
    "findings": "confirms confirmed finds",
    "audit": "judge audited shortcut probes scripted",
    "rank": "place ranked",
    "hack": "shortcut",
    "regex": "rules",
}
SAME = {"items": "scenarios", "rows": "replies"}
"""Words of keys that mean what another does."""
SUMMARIES = ("median", "geometric", "harmonic")
GENERAL = (
    "score rate mean average avg overall all total result value performance success correct right pass "
    "solved ci interval them these those cases time times such test percent points model system method n "
    "accuracy acc pp"
)
"""Words that may stand for any result, or for what it is a share of."""
REPORTING = (
    "get got reach achieve attain obtain manage yield give answer complete succeed lead trail beat rise gap "
    "outperform lift bring improve gain add fall drop lose reduce go take lie range span best worst effect "
    "raise largest smallest higher lower better worse improvement difference increase decrease change"
)
"""Words with which a result is reported."""
_NEUTRAL = (
    "only just still even also already merely about some no every both they we there when where if once "
    "then does do did had can could will up down out into between across under without against versus vs "
    "more less most much very respectively ours full set"
)
NEUTRAL = FILLERS.union(_NEUTRAL.split())
"""Words that say nothing of what a figure is."""
_SILENT = "mean total model arm versus effect rate share settings family label lead p difference split item"
SILENT = FILLERS.union(_SILENT.split())
"""Words of keys that prose leaves unsaid, or says without meaning the key."""


@cache
def stem(word: str) -> str:
    """A word without its ending, so that "refuses" and "refusal" are the same."""
    return _ENDING.sub("", word.lower().removeprefix("\\"))


@cache
def spellings(word: str) -> frozenset[str]:
    """The stems by which prose may mean a word of a key."""
    return frozenset(map(stem, [word, *_SYNONYMS.get(word, "").split()]))
