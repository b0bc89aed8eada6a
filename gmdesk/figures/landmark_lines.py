"""Lines between the landmarks of a mean shape: measurements, and the distances in which two forms differ."""

from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Bools, Floats, Ints
from gmdesk.core.groups import COLOURS
from gmdesk.core.marks import INK, MUTED, Axis, Figure, Guide, Key, Lines, Mark, Points, Texts, segments
from gmdesk.core.options import Flag, Number
from gmdesk.core.report import Plot
from gmdesk.figures.shapes import TURN_HINT, Wireframe
from gmdesk.figures.styles import View

_HIDDEN = Axis(visible=False)


def _lines(xy: Floats, pairs: Ints, colour: str, width: float, dashed: bool = False) -> Lines:
    return Lines(*segments(xy[pairs[:, 0]], xy[pairs[:, 1]]), colour, width=width, dashed=dashed)


def _labels(xy: Floats, labels: tuple[str, ...], points: Ints) -> Texts:
    return Texts(xy[points, 0], xy[points, 1], tuple(labels[each] for each in points))


class MeasuresPlot(Plot):
    wireframe: Wireframe
    pairs: Ints
    triples: Ints

    view: View = None
    numbers: Annotated[bool, Flag("Labels")] = True

    def draw(self) -> Figure:
        frame = self.wireframe
        xy, keys = frame.seen(frame.mean, self.view), []
        marks = frame.marks(xy, MUTED, 4)
        if len(self.pairs):
            marks.append(_lines(xy, self.pairs, COLOURS[0], 2 if len(self.pairs) <= 50 else 0.6))
            keys.append(Key("Distance", COLOURS[0], "line"))
        if len(self.triples):
            marks.append(_lines(xy, np.vstack([self.triples[:, :2], self.triples[:, 1:]]), COLOURS[1], 2, dashed=True))
            x, y = np.concatenate([self._arc(*frame.mean[triple]) for triple in self.triples]).T
            marks.append(Lines(x, y, COLOURS[1], width=2))
            keys.append(Key("Angle", COLOURS[1], "dashed"))
        used = np.union1d(self.pairs, self.triples)
        marks.append(
            Points(xy[used, 0], xy[used, 1], INK, size=6, opacity=1, tips=tuple(frame.labels[i] for i in used))
        )
        marks += [_labels(xy, frame.labels, used)] * self.numbers
        hint = TURN_HINT * bool(self.view)
        return Figure(_HIDDEN, _HIDDEN, tuple(marks), legend=tuple(keys), equal_scales=True, hint=hint)

    def _arc(self, first: Floats, corner: Floats, last: Floats) -> Floats:
        arms = np.array([first - corner, last - corner])
        lengths, share = np.linalg.norm(arms, axis=1, keepdims=True), np.linspace(0, 1, 40)
        rays = np.column_stack([1 - share, share]) @ (arms / np.maximum(lengths, 1e-12))
        arc = corner + 0.25 * lengths.min() * rays / np.maximum(np.linalg.norm(rays, axis=1, keepdims=True), 1e-12)
        return np.vstack([self.wireframe.seen(arc, self.view), np.full(2, np.nan)])


class DifferingDistances(Plot):
    """The distances that differ most between two forms, and the landmarks that they meet at."""

    wireframe: Wireframe
    pairs: Ints
    ratios: Floats
    clear: Bools  # those whose joint interval excludes 1
    influential: Ints
    first: str  # the group in the numerator

    view: View = None
    most: Annotated[int, Number("Lines", 1, 20_000, whole=True, help="The most different distances are drawn.")] = 20
    numbers: Annotated[bool, Flag("All labels")] = True

    def draw(self) -> Figure:
        frame = self.wireframe
        xy = frame.seen(frame.mean, self.view)
        shown = np.lexsort([-np.abs(np.log(self.ratios)), ~self.clear])[: self.most]
        marks: list[Mark] = []
        keys = []
        for word, colour, side in (("Longer", COLOURS[1], 1), ("Shorter", COLOURS[0], -1)):
            for clear in (True, False):
                if len(own := shown[(side * (self.ratios[shown] - 1) >= 0) & (self.clear[shown] == clear)]):
                    marks.append(_lines(xy, self.pairs[own], colour, 2 if clear else 1, dashed=not clear))
                    name = f"{word} in {self.first}" if clear else f"{word}, not clearly"
                    keys.append(Key(name, colour, "line" if clear else "dashed"))
        marks.append(Points(xy[:, 0], xy[:, 1], INK, size=5, opacity=1, tips=frame.labels))
        if len(self.influential):
            x, y = xy[self.influential].T
            marks.append(Points(x, y, INK, size=15, opacity=1, hollow=True))
            keys.append(Key("Influential", INK, "ring"))
        rest = np.setdiff1d(np.arange(len(xy) * self.numbers), self.influential)
        marks.append(_labels(xy, frame.labels, np.append(self.influential, rest)))
        caption, hint = f"{len(shown)} of the {len(self.pairs)} distances.", TURN_HINT * bool(self.view)
        return Figure(_HIDDEN, _HIDDEN, tuple(marks), legend=tuple(keys), equal_scales=True, caption=caption, hint=hint)


class RatiosByLandmark(Plot):
    """Above each landmark, the ratios of all its distances (Lele and Richtsmeier 1992)."""

    labels: tuple[str, ...]
    pairs: Ints
    ratios: Floats
    clear: Bools
    quantity: str

    def draw(self) -> Figure:
        marks: list[Mark] = [Guide(y=1, colour=MUTED)]
        keys = []
        for name, colour, own in (("Clearly not 1", COLOURS[1], self.clear), ("Others", MUTED, ~self.clear)):
            if own.any():
                pairs = self.pairs[own]
                tips = tuple(f"{self.labels[a]}–{self.labels[b]}" for a, b in pairs.tolist()) * 2
                x, size = pairs.T.ravel().astype(float), 6 if len(self.labels) <= 30 else 3
                marks.append(Points(x, np.tile(self.ratios[own], 2), colour, size=size, opacity=0.7, tips=tips))
                keys.append(Key(name, colour, "circle"))
        return Figure(Axis("Landmark", categories=self.labels), Axis(self.quantity), tuple(marks), legend=tuple(keys))
