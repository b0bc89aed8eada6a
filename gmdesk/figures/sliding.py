"""One specimen's semilandmarks before and after sliding."""

from typing import Annotated

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.groups import COLOURS, SYMBOLS
from gmdesk.core.marks import INK, MUTED, Axis, Figure, Key, Lines, Mark, Points, segments
from gmdesk.core.options import Pick
from gmdesk.core.report import Plot
from gmdesk.figures.shapes import TURN_HINT, Wireframe
from gmdesk.figures.styles import View


class SlidingPlot(Plot):
    wireframe: Wireframe
    names: tuple[str, ...]
    ways: tuple[str, ...]
    before: Floats  # specimens x landmarks x dimensions
    after: Floats  # the same for each way
    sliding: Ints

    specimen: Annotated[int, Pick("Specimen", "names")] = 0
    view: View = None

    def draw(self) -> Figure:
        frame = self.wireframe
        before = frame.seen(self.before[self.specimen], self.view)
        size = 7 if len(before) <= 150 else 3.5
        marks: list[Mark] = [*frame.marks(before, MUTED, 4)]
        keys = [Key("Fixed", INK, "square"), Key("As digitised", MUTED, "circle")]
        for way, shapes, colour, symbol in zip(self.ways, self.after, COLOURS, SYMBOLS, strict=False):
            after = frame.seen(shapes[self.specimen], self.view)[self.sliding]
            marks.append(Lines(*segments(before[self.sliding], after), colour, width=1.2))
            marks.append(Points(after[:, 0], after[:, 1], colour, symbol, size=size))
            keys.append(Key(way, colour, symbol))
        fixed = sorted(set(range(len(before))) - set(self.sliding.tolist()))
        tips = tuple(frame.labels[point] for point in fixed)
        marks.append(Points(before[fixed, 0], before[fixed, 1], INK, "square", opacity=1, tips=tips))
        return Figure(
            Axis(visible=False), Axis(visible=False), tuple(marks), legend=tuple(keys), equal_scales=True,
            caption=f"Specimen {self.names[self.specimen]}.", hint=TURN_HINT if self.view else "",
        )  # fmt: skip
