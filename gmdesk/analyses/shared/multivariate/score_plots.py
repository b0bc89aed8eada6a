"""The scores of any ordination, as a plot and as a table."""

from collections.abc import Sequence

from gmdesk.analyses.cases import Matrix
from gmdesk.core.appearance import Appearance
from gmdesk.core.arrays import Floats
from gmdesk.core.groups import COLOURS, Specimens
from gmdesk.core.report import Field, Plot, Table, matrix, texts
from gmdesk.figures.histogram import Histogram
from gmdesk.figures.ordination import ScorePlot
from gmdesk.figures.samples import Samples
from gmdesk.figures.shape_changes import ShapeChange, shape_plot
from gmdesk.figures.shapes import ShapeAxes

MOST_AXES_AS_SHAPES = 20


def axis_names(prefix: str, count: int) -> tuple[str, ...]:
    return tuple(f"{prefix}{number}" for number in range(1, count + 1))


def axis_titles(names: Sequence[str], shares: Floats) -> tuple[str, ...]:
    return tuple(f"{name} ({100 * share:.1f}%)" for name, share in zip(names, shares, strict=True))


def shape_axes(data: Matrix, directions: Floats) -> ShapeAxes | None:
    """`directions` is variables x axes: the change in the variables for one unit of each score."""
    shapes = data.shapes or data.in_form
    return ShapeAxes(shapes.wireframe, directions[: shapes.fit.mean.size].T) if shapes else None


def score_plot(
    scores: Floats,
    axes: tuple[str, ...],
    specimens: Specimens,
    shapes: ShapeAxes | None = None,
    threshold: float | None = None,
    projected: int = 0,
) -> Plot:
    """A scatter of the first two axes or, where there is only one, its histogram."""
    if len(axes) == 1:
        return Histogram(key="scores", title="Scores", samples=Samples(scores, axes, specimens), threshold=threshold)
    return ScorePlot(
        key="scores", title="Scores", values=scores, axes=axes, specimens=specimens,
        hulls=bool(specimens.groups and len(specimens.groups.levels) <= 8),
        shapes=shapes, view=shapes.wireframe.first_view if shapes else None, projected=projected,
        end_shapes=True if shapes else None,
        appearance=Appearance(means=bool(specimens.groups and len(specimens.groups.levels) > len(COLOURS))),
    )  # fmt: skip


def axis_shape_plots(scores: Floats, names: Sequence[str], shapes: ShapeAxes | None) -> list[Plot]:
    """The change in shape along the first axes, from the lowest score to the highest."""
    if shapes is None:
        return []
    changes = [
        ShapeChange.along(name, direction, own.min(), own.max())
        for name, direction, own in zip(names[:MOST_AXES_AS_SHAPES], shapes.directions, scores.T, strict=False)
    ]
    return [shape_plot("shapes", "Shapes", shapes.wireframe, changes)]


def specimen_table(key: str, title: str, specimens: Specimens, fields: Sequence[Field], note: str = "") -> Table:
    """A row for each specimen, led by its name and group."""
    group = [texts("Group", specimens.groups.labels())] if specimens.groups else []
    return Table(key, title, [texts("Specimen", specimens.names), *group, *fields], note=note, row_ids=specimens.ids)


def score_table(scores: Floats, names: Sequence[str], specimens: Specimens) -> Table:
    return specimen_table("scores", "Scores", specimens, matrix(names, scores))
