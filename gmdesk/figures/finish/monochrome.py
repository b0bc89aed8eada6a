"""A figure without colour: what the legend told apart by colour now differs in fill, dashes or hatching."""

from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.groups import COLOURS, NO_GROUP
from gmdesk.core.marks import DASHES, HATCHES, INK, MUTED, PAPER, Figure, Image, Key, Lines, Mark, Points, Polygons
from gmdesk.figures.finish.overlays import PALE

_LUMINANCE = (0.299, 0.587, 0.114)
_FILLS = ((INK, False), (INK, True), (MUTED, False), (MUTED, True))  # tone, and whether hollow
_TWINS = "Some groups look alike in black and white."


def in_black_and_white(figure: Figure) -> Figure:
    greys = _Greys(figure)
    if greys.has_twins:
        figure = replace(figure, hint=f"Give each its own symbol. {figure.hint}".strip()).noting(_TWINS)
    return replace(figure, marks=tuple(map(greys.mark, figure.marks)), legend=tuple(map(greys.key, figure.legend)))


def _rgb(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:7]))


class _Greys:
    def __init__(self, figure: Figure) -> None:
        groups = figure.specimens and figure.specimens.groups
        self._distinct = {*COLOURS, NO_GROUP.colour, *(level.colour for level in (groups.levels if groups else ()))}
        self._distinct |= {key.colour for key in figure.legend if key.is_group and key.colour.startswith("#")}
        named = [name for name in dict.fromkeys(key.colour for key in figure.legend) if name in self._distinct]

        def having(kind: type[Points | Lines | Polygons]) -> list[str]:
            used = {mark.colour for mark in figure.marks if isinstance(mark, kind)}
            return [name for name in named if name in used]

        coloured = [mark for mark in figure.marks if getattr(mark, "colour", "") in self._distinct]
        # Hollowness and dashes that already mean something are left to mean that.
        hollow = any(isinstance(mark, Points) and mark.hollow for mark in coloured)
        fills = _FILLS[::2] if hollow else _FILLS
        looks = {key.colour: key.look for key in figure.legend if key.is_symbol}
        plain = {(key.colour, False, key.look) for key in figure.legend}  # such as black circles for the mean shape
        self._on_black = {id(mark.x) for mark in figure.marks if isinstance(mark, Points) and mark.colour == INK}
        self._singled_out = any(key.colour == INK and key.is_symbol and key.look != "mean" for key in figure.legend)
        turns, given = cycle(fills), set[tuple[str, bool, str | None]]()
        self._fills: dict[str, tuple[str, bool]] = {}
        self.has_twins = False  # groups that neither fill nor symbol tells apart
        for name in having(Points):
            look = looks.get(name)
            unused = [fill for fill in fills if (*fill, look) not in given]
            self.has_twins |= look is not None and not unused
            best = (fill for fill in islice(turns, len(fills)) if fill in unused and (*fill, look) not in plain)
            self._fills[name] = next(best, (unused or fills)[0])
            given.add((*self._fills[name], look))
        steps = (key.colour for key in figure.legend if key.look in ("patch", "square") and key.colour.startswith("#"))
        shades = [_rgb(colour) for colour in steps if colour not in self._distinct]
        self._scale = np.array(shades) if len(shades) > 2 and np.ptp(shades, axis=1).any() else None
        ways = {(mark.colour, mark.dashed) for mark in coloured if isinstance(mark, Lines)}
        self._both_ways = any((name, not dashed) in ways for name, dashed in ways)
        taken = {int(key.look == "dashed") for key in figure.legend if key.colour == INK and key.is_line}
        free = [pattern for pattern in range(len(DASHES)) if pattern not in taken]
        strokes = [(INK, 0), (MUTED, 0)] if self._both_ways else [(tone, p) for tone in (INK, MUTED) for p in free]
        lines = [name for name in having(Lines) if self._both_ways or (name, True) not in ways]
        if len(lines) < len(having(Lines)):
            strokes = [stroke for stroke in strokes if stroke[1] != 1]
        self._strokes = {name: strokes[index % len(strokes)] for index, name in enumerate(lines)}
        patches = [key.colour for key in figure.legend if key.look == "patch" and key.colour in self._distinct]
        first = int(any(key.look == "patch" and key.colour not in self._distinct for key in figure.legend))
        self._hatches = {name: index % len(HATCHES) for index, name in enumerate(dict.fromkeys(patches), first)}

    def tone(self, colour: str) -> str:
        if colour in self._distinct:
            return INK
        if not colour.startswith("#") or (colour in ("#000000", "#ffffff")):
            return colour
        return "#" + 3 * f"{int(self._grey(np.array(_rgb(colour)))):02x}"

    def _grey(self, rgb: Ints) -> Floats:
        """A colour scale in the legend becomes one from dark to light, since its two ends may be equally dark."""
        own: Floats = (rgb @ np.array(_LUMINANCE)).round()
        if self._scale is None:
            return own
        shares, steps = np.linspace(0, 1, 48), np.linspace(0, 1, len(self._scale))
        shades = np.array([np.interp(shares, steps, channel) for channel in self._scale.T])
        nearest = ((shades**2).sum(axis=0) - 2.0 * rgb @ shades).argmin(axis=-1)
        return np.asarray(110 + 140 * shares[nearest]).round()

    def mark(self, mark: Mark) -> Mark:
        if isinstance(mark, Image):
            grey = np.array([self._grey(row) for row in mark.pixels[..., :3]])
            return replace(mark, pixels=np.dstack([grey, grey, grey, mark.pixels[..., 3]]).astype(np.uint8))
        if isinstance(mark, Points) and mark.colour in self._fills:
            tone, hollow = self._fills[mark.colour]
            if hollow and id(mark.x) in self._on_black:  # as a group's mean is
                return replace(mark, colour=PAPER)
            return replace(
                mark,
                colour=tone,
                hollow=hollow or mark.hollow,
                opacity=PALE if mark.opacity == PALE else max(mark.opacity, 0.85),
            )
        if isinstance(mark, Points) and mark.rows is not None and self._singled_out and mark.colour in self._distinct:
            return replace(mark, colour=MUTED)  # so that a black symbol among them still stands out
        if isinstance(mark, Lines) and mark.colour in self._strokes:
            tone, pattern = self._strokes[mark.colour]
            return replace(mark, colour=tone, pattern=pattern)
        if isinstance(mark, Polygons) and mark.colour in self._distinct:
            hatch = self._hatches.get(mark.colour, 0)
            return replace(mark, colour=INK, hatch=hatch, opacity=0 if hatch else 0.45 * mark.opacity)
        return replace(mark, colour=self.tone(mark.colour))

    def key(self, key: Key) -> Key:
        if key.look == "patch":
            hatch = self._hatches.get(key.colour, key.pattern)
            return replace(key, colour=self.tone(key.colour), pattern=hatch)
        if key.is_line and key.colour in self._strokes:
            tone, pattern = self._strokes[key.colour]
            return replace(key, colour=tone, pattern=pattern)
        if key.is_symbol and key.colour in self._fills:
            tone, hollow = self._fills[key.colour]
            stroke = self._strokes.get(key.colour)
            return replace(
                key, colour=tone, hollow=hollow, on_line=stroke[0] if stroke else "", pattern=stroke[1] if stroke else 0
            )
        return replace(key, colour=self.tone(key.colour))
