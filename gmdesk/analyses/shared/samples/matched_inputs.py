"""How tests take pairs and blocks: as columns side by side, or as columns, a group and a column of individuals."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases, LeftOut
from gmdesk.analyses.shared.samples.sample_inputs import Mu, SampleColumns, require_two
from gmdesk.analyses.shared.samples.sample_tables import require_drawable, require_values, sample_fields, spoken
from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.groups import Level
from gmdesk.core.options import Flag, Group, Levels
from gmdesk.core.report import Field, Plot, texts
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count, listing, quoted
from gmdesk.figures.matched import Matched, MatchedPlot
from gmdesk.figures.samples import Samples
from gmdesk.numerics.ranks import settled

_SIDE_HELP = "Only where each measurement has a row of its own: the column that says which side or occasion it is."
_BLOCK_HELP = "With a group: the column that says which rows belong together."
SideGroup = Annotated[str | None, Group("Group", offered="never", help=_SIDE_HELP)]
Individual = Annotated[str | None, Group("Individual", offered="never", help=_BLOCK_HELP)]
PairedIndividual = Annotated[str | None, Group("Individual", offered="never", help=_BLOCK_HELP, when=("paired", True))]

TWO_OBSERVERS = (
    "simulated-remeasuring",
    {"columns": ["tibia_length"], "group": "observer", "block": "specimen", "where": "replicate == 1"},
)


class Matchable(Analysis):
    """Rows that end up in no complete pair or block are left out, and counted among those that are."""

    gaps = "available values"
    fewest_rows = 2

    columns: SampleColumns

    def matched(self, cases: Cases) -> list[Matched]:
        """One set for each variable; none where the options ask for no matching."""
        raise TypeError(f"{type(self).__name__} does not match")

    def cases(self, sheet: Sheet) -> Cases:
        cases = super().cases(sheet)
        if not (sets := self.matched(cases)):
            return cases
        used, kind = np.zeros(len(cases), bool), "pair" if len(sets[0].levels) == 2 else "block"
        for each in sets:
            used[each.rows] = True
        if len({len(each.values) for each in sets}) > 1:
            cases = replace(cases, notes=(*cases.notes, f"Each variable uses the {kind}s that are complete for it."))
        if used.all():
            return cases
        lost = cases.rows[~used]
        left_out = LeftOut(f"the {kind} is incomplete", sheet.row_ids[lost], sheet.names_of(lost))
        return replace(cases, rows=cases.rows[used], left_out=(*cases.left_out, left_out))


def match_pairs(
    cases: Cases, columns: tuple[str, ...], group: str | None, levels: tuple[str, ...] | None, block: str | None
) -> list[Matched]:
    """Without a group, the columns are taken two by two."""
    if group and block:
        require_two(cases, columns, group)
    elif not group and len(columns) % 2:
        raise InputError("Paired values need two columns for each variable, or a group and a column of individuals.")
    sets = match_blocks(cases, columns, group, levels, block, width=2)
    difference = [" − ".join(level.name for level in each.levels) for each in sets]
    return sets if group else [replace(each, name=name) for each, name in zip(sets, difference, strict=True)]


def match_blocks(
    cases: Cases,
    columns: tuple[str, ...],
    group: str | None,
    levels: tuple[str, ...] | None,
    block: str | None,
    width: int,
) -> list[Matched]:
    """Without a group, each `width` columns are the treatments of one variable, and the rows are its blocks."""
    if group and not block:
        raise InputError(
            f"To match the rows of the groups in {quoted(group)}, name the column of individuals (--block); "
            "if matching values stand side by side in one row, choose no group."
        )
    if block and block == group:
        raise InputError(f"The group and the individuals are both {quoted(block)}; choose two different columns.")
    if not group and (block or width < 2 or any(map(cases.sheet.landmark_set, columns))):
        raise InputError("Choose a number column for each treatment and nothing else, or also a group and individuals.")
    data, sets = cases.matrix(columns), []
    if group and block:
        treatments, blocks = cases.groups(group, levels), cases.groups(block)
        rows = np.full((len(blocks.levels), len(treatments.levels)), -1)
        rows[blocks.codes, treatments.codes] = np.arange(len(cases))
        if len(twice := np.flatnonzero(rows[blocks.codes, treatments.codes] != np.arange(len(cases)))):
            raise InputError(
                f"{quoted(blocks.names[blocks.codes[twice[0]]])} of {quoted(block)} has several rows in group "
                f"{quoted(treatments.names[treatments.codes[twice[0]]])}, and must have one; average them, or use a "
                "two-way ANOVA."
            )
        for name, values in zip(data.names, data.values.T, strict=True):
            sets.append(Matched(name, treatments.levels, np.where(rows < 0, np.nan, values[rows]), rows))
    else:
        rows = np.repeat(np.arange(len(cases))[:, None], width, axis=1)
        for start in range(0, len(columns), width):
            named = tuple(Level.nth(index, name) for index, name in enumerate(columns[start : start + width]))
            sets.append(Matched("Value", named, data.values[:, start : start + width], rows))
    return list(map(_complete, sets))


def _complete(matched: Matched) -> Matched:
    kept = ~np.isnan(matched.values).any(axis=1)
    if kept.sum() < 2:
        of = "" if matched.name == "Value" else f" of {quoted(matched.name)}"
        raise InputError(
            f"The test needs at least 2 individuals with a value{of} for each of "
            f"{listing((quoted(level.name, 20) for level in matched.levels), 3)}, but there "
            f"{'is only one' if kept.any() else 'are none'}."
        )
    return replace(matched, values=matched.values[kept], rows=matched.rows[kept])


@dataclass(frozen=True, eq=False)
class Tested:
    """Samples, or the differences within pairs, to be tested against one value."""

    samples: Samples
    names: list[str]
    values: list[Floats]
    excess: list[Floats]  # over the tested value
    fields: list[Field]  # that name the samples in a table
    plots: list[Plot]  # of the pairs

    def require_excess(self) -> None:
        for name, excess in zip(self.names, self.excess, strict=True):
            if not excess.any():
                raise InputError(
                    f"All {count(len(excess), 'value')} of {quoted(name)} equal the tested value, "
                    "which leaves nothing to test."
                )


def each_sample(samples: Samples, mu: float, fewest: int, title: str, varying: bool = False) -> Tested:
    require_drawable(samples)
    require_values(samples, fewest, title, varying)
    each = samples.each()
    group = samples.divided_by
    names = [f"{name} in {spoken(sample.level.name, group)}" if group else name for name, sample in each]
    values = [sample.values for _, sample in each]
    excess = [settled(own - mu, max(abs(mu), np.abs(own).max())) for own in values]
    return Tested(samples, names, values, excess, sample_fields(samples, each), [])


def differences(cases: Cases, sets: list[Matched], group: str | None, mu: float) -> Tested:
    names = [f"{each.name} ({each.levels[0].name} − {each.levels[1].name})" if group else each.name for each in sets]
    table, values, excess = np.full((len(cases), len(sets)), np.nan), [], []
    for index, each in enumerate(sets):
        magnitude = max(abs(mu), np.abs(each.values).max())
        values.append(settled(each.values[:, 0] - each.values[:, 1], magnitude))
        excess.append(settled(values[-1] - mu, magnitude))
        table[each.rows[:, 0], index] = values[-1]
    samples = Samples(table, tuple(names), cases.specimens())
    return Tested(samples, names, values, excess, [texts("Variable", names)], [matched_plot(cases, sets, group)])


def matched_plot(cases: Cases, sets: list[Matched], group: str | None) -> MatchedPlot:
    key = "pairs" if len(sets[0].levels) == 2 else "blocks"
    return MatchedPlot(
        key=key, title=key.capitalize(), sets=tuple(sets), specimens=cases.specimens(), divided_by=group or ""
    )


class OneSampleOrPairs(Matchable):
    """One column without a group can only be one sample."""

    paired: Annotated[
        bool, Flag("Paired", help="Test the differences within pairs. Otherwise each sample is tested by itself.")
    ] = True
    group: SideGroup = None
    levels: Annotated[tuple[str, ...] | None, Levels("Compare", when=("paired", True))] = None
    block: PairedIndividual = None
    mu: Mu = 0

    def matched(self, cases: Cases) -> list[Matched]:
        if not self.paired or (len(self.columns) == 1 and not self.group):
            return []
        try:
            return match_pairs(cases, self.columns, self.group, self.levels, self.block)
        except InputError as error:
            if self.block or not (self.group or len(self.columns) % 2):
                raise
            unpaired = " For groups of different individuals, use the Mann-Whitney (Wilcoxon rank-sum) test."
            raise InputError(
                f"{error}{unpaired * bool(self.group)} To test each sample by itself, use --no-paired."
            ) from None

    def tested(self, cases: Cases) -> Tested:
        if sets := self.matched(cases):
            tested = differences(cases, sets, self.group, self.mu)
        else:
            tested = each_sample(cases.samples(self.columns, self.group), self.mu, 2, "The test")
        tested.require_excess()
        return tested
