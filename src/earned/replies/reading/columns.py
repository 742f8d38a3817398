"""The strict reading and the matching of citations, for many replies at once.

`strict.read_json` and `Log.check` define the results. The usual reply and the usual citation take a shorter
way to them here, and any other is handed to `read_json` or `Log.matching`.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import msgspec
import polars as pl

from earned.replies.reading.citations import MIN_FRAGMENT, Log, _tidy
from earned.replies.reading.strict import read_json

_REPLIES_AT_ONCE = 500
"""Few enough to stay in the processor's cache until they are columns."""
_FENCE = "`json \t\r\n"
"""Around an object, `read_json` takes these characters for a fence or passes over them."""
_PLAIN_CITATION = r"^[!-~&&[^\"'`]][!-~]*( [!-~]+)*$"
"""Words of ASCII with one space between them and no quote in front, which tidying leaves as they are."""


class _Claim(msgspec.Struct, gc=False, forbid_unknown_fields=True):
    claim: str | None = None
    evidence_line: str | None = None


def read_answers(replies: pl.Series, labels: Mapping[str, str], field: str) -> tuple[pl.DataFrame, pl.Series]:
    """Each reply's `label` and its number of `claims`; and what each of those claims cites, in order.

    A reply that is missing or not well formed has no label and no claims.
    """
    starts = range(0, max(len(replies), 1), _REPLIES_AT_ONCE)
    parts = (_read(replies.slice(start, _REPLIES_AT_ONCE).to_list(), labels, field) for start in starts)
    found, sizes, citations = (pl.concat(column, rechunk=True) for column in zip(*parts, strict=True))
    return pl.DataFrame({"label": found, "claims": sizes}), citations


def _read(replies: Iterable[str | None], labels: Mapping[str, str], field: str) -> tuple[pl.Series, ...]:
    decode = _decoder(field).decode
    found: list[str | None] = []
    sizes: list[int] = []
    every_claim: list[_Claim] = []
    for reply in replies:
        try:
            answer = decode(reply.strip(_FENCE)) if reply and "</think>" not in reply else None
        except msgspec.DecodeError:
            answer = None
        if answer and (label := labels.get(answer.status.strip().lower())):
            claims = answer.claims
        else:
            label, others = (reply and read_json(reply, labels, field)) or (None, [])
            claims = [*map(_as_claim, others)]
        found.append(label)
        sizes.append(len(claims))
        every_claim += claims
    citations = [claim.evidence_line for claim in every_claim]
    return (
        pl.Series(found, dtype=pl.String),
        pl.Series(sizes, dtype=pl.UInt32),
        pl.Series(citations, dtype=pl.String),
    )


@cache
def _decoder(field: str) -> msgspec.json.Decoder[Any]:
    """Takes the form that the preset's prompt asks for. A field that it skipped would go unchecked."""
    fields: list[Any] = [("status", str, msgspec.field(name=field)), ("claims", list[_Claim], [])]
    try:
        return msgspec.json.Decoder(msgspec.defstruct("Answer", fields, gc=False, forbid_unknown_fields=True))
    except ValueError:  # msgspec allows no field of that name, so this takes no answer
        return msgspec.json.Decoder(None)


def _as_claim(claim: object) -> _Claim:
    citation = claim.get("evidence_line") if isinstance(claim, dict) else None
    return _Claim(evidence_line=citation if isinstance(citation, str) else None)


class Logs:
    """The logs of a study by case id, ready to be matched."""

    def __init__(self, logs: Mapping[str, list[str]]) -> None:
        self.by_case = {case_id: Log(lines) for case_id, lines in logs.items()}
        rows = [(case, n, _tidy(text)) for case, lines in logs.items() for n, text in enumerate(lines, 1)]
        schema = pl.Schema({"case_id": pl.String, "line": pl.UInt32, "text": pl.String})
        self._lines = pl.DataFrame(rows, schema, orient="row")

    def check(self, case_ids: pl.Series, claims: pl.Series, citations: pl.Series) -> pl.DataFrame:
        """The fields of `Citations` for each reply, from its case and the results of `read_answers`."""
        replies = pl.DataFrame({"claims": claims}).with_row_index("reply")
        owners = replies.filter(claims > 0).select(pl.col("reply").repeat_by("claims").explode()).to_series()
        cited = pl.DataFrame({"reply": owners, "case_id": case_ids[owners], "citation": citations})
        # Most citations are repeated, so only the first of each in its case is matched.
        cited = cited.drop_nulls().with_row_index("claim")
        cited = cited.with_columns(first=pl.col("claim").first().over("case_id", "citation"))
        matches, blank = self._match(cited.filter(pl.col("claim") == pl.col("first")))

        first = pl.col("first")
        classed = cited.select(
            "reply", backed=first.is_in(matches["first"].implode()), cites=~first.is_in(blank)
        )
        counts = classed.group_by("reply").sum()
        lines = _distinct_lines(
            cited.select("reply", "first").join(matches, on="first", maintain_order="left")
        )
        found = replies.join(counts, on="reply", how="left", maintain_order="left").fill_null(0)
        return found.join(lines, on="reply", how="left", maintain_order="left").select(
            "backed",
            unbacked=pl.col("cites") - pl.col("backed"),
            unsupported=pl.col("claims") - pl.col("cites"),
            lines=pl.col("lines").fill_null([]),
        )

    def _match(self, cited: pl.DataFrame) -> tuple[pl.DataFrame, list[int]]:
        """Each `line` that the claim `first` cites, and the claims that cite only white space."""
        citation, text = pl.col("citation"), pl.col("text")
        is_plain = cited["citation"].str.contains(_PLAIN_CITATION) & ~cited["citation"].str.ends_with("...")
        is_inside = (citation.str.len_bytes() >= MIN_FRAGMENT) & text.str.contains(citation, literal=True)
        pairs = cited.filter(is_plain).lazy().join(self._lines.lazy(), on="case_id")
        plain = (
            pairs.filter((citation == text) | is_inside).select("first", "line").collect(engine="streaming")
        )

        others = cited.filter(~is_plain).select("first", "case_id", "citation").rows()
        rows = [
            (first, line)
            for first, case_id, other in others
            if case_id in self.by_case
            for line in self.by_case[case_id].matching(other)
        ]
        blank = [first for first, _, other in others if not other.strip()]
        return pl.concat([plain, pl.DataFrame(rows, plain.schema, orient="row")]), blank


def _distinct_lines(pairs: pl.DataFrame) -> pl.DataFrame:
    """Each reply's `lines`, in order and once. One sort of all pairs is far faster than one for each."""
    packed = (pairs["reply"].cast(pl.UInt64) * 2**32 + pairs["line"]).sort().unique(maintain_order=True)
    unpacked = pl.DataFrame({"reply": packed // 2**32, "lines": packed % 2**32}).cast(pl.UInt32)
    return unpacked.set_sorted("reply").group_by("reply").agg("lines")
