"""The ledger: the sheets of all rules as one file."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from earned.ledger.numbers import Ledger, Number, write_numbers
from earned.study.errors import UserError


def merge_sheets(sheets: Iterable[Path], ledger: Path) -> None:
    """Write every sheet's numbers to `ledger`. A number exists once, so a key in two sheets is an error."""
    numbers: dict[str, msgspec.Raw] = {}
    for sheet in sheets:
        more = Ledger(sheet).encoded()
        if key := min(numbers.keys() & more.keys(), default=None):
            first, second = (msgspec.json.decode(each[key], type=Number).rule for each in (numbers, more))
            problem = f"the rules {first} and {second} both give the key {key!r}"
            raise UserError(problem, mend="Rename it in one of them.")
        numbers |= more
    write_numbers(ledger, numbers)
