"""The files with which `paper/` compiles as it is, on Overleaf or in any TeX editor."""

import re
from collections.abc import Mapping
from pathlib import Path

from earned.io.files import write_file
from earned.ledger.numbers import Number, load_ledger
from earned.publish import outputs
from earned.publish.latex import Writer, define, without_dead_links
from earned.publish.links import evidence_url
from earned.publish.manuscript import JOINT, Answer, Claim, End, Figure, PlacedTable, Value
from earned.publish.settling import Settled, settle
from earned.study import layout
from earned.study.config import load_config

MOST_SPARE_KEYS = 10_000
"""Up to this size the whole ledger is defined, so that a co-author can print any number."""


def write_overleaf(root: Path) -> list[Path]:
    """Put the package, the numbers, the tables and the figures beside the paper's own files.

    Returns:
        The files written, relative to the study.
    """
    ledger, base_url = load_ledger(root), load_config(root).publishing.base_url
    files = overleaf_files(root, settle(root, ledger, base_url), ledger, base_url)
    for path in layout.files_under(root, layout.PAPER / outputs.COPIED_IMAGES):
        if path not in files:
            (root / path).unlink()
    for path, content in files.items():
        write_file(root / path, content)
    return sorted(files)


def overleaf_files(
    root: Path, paper: Settled, ledger: Mapping[str, Number], base_url: str
) -> dict[Path, bytes]:
    """The content of those files, by their paths in the study."""
    writer = Writer(root, paper.manuscript, paper.page, outputs.COPIED_IMAGES)
    results = {call: _result(answer, writer) for call, answer in paper.manuscript.answers.items()}
    short = paper.manuscript.short_names.items()
    for key in ledger if len(ledger) <= MOST_SPARE_KEYS else ():
        names = [name + key.removeprefix(full) for name, full in short if f"{key}/".startswith(f"{full}/")]
        for name in (key, *names):
            if f"val[]{name}" not in results and re.fullmatch(r"[\w./-]+", name, re.ASCII):
                results[f"val[]{name}"] = writer.linked(Value(key, ledger[key].text), ledger[key].note)
    definitions = [define(call, result) for call, result in results.items()]
    texts = (
        content.decode(errors="ignore")
        for name, content in paper.sources.files.items()
        if name.endswith((".tex", ".bib")) and name != outputs.DEFINITIONS
    )
    files = without_dead_links(writer.package(evidence_url(base_url), definitions, "".join(texts)))
    return {layout.PAPER / name: content for name, content in (files | writer.images).items()}


def _result(answer: Answer, writer: Writer) -> str:
    """TeX that stands for a command's name, options and first argument, and takes its other arguments."""
    match answer:
        case bool():
            return r"\earnedyes" if answer else r"\earnedno"
        case (Claim() as claim,):
            return rf"\earnedaround{{{writer.show(claim)}}}{{{writer.show(End(claim))}}}".replace(JOINT, "")
        case (Figure() | PlacedTable() as placed,):
            before, after = writer.around(placed)
            return rf"\earnedcaptioned{{{before}}}{{{after}}}"
    return "".join(writer.linked(slot) if isinstance(slot, Value) else writer.show(slot) for slot in answer)
