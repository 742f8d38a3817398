"""The lenient reading as a whole: from a reply's final answer to its label."""

from collections.abc import Callable, Mapping

import polars as pl

from earned.replies.reading.lenient import LONGEST_MATCH, STATEMENT, apply_rules, own_words
from earned.replies.reading.quotations import disowns, quotes_object
from earned.replies.reading.strict import read_json
from earned.scoring.extractors import boxed
from earned.study.patterns import straighten
from earned.study.rules import Rules

BUILT_IN = "built_in"
"""`read_by` for a label that needed no rule, but that the strict reading does not give."""


def read_verdicts(
    answers: pl.DataFrame,
    labels: Mapping[str, str],
    field: str,
    rules: Rules,
    given: Callable[[str], tuple[str, ...]],
) -> pl.DataFrame:
    """Read the final answers that are not simply a well-formed reply.

    Args:
        answers: Each row's `case_id`, its `reply` less the reasoning, and that text's strict `label`.
        labels: Each label by its lower case.
        field: The JSON field that holds the label.
        rules: The study's rules.
        given: For a case id, the text that a reply might copy from its prompt.

    Returns:
        `index`, `label`, `read_by` and `matched` for each row whose label is missing, contradicted or
        only quoted.
    """

    def by_rules(rows: pl.DataFrame, texts: pl.Series) -> pl.DataFrame:
        own = map(own_words, texts.to_list(), map(given, rows["case_id"].to_list()))
        return rows.select("index").hstack(apply_rules(pl.Series(own, dtype=pl.String), rules))

    answers = answers.with_row_index()
    unread = answers.filter(pl.col("label").is_null(), pl.col("reply").is_not_null())
    built_in = _read_built_in(unread, {**rules.labels_by_word, **labels}, field)
    unread = unread.filter(~pl.col("index").is_in(built_in["index"].implode()))
    # An object among prose may be a quotation, so the prose is read too, in the same pass of the rules.
    framed = _objects_in_prose(answers, field)
    read = by_rules(
        pl.concat([unread, framed.select(unread.columns)]), unread["reply"].append(framed["prose"])
    )
    found = pl.concat([built_in, _unless_disowned(read.head(unread.height), unread["reply"], rules)])

    prose = read.tail(framed.height).with_columns(framed["inline"], framed["reply"], strict=framed["label"])
    prose = prose.join(found.select("index", found="label"), on="index", how="left")
    prose = prose.with_columns(stated=pl.coalesce("strict", "found")).drop_nulls("stated")
    is_quoted = pl.Series(map(quotes_object, prose["reply"], prose["stated"]), dtype=pl.Boolean)
    is_explicit = pl.col("inline") | pl.col("matched").str.contains(STATEMENT)
    contradicted = prose.filter(
        pl.col("label").ne_missing(pl.col("stated")),
        is_quoted | (pl.col("label").is_not_null() & is_explicit),
    )
    unreadable = contradicted.select(found.columns).with_columns(label=pl.lit(None, pl.String))
    return pl.concat([found, unreadable]).unique("index", keep="last").sort("index")


def _unless_disowned(read: pl.DataFrame, replies: pl.Series, rules: Rules) -> pl.DataFrame:
    """The rules' results, with no label where a reply disowns the verdict's word that one of them read."""
    by_word = {rule.name for rule in rules.rules if rule.label is None}
    rows = zip(replies.to_list(), read["read_by"].to_list(), read["matched"].to_list(), strict=True)
    at = [at for at, (reply, rule, matched) in enumerate(rows) if rule in by_word and disowns(reply, matched)]
    return read.with_columns(read["label"].clone().scatter(at, None))


def _read_built_in(rows: pl.DataFrame, labels: Mapping[str, str], field: str) -> pl.DataFrame:
    r"""The rows whose last `\boxed{...}` holds a label, or that are JSON but for their typographic quotes."""
    rows = rows.filter(pl.col("reply").str.contains(r"\\boxed|\\fbox|\{\s*\u201c"))
    held = boxed(rows["reply"]).str.head(LONGEST_MATCH) if rows.height else rows["reply"]
    words = held.str.replace_all(r"\\[a-z]+\{|[{}$\\\"'.]", "").str.strip_chars().str.to_lowercase()
    found = [
        labels.get(word) or (read_json(straighten(reply), labels, field) or (None,))[0]
        for word, reply in zip(words, rows["reply"], strict=True)
    ]
    label = pl.Series(found, dtype=pl.String)
    return (
        rows.select("index")
        .with_columns(label=label, read_by=pl.lit(BUILT_IN), matched=held)
        .drop_nulls("label")
    )


def _objects_in_prose(rows: pl.DataFrame, field: str) -> pl.DataFrame:
    """The rows with JSON objects or a box among other text, with the `prose` that may hold another verdict.

    That is what follows the objects. `inline` says whether the first stands inside a sentence, and then the
    prose also has what precedes it, if that names the field.
    """
    reply, name = pl.col("reply"), f"(?i){pl.escape_regex(field)}"
    is_fenced = reply.str.starts_with("```json\n{") & reply.str.ends_with("}\n```")
    rows = rows.filter(~(is_fenced | (reply.str.starts_with("{") & reply.str.ends_with("}"))))
    opened, closed = (reply.str.count_matches(brace, literal=True) for brace in "{}")
    rows = rows.filter(opened > 0).filter((opened == closed) | pl.col("label").is_not_null())
    rows = rows.filter(reply.str.contains(rf"\{{[^}}]*{name}|\\boxed"))
    before, after = reply.str.extract(r"\A[^{]*", 0), reply.str.extract(r"[^}]*\z", 0)
    inline = before.str.contains(r"\w[^\n`]*`?\z") & ~before.str.contains(r"```\w*\s*\z")
    kept = pl.when(inline & before.str.contains(name)).then(before).otherwise(pl.lit(""))
    return rows.with_columns(prose=kept + "\n" + after, inline=inline)
