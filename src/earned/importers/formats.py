"""The reply formats, and how a file shows which one it has. A new format is a module and an entry here."""

from itertools import islice
from pathlib import Path
from typing import Any

from earned.errors import UserError
from earned.importers import (
    anthropic_batch,
    columns,
    every_eval_ever,
    inspect_ai,
    jsonl,
    kaggle_run,
    lm_eval,
    openai_batch,
    parquet,
    tables,
)
from earned.importers.source import Options, ReplyFormat, Source
from earned.io.decoding import head_text
from earned.ledger.display import listing

REPLY_FORMATS: tuple[ReplyFormat, ...] = (
    kaggle_run,
    inspect_ai,
    lm_eval,
    every_eval_ever,
    openai_batch,
    anthropic_batch,
    jsonl,
    parquet,
    tables,
)
"""In the order in which they are tried: the most particular first."""
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


def reply_format(source: Source, first: dict[str, Any], options: Options) -> ReplyFormat | None:
    return next((each for each in REPLY_FORMATS if each.recognises(source, first, options)), None)


def companion(path: Path) -> str:
    """Why a file that a harness writes beside its replies is passed over. Empty for any other file."""
    return kaggle_run.accompanies(path) or lm_eval.accompanies(path)


def lacks_model(source: Source, first: dict[str, Any], options: Options) -> bool:
    """Whether a table or JSON file holds scores with no model and no reply, as one beside traces does."""
    header = None if first else tables.results_header(source, options)
    names = header.names if header else list(first)
    if not columns.holds_replies(names, options) or reply_format(source, first, options) not in (
        jsonl,
        tables,
    ):
        return False
    return {*columns.plan(names, options).fields, *options.given}.isdisjoint(("model", "reply"))


def unknown_format(source: Source, options: Options) -> UserError:
    """The error for a file that the user named and that nothing reads, with the likeliest mend."""
    splits = (header.names for header in islice(tables.possible_headers(source.path), 4))
    headers = (
        list(first_object(source.path)) or parquet.headers(source.path) or max(splits, key=len, default=[])
    )
    if not headers:
        mend = "`earned import --help` lists the formats."
        problem = "is in no format that can be imported" if source.path.stat().st_size else "is empty"
        return UserError(problem, file=source.shown, mend=mend)
    columns.require_named(headers, options, source.path)
    problem = (
        f"is in no format that can be imported; it has {listing([repr(each[:30]) for each in headers], 12)}"
    )
    mend = (
        "If it holds results, name the column of its items with --column case_id=NAME, "
        "or number them with --column 'case_id=#'. For rows under a key, add --rows KEY."
    )
    return UserError(problem, file=source.shown, mend=mend)


def first_object(path: Path) -> dict[str, Any]:
    """The first JSON object of a file, or an empty one. Broken JSON is an error in a file named as JSON."""
    is_named_json = path.suffix.lower() in _JSON_SUFFIXES
    if not (is_named_json or head_text(path).startswith(("{", "["))):
        return {}
    try:
        value = jsonl.first_value(path)
    except UserError:
        if is_named_json:
            raise
        return {}
    return value if isinstance(value, dict) else {}
