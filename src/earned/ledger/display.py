"""How values are printed. Rounding never shows a value as 0, 1 or 100% when it is not."""

import math
import re
from collections.abc import Sequence

UNDEFINED = "undefined"
MINUS = "\N{MINUS SIGN}"


def count(value: float) -> str:
    return f"{round(value):,}"


def percent(value: float) -> str:
    """A share as a percentage."""
    if 0 < value < 0.0005:
        return "<0.1%"
    if 0.9995 <= value < 1:
        return ">99.9%"
    return f"{100 * value:.1f}".removesuffix(".0") + "%"


def points(value: float) -> str:
    """A difference of shares in percentage points, with its sign."""
    if 0 < abs(value) < 0.0005:
        return f"{100 * value:+.1g}".replace("-", MINUS, value < 0)
    return f"{100 * value:+.1f}".replace("-", MINUS) if value else "0.0"


def decimal(value: float, places: int = 2) -> str:
    """A score or a correlation."""
    while value not in (-1, 0, 1) and round(value, places) in (-1, 0, 1) and places < 6:
        places += 1
    return f"{value + 0.0:.{places}f}".replace("-", MINUS)


def places_for(typical: float) -> int:
    """The decimal places that show a score of this size to three significant digits."""
    return max(2 - math.floor(math.log10(abs(typical))), 0) if typical else 2


def figure(value: float, places: int = 2) -> str:
    """A score on any scale. One that would round to 0 gets a significant digit."""
    text = f"{value + 0.0:,.{places}f}" if round(value, places) or not value else f"{value:.1g}"
    return (f"{value:.3g}" if abs(value) >= 1e15 else text).replace("-", MINUS)


def change(value: float, places: int = 2) -> str:
    """A difference of such scores, with its sign."""
    return f"{'+' if value > 0 else ''}{figure(value, places)}"


def p_value(value: float) -> str:
    """Three significant digits from near the usual threshold upward, and two below."""
    if value < 0.0001:
        return "<0.0001"
    return f"{value:.3g}" if value >= 0.04 else f"{value:.2g}"


def words(value: object) -> str:
    """A name or a phrase, as it is. A truth value is yes or no."""
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def capitalised(text: str) -> str:
    """A text as a title: unlike `str.capitalize`, this keeps the capitals that follow the first letter."""
    return text[:1].upper() + text[1:]


def short(name: str, most: int) -> str:
    """A name that fits its place. Long ones often differ only at the end, so the middle goes."""
    name = " ".join(name.split())
    return name if len(name) <= most else f"{name[: most // 2 - 1]}…{name[-(most // 2) :]}"


def natural_order(name: str) -> list[tuple[str, int]]:
    """A sort key under which `level 2` comes before `level 10`."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d{0,18})", name)]


def listing(names: Sequence[str], most: int = 8) -> str:
    """`a, b and c`, cut short if there are very many."""
    if len(names) > most:
        return f"{', '.join(names[: most - 1])} and {len(names) - most + 1} others"
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]])) or "none"
