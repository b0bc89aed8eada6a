"""A matrix as colours."""

from functools import partial
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.marks import Axis, Figure, Image, Key, Mark, Texts
from gmdesk.core.options import Flag, Pick
from gmdesk.core.report import Plot
from gmdesk.figures.ticks import tick_labels

_LOW, _ZERO, _HIGH = (213, 94, 0), (247, 247, 247), (0, 114, 178)
_MOST_CELLS_LABELLED = 400
_MOST_ROWS_NAMED = 50


class HeatMap(Plot):
    values: Floats  # rows x columns, or one such matrix for each of `layers`; NaN is left clear
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    limit: float | None = None  # the value, up or down from zero, that gets the full colour
    row_title: str = ""
    column_title: str = ""
    layers: tuple[str, ...] = ("",)
    quantity: str = ""

    layer: Annotated[int, Pick("Show", "layers")] = 0
    numbers: Annotated[bool, Flag("Numbers")] = True

    def draw(self) -> Figure:
        values = self.values[self.layer] if self.values.ndim == 3 else self.values
        layer = self.layers[self.layer] * (len(self.layers) > 1)
        known = np.isfinite(values)
        limit = self.limit or float(np.abs(values[known]).max(initial=0)) or 1.0
        shares = np.clip(np.where(known, values, 0) / limit, -1, 1)
        lowest = -1 if (shares < 0).any() else 0
        # Without colour, only lightness can tell the two signs apart.
        tint = partial(_greys, lowest=lowest) if self.appearance.black_and_white else _colours
        dark = (shares - lowest) / (1 - lowest) > 0.55 if self.appearance.black_and_white else np.abs(shares) > 0.7
        pixels = np.dstack([tint(shares), 255 * known]).astype(np.uint8)
        marks: list[Mark] = [Image(pixels, (-0.5, len(self.columns) - 0.5), (-0.5, len(self.rows) - 0.5))]
        places = max(0, 2 - int(np.floor(np.log10(limit)))) if (values[known] % 1).any() else 0
        if self.numbers and values.size <= _MOST_CELLS_LABELLED:
            longest = max((f"{value:z.{places}f}".replace("-", "−") for value in values[known]), key=len, default="")
            for ink, cells in (("#000000", ~dark), ("#ffffff", dark)):
                y, x = np.nonzero(cells & known)
                texts = tuple(f"{value:z.{places}f}".replace("-", "−") for value in values[y, x])
                marks.append(Texts(x.astype(float), y.astype(float), texts, ink, centred=True, widest_cell=longest))
        steps = np.linspace(1, lowest, 5)
        names = tick_labels(np.round(steps * limit, 2 - int(np.floor(np.log10(limit)))).tolist(), limit)
        legend = tuple(
            Key(name, "#" + bytes(rgb.tolist()).hex(), "square") for name, rgb in zip(names, tint(steps), strict=True)
        )
        return Figure(
            Axis(self.column_title, categories=self.columns),
            Axis(self.row_title, categories=self.rows, reversed=True),
            tuple(marks),
            legend=legend,
            caption=f"Shown: {shown}." if (shown := ", ".join(filter(None, (self.quantity, layer)))) else "",
            height=float(np.clip(len(self.rows) / 20, 1, 1.8)) if len(self.rows) <= _MOST_ROWS_NAMED else 1,
        )


def _greys(shares: Floats, lowest: float) -> Ints:
    return np.stack([np.interp(shares, (lowest, 1), (245, 30))] * 3, axis=-1).round().astype(np.uint8)


def _colours(shares: Floats) -> Ints:
    channels = [np.interp(shares, (-1, 0, 1), channel) for channel in zip(_LOW, _ZERO, _HIGH, strict=True)]
    return np.stack(channels, axis=-1).round().astype(np.uint8)
