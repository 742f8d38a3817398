"""What the words around a figure, or its row and column, say that it is about."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from earned.adopt.cues import caption_cues, prose_cues, quantity, title_cues
from earned.adopt.draft import BOUND, Draft
from earned.adopt.figures import Typed
from earned.adopt.mentions import Mention, spelled_by
from earned.adopt.sentence import CARRIED, EARLIER, FIRM, OTHER, RIVAL, Sentence
from earned.adopt.tables import Labels, find_cells
from earned.adopt.words import FILLERS, WORD, stem
from earned.publish.names import Named
from earned.publish.prose import sentence_bounds
from earned.publish.syntax import Span

_PARAGRAPH = re.compile(r"\n[ \t]*\n|\\paragraph\b|\\(?:begin|end)\{(?:abstract|table\*?)\}")
_HEADING = re.compile(r"\\(?:sub)*section\*?\{[^\n]*|^#+ .*", re.MULTILINE)
_PRONOUN = re.compile(r"\s*(?:\w+(?: \w+){0,3}, )?(?:[Ii]ts?|[Tt]his model)\b")
_LEADS = re.compile(r"\\(?:\w*color|c\w+)\S*?\}|\\[A-Za-z]+")
_PHRASE_END = re.compile(rf"[,;:.()]|\s\d|{BOUND}|\b(?:and|to|in|on|with|for|that|than|but)\b")
_OUTSIDER = re.compile(r"[A-Z]\w+[ ~-]\d+[BM]\b|GPT-?\d|(?i:\b(?:humans?|people|experts?|random|chance)\b)")
_REACH = 600  # characters of a sentence, each way


@dataclass
class Context:
    about: dict[str, dict[str, float]] = field(default_factory=lambda: defaultdict(dict))
    """By kind, each name nearby and its distance: `FIRM` to `RIVAL`."""
    here: set[str] = field(default_factory=set)
    """The names in its own sentence, or in the labels of its cell."""
    words: dict[str, float] = field(default_factory=dict)
    """Each stem nearby, and how near it is, from 0 to 1."""
    counts: frozenset[str] = frozenset()
    """The stems of the words that follow it at once, which say what it counts."""
    subjects: dict[Span | None, frozenset[str]] = field(default_factory=dict)
    """By its column or `unit`, the stems of a label that names nothing of the study, such as "Memory"."""
    column: Span | None = None
    cues: set[str] = field(default_factory=set)
    """Those of `earned.adopt.cues`, `table`, and `alone` for a sentence's only figure."""
    unit: Span = Span(0, 0)  # noqa: RUF009, a tuple cannot change
    """Its sentence or its row."""

    def name(self, mention: Mention, distance: float) -> None:
        known = self.about[mention.kind]
        known[mention.part] = min(distance, known.get(mention.part, distance))

    def say(self, text: str, nearness: float) -> None:
        for word in map(stem, WORD.findall(text)):
            self.words[word] = max(nearness, self.words.get(word, 0))


class Reader:
    """Gives the context of each figure of one draft."""

    def __init__(
        self, draft: Draft, mentions: Sequence[Mention], figures: Sequence[Typed], named: Sequence[Named]
    ) -> None:
        self.named = named
        self.text, self.mentions = re.sub(r"(?<!\\)\\[,;! ]", "  ", draft.names), mentions
        self.sentences = sentence_bounds(self.text, draft.is_latex)
        self.paragraphs = [0, *(found.end() for found in _PARAGRAPH.finditer(self.text))]
        self.headings = [Span(0, 0), *(Span(*found.span()) for found in _HEADING.finditer(self.text))]
        self.estimates = [each.span for each in figures if each.role == "estimate"]
        self.spans = [each.span for each in figures if each.role != "level"]
        cells = find_cells(self.text, draft.is_latex, self._is_figure)
        self.cells = sorted(cells, key=lambda labels: labels.cell)

    def _is_figure(self, cell: Span) -> bool:
        """Whether a cell starts with a figure, unlike the labels "5-shot" and "Algebra (n = 70)"."""
        at = bisect_left(self.spans, (cell.start, 0))
        if at == len(self.spans) or self.spans[at].start >= cell.stop:
            return False
        start, stop = self.spans[at]
        is_late = self._within(cell.start, start) or WORD.search(
            _LEADS.sub("", self.text[cell.start : start])
        )
        return not (is_late or re.match(r"-[a-z]", self.text[stop : stop + 2]))

    def context(self, figure: Typed) -> Context:
        at = bisect_right(self.cells, figure.span.start, key=lambda labels: labels.cell.start) - 1
        if at >= 0 and figure.span.start < self.cells[at].cell.stop:
            return self._in_table(self.cells[at])
        return self._in_prose(figure)

    def _within(self, start: int, stop: int) -> Sequence[Mention]:
        first, last = (
            bisect_left(self.mentions, at, key=lambda each: each.span.start) for at in (start, stop)
        )
        return self.mentions[first:last]

    def _joined(self, spans: Iterable[Span]) -> str:
        return " ".join(self.text[slice(*span)] for span in spans)

    def _in_table(self, labels: Labels) -> Context:
        titles = self._joined([*labels.titles, *labels.names])
        cues = {"table"} | title_cues(titles) | caption_cues(f"{titles} {self._joined(labels.caption)}")
        first, last = (bisect_left(self.estimates, (end, 0)) for end in labels.cell)
        cues |= {"contrast"} if last - first > 1 else set()
        context = Context(cues=cues, unit=labels.row, column=next(iter(labels.titles), None))
        context.counts = frozenset(map(stem, WORD.findall(titles)))
        context.say(self._joined(labels.caption), 0.7)
        for word in WORD.findall(self._joined([labels.head])):  # the caption means these of other columns
            context.words.pop(stem(word), None)
        for span in (labels.cell, *labels.names, *labels.titles):
            context.say(self.text[slice(*span)], 1)
            for mention in self._within(*span):
                context.name(mention, FIRM)
        if model := "model" not in context.about and spelled_by(titles, self.named):
            context.name(Mention(labels.cell, "model", model.part), FIRM)
        for line, spans in ((context.column, labels.titles), (labels.row, labels.names)):
            if not (model or title_cues(self._joined(spans)) or any(self._within(*span) for span in spans)):
                context.subjects[line] = _content(self._joined(spans))
        labelled = set(context.about)
        for span in labels.caption:
            for kind, mentions in _by_kind(self._within(*span)).items():
                is_alone = len({each.part for each in mentions}) == 1
                for mention in mentions:
                    context.name(mention, RIVAL if kind in labelled else FIRM if is_alone else OTHER)
        context.here = {part for known in context.about.values() for part in known if known[part] <= OTHER}
        heading = self.headings[bisect_right(self.headings, labels.cell) - 1]
        self._carry(context, heading, EARLIER if len(context.about) > 1 else CARRIED)
        return context

    def _in_prose(self, figure: Typed) -> Context:
        text, span = self.text, figure.span
        at = bisect_right(self.sentences, span.start)
        start, stop = unit = Span(*self.sentences[at - 1 : at + 1])
        paragraph = max(self.paragraphs[bisect_right(self.paragraphs, start) - 1], start - 3000)
        previous = max(self.sentences[max(at - 2, 0)], paragraph)
        heading = self.headings[bisect_right(self.headings, span) - 1]

        reach = max(start, span.start - _REACH), min(stop, span.stop + _REACH)
        own = list(self._within(*reach))
        if pronoun := _PRONOUN.match(text, start, span.start):  # the first model of the sentence before
            for model in _by_kind(self._within(previous, start))["model"][:1]:
                own = sorted([model._replace(span=Span(pronoun.end() - 1, pronoun.end())), *own])
        context = Context(unit=unit, here={mention.part for mention in own})
        first, last = (bisect_left(self.estimates, (end, 0)) for end in reach)
        sentence = Sentence(text, unit, self.estimates[first:last])
        for mentions in _by_kind(own).values():
            for mention, distance in zip(mentions, sentence.distances(span, mentions), strict=True):
                context.name(mention, distance)
        self._carry(context, Span(paragraph, start), CARRIED)
        self._carry(context, heading, CARRIED)
        self._carry(context, Span(max(heading.stop, paragraph - 3000), paragraph), EARLIER)

        context.say(text[slice(*heading)], 0.3)
        context.say(text[paragraph:start], 0.35)
        context.say(text[previous:start], 0.45)
        self._read_words(context, figure)
        context.cues |= {"alone"} if len(sentence.estimates) == 1 else set()
        return context

    def _read_words(self, context: Context, figure: Typed) -> None:
        """Add what the figure's own sentence says, besides names."""
        start, stop = figure.span
        before = self.text[max(context.unit.start, start - _REACH) : start]
        after = self.text[stop : min(context.unit.stop, stop + _REACH)]
        if figure.role == "p":  # what is said of the next p-value is not said of this one
            after = re.split(r";|\bp\W*[=<]", after)[0]
        for words in (WORD.findall(before)[::-1], WORD.findall(after)):
            for steps, word in enumerate(words):
                context.say(word, max(0.55, 1 - 0.04 * steps))
        context.cues = prose_cues(figure, before, after)

        def is_named(first: int, last: int) -> bool:
            return any(each.span.stop > first for each in self._within(first - _REACH, last))

        following = _PHRASE_END.split(after)[0]
        is_size = re.search(r"\b[nN]\W*=\W*\Z", before[-10:])
        context.counts = frozenset(map(stem, ["n"] if is_size else WORD.findall(following)[:4]))
        is_counting = not (figure.unit or figure.places) or re.match(r"\W*of\b", following)
        if is_counting and not is_named(stop, stop + len(following)):
            context.subjects[context.unit] = _content(following)
        if (noun := quantity(before, after)) and "difference" not in context.cues:
            shift = start - len(before) if noun[0] < len(before) else stop - len(before)
            if not is_named(noun[0] + shift, noun[1] + shift):
                words = re.findall(r"\w+", (before + after)[slice(*noun)])
                context.subjects[figure.span] = frozenset(map(stem, words))
        if _OUTSIDER.search(before) and not _by_kind(self._within(context.unit.start, start))["model"]:
            context.cues.add("rough")
        name = re.search(r"\b[A-Z][a-z]+[ ~]\Z", before[-20:])
        is_version = figure.places == 1 and figure.value < 10 and not figure.unit
        if name and is_version and not is_named(start - len(name[0]), start):  # a model that the study lacks
            context.cues.add("setting")

    def _carry(self, context: Context, span: Span, distance: float) -> None:
        """Add the names of an earlier stretch. The last of a kind that the sentence lacks is the nearest."""
        for kind, mentions in _by_kind(self._within(*span)).items():
            if not context.about.get(kind):
                context.name(mentions[-1], distance)
                rest = max(distance + 0.1, OTHER)
            else:
                rest = max(distance, EARLIER) if min(context.about[kind].values()) > FIRM else RIVAL + 0.1
            for mention in mentions:
                context.name(mention, rest)


def _content(text: str) -> frozenset[str]:
    words = WORD.findall(
        re.sub(r"\\(?:begin|end)\{\w+\}|\bper \w+|^\s*\{.*\}\s*\\(?:toprule|hline)", "", text).lower()
    )
    return frozenset(stem(word) for word in words if word not in FILLERS)


def _by_kind(mentions: Sequence[Mention]) -> dict[str, list[Mention]]:
    found = defaultdict(list)
    for mention in mentions:
        found[mention.kind].append(mention)
    return found
