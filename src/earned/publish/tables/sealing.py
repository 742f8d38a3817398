"""Tables of the study against its seals."""

import re

from earned.publish.formats import is_numeric
from earned.publish.results import Results
from earned.publish.table import ABSENT, Cell, Column, Table, Val
from earned.publish.tables.cells import key

MOST_OBSERVED = 3


def predictions(results: Results) -> Table:
    """Every prediction as it was first sealed, with the numbers that decided it and its outcome."""
    rows: list[list[Cell]] = []
    for row in results.rows("predictions"):
        outcome = key("prediction", row["id"], "outcome")
        read = [value.partition(" = ")[0] for value in row["values"]]
        sealed = "" if row["sealed"] else ", unsealed"
        rows.append([row["id"], row["sentence"], _observed(results, read), (Val(outcome), sealed)])
    columns = [Column(""), Column("Prediction", wrap=True), Column("Observed"), Column("Outcome")]
    return Table(columns, rows)


def _observed(results: Results, keys: list[str]) -> Cell:
    """The numbers that a condition read, in its order. Of many, the least and the greatest."""
    between = "; "
    if len(keys) > MOST_OBSERVED:
        known = {each: results.ledger[each] for each in keys}
        sizes = {each: float(number.value or 0) for each, number in known.items() if is_numeric(number)}
        ends = sorted(sizes, key=sizes.__getitem__)
        keys = list({sizes[each]: each for each in (*ends[:1], *ends[-1:])}.values())
        between = " to "
    cell: list[str | Val] = []
    for each in keys:
        cell += [between] if cell else []
        if re.search(r"/p(_\w+)?$", each) and not (cell and between == " to "):
            cell.append("p " if results.ledger[each].text[0] in "<>" else "p = ")
        cell.append(Val(each, marked=False))
    return cell or ABSENT


def deviations(results: Results) -> Table:
    """What changed after sealing."""
    rows = [
        [f"{row['item']} {row['what']}", row["reason"] or "No addendum records it."]
        for row in results.rows("deviations")
    ]
    return Table([Column(title, wrap=True) for title in ("Change", "Reason")], rows)
