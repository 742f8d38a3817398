"""Where a draft names a study's models, arms, outcomes and groups."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from earned.adopt.words import FILLERS, stem
from earned.publish.names import Named
from earned.publish.syntax import Span

_TOKEN = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+")
_JOINT = r"(?:[\s~_\-\u2010\u2013/+,(){}*]|\\[_ ,]|\b(?:with|the|its|a|an|of|in|by|model|that)\b){0,12}"
_SUFFIX = re.compile(r"(?i)(?:[-_ ](?:\d{8}|\d{4}-\d\d-\d\d|v\d\.\d|instruct|chat|preview|latest|it|hf))+$")
_PLAIN = frozenset(["base", "small", "medium", "large", "mini", "model", "code", "text", "open", "reasoning"])
_MACRO = re.compile(r"\\(?:(?:re)?newcommand\*?\s*\{?|def\s*)(\\[A-Za-z]+)\}?\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_DENIED = re.compile(
    r"(?i)\b(?<!with and )(?<!with or )(?:without|w/o|no|non)[\s~-]+(?:the |any )?(?:\\\w+\{|[`*])*\Z"
)
_CONTROL = r"(?i)\bbaseline\b|\bwithout(?: it)?(?=\s*[.,;()]|\s+(?:and|to)\b)"
_ALIAS = re.compile(r"(?:\s+\w+)?\s+\(([A-Z][A-Za-z]?[A-Z][\w-]*)\)")
_LABEL = re.compile(
    r"(?m)(?:^|[&|{*]|rule|\\\\)\s*(\w[\w.+/() -]{2,50}?)(?=\s*(?:[&|}*$]|\\\\))"
    r"|(?<![\w.-])([A-Z\d][\w.]*(?:[-+]\w+)+)"
)
"""The text of a cell, or a compound in prose, either of which may be short for a name."""
_COUNTS = dict(enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 1))


class Mention(NamedTuple):
    span: Span
    kind: str
    part: str


def find_mentions(text: str, named: Sequence[Named], preamble: str = "") -> list[Mention]:
    """Each place where a text names something, in order. Of two names that overlap, the longer counts.

    A name may be its id or its display name, in any case and inflection, an abbreviation, or a macro that
    prints it, which the text or `preamble` defines. Where the same words name two things, both are listed.
    """
    meant: dict[str, list[Named]] = defaultdict(list)
    for pattern, each in _patterns(named):
        if each not in meant[pattern]:
            meant[pattern].append(each)
    for macro, body in _MACRO.findall(preamble + text):
        found = [(len(name[0]), pattern) for pattern in meant if (name := re.search(pattern, body))]
        if found:
            meant[rf"{re.escape(macro)}(?![A-Za-z])"] = meant[max(found)[1]]
    places: dict[Span, list[Named]] = defaultdict(list)
    for pattern, things in meant.items():
        for name in re.finditer(pattern, text):
            places[Span(*name.span())] += things
    for span, things in list(places.items()):  # "answer only (AO)" gives a name for all the text
        if alias := _ALIAS.match(text, span.stop):
            places |= {Span(*name.span()): things for name in re.finditer(rf"\b{alias[1]}\b", text)}
    for label in _LABEL.finditer(text):
        if things := abbreviated(label[label.lastindex or 0], tuple(named)):
            places.setdefault(Span(*label.span(label.lastindex or 0)), things)
    mentions, done = [], 0
    for span in sorted(places, key=lambda span: (span.start, -span.stop)):
        if span.start >= done:
            done = span.stop
            mentions += [Mention(span, each.kind, each.part) for each in dict.fromkeys(places[span])]
    arms = [each.part for each in named if each.kind == "arm"]
    return [_unless_denied(text, mention, arms) for mention in mentions]


@cache
def abbreviated(label: str, named: tuple[Named, ...]) -> list[Named]:
    """What a label such as "Alg.", "175B-FT" or "Logical Ded. (7)" is short for, if it fits only one name."""
    tokens = [each for each in _TOKEN.findall(label) if each not in ("w", "with")]
    if not re.search("[A-Za-z]", label) or (len(tokens) < 2 and not re.fullmatch(r"[A-Z]\w\w[\w.]+", label)):
        return []
    pieces = (".*".join(each) if each.isupper() else re.escape(each) for each in tokens)
    pattern = r"(?:.*\b)?".join(
        rf"(?:{each}|{_COUNTS.get(int(each), each)})(?!\.?\d)" if each.isdecimal() else each
        for each in pieces
    )
    pattern += r"\b" * (tokens[-1].isdecimal() or tokens == [label])  # "GPT-4" is not short for "GPT-4o"
    fits = re.compile(pattern, re.IGNORECASE).match
    found = [each for each in named if fits(each.id.replace("_", " ")) or fits(each.name.replace("_", " "))]
    return found if len({each.id for each in found}) == 1 else []


def _unless_denied(text: str, mention: Mention, arms: Sequence[str]) -> Mention:
    """The arm that is meant: "without retrieval" is the one that lacks it."""
    denial = _DENIED.search(text, max(0, mention.span.start - 30), mention.span.start)
    if mention.kind != "arm" or not denial or (mention.part == arms[0] and len(arms) != 2):
        return mention
    return Mention(Span(denial.start(), mention.span.stop), "arm", arms[mention.part == arms[0]])


def _patterns(named: Sequence[Named]) -> Iterator[tuple[str, Named]]:
    short = {each: set(_short_names(each)) for each in named if each.kind == "model"}
    uses = Counter(tuple(_TOKEN.findall(name.lower())) for names in short.values() for name in names)
    words = {each: set(re.findall(r"[a-z]{4,}", each.id.rpartition("/")[2].lower())) for each in short}
    sharing = Counter(word for own in words.values() for word in own)
    most_tries = max((int(each.id.split("-")[1]) for each in named if each.kind == "tries"), default=0)
    arms = [each for each in named if each.kind == "arm"]
    if len(arms) > 1 and not any("baseline" in (each.id.lower(), each.name.lower()) for each in named):
        yield _CONTROL, arms[0]
    if len(arms) == 2:
        yield r"\bwith it\b", arms[1]
    for each in named:
        if each.kind == "tries":
            yield _tries(each.id, most_tries), each
            continue
        for word in sorted(words.get(each, set()) - _PLAIN):  # "Sonnet", if no other model is one
            if sharing[word] == 1 and not _SUFFIX.search(f"-{word}"):
                yield rf"(?<![\w\\-]){word[0].upper()}(?i:{word[1:]})\b(?![ ~-]?v?\d)", each
        if each.kind == "arm" and re.fullmatch("[a-z]{3,4}", each.id):  # "chain-of-thought" for `cot`
            yield rf"(?i)\b{'-'.join(f'{letter}[a-z]+' for letter in each.id)}", each
        own = {name for name in short.get(each, ()) if uses[tuple(_TOKEN.findall(name.lower()))] == 1}
        for name in sorted({each.id, each.name, *own}):
            if pattern := _pattern(name, each.kind):
                yield pattern, each


def _short_names(model: Named) -> Iterator[str]:
    """A model's name without its maker or its date, and its last words: "Opus 4.5", "135M"."""
    found = {}
    for name in (model.id.rpartition("/")[2], model.name):
        words = re.split(r"[-_ ]", _SUFFIX.sub("", name))
        for start in range(len(words)):
            tail = " ".join(words[start:])
            if not start or (re.search(r"\d", tail) and re.search(r"[A-Za-z]", tail)):
                found[tuple(_TOKEN.findall(tail.lower()))] = tail
    yield from found.values()


def _pattern(name: str, kind: str) -> str:
    tokens = _TOKEN.findall(name)
    tokens = [token for token in tokens if token.lower() not in FILLERS or len(token) == 1] or tokens
    if not any(token.isalpha() for token in tokens):
        # A bare number names a group only after its field: "level 3".
        return rf"(?i)\b{re.escape(kind)}[\s~=$]*{re.escape(name)}(?!\.?\d)" if tokens else ""
    if len(name) == 1:
        # "Model A", but not the article in "A gain".
        article = r"(?! [a-z]+[^s\W]\b)" * (name in "aA")
        return rf"(?i:\b{re.escape(kind)}[\s~]+{name}\b)|(?<![\\\w]){name.upper()}\b{article}"

    def inflected(token: str) -> str:
        if token.isalpha() and (len(token) > 3 if len(tokens) > 1 else len(token) > 6):
            # "fine-tuned" for `finetuning`, and "verifier" for `verification`
            start = stem(token)[:6] if len(tokens) > 1 else stem(token)
            return rf"{'-?'.join(start)}[a-z]{{0,{6 + len(stem(token)) - len(start)}}}"
        if token.isalpha() and len(token) > 3:
            return rf"(?:{token}(?:s|ly)?|{stem(token)}(?:es|s|ed|ing|ures?))"
        return re.escape(token).replace(r"\.", "[._-]") + (r"(?:\.(?=\d))?" if token in tokens[:-1] else "")

    # "GPT-4" is not the start of "GPT-4.1" or of "GPT-4-turbo".
    longer = r"|-(?!based|class|style)\w|[ ~](?:turbo|mini|nano|pro)\b" if kind == "model" else ""
    return rf"(?i)(?<![^\W_])(?<!\\)(?<!\d\.){_JOINT.join(map(inflected, tokens))}(?![^\W_]|\.\d{longer})"


def _tries(part: str, most: int) -> str:
    """pass^k or pass@k, as a formula or in words. "At least once" alone means in all the runs."""
    kind, k = part.split("-")
    count = rf"(?:{k}|{_COUNTS.get(int(k), k)})"
    if kind == "pass_all":
        words = rf"(?:all|every one)\s+(?:of\s+)?{count}\s+(?:runs|trials|attempts|tries)"
        return rf"(?i)\bpass[$}}]*(?:\\?\^(?:\{{\}})?|\\textsuperscript|<sup>)[{{$]*{k}(?!\d)|\b{words}"
    among = rf"\s+(?:of|in)\s+{count}\b" + (r"|\b(?!\s+(?:of|in)\b)" if int(k) == most > 1 else "")
    return rf"(?i)\bpass[$}}]*@[{{$]*{k}(?!\d)|\bat\s+least\s+(?:one|once)(?:{among})"
