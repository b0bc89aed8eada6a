"""From a plot to the figure that is shown: its own marks, in its `Appearance` and the user's decimal mark."""

import re
from dataclasses import replace

from gmdesk.core.appearance import Appearance
from gmdesk.core.marks import Figure, Key, Lines, Mark, Points, Polygons, Texts
from gmdesk.core.report import Plot
from gmdesk.core.spelling import DecimalMark
from gmdesk.figures.finish.axes import on_styled_axes
from gmdesk.figures.finish.labelling import with_joined_labels
from gmdesk.figures.finish.monochrome import in_black_and_white
from gmdesk.figures.finish.overlays import has_clouds, with_overlays
from gmdesk.figures.finish.recolouring import recoloured

_NUMBER = re.compile(r"(?<![\w.])([0-9]+)\.([0-9]+)(?![0-9.])")
# In text that may hold a user's names, only what is plainly a statistic: '57.4%' and 'r = 0.31'.
_STATISTIC = re.compile(r"(?<=[0-9])\.(?=[0-9]+%)|(?<=[=<>±] )([−-]?[0-9]+)\.(?=[0-9])")


def finished(plot: Plot, decimal: DecimalMark = ".") -> Figure:
    look = plot.appearance
    outlines = {"hulls": look.hulls, "ellipses": look.ellipses}
    split = plot.split_by(look.colour_by) if look.colour_by else None
    if look.colour_by or any(axis.log for axis in look.axes):
        # The plot's own outlines would follow the wrong groups or the wrong scale.
        own = [name for name in outlines if name in plot.declared() and getattr(plot, name) is True]
        outlines |= dict.fromkeys(own, True)
        plot = (split or plot).changed(**dict.fromkeys(own, False))
    figure = on_styled_axes(_in_decimal(plot.draw(), decimal), look)
    figure = recoloured(figure, None if split else look.colour_by, look.symbol_by)
    figure = with_overlays(figure, means=look.means, labels=look.labels, **outlines)
    if (outlines["ellipses"] or plot.options().get("ellipses") is True) and has_clouds(figure):
        figure = figure.noting("An ellipse is expected to hold 95% of a normal population.")
    return replace(with_joined_labels(_in_look(figure, look)), legend_place=look.legend, title=look.title)


def finished_inset(figure: Figure, look: Appearance, decimal: DecimalMark = ".") -> Figure:
    """For the small figure that a plot's `probe` gives."""
    return _in_look(_in_decimal(figure, decimal), look)


def _in_look(figure: Figure, look: Appearance) -> Figure:
    if look.black_and_white:
        figure = in_black_and_white(figure)
    return replace(
        figure,
        marks=tuple(_sized(mark, look) for mark in figure.marks),
        legend=() if look.legend == "none" else figure.legend,
        font=look.font,
        font_size=look.font_size,
    )


def _sized(mark: Mark, look: Appearance) -> Mark:
    if isinstance(mark, Points):
        return replace(mark.known(), size=mark.size * look.point_size / 100)
    if isinstance(mark, Lines):
        return replace(mark, width=mark.width * look.line_width / 100)
    if isinstance(mark, Polygons):
        return replace(mark, outline=mark.outline * look.line_width / 100)
    return mark


def _in_decimal(figure: Figure, decimal: DecimalMark) -> Figure:
    """Plots write their numbers with a point. The names of specimens and groups, such as grave 12.3, stay as typed."""
    if decimal == ".":
        return figure

    def numbers(text: str) -> str:
        return _NUMBER.sub(r"\1,\2", text)

    def statistics(text: str) -> str:
        return _STATISTIC.sub(r"\1,", text)

    def spelled(mark: Mark) -> Mark:
        if not isinstance(mark, Texts) or (figure.specimens and mark.texts is figure.specimens.names):
            return mark
        only_numbers = mark.centred and not any(map(_has_words, mark.texts))
        return replace(mark, texts=tuple(map(numbers if only_numbers else statistics, mark.texts)))

    def named(key: Key) -> Key:
        is_step = key.look in ("square", "patch") and not _has_words(key.name)  # of a colour scale
        return replace(key, name=numbers(key.name) if is_step else statistics(key.name))

    return replace(
        figure,
        x=replace(figure.x, label=statistics(figure.x.label)),
        y=replace(figure.y, label=statistics(figure.y.label)),
        marks=tuple(map(spelled, figure.marks)),
        legend=tuple(key if key.is_group else named(key) for key in figure.legend),
        caption=statistics(figure.caption),
    )


def _has_words(text: str) -> bool:
    """Other than in '1e−05 to 2'."""
    return bool(re.search(r"[^\W\de]", text.replace(" to ", "")))
