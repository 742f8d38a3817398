"""What a phrase or a column's title says about the kind of a figure, whatever the study.

| Cue | The figure |
| --- | --- |
| `difference`, `p`, `se`, `low`, `high` | is that statistic |
| `corrected`, `error`, `interval` | stands near a corrected test, a standard error, an interval |
| `contrast` | is one side of "from … to" or "against" |
| `extreme` | may be the best or the worst model's |
| `rough`, `cited` | need not equal a result: it is rounded freely, or from other work |
| `measure` | has a unit, and so is no share |
| `setting` | is no result at all |
"""

import re

from earned.adopt.figures import Typed

_END = r"(?:\s+(?:only|just))?\W*(?:\\\w+\W*)?\Z"
_CORRECTED = r"holm|(?<!before )(?<!without )\b(?:correct(?:ed|ion)|adj(?:usted)?\b)"
_ERROR = r"\bs\.?e\.?m?\b|standard\s+error|std\.? ?err"
_INTERVAL = r"\bCI\b|interval|bound"
_BEFORE = {
    "contrast": r"\b(?:from|against|versus|vs|compared\s+with|than|instead\s+of|to)",
    "rough": r"\b(?:about|around|roughly|nearly|almost|approximately|over|under|above|below|up\s+to"
    r"|random|chance|at\s+(?:least|most)|(?:more|less|fewer)\s+than)|\\sim|\\approx|\u2248",
    "difference": r"\b(?:by|adds|gains|loses|costs)|(?:\\Delta|\u0394)\W*="
    r"|\b(?:gain|drop|gap|lead|margin|difference|improvement|increase|decrease|effect)"
    r"(?:(?:\s+(?:between|over)\b[^,;]*)?\s(?:of|is|was))?",
    "setting": r"\b(?:temperature|top.{1,3}[pk]|dropout|learning rate|weight decay|momentum|batch size"
    r"|threshold)(?:\W+(?:of|is|was|to|set|T))*|\b(?:both|all)(?:\s\w+)?\W+ps?",
}
_AFTER = {
    "contrast": r"\W*(?:vs|versus|\\(?:to|rightarrow)\b|\u2192)",
    "rough": r"\W*(?:times\W*)?or\s+(?:more|less|fewer|higher|lower|above|below)\b",
    "cited": r"[\s~]*(?:\w+[\s~]+){0,2}(?:\\cite|\[@)",
    "measure": r"[\s~$\\]*(?:[kmgt]i?b|[mg]hz|m?s|sec\w*|min\w*|h|hours?|days?|tokens|words|steps|turns"
    r"|[mb]illion|usd|x|times)\b",
}
_AFTER_A_SHARE = {
    "setting": r"\s*(?:longer|shorter|faster|slower|fewer|larger|smaller|cheaper|\(?relative)\b",
    "difference": r"\s*(?:higher|lower|better|worse|more|less|above|below|ahead|behind|gain|improvement)\b",
}
_ANYWHERE = {
    "extreme": r"\b(?:best|worst|strongest|weakest|top|highest|lowest|winner|rang\w+|up\s+to)\b",
    "error": _ERROR,
    "interval": _INTERVAL,
    "cited": r"\\(?:citet|textcite)|\bet al\b|\b(?:they|authors)\s+(?:report|found|find)|\belsewhere\b"
    r"|\b(?:prior|previous|earlier|original|published)\s+(?:work|stud|paper|result)"
    r"|\breport.*(?:\\cite|\[@)|(?:\\cite|\[@).*\breport",
}
_TITLES = {
    "difference": r"\u0394|\\Delta|\b(?:diff|difference|delta|gain|gap|effect|change|improve\w*|lift)\b",
    "p": r"(?<![\\\w])p(?![a-z@])",
    "se": rf"^\W*(?:\\\w+\W*)*(?:{_ERROR})",
    "low": r"\b(?:low|lower)\b(?! is)",
    "high": r"\b(?:high|upper)\b(?! is)",
    "interval": _INTERVAL,
}
_QUANTITY = re.compile(
    r"(?i)\b(?:an?|its|the)\s+((?:[\w-]+\s+){1,2})of\W*\Z|\b([\w-]+)[^\w\0]+(?:rate|ratio|usage)\b(?!.*\b\d+\.\d)"
)
_METRIC = re.compile(r"(?i)\s*(precision|recall|f1|au[rp]?o?c|bleu|rouge|coverage|agreement|utili\w+)\b")


def _found(patterns: dict[str, str], text: str, frame: str = "{}") -> set[str]:
    return {cue for cue, words in patterns.items() if re.search(frame.format(f"(?is:{words})"), text)}


def prose_cues(figure: Typed, before: str, after: str) -> set[str]:
    """The cues of a figure, from the two parts of its sentence."""
    cues = _found(_BEFORE, before[-90:], "{}" + _END) | _found(_ANYWHERE, before + after)
    cues |= _found(_AFTER | (_AFTER_A_SHARE if figure.unit else {}), after, r"\A{}")
    cues |= {"measure", "rough"} if before.endswith("\\$") else set()
    # What is said of an earlier p-value is not said of this one.
    nearby = re.split(r"\bp\W*[=<][\s$]*[.\d]", before)[-1] + after
    return cues | _found({"corrected": _CORRECTED}, nearby)


def title_cues(titles: str) -> set[str]:
    """The statistics that a column's or a row's labels name."""
    return _found(_TITLES, titles)


def caption_cues(text: str) -> set[str]:
    """What a table's caption and labels say of all its cells."""
    return _found({"error": _ERROR, "corrected": _CORRECTED}, text)


def quantity(before: str, after: str) -> str:
    """The words that name a figure's quantity in "an F1 of 5%", "the error rate is 5%" or "5% recall"."""
    found = _METRIC.match(after) or _QUANTITY.search(before)
    return found[found.lastindex or 0] if found else ""
