"""How many typed numbers `earned adopt` binds, how many wrongly, and how many planted slips it finds.

    python benchmarks/adopt_accuracy.py STUDIES [--verbose] [--only PATTERN] [--seed N]

STUDIES holds the five studies of examples/, built, and the synthetic study `quiz` is made there. The bundled
study must be built too. Each manuscript is read against its ledger and written out with every `\\val` typed
in, so the right key of each number is known. Claims lose their conditions, which would give the keys away.
Nothing was tuned on the drafts in drafts/unseen/.
"""

import argparse
import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from earned.adopt.draft import read_draft
from earned.adopt.matching import check_draft
from earned.adopt.rewriting import replacement
from earned.adopt.run import study_meanings
from earned.ledger.numbers import load_ledger
from earned.publish.expand import read_manuscript
from earned.publish.formats import is_numeric
from earned.publish.manuscript import JOINT, SLOT, Code, End, Figure, PlacedTable, Reason, Value, Words
from earned.publish.syntax import LATEX

REPOSITORY = Path(__file__).resolve().parents[1]
DRAFTS = REPOSITORY / "benchmarks/drafts"
EXAMPLES = sorted(path.name for path in (REPOSITORY / "examples").iterdir() if path.is_dir())
ROUNDS = 6
"""Each plants a slip in every sixth number that can take one, so that every such number gets one in turn."""


@dataclass(frozen=True)
class Typed:
    start: int
    text: str
    key: str


def type_in(root, file, ledger):
    """A manuscript with its numbers typed, and where each stands."""
    manuscript = read_manuscript(root, file, ledger)
    is_latex = manuscript.dialect is LATEX
    text, typed = "", []
    for piece in re.split(f"({SLOT.pattern})", "".join(line for _, line in manuscript.lines())):
        slot = manuscript.slot(piece) if SLOT.fullmatch(piece) else None
        if isinstance(slot, Value | Words | Reason):
            piece = re.sub("[%_{}]", r"\\\g<0>", slot.text).replace("\u2212", "-") if is_latex else slot.text
            if isinstance(slot, Value) and is_numeric(ledger[slot.key]):
                typed.append(Typed(len(text), piece, slot.key))
        elif isinstance(slot.of if isinstance(slot, End) else slot, Figure | PlacedTable):
            piece = "\n\n"
        elif slot:
            piece = slot.text if isinstance(slot, Code) else ""
        text += piece.replace(JOINT, "")
    return text, typed


def is_same(found, key, ledger):
    """The key itself, the one that it copies, or one with the same value from the same rows."""
    one, other = ledger[found], ledger[key]
    if found == key or (key.startswith("lead/") and found in other.parents and one.value == other.value):
        return True
    if key.startswith("lead/") and other.parents and ledger[other.parents[0]].value == other.value:
        return is_same(found, other.parents[0], ledger)
    if {found, key} == {(rate := key.removeprefix("done_")), f"done_{rate}"}:  # by reply, and by scenario
        return one.text == other.text
    # With one model, a mean over the models is that model's. A family of one task is that task. Pass@1 is
    # the mean, and a group has its items whichever result counts them.
    only = ledger["models/total"].value == 1 and ledger["models/names"].text
    twins = {found, key}
    for words, same in (
        (r"^pass_a\w+/1/", "mean/"),
        (r"^(?:.*?(/by/.*)|.*)/items$|^scenarios/total$", r"items\1"),
        (r"/by/\w+/", "/by/"),
        (re.escape(f"/{only}"), ""),
    ):
        twins = {re.sub(words, same, each) for each in twins}
    return one.value == other.value and (
        len(twins) == 1 or (one.rows is not None and one.rows == other.rows and one.text == other.text)
    )


def slip(text, chance):
    """The text with one digit changed, or two swapped, and its length kept. None for a single digit."""
    places = [found.start() for found in re.finditer(r"\d", text)]
    places = places[next((at for at, place in enumerate(places) if text[place] != "0"), len(places)) :]
    if len(places) < 2:
        return None
    characters, (first, second) = list(text), places[-2:]
    if chance.random() < 0.3 and text[first] != text[second] and text[second] != "0":
        characters[first], characters[second] = text[second], text[first]
    else:
        place = chance.choice(places[1:])
        characters[place] = str((int(text[place]) + chance.randint(2, 8)) % 10)
    return "".join(characters)


def judged(text, typed, suffix, meanings):
    """Each finding with the number that was typed there, if any."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, f"draft{suffix}")).write_text(text, encoding="utf-8")
        draft = read_draft(path)
    by_place = {place: each for each in typed for place in range(each.start, each.start + len(each.text))}
    return draft, [
        (finding, by_place.get(finding.figure.span.start)) for finding in check_draft(draft, meanings)
    ]


def measure(root, file, ledger, meanings, options):
    text, typed = type_in(root, file, ledger)
    counts, chance = Counter(numbers=len(typed)), random.Random(options.seed)

    def count(what, finding, gold, shown=text):
        counts[what] += 1
        if options.verbose and what not in ("bound", "found", "other"):
            start, stop = finding.figure.span
            around = " ".join(
                f"{shown[max(0, start - 50) : start]}<<{shown[start:stop]}>>{shown[stop : stop + 30]}".split()
            )
            said = finding.fit.meaning.key if finding.fit else " ".join(finding.candidates[:2])
            print(f"  {what} {finding.status} [{gold and gold.key}] {said}\n      {around}")

    draft, findings = judged(text, typed, file.suffix, meanings)
    for finding, gold in findings:
        if finding.status == "differs":
            count("false alarms", finding, gold)
        elif finding.status != "matched":
            count("unbound" if gold else "other", finding, gold)
        elif gold and is_same(finding.fit.meaning.key, gold.key, ledger):
            count("bound" if replacement(draft, finding, ledger) else "unwritten", finding, gold)
        else:  # the drafts type the level of an interval as most authors do
            is_level = (
                not gold
                and finding.fit.meaning.key == "settings/confidence"
                and finding.figure.role == "level"
            )
            count("other" if is_level else "wrong", finding, gold)
    results = [
        each
        for each in typed
        if not each.key.startswith("settings/") and text[each.start - 2 : each.start].strip() != "<"
    ]
    for turn in range(0 if options.no_slips else ROUNDS):
        changed = {each: new for each in results[turn::ROUNDS] if (new := slip(each.text, chance))}
        characters = list(text)
        for each, new in changed.items():
            characters[each.start : each.start + len(new)] = new
        counts["slips"] += len(changed)
        for finding, gold in judged("".join(characters), typed, file.suffix, meanings)[1]:
            if gold in changed:
                what = {"differs": "found", "matched": "slips bound"}.get(finding.status, "missed")
                count(what, finding, gold, "".join(characters))
    return counts


def manuscripts(studies):
    """Each manuscript's set, study and file."""
    roots = {"bundled": REPOSITORY} | {name: studies / name for name in (*EXAMPLES, "quiz")}
    for name, root in roots.items():
        for file in ("paper/paper.tex", "paper/post.md") if name != "quiz" else ():
            yield "bundled" if root is REPOSITORY else "examples", root, root / file
        for group, folder in (("drafts", DRAFTS), ("unseen drafts", DRAFTS / "unseen")):
            yield from ((group, root, draft) for draft in sorted(folder.glob(f"{name}.*")))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", type=Path)
    parser.add_argument("--verbose", action="store_true", help="list each number that is not bound")
    parser.add_argument("--only", default="", help="a pattern that the set's name or the file's must hold")
    parser.add_argument("--no-slips", action="store_true")
    parser.add_argument("--seed", type=int, default=0, help="for the slips")
    options = parser.parse_args()
    if not (options.studies / "quiz").is_dir():
        sys.path.append(str(REPOSITORY / "tests"))
        from synthetic_quiz import build_quiz

        build_quiz(options.studies.resolve() / "quiz")
    totals, known = {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "paper").mkdir()
        for group, study, file in manuscripts(options.studies):
            if re.search(options.only, f"{group} {file}"):
                if study not in known:
                    ledger = load_ledger(study)
                    known[study] = ledger, study_meanings(study, ledger)
                root = study
                if file.is_relative_to(DRAFTS):
                    root, file = Path(scratch), Path(shutil.copy(file, Path(scratch, "paper")))
                counts = measure(root, file.relative_to(root), *known[study], options)
                totals.setdefault(group, Counter()).update(counts)
    columns = ["numbers", "bound", "wrong", "false alarms", "slips", "found", "slips bound"]
    print(f"| Manuscripts | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 1)}")
    for group, counts in totals.items():
        print(f"| {group} | {' | '.join(str(counts[column]) for column in columns)} |")


if __name__ == "__main__":
    main()
