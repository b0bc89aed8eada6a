"""Numbers of a report as they are shown."""

import math
import re
from collections.abc import Callable
from string import Formatter
from typing import Any

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.report import Field, Finding
from gmdesk.core.spelling import DecimalMark

DIGITS = 4
_MOST_JUDGED = 20_000  # of a field's values, to settle its decimal places


def significant(value: float, digits: int = DIGITS) -> str:
    """About `digits` significant digits, without an exponent in the everyday range."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else "-∞" if value < 0 else "∞"
    if value == 0:
        return "0"
    if not 1e-5 <= abs(value) < 1e12:
        return f"{value:.{digits - 1}e}"
    return f"{value:.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"


def percentage(share: float, digits: int = DIGITS) -> str:
    """Never rounds to 0% or 100% a share that is not."""
    if math.isnan(share):
        return ""
    places = max(0, digits - 3)
    step = 10.0**-places
    if 0 < share < step / 200:
        return f"< {step:.{places}f}%"
    return f"> {100 - step:.{places}f}%" if 1 - step / 200 <= share < 1 - 1e-12 else f"{100 * share:.{places}f}%"


def p_value(p: float, digits: int = DIGITS) -> str:
    if math.isnan(p):
        return ""
    places = max(3, digits - 1)
    if p < (least := float(f"1e-{places}")):
        return f"< {least:.{places}f}"
    # 0.0496 must not read as 0.050.
    return f"{p:.{places + (round(p, places) in (0.05, 0.01) and p != round(p, places))}f}"


def stars(p: float) -> str:
    """R's significance codes."""
    return next((code for limit, code in ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, ".")) if p <= limit), "")


def cell_writer(field: Field, decimal: DecimalMark = ".", digits: int = DIGITS) -> Callable[[int], str]:
    """Spells the cells of a field by row. Its numbers share their decimal places, so that they align."""
    values = field.values
    if isinstance(values, tuple):
        return values.__getitem__
    sizes = np.abs(values[np.isfinite(values)] if len(values) <= _MOST_JUDGED else _typical_few(values))
    sizes = sizes[sizes > 1e-13 * sizes.max(initial=0)]  # zeros, and zeros with rounding error
    typical = float(np.quantile(sizes, 0.3, method="lower")) if len(sizes) else 1.0
    whole = field.form == "count" or bool(np.all(sizes == np.round(sizes)))
    places = 0 if whole else max(int(digits >= DIGITS), digits - 1 - math.floor(math.log10(typical)))

    def write(row: int) -> str:
        value = float(values[row])
        if field.form == "p":
            return f"{p_value(value, digits).replace('.', decimal)} {stars(value)}".strip()
        if field.form == "share":
            text = percentage(value, digits)
        elif not math.isfinite(value) or places > digits + 5 or abs(value) >= 1e12:
            text = significant(value, digits)
        elif 1e-12 * typical < abs(value) < 10.0**-places:  # would be shown as zero, and is not
            text = significant(value, 2)
        else:
            text = f"{value:z.{places}f}"
        return text.replace(".", decimal)

    return write


def _typical_few(values: Floats) -> Floats:
    """A sample of the finite values. Where that is all whole numbers, it may have missed the few that are not."""
    sample = values[:: len(values) // _MOST_JUDGED + 1]
    sample = sample[np.isfinite(sample)]
    return values[np.isfinite(values)] if np.all(sample == np.round(sample)) else sample


class _Sentences(Formatter):
    def __init__(self, decimal: DecimalMark) -> None:
        self.decimal = decimal

    def get_field(self, field_name: str, args: Any, kwargs: Any) -> Any:
        return kwargs[field_name], field_name  # a saved template gets no attribute look-ups

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, int) and value >= 10_000 and not format_spec:
            return f"{value:,}".replace(",", "\u00a0" if self.decimal == "," else ",")
        if isinstance(value, str | int) and not format_spec:
            return str(value)
        if format_spec == "p":
            text = f"p {p_value(value)}" if value < 0.001 else f"p = {p_value(value)}"
        elif format_spec == "share":
            text = percentage(value)
        elif format_spec == "ranks":  # a sum of them is exact, and ties give it a half
            text = f"{value:.1f}".removesuffix(".0")
        elif format_spec == "level":
            text = f"{100 * value:g}%"
        else:
            text = str(int(value)) if abs(value) < 1e12 and value == int(value) else significant(value)
        return text.replace(".", self.decimal)


def sentence(finding: Finding, decimal: DecimalMark = ".") -> str:
    return _Sentences(decimal).format(finding.template, **finding.values)


def unbroken(text: str) -> str:
    """So that no line ends in the middle of 'p < 0.001'."""
    return re.sub(r"\b(\w\w?) ([<=]) ", "\\1\u00a0\\2\u00a0", text).replace("± ", "±\u00a0")


def tick_label(value: float, extent: float, decimal: DecimalMark = ".") -> str:
    """A tick of an axis that shows `extent`, without the rounding error of its position."""
    places = max(0, 3 - math.floor(math.log10(extent))) if extent > 0 else 0
    return f"{round(value, places):z.12g}".replace(".", decimal).replace("-", "−")


def axis_title(label: str, decimal: DecimalMark = ".") -> str:
    """With the share in a title such as 'PC1 (57.4%)' in the same decimal mark as the ticks."""
    return re.sub(r"(?<=[0-9])\.(?=[0-9]%\)$)", decimal, label)
