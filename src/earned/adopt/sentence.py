"""Which of the names in a sentence each of its figures is about."""

import re
from dataclasses import dataclass
from itertools import pairwise

from earned.adopt.mentions import Mention
from earned.adopt.words import WORD
from earned.publish.syntax import Span

# How far a name is from being the one that a figure is about.
FIRM, LIKELY, CARRIED, OTHER, EARLIER, RIVAL = 0.0, 0.5, 0.9, 1.8, 2.4, 3.0

_BRACKETS = re.compile(r"\([^()]*\d[^()]*\)|\[[^\[\]]*\d[^\[\]]*\]")
_CLAUSE = re.compile(
    r"(?i)[,;:.)]|\b(?:and|but|while|whereas|than|against|versus|vs|compared|which|so)\b|^\W*(?:points\s+)?to\b"
)
_LINK = re.compile(r"(?i)\b(?:for|on|in|under|with|by|of|when|where|using|at|from|as)\b|\($")
_LISTED = re.compile(r"(?:[\W_]|(?:\\\w+|and|or|to|the|vs|versus|against|points?)\b){0,40}")
_OBJECT = re.compile(
    r"(?i)\b(?:than|over|behind|against|unlike|above|below|beats?|beating"
    r"|(?:outperform|trail|lead|exceed|surpass)\w*"
    r"|(?:compared|relative|next|close)\s+(?:with|to)|ahead\s+of)\s+(?:the\s+)?(?:\\\w+\{|[`*])*\Z"
)
_ADJACENT = re.compile(r"(?:['\u2019]s|model|at|with|\\\w+|[^\w,;.]|,(?=\s+(?:at|with)\b))*")
_PLACED = re.compile(r"(?i)(?:\b(?:with|under|in|for|using|on)|\(|\+)\s*(?:the\s+)?(?:\\\w+\{|[`*])*\Z")
_CHAINED = re.compile(r"\W*(?:\w+\s+)?(?:to|of|of the|out of)\W*")


def _distinct(mentions: list[Mention]) -> list[Mention]:
    return list({each.part: each for each in mentions}.values())


@dataclass(frozen=True)
class Sentence:
    text: str
    """Of the whole draft."""
    span: Span
    estimates: list[Span]
    """Its figures, without bounds and p-values."""

    def distances(self, span: Span, mentions: list[Mention]) -> list[float]:
        """How far each of the sentence's names of one kind is from being what a figure is about."""
        before = [each for each in mentions if each.span.start < span.start]
        after = mentions[len(before) :]
        run = self.run(span)
        listed = self._listed(mentions, run)
        if listed:
            chosen, distance = listed[run.index(span)], FIRM
        elif after and self._is_attached(span, after[0]):
            chosen, distance = after[0], FIRM
        elif len(run) == len(distinct := _distinct(mentions)) > 1 and not after:  # "A beats B (5% vs. 4%)"
            chosen, distance = distinct[run.index(span)], LIKELY
        elif before:
            chosen, distance = self._subject(span, before)
        else:
            chosen, distance = after[0], LIKELY
        rest = RIVAL if distance == FIRM else OTHER
        return [distance if each.span == chosen.span else rest for each in mentions]

    def _subject(self, span: Span, before: list[Mention]) -> tuple[Mention, float]:
        """Which of the names before a figure it is about, and how surely."""
        text, last = self.text, before[-1]
        # Neither the name in "5% for A, and 7%" nor that in "ahead of A, with 7%" is the subject.
        free = [each for each in before if not any(self._is_attached(e, each) for e in self.estimates)]
        if last in free and _ADJACENT.fullmatch(text, last.span.stop, span.start):
            return last, LIKELY if re.search(r"\bwith\b", text[last.span.stop : span.start]) else FIRM
        free = [
            each for each in free if not _OBJECT.search(text, max(0, each.span.start - 30), each.span.start)
        ]
        if not free:
            return last, LIKELY if len(self.estimates) > 1 else OTHER
        chosen = free[-1]
        since = max((each.stop for each in self.estimates if each < chosen.span), default=0)
        is_clear = {each.part for each in free if each.span.start >= since} == {chosen.part}
        if chosen.kind == "arm":  # "Retrieval lifts 5%" need not be about that arm
            lead = _PLACED.search(text, max(0, chosen.span.start - 20), chosen.span.start)
            is_clear &= bool(lead) or text[slice(*chosen.span)].lower().startswith("without")
        return chosen, FIRM if is_clear else LIKELY

    def _listed(self, mentions: list[Mention], run: list[Span]) -> list[Mention]:
        """The list of as many names as figures that stands nearest to them, as in "A and B get 5% and 7%"."""
        lists = [mentions[:1]]
        for first, second in pairwise(mentions):
            if _LISTED.fullmatch(self.text, first.span.stop, second.span.start):
                lists[-1].append(second)
            else:
                lists.append([second])
        lists += [mentions] if "respectively" in self.text[slice(*self.span)] else []
        fitting = (each for each in map(_distinct, lists) if len(each) == len(run) > 1)
        return min(fitting, key=lambda each: abs(each[-1].span.start - run[0].start), default=[])

    def run(self, span: Span) -> list[Span]:
        """The figures that are listed with this one, as in "5%, 6% and 7%"."""
        runs: list[list[Span]] = []
        for each in self.estimates:
            gap = _BRACKETS.sub("", self.text[runs[-1][-1].stop : each.start]) if runs else "("
            if "(" not in gap and _LISTED.fullmatch(gap):
                runs[-1].append(each)
            else:
                runs.append([each])
        return next((run for run in runs if span in run), [])

    def _is_attached(self, span: Span, mention: Mention) -> bool:
        """Whether a name follows a figure as in "5% for A", "5% (A)" or "5% of the safe prompts"."""
        for each in self.estimates:  # what follows "5 to 6 of 9" is said of all three
            if span.start < each.start < mention.span.start:
                if not _CHAINED.fullmatch(self.text, span.stop, each.start):
                    return False
                span = each
        if mention.span.start < span.stop:
            return False
        gap = _BRACKETS.sub("", self.text[span.stop : mention.span.start]).rstrip()
        words = len(WORD.findall(gap))
        return not _CLAUSE.search(gap) and (words <= 1 or (words <= 8 and bool(_LINK.search(gap))))
