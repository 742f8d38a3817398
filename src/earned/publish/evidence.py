"""The evidence page: each printed number, how it was computed, and the raw rows behind it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from markupsafe import Markup

from earned.io.files import write_file
from earned.ledger.families import family_key, list_families
from earned.ledger.numbers import Number, load_ledger
from earned.ledger.places import Place, find_function, find_rules
from earned.ledger.provenance import rebuild_command
from earned.ledger.rows import filters_behind
from earned.ledger.staleness import digests, recorded_inputs
from earned.ledger.uses import USES
from earned.publish import outputs
from earned.publish.evidence_parts import read_parts
from earned.publish.pages import policy_hash, render_page, template
from earned.publish.uses import Uses, read_uses, write_uses

MOST_INLINE_BYTES = 8_000_000
"""Up to this size the rows are in the page too, which then needs no other file."""
MOST_PARENTS = 24
_SCRIPTS = ("elements", "tables", "cards", "rows", "numbers")


def write_evidence(root: Path, parts: Sequence[Path], *, has_rows: bool = False) -> None:
    """Write the page and `uses.json`.

    Args:
        root: The study's folder.
        parts: Each manuscript's record of the numbers that it prints and the claims that it makes.
        has_rows: Whether `write_tables` has written the folder of rows for this ledger. If not, it is called.
    """
    if not has_rows:
        from earned.publish.evidence_tables import write_tables  # it loads the readers of raw rows

        write_tables(root)
    uses = read_uses(root / part for part in parts)
    index = msgspec.json.decode((root / outputs.EVIDENCE_INDEX).read_bytes())
    inline = read_parts(root / outputs.EVIDENCE_ROWS) if index["bytes"] <= MOST_INLINE_BYTES else ()
    documents = (("Paper", outputs.PAPER_USES, outputs.PDF), ("Post", outputs.POST_USES, outputs.POST_HTML))
    script = template(*(f"evidence/{name}.js" for name in _SCRIPTS))
    page = render_page(
        "evidence.html",
        data=_in_script(msgspec.json.encode(evidence_data(root, uses) | index).decode()),
        parts=[(name, _in_script(text)) for name, text in inline],
        links=[
            (name, path.name) for name, part, path in documents if part in parts and (root / path).is_file()
        ],
        script=script,
        script_hash=policy_hash(script),
        style=template("base.css", "evidence.css"),
    )
    write_file(root / outputs.EVIDENCE, page)
    write_uses(root / USES, uses)


def _in_script(json: str) -> Markup:
    """In a script element, only `<` can end the text or change how it is read."""
    return Markup(json.replace("<", "\\u003c"))


def evidence_data(root: Path, uses: Uses) -> dict[str, Any]:
    """Return what the page says of the printed numbers.

    A number has the filters of its rows, which the page applies itself. Whatever several numbers share is
    stored once, and named by its position.
    """
    ledger = load_ledger(root)
    numbers = {use.key: ledger[use.key] for use in uses.numbers}
    sentences: dict[tuple[str, int, str], int] = {}
    printed: defaultdict[str, dict[int, None]] = defaultdict(dict)
    for use in uses.numbers:
        printed[use.key][sentences.setdefault((use.file, use.line, use.sentence), len(sentences))] = None
    claimed = defaultdict(list)
    for position, claim in enumerate(uses.claims):
        for key in claim.keys:
            claimed[key].append(position)
    family_of = {key: family for key in numbers if (family := family_key(key, ledger))}
    filters: dict[bytes, int] = {}
    code: dict[tuple[str, str], int] = {}
    entries = [
        {
            "key": key,
            "printed": list(printed[key]),
            "claims": claimed[key],
            "family": family_of.get(key),
            "filters": filters.setdefault(msgspec.json.encode(filters_behind(key, ledger)), len(filters)),
            "code": code.setdefault((number.rule, number.function), len(code)),
        }
        | _facts(number, ledger)
        for key, number in numbers.items()
    ]
    rules, function_at = find_rules(root), partial(find_function, root)
    return {
        "numbers": entries,
        "filters": list(map(msgspec.Raw, filters)),
        "code": [
            (
                _located(rule, rules.get(rule)),
                _located(function, function_at(function, rule)),
                rebuild_command(rule),
            )
            for rule, function in code
        ],
        "families": list_families(ledger, set(family_of.values())),
        "sentences": list(sentences),
        "claims": [
            (each.file, each.line, each.sentence, each.condition, each.faults) for each in uses.claims
        ],
        "inputs": list(digests(recorded_inputs(root)).items()),
    }


def _facts(number: Number, ledger: Mapping[str, Number]) -> dict[str, Any]:
    parents = [key for key in number.parents if key in ledger]
    optional = {
        "formula": number.formula,
        "note": number.note,
        "undefined": number.undefined,
        "table": number.table,
        "settings": number.settings,
        "parents": [(key, ledger[key].text) for key in parents[:MOST_PARENTS]],
        "parents_total": len(parents),
    }
    facts = {"value": number.value, "text": number.text, "definition": number.definition}
    return facts | {name: fact for name, fact in optional.items() if fact}


def _located(name: str, at: Place | None) -> str:
    return f"{name} ({at.file}:{at.line})" if at else name
