"""Scores on axes that were chosen to separate groups, and so separate even random ones."""

from dataclasses import dataclass, replace
from typing import Annotated

from gmdesk.core.arrays import Floats
from gmdesk.core.groups import Specimens
from gmdesk.core.marks import Figure
from gmdesk.core.options import Flag
from gmdesk.core.report import Plot
from gmdesk.figures.histogram import Histogram
from gmdesk.figures.ordination import ScorePlot
from gmdesk.figures.samples import Samples

CrossValidated = Annotated[
    bool, Flag("Cross-validated", help="Each specimen is placed by axes that were found without it.")
]
Shuffled = Annotated[
    bool, Flag("Shuffled labels", help="The same analysis with the groups dealt out at random: what chance looks like.")
]


@dataclass(frozen=True, eq=False)
class Projection:
    """The scores that one labelling of the specimens gives. Both are specimens x axes."""

    fitted: Floats
    validated: Floats
    specimens: Specimens  # with the groups of this labelling

    def scores(self, validated: bool) -> Floats:
        return self.validated if validated else self.fitted


def _told(figure: Figure, validated: bool, shuffled: bool) -> Figure:
    if shuffled:
        scores = "Cross-validated" if validated else "Fitted"
        return figure.noting(f"{scores} scores with the group labels shuffled: any separation here is chance.")
    if validated:
        return figure.noting("Cross-validated scores: each specimen is placed by axes that were found without it.")
    return replace(figure, hint="Compare them with shuffled labels.").noting(
        "Fitted scores, which exaggerate the separation."
    )


class ValidatedScorePlot(ScorePlot):
    """`values` and `specimens` are the fitted scores and the true groups."""

    validated: Floats
    by_chance: Projection
    plain_axes: tuple[str, ...]  # without the shares, which belong to the true groups

    cross_validated: CrossValidated = True
    shuffled: Shuffled = False

    def draw(self) -> Figure:
        shown = self.by_chance if self.shuffled else Projection(self.values, self.validated, self.specimens)
        plot = replace(
            self,
            values=shown.scores(self.cross_validated),
            specimens=shown.specimens,
            axes=self.plain_axes if self.shuffled else self.axes,
        )
        return _told(ScorePlot.draw(plot), self.cross_validated, self.shuffled)

    def probe(self, x: float, y: float) -> Figure | None:
        # The shapes lie along the true groups' axes.
        if self.shuffled and (mean := super().probe(0, 0)):
            return replace(mean, hint="The corner shows the mean shape.")
        return super().probe(x, y)


class ValidatedHistogram(Histogram):
    """For one axis. `samples` holds the fitted scores and the true groups."""

    validated: Floats
    by_chance: Projection

    cross_validated: CrossValidated = True
    shuffled: Shuffled = False

    def draw(self) -> Figure:
        samples = self.samples
        shown = self.by_chance if self.shuffled else Projection(samples.values, self.validated, samples.specimens)
        plot = replace(
            self,
            samples=Samples(shown.scores(self.cross_validated), samples.columns, shown.specimens),
            threshold=None if self.shuffled else self.threshold,
        )
        return _told(Histogram.draw(plot), self.cross_validated, self.shuffled)


def validated_score_plot(plain: Plot, validated: Floats, by_chance: Projection) -> Plot:
    """A `score_plot` of fitted scores, made to lead with the `validated` ones and to offer shuffled labels."""
    if isinstance(plain, Histogram):
        return ValidatedHistogram(**vars(plain), validated=validated, by_chance=by_chance)
    assert isinstance(plain, ScorePlot)
    names = tuple(axis.split(" (")[0] for axis in plain.axes)
    return ValidatedScorePlot(**vars(plain), validated=validated, by_chance=by_chance, plain_axes=names)
