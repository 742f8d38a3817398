"""The strict reading and the matching of citations, for many replies at once.

`strict.read_json` and `Log.check` define the results. The usual reply and the usual citation take a shorter
way to them here, and any other is handed to `read_json` or `Log.matching`.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import msgspec
import numpy as np
import polars as pl

from earned.replies.reading.citations import MIN_FRAGMENT, Log, _tidy
from earned.replies.reading.strict import read_json

_FENCE_CHARACTERS = "`json \t\r\n"
"""Any run of these may go from either end of an object, since `read_json` falls back on the outer braces."""


class _Claim(msgspec.Struct, gc=False, forbid_unknown_fields=True):
    claim: str | None = None
    evidence_line: str | None = None


def read_answers(
    replies: pl.Series, labels: Mapping[str, str], field: str, at_once: int
) -> tuple[pl.DataFrame, pl.Series]:
    """Each reply's `label` and `claim_count`; and what each of those claims cites, in order.

    A reply that is missing or not well formed has no label and no claims.
    """
    starts = range(0, max(len(replies), 1), at_once)
    parts = (_read(replies.slice(start, at_once).to_list(), labels, field) for start in starts)
    found, claim_counts, citations = (pl.concat(column, rechunk=True) for column in zip(*parts, strict=True))
    return pl.DataFrame({"label": found, "claim_count": claim_counts}), citations


def _read(replies: Iterable[str | None], labels: Mapping[str, str], field: str) -> tuple[pl.Series, ...]:
    decoder = _usual_decoder(field)
    found: list[str | None] = []
    claim_counts: list[int] = []
    every_claim: list[_Claim] = []
    for reply in replies:
        try:
            if decoder and reply and "</think>" not in reply:
                answer = decoder.decode(reply.strip(_FENCE_CHARACTERS))
            else:
                answer = None
        except msgspec.DecodeError:
            answer = None
        if answer and (label := labels.get(answer.status) or labels.get(answer.status.strip().lower())):
            claims = answer.claims
        else:
            label, untyped_claims = (reply and read_json(reply, labels, field)) or (None, [])
            claims = [*map(_as_claim, untyped_claims)]
        found.append(label)
        claim_counts.append(len(claims))
        every_claim += claims
    return (
        pl.Series(found, dtype=pl.String),
        pl.Series(claim_counts, dtype=pl.UInt32),
        pl.Series([claim.evidence_line for claim in every_claim], dtype=pl.String),
    )


@cache
def _usual_decoder(field: str) -> msgspec.json.Decoder[Any] | None:
    """A decoder of the form that the preset's prompt asks for, or None if msgspec allows no such field.

    It refuses other fields, because msgspec does not check a value that it skips as `read_json` would.
    """
    fields: list[Any] = [("status", str, msgspec.field(name=field)), ("claims", list[_Claim], [])]
    try:
        return msgspec.json.Decoder(msgspec.defstruct("Answer", fields, gc=False, forbid_unknown_fields=True))
    except ValueError:
        return None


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

    def check(self, case_ids: pl.Series, claim_counts: pl.Series, citations: pl.Series) -> pl.DataFrame:
        """The fields of `Citations` for each reply, from its case and the results of `read_answers`.

        A reply with no claims gets zeros. A case with no log counts as having an empty one.
        """
        replies = pl.DataFrame({"claim_count": claim_counts}).with_row_index("reply")
        each_claim = pl.col("reply").repeat_by("claim_count").explode()
        owners = replies.filter(claim_counts > 0).select(each_claim).to_series()
        cited = pl.DataFrame({"reply": owners, "case_id": case_ids[owners], "citation": citations})
        # Most citations are repeated. All that are alike in one case get one `id`, and are matched once.
        cited = cited.drop_nulls().with_row_index("position")
        cited = cited.with_columns(id=pl.col("position").first().over("case_id", "citation"))
        matches, blank_ids = self._match(cited.filter(pl.col("position") == pl.col("id")))

        def count(is_counted: pl.Series) -> pl.Series:
            totals = np.bincount(cited["reply"].filter(is_counted).to_numpy(), minlength=replies.height)
            return pl.Series(totals, dtype=pl.UInt32)

        backed, cites = (
            count(cited["id"].is_in(matches["id"].implode())),
            count(~cited["id"].is_in(blank_ids)),
        )
        lines = _distinct_lines(cited.select("reply", "id").join(matches, on="id"))
        return replies.join(lines, on="reply", how="left", maintain_order="left").select(
            backed=backed,
            unbacked=cites - backed,
            unsupported=pl.col("claim_count") - cites,
            lines=pl.col("lines").fill_null([]),
        )

    def _match(self, distinct: pl.DataFrame) -> tuple[pl.DataFrame, list[int]]:
        """A row of `id` and `line` for each match, and the ids of the citations that are only white space."""
        citation, text, is_plain = pl.col("citation"), pl.col("text"), _is_plain(distinct["citation"])
        is_inside = (citation.str.len_bytes() >= MIN_FRAGMENT) & text.str.contains(citation, literal=True)
        pairs = distinct.filter(is_plain).lazy().join(self._lines.lazy(), on="case_id")
        plain = pairs.filter((citation == text) | is_inside).select("id", "line").collect(engine="streaming")

        unusual = distinct.filter(~is_plain).select("id", "case_id", "citation").rows()
        rows = [
            (id_, line)
            for id_, case_id, cites in unusual
            if case_id in self.by_case
            for line in self.by_case[case_id].matching(cites)
        ]
        blank_ids = [id_ for id_, _, cites in unusual if not cites.strip()]
        return pl.concat([plain, pl.DataFrame(rows, plain.schema, orient="row")]), blank_ids


def _is_plain(citations: pl.Series) -> pl.Series:
    """Whether `Log.matching` leaves a citation as it is: ASCII words a space apart, and nothing to peel."""
    return citations.str.contains(r"^[!-~&&[^\"'`]][!-~]*( [!-~]+)*$") & ~citations.str.ends_with("...")


def _distinct_lines(pairs: pl.DataFrame) -> pl.DataFrame:
    """Each reply's `lines`, in order and once. One sort of all pairs is far faster than one for each."""
    packed = (pairs["reply"].cast(pl.UInt64) * 2**32 + pairs["line"]).sort().unique(maintain_order=True)
    unpacked = pl.DataFrame({"reply": packed // 2**32, "lines": packed % 2**32}).cast(pl.UInt32)
    return unpacked.set_sorted("reply").group_by("reply").agg("lines")
