"""What the words around a figure, or its row and column, say that it is about."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import permutations

from earned.adopt.cues import caption_cues, prose_cues, quantity, title_cues
from earned.adopt.draft import BOUND, Draft, overwritten
from earned.adopt.figures import Typed
from earned.adopt.meanings import DESIGN
from earned.adopt.mentions import Mention, abbreviated
from earned.adopt.sentence import CARRIED, EARLIER, FIRM, OTHER, RIVAL, Sentence
from earned.adopt.tables import Labels, find_cells
from earned.adopt.words import NEUTRAL, WORD, stem
from earned.publish.names import Named
from earned.publish.prose import sentence_bounds
from earned.publish.syntax import Span

_PARAGRAPH = re.compile(r"\n[ \t]*\n|\\paragraph\b|\\(?:begin|end)\{(?:abstract|table\*?)\}")
_HEADING = re.compile(r"\\(?:sub)*section\*?\{[^\n]*|^#+ .*", re.MULTILINE)
_PRONOUN = re.compile(r"\s*(?:\w+(?: \w+){0,3}, )?(?:[Ii]ts?|[Tt]his model)\b(?! is \d)")
_LEADS = re.compile(r"\\(?:\w*color|c\w+)\S*?\}|\\multi\w+\{\d+\}\{[^{}]*\}|\\[A-Za-z]+")
_PHRASE_END = re.compile(rf"[,;:.()]|\s\d|{BOUND}|\b(?:and|to|in|on|with|for|that|than|but)\b")
_CLAUSE_END = re.compile(r"[,;:()\[\]]|\.(?!\d)|\b(?:and|but|while|whereas|yet|although|though|which|so)\b")
_CONDITION = re.compile(r"(?:\\\w+\{.*?\})?\W*(?:On|With|Under|Using|After|When|If)\b[^,\0]*[,\0]")
_OUTSIDER = re.compile(
    r"[A-Z]\w+[ ~-]\d+[BM]\b|(?i:\b(?:gpt|claude|gemini|gemma|llama|qwen|mistral|deepseek|humans?\b|people"
    r"|experts?\b|guess))"
)
_NAME = "\0"  # stands for a name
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
    clause: Sequence[str] = ()
    """The stems of its own clause, with an empty one for each name."""
    condition: set[str] = field(default_factory=set)
    """Those of a phrase that opens its sentence and names nothing, as in "On the training set,"."""
    column: Span | None = None
    cues: set[str] = field(default_factory=set)
    """Those of `earned.adopt.cues`, `table`, and `list` for one of three or more in a row."""
    unit: Span = Span(0, 0)  # noqa: RUF009, a tuple cannot change
    """Its sentence or its row."""
    lead_in: Span = Span(0, 0)  # noqa: RUF009
    """The prose just before its sentence."""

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
        self.named = tuple(named)
        self.text, self.mentions = re.sub(r"(?<!\\)\\[,;! ]", "  ", draft.names), mentions
        self.nameless = overwritten(self.text, ((each.span, _NAME) for each in mentions))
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
        lead = _LEADS.sub("", self.nameless[cell.start : start])
        return not (_NAME in lead or WORD.search(lead) or re.match(r"-[a-z]", self.text[stop : stop + 2]))

    def context(self, figure: Typed) -> Context:
        at = bisect_right(self.cells, figure.span.start, key=lambda labels: labels.cell.start) - 1
        if any(each.head.start <= figure.span.start < each.head.stop for each in self.cells[at + 1 : at + 2]):
            is_title = self.text[: figure.span.start].rstrip(" $")[-1:] in "&|{"
            return Context(cues={"setting"}) if is_title else self._in_prose(figure)
        if at >= 0 and figure.span.start < self.cells[at].cell.stop:
            return self._in_table(self.cells[at])
        return self._in_prose(figure)

    def _within(self, start: int, stop: int) -> Sequence[Mention]:
        first, last = (bisect_left(self.mentions, ((at, 0),)) for at in (start, stop))
        return self.mentions[first:last]

    def _joined(self, spans: Iterable[Span]) -> str:
        return " ".join(self.text[slice(*span)] for span in spans)

    def _in_table(self, labels: Labels) -> Context:
        models = [span for span in labels.names if "model" in _by_kind(self._within(*span))]
        titles = self._joined([*labels.titles, *(span for span in labels.names if span not in models)])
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
        # A model's name may be split, as when a row is "6B" and a column "Fine-tuned".
        pieces = [_LEADS.sub("", self.text[slice(*span)]) for span in (*labels.names[:3], *labels.titles[:1])]
        pairs = permutations(filter(str.strip, pieces), 2)
        spelled = (abbreviated(" ".join(pair), self.named) for pair in pairs)
        model = next((each for found in spelled for each in found if each.kind == "model"), None)
        if model:
            context.about["model"] = {model.part: FIRM}
        for line, spans in ((context.column, labels.titles), (labels.row, labels.names)):
            if not (model or title_cues(self._joined(spans)) or any(self._within(*span) for span in spans)):
                context.subjects[line] = _content(self._joined(spans))
        if models and not model:  # "Atlas + voting" need not be Atlas
            context.subjects[labels.row] = _content(_LEADS.sub("", self.nameless[slice(*models[0])]))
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
        earlier = bisect_right(self.cells, start, key=lambda labels: labels.cell.start)
        lead_in = Span(max(start - 400, self.cells[earlier - 1].row.stop if earlier else 0), start)
        context = Context(unit=unit, lead_in=lead_in, here={mention.part for mention in own})
        first, last = (bisect_left(self.estimates, (end, 0)) for end in reach)
        sentence = Sentence(text, unit, self.estimates[first:last])
        for mentions in _by_kind(own).values():
            for mention, distance in zip(mentions, sentence.distances(span, mentions), strict=True):
                context.name(mention, distance)
        self._carry(context, Span(previous, start), CARRIED)
        self._carry(context, Span(paragraph, previous), CARRIED, (*DESIGN, "variant"))
        self._carry(context, heading, CARRIED)
        self._carry(context, Span(max(heading.stop, paragraph - 3000), paragraph), EARLIER)

        context.say(text[slice(*heading)], 0.3)
        context.say(text[paragraph:start], 0.35)
        context.say(text[previous:start], 0.45)
        self._read_words(context, figure)
        context.cues |= {"list"} if len(sentence.run(span)) > 2 else set()
        return context

    def _read_words(self, context: Context, figure: Typed) -> None:
        """Add what the figure's own sentence says, besides names."""
        start, stop = figure.span
        before = self.text[max(context.unit.start, start - _REACH) : start]
        after = self.text[stop : min(context.unit.stop, stop + _REACH)]
        if figure.role == "p":  # what is said of the next p-value is not said of this one
            after = re.split(r";|\bp\W*[=<]|\bor\b", after)[0]
        for words in (WORD.findall(before)[::-1], WORD.findall(after)):
            for steps, word in enumerate(words):
                context.say(word, max(0.55, 1 - 0.04 * steps))
        context.cues = prose_cues(figure, before, after)
        is_ours = _by_kind(self._within(context.unit.start, start))["model"]
        if _OUTSIDER.search(before) and not (is_ours or FIRM in context.about.get("model", {}).values()):
            context.cues.add("cited")
        noun = "n" if re.search(r"\b[nN]\W*=\W*\Z", before[-10:]) else _PHRASE_END.split(after)[0]
        context.counts = frozenset(map(stem, WORD.findall(noun)[:4]))

        before, after = self.nameless[start - len(before) : start], self.nameless[stop : stop + len(after)]
        clause = f"{_CLAUSE_END.split(before)[-1]} {_CLAUSE_END.split(after)[0]}"
        context.clause = [*_content(clause), *[""] * clause.count(_NAME)]
        if condition := _CONDITION.match(before):
            context.condition = {
                *_content(re.sub(r"\b[A-Z]\w*", "", condition[0])),
                *re.findall(r" \d", condition[0]),
            }
        following = _PHRASE_END.split(after)[0]
        if (not (figure.unit or figure.places) or re.match(r"\W*of\b", following)) and _NAME not in following:
            context.subjects[context.unit] = _content(following)
        if (noun := quantity(before, after)) and "difference" not in context.cues:
            context.subjects[figure.span] = frozenset(map(stem, re.findall(r"\w+", noun)))

    def _carry(self, context: Context, span: Span, distance: float, kinds: Sequence[str] = ()) -> None:
        """Add the names of an earlier stretch. The last of a kind that the sentence lacks is the nearest."""
        for kind, mentions in _by_kind(self._within(*span)).items():
            if not context.about.get(kind):
                context.name(mentions[-1], EARLIER if kinds and kind not in kinds else distance)
                rest = max(distance + 0.1, OTHER)
            else:
                rest = max(distance, EARLIER) if min(context.about[kind].values()) > FIRM else RIVAL + 0.1
            for mention in mentions:
                context.name(mention, rest)


def _content(text: str) -> frozenset[str]:
    text = re.sub(r"\\(?:begin|end)\{\w+\}|\bper \w+|^\s*\{.*\}\s*\\(?:toprule|hline)", "", text).lower()
    return frozenset(stem(word) for word in WORD.findall(text) if word not in NEUTRAL)


def _by_kind(mentions: Sequence[Mention]) -> dict[str, list[Mention]]:
    found = defaultdict(list)
    for mention in mentions:
        found[mention.kind].append(mention)
    return found
