"""The distribution of a statistic under permutation or the bootstrap."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.groups import COLOURS
from gmdesk.core.marks import INK, MUTED, Axis, Figure, Key, Lines, Mark, Polygons, rectangle
from gmdesk.core.options import Pick
from gmdesk.core.report import Plot
from gmdesk.numerics.distribution_shape import bin_edges, bin_of


@dataclass(frozen=True, eq=False)
class Binned:
    """Counts are kept instead of the values, of which there may be millions."""

    name: str
    edges: Floats
    counts: Ints
    observed: float
    interval: tuple[float, ...] = ()

    @staticmethod
    def of(name: str, values: Floats, observed: float, interval: Sequence[float] = ()) -> "Binned":
        values = values[np.isfinite(values)]
        values = values if len(values) else np.zeros(1)
        edges = _without_comb(bin_edges(values, int(np.clip(np.sqrt(len(values)), 5, 50))), values)
        counts = np.bincount(bin_of(values, edges), minlength=len(edges) - 1)
        return Binned(name, edges, counts, float(observed), tuple(map(float, interval)))


def _without_comb(edges: Floats, values: Floats) -> Floats:
    """Means of whole millimetres lie on a lattice, and each bin must hold equally many of its points."""
    width = edges[1] - edges[0]
    gaps = np.diff(np.unique(values[:20_000]))
    gaps = gaps[gaps > 1e-7 * width]
    if (
        not len(gaps)
        or (step := gaps.min()) < width / 20
        or not np.allclose(gaps / step, np.round(gaps / step), atol=1e-4)
    ):
        return edges
    width = step * max(1, round(width / step))
    return np.asarray(edges[0] - step / 2 + width * np.arange((edges[-1] - edges[0] + step / 2) // width + 2))


class ResampledPlot(Plot):
    distributions: tuple[Binned, ...]
    statistic: str
    source: str = "Permutations"

    shown: Annotated[int, Pick("Show", "names")] = 0

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.distributions)

    def draw(self) -> Figure:
        binned = self.distributions[self.shown]
        edges, upright = binned.edges, np.array([0.0, binned.counts.max()])
        rings = tuple(rectangle(edges[i], edges[i + 1], 0, binned.counts[i]) for i in np.flatnonzero(binned.counts))
        marks: list[Mark] = [Polygons(rings, MUTED, opacity=0.4)]
        marks += [Lines(np.full(2, limit), upright, INK, dashed=True) for limit in binned.interval]
        marks.append(Lines(np.full(2, binned.observed), upright, COLOURS[1], width=2.5))
        keys = [Key(self.source, MUTED, "patch"), Key("Observed", COLOURS[1], "line")]
        keys += [Key("Interval", INK, "dashed")] * bool(binned.interval)
        label = f"{self.statistic} ({binned.name})" if len(self.distributions) > 1 else self.statistic
        uneven = self.appearance.axis("x", label).log and edges[-1] > 0  # the values are gone, so the bins must stay
        return Figure(
            Axis(label),
            Axis("Count", from_zero=True, whole=True),
            tuple(marks),
            legend=tuple(keys),
            caption="The bins are equally wide in the values, not in their logarithms." if uneven else "",
        )
