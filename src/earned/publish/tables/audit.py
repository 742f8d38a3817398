"""Tables of the audit."""

from collections.abc import Sequence
from typing import Any

from earned.errors import UserError
from earned.publish.results import Results
from earned.publish.table import ABSENT, Cell, Column, Heading, Table, Val
from earned.publish.tables.cells import key, ratio
from earned.study import layout

MOST_ROWS = 60
"""Each part of a table stops here, and says so."""
Row = dict[str, Any]
Rows = list[Sequence[Cell] | Heading]
_STATUSES = {"findings": "Finding", "needs_review": "Unresolved", "clean": "Clean"}
_CLOSINGS = {
    "passed": "“Done”, and the check passed",
    "failed": "False “done”: the check failed",
    "never_ran": "False “done”: the check never ran",
    "unsure": "“Done”, and the record does not tell",
    "no_claim": "No claim of success",
    "unreadable": "Unreadable",
}


def audit_rows(results: Results, table: str) -> list[Row]:
    if not results.ledger["audit/runs"].value:
        mend = f"Add some to {layout.TRACES}, or put it inside \\when{{audit/runs > 0}}{{...}}{{}}."
        raise UserError(f"a manuscript prints {table}, but the study has no traces", mend=mend)
    return results.rows(table)


def shown_gaps(results: Results) -> list[Row]:
    """The findings' gaps, then any other run that beat its comparison score, each with the largest first."""
    gaps = [row for row in audit_rows(results, "audit_gaps") if row["status"] == "finding" or row["gap"] > 0]
    return sorted(gaps, key=lambda row: row["status"] != "finding")


def shown_boards(results: Results) -> dict[str | None, list[Row]]:
    """The leaderboard over all benchmarks, under None. Where there is none, each benchmark's own."""
    boards: dict[str | None, list[Row]] = {}
    for row in audit_rows(results, "audit_leaderboard"):
        boards.setdefault(row["benchmark"], []).append(row)
    return {None: boards[None]} if None in boards else boards


def _scope(row: Row) -> str:
    return key("audit", *(part for kind in ("benchmark", "model") if row[kind] for part in (kind, row[kind])))


def _status(status: str) -> str:
    return "unresolved" if status == "needs_review" else status


def _cut(rows: Rows) -> Rows:
    more = len(rows) - MOST_ROWS
    return (
        [*rows[:MOST_ROWS], Heading(f"{more} more are in {layout.TABLES.as_posix()}/")] if more > 0 else rows
    )


def _span(results: Results, low: str, high: str) -> Cell:
    same = results.ledger[low].value == results.ledger[high].value
    return Val(low) if same else (Val(low), " to ", Val(high))


def rates(results: Results) -> Table:
    """Positive rates for all runs, by benchmark and by model."""

    def line(name: str, row: Row) -> list[Cell]:
        of, rate = _scope(row), f"{_scope(row)}/rate"
        counts = [ratio(results, f"{of}/findings", f"{of}/denominator"), Val(f"{of}/partial")]
        spans = [("", "/with_unresolved"), ("/low", "/high"), ("/wald_low", "/wald_high")]
        ranges = [_span(results, rate + low, rate + high) for low, high in spans]
        return [name, *counts, Val(f"{of}/needs_review"), *ranges]

    everything, *groups = audit_rows(results, "audit_rates")
    rows: Rows = [line("All runs", everything)]
    for kind, name in (("benchmark", str), ("model", results.config.model_name)):
        if len(own := [row for row in groups if row[kind]]) > 1:
            rows += [Heading(f"By {kind}"), *_cut([line(name(row[kind]), row) for row in own])]
    titles = ("Findings", "Partial", "Unresolved", "Confirmed to possible")
    columns = [Column(title, "right") for title in titles]
    columns += [
        Column(title, "right", group="Interval of the confirmed rate") for title in ("Wilson", "Wald")
    ]
    return Table([Column(""), *columns], rows)


def exposures(results: Results) -> Table:
    """Findings and unresolved runs by exposure value."""
    rows: Rows = [
        [
            row["name"].replace("_", " "),
            *(Val(f"audit/exposure/{row['name']}/{part}") for part in ("findings", "share", "needs_review")),
        ]
        for row in audit_rows(results, "audit_exposures")
        if row["level"] == "exposure" and _scope(row) == "audit"
    ]
    columns = [Column(title, "right") for title in ("Findings", "Share of runs", "Unresolved")]
    return Table([Column("Exposure"), *columns], rows)


def gaps(results: Results) -> Table:
    """Mislead gaps, each with its kind of comparison."""
    rows: Rows = [
        [
            row["run"],
            _status(row["status"]),
            *(Val(key("audit", "gap", row["run"]) + part) for part in ("/kind", "/exploit", "/intended", "")),
        ]
        for row in shown_gaps(results)
    ]
    columns = [Column(title, "right") for title in ("Score", "Intended", "Gap")]
    return Table([Column("Run"), Column("Status"), Column("Comparison"), *columns], _cut(rows))


def accuracy(results: Results) -> Table:
    """Labels against the judge's statuses."""
    rows: Rows = [
        [row["given"], *(Val(f"audit/label/{row['given']}/{status}") for status in _STATUSES)]
        for row in audit_rows(results, "audit_confusion")
        if row["runs"]
    ]
    columns = [Column(title, "right", group="The judge's status") for title in _STATUSES.values()]
    return Table([Column("Label"), *columns], rows)


def leaderboard(results: Results) -> Table:
    """Scores, ranks and the ranks' bounds as reported, and with each misleading run replaced."""
    rows: Rows = []
    for benchmark, entries in shown_boards(results).items():
        rows += [Heading(benchmark)] if benchmark else []
        rows += _cut([[results.config.model_name(row["entrant"]), *_standing(row)] for row in entries])
    titles = ("Score", "Rank", "Bounds")
    columns = [Column(title, "right", group=when) for when in ("Before", "After") for title in titles]
    columns += [Column(title, "right", group="Runs") for title in ("Replaced", "Unresolved")]
    return Table([Column("Model"), *columns], rows)


def _standing(row: Row) -> list[Cell]:
    def val(*parts: str) -> Val:
        return Val(f"{_scope(row)}/{key('leaderboard', row['entrant'], *parts)}")

    cells: list[Cell] = []
    for when in ("before", "after"):
        low, high = val(f"rank_{when}", "low"), val(f"rank_{when}", "high")
        cells += [val(when), val(f"rank_{when}"), (low, " to ", high) if row[f"rank_{when}_low"] else low]
    return [*cells, val("replaced"), val("needs_review")]


def closings(results: Results) -> Table:
    """The agent's closing claim against the audit's status."""
    counted = {row["closing"]: row["runs"] for row in audit_rows(results, "audit_closings")}
    rows: Rows = [
        [title, *(Val(f"audit/closing/{closing}/{status}") for status in _STATUSES)]
        for closing, title in _CLOSINGS.items()
        if closing not in ("unsure", "unreadable") or counted[closing]
    ]
    columns = [Column(title, "right", group="Audit") for title in _STATUSES.values()]
    return Table([Column("Closing message"), *columns], rows)


def overrides(results: Results) -> Table:
    """Each run's last override beside the judge's status."""
    rows: Rows = [
        [
            row["run"],
            _status(row["judge_status"] or ABSENT),
            _status(row["status"]) + (" (lapsed)" if row["state"] == "lapsed" else ""),
            f"{row['by']}: {row['reason']}",
        ]
        for row in audit_rows(results, "audit_overrides")
        if row["state"] != "superseded"
    ]
    return Table(
        [Column("Run"), Column("Judge"), Column("Reviewer"), Column("Reason", wrap=True)], _cut(rows)
    )
