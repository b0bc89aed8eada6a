from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases, Matrix
from gmdesk.analyses.common_options import Columns, Confidence, Permutations, Seed
from gmdesk.analyses.multivariate_parts import (
    adjusted_p_fields,
    distance_fields,
    null_plot,
    permutation_finding,
    rank_notes,
    t_squared_fields,
)
from gmdesk.analyses.ordination import overview_plot
from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.errors import InputError
from gmdesk.core.lazy import special
from gmdesk.core.options import Choice, Group, Levels, Numbers, Variables
from gmdesk.core.progress import Progress
from gmdesk.core.report import Plot, Report, Table, finding, numbers, p_values, texts
from gmdesk.core.words import count, listing, quoted
from gmdesk.figures.bars import LoadingsPlot
from gmdesk.numerics.describe import is_constant
from gmdesk.numerics.hotelling import Hotelling, one_sample, two_samples
from gmdesk.numerics.inference import t_margin

SAMPLES = {
    "two": "Two independent groups",
    "paired": "Paired: two rows for each individual",
    "paired-columns": "Paired: two sets of columns",
    "one": "One sample against given means",
}
_GROUPED = ("samples", "two", "paired")


class HotellingT2(Analysis):
    """Do two samples differ in their means on several variables at once, or one sample from given means?"""

    title = "Hotelling's T² test"
    synonyms = ("Hotelling T2", "multivariate t test", "paired Hotelling", "two-group permutation")
    example = ("ape-skulls", {"columns": ["landmarks"], "group": "sex"})

    samples: Annotated[str, Choice("Samples", SAMPLES)] = "two"
    columns: Columns
    group: Annotated[str | None, Group("Group", at_least=2, when=_GROUPED)] = None
    levels: Annotated[
        tuple[str, ...] | None, Levels("Compare", when=_GROUPED, help="The two groups: the first minus the second.")
    ] = None
    individual: Annotated[
        str | None,
        Group("Individual", offered="never", when=("samples", "paired"), help="Says which rows make a pair."),
    ] = None
    paired_with: Annotated[
        tuple[str, ...] | None,
        Variables(
            "Paired with", when=("samples", "paired-columns"), help="The second measurements, in the same order."
        ),
    ] = None
    means: Annotated[
        tuple[float, ...] | None,
        Numbers("Given means", unset="all 0", when=("samples", "one"), help="One for each column."),
    ] = None
    confidence: Confidence = 0.95
    permutations: Permutations = 9999
    seed: Seed = 1

    def check(self, cases: Cases) -> None:
        for name in ("individual", "paired_with", "means"):
            if getattr(self, name) and not self.applies(name) and not self.group:
                wanted = self.declared()[name].kind.when[1]
                raise InputError(f"Say which kind of test this is: {SAMPLES[wanted].lower()} is --samples {wanted}.")
        if self.applies("group"):
            if not self.group:
                raise InputError("Choose the group column, or another kind of samples (--samples).")
            if len(names := cases.groups(self.group).names) > 2:
                raise InputError(
                    f"Hotelling's test compares two groups, but {quoted(self.group)} has {len(names)} "
                    f"({listing(names)}); name the two to compare (--levels), or use MANOVA."
                )
            if self.samples == "paired":
                self._pairs(cases)
        elif any(map(cases.sheet.landmark_set, (*self.columns, *(self.paired_with or ())))):
            raise InputError(
                "Shapes must be superimposed together: put them in rows of one landmark set, with a group."
            )
        elif self.samples == "one" and self.means and len(self.means) != len(self.columns):
            raise InputError(
                f"Give one mean for each of the {count(len(self.columns), 'column')}, not {len(self.means)}."
            )
        elif self.samples == "paired-columns":
            others = self.paired_with or ()
            if len(others) != len(self.columns) or set(others) & set(self.columns):
                raise InputError(f"Choose {count(len(self.columns), 'other column')} to pair with (--paired-with).")

    def report(self, cases: Cases, progress: Progress) -> Report:
        data = cases.matrix(self.columns)
        data.require_variation()
        run = (bool(data.shapes), self.permutations, self.seed, progress)
        notes, plots = list[str](), list[Plot]()
        first, second, variables = "the sample", "the given means", data.names
        if self.group and self.applies("group"):
            groups = cases.groups(self.group, self.levels)
            first, second = groups.names
            plots.append(overview_plot(data, cases.specimens(self.group, self.levels)))
        if self.samples == "two":
            test = two_samples(groups.name, data.values, groups.codes, *run)
        else:
            if self.samples == "paired":
                before, after, single = self._pairs(cases)
                deviations = _differences(data, data.values[before], data.values[after])
                notes += [f"Left out for want of a partner: {listing(single)}."] * bool(single)
            elif self.paired_with and self.samples == "paired-columns":
                deviations = _differences(data, data.values, cases.matrix(self.paired_with).values)
                first, second = "the first columns", "their partners"
                variables = tuple(f"{a} − {b}" for a, b in zip(data.names, self.paired_with, strict=True))
            else:
                deviations = data.values - np.array(self.means or 0.0)
            test = one_sample("the mean", deviations, *run)

        distance, effect = test.distance, test.distance.effect
        lower, upper = distance.interval(self.confidence)
        findings = [
            finding(
                "The Mahalanobis distance between {first} and {second} is {distance} ({confidence:level} CI {lower} to "
                "{upper}; T² = {t_squared}, {p:p}).",
                first=first, second=second, distance=distance.squared**0.5, confidence=self.confidence, lower=lower,
                upper=upper, t_squared=distance.t_squared, p=effect.p,
            ),
            permutation_finding(test.null),
        ]  # fmt: skip
        p = [p_values("p", effect.p), p_values("p (permutation)", test.null.p())]
        tables = [
            Table("test", "Hotelling's T²", [*t_squared_fields([distance]), *p]),
            Table(
                "effect_size",
                "Effect size",
                distance_fields([distance], self.confidence),
                note="D grows with the number of variables by chance alone; its interval and the unbiased D² do not.",
            ),
        ]
        if not data.shapes:
            table, plot = self._by_variable(test, variables, f"{first} minus {second}")
            tables.append(table)
            plots.insert(0, plot)
        plots.append(null_plot("T²", {"T²": test.null}))
        return Report(findings, plots, tables, notes + rank_notes(data, test.rank, distance.dimensions))

    def _pairs(self, cases: Cases) -> tuple[Ints, Ints, list[str]]:
        """The first and second row of each individual that has both, and the individuals that have not."""
        if not (self.group and self.individual) or self.group == self.individual:
            raise InputError("Choose the column that says which two rows are of one individual (--individual).")
        groups, individuals = cases.groups(self.group, self.levels), cases.groups(self.individual)
        cells = 2 * individuals.codes + groups.codes
        if (repeats := np.bincount(cells)).max() > 1:
            who, group = divmod(int(repeats.argmax()), 2)
            raise InputError(
                f"{quoted(individuals.names[who])} has {repeats.max()} rows in {quoted(groups.names[group])}, and a "
                "pair has one in each group; average or exclude the repeats."
            )
        rows = np.full((len(individuals.levels), 2), -1)
        rows.flat[cells] = np.arange(len(cases))
        whole = (rows >= 0).all(axis=1)
        if whole.sum() < 3:
            raise InputError(
                f"A paired test needs at least 3 individuals with a row in each group, but has {whole.sum()}."
            )
        return rows[whole, 0], rows[whole, 1], [individuals.names[index] for index in np.flatnonzero(~whole)]

    def _by_variable(self, test: Hotelling, variables: tuple[str, ...], what: str) -> tuple[Table, Plot]:
        df, level = test.distance.residual_df, f"{100 * self.confidence:g}%"
        margin = t_margin(test.se, df, 1 - (1 - self.confidence) / len(variables))
        t = test.difference / np.where(test.se > 0, test.se, np.nan)
        limits = np.array([test.difference - margin, test.difference + margin])
        fields = [texts("Variable", variables), numbers("Difference", test.difference), numbers("CI lower", limits[0])]
        fields += [
            numbers("CI upper", limits[1]),
            numbers("t", t),
            *adjusted_p_fields((2 * special.stdtr(df, -np.abs(t))).tolist()),
        ]
        note = f"The difference is {what}. The intervals hold together with {level} confidence (Bonferroni)."
        plot = LoadingsPlot(
            key="differences", title="Differences", loadings=test.difference[:, None], variables=variables,
            axes=(what,), quantity="Difference:", intervals=limits[..., None], interval_name=f"Joint {level} interval",
        )  # fmt: skip
        return Table("variables", "Each variable", fields, note=note), plot


def _differences(data: Matrix, first: Floats, second: Floats) -> Floats:
    differences = first - second
    rounding = 1e-12 * (1 if data.shapes else np.maximum(np.abs(first), np.abs(second)).max(axis=0))
    fixed = is_constant(differences) | (np.ptp(differences, axis=0) <= rounding)
    if fixed.all() or (fixed.any() and not data.shapes):
        names = listing(quoted(data.names[index]) for index in np.flatnonzero(fixed))
        raise InputError(f"Every pair differs by the same amount in {names}, so there is no error to test against.")
    return differences
