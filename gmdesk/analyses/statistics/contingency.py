from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Confidence, Seed
from gmdesk.analyses.method_text import holm_over, tails
from gmdesk.analyses.shared.samples.comparison_tables import sided
from gmdesk.analyses.shared.samples.count_tests import FEWEST_EXPECTED, CountTests, RandomTables, tables_of_tests
from gmdesk.analyses.shared.samples.cross_tables import CrossTable, many_tables, one_table
from gmdesk.analyses.shared.samples.tallies import categories, cross, require_repeats, whole_counts, with_members
from gmdesk.core.errors import InputError
from gmdesk.core.groups import Level
from gmdesk.core.options import Categories, Choice, Flag, Group, NumberRows, Variable
from gmdesk.core.progress import Progress, stage
from gmdesk.core.report import Finding, Plot, Report, finding
from gmdesk.core.words import listing, quoted
from gmdesk.figures.categories import StackableBars, Tally
from gmdesk.figures.heat_map import HeatMap
from gmdesk.numerics import contingency
from gmdesk.numerics.contingency import ChiSquared, Estimate
from gmdesk.numerics.exact_counts import ExactTest, fisher, multinomial, one_sided_fisher
from gmdesk.numerics.inference import holm, proportion_interval

_NOT_TYPED = ("counts", None)


class Contingency(Analysis):
    """Are two sets of categories associated? Give two columns, or columns and a group, or a table of counts."""

    title = "Contingency table"
    synonyms = (
        "chi-squared test", "Fisher's exact test", "crosstab", "odds ratio", "McNemar", "Cramér's V", "G test", "Chi^2",
        "Risk/odds", "chi2", "chisq", "test of independence", "chi-square",
    )  # fmt: skip
    gaps = "available values"
    fewest_rows = 0
    example = ("ape-skulls", {"columns": ["species", "sex"]})

    counts: Annotated[
        str | None,
        NumberRows("Typed counts", "12 5; 7 9", help="Instead of columns: a table, with semicolons between its rows."),
    ] = None
    columns: Annotated[
        tuple[str, ...] | None, Categories("Columns", usually=2, when=_NOT_TYPED, numbers_when=("table", True))
    ] = None
    table: Annotated[bool, Flag("The columns are a table of counts", when=_NOT_TYPED)] = False
    group: Annotated[
        str | None, Group("Group", offered="never", when=_NOT_TYPED, help="Each column is tested against this one.")
    ] = None
    paired: Annotated[
        bool, Flag("Paired (McNemar)", help="The same specimens scored twice, such as left and right side.")
    ] = False
    weights: Annotated[
        str | None, Variable("Count of each row", rare=True, when=_NOT_TYPED, help="Where a row stands for several.")
    ] = None
    alternative: Annotated[
        str,
        Choice(
            "Alternative", {"two-sided": "Two-sided", "less": "Odds ratio below 1", "greater": "Odds ratio above 1"},
            rare=True, when=("paired", False), help="For Fisher's test of a 2 × 2 table.",
        ),
    ] = "two-sided"  # fmt: skip
    confidence: Confidence = 0.95
    permutations: RandomTables = 9999
    seed: Seed = 1

    def check(self, cases: Cases) -> None:
        self._tables(cases)

    def _tables(self, cases: Cases) -> list[CrossTable]:
        if self.counts or (self.columns and self.table):
            tables = [self._given_table(cases)]
        elif not self.columns or not (self.group or len(self.columns) == 2):
            raise InputError(
                "Choose two columns of categories, or columns and a group, or say that the columns are a table of "
                "counts (--table), or type the counts (--counts)."
            )
        elif self.group in self.columns:
            raise InputError(
                f"{quoted(self.group)} cannot be tested against itself; untick it or choose another group."
            )
        else:
            weights = whole_counts(cases.values(self.weights), "The counts of the rows") if self.weights else None
            rows, *others = (categories(cases, name) for name in filter(None, (self.group, *self.columns)))
            for each in () if self.weights else (rows, *others):
                require_repeats(cases, each)
            tables = [
                CrossTable(cross(rows, e, weights), rows.name, rows.names, e.name, e.levels).filled() for e in others
            ]
            tables = [table.squared() if self.paired else table for table in tables]
        for table in tables:
            table.require_testable()
            if self.alternative != "two-sided" and (self.paired or table.counts.shape != (2, 2)):
                raise InputError("Only an unpaired 2 × 2 table has a one-sided test; choose the two-sided alternative.")
        return tables

    def _given_table(self, cases: Cases) -> CrossTable:
        if self.counts:
            values = NumberRows.array(self.counts)
            rows = tuple(f"Row {index + 1}" for index in range(len(values)))
            columns = tuple(f"Column {index + 1}" for index in range(values.shape[1]))
        else:
            data = cases.matrix(self.columns or ())
            values, columns = data.values, data.names
            rows = tuple(cases.groups(self.group).labels()) if self.group else cases.names
        levels = tuple(Level.nth(*pair) for pair in enumerate(columns))
        table = CrossTable(whole_counts(values, "The counts"), "Rows", rows, "Columns", levels)
        if self.paired and len(rows) != len(columns):
            raise InputError(f"A paired table must be square, but this one is {len(rows)} by {len(columns)}.")
        return table if self.paired else table.filled()

    def report(self, cases: Cases, progress: Progress) -> Report:
        tables = self._tables(cases)
        made = [
            self._change(table)
            if self.paired
            else self._association(table, stage(progress, at / len(tables), (at + 1) / len(tables)))
            for at, table in enumerate(tables)
        ]
        first = tables[0]
        note = ""
        if first.counts.shape == (2, 2) or len(tables) > 1:
            note = (
                "The odds ratio is the upper right count over the lower left."
                if self.paired
                else "Odds and proportions are those of the first category, in the first row against the second."
            )
        described = one_table(first) if len(tables) == 1 else [many_tables(tables)]
        if self.paired and len(tables) == 1:
            described = described[:4]  # independence is not what is tested
        tested = tables_of_tests(made, self.confidence, note)
        notes = ["Rows and columns without any count are left out."] * self._lost_margins(cases, first)
        if not self.paired:
            tested = [*described[:1], *tested, *described[1:]] if len(tables) == 1 else [*tested, *described]
            if self.alternative != "two-sided":
                notes.append("Only Fisher's test and the interval of the conditional odds ratio are one-sided.")
            elif any(each.leading != "Chi-squared" for each in made):
                notes.append(f"Where an expected count is below {FEWEST_EXPECTED}, Fisher's exact test leads.")
        else:
            tested += described
        if len(tables) == 1 and not self.counts and not self.table and not self.weights:
            lacking = len(cases) - int(first.counts.sum())
            notes += [f"{lacking} of the rows have only one of the two values and are not in the table."] * bool(
                lacking
            )
        return Report(
            [self._finding(made, first)], self._plots(tables, cases), tested, notes, method=self._method_text(made)
        )

    def _method_text(self, made: list[CountTests]) -> str:
        ran, leading = {name for each in made for name in each.tests}, {each.leading for each in made}
        if self.paired:
            tests = ["McNemar's exact test (McNemar 1947)"] * ("McNemar's exact test" in ran)
            tests += ["Bowker's test of symmetry (Agresti 2002)"] * ("McNemar-Bowker chi-squared" in ran)
            return f"Paired categories were compared by {' or '.join(tests)}.{holm_over(len(made))}"
        exact = f"Fisher's {tails(self.alternative)} exact test (Fisher 1935)"
        exact += ", simulated from random tables where they were too many to list" * any(e.simulated for e in made)
        tests = ["Pearson's χ² without a continuity correction"] * ("Chi-squared" in leading)
        if leading != {"Chi-squared"}:
            why = f", since an expected count was below {FEWEST_EXPECTED}" * (self.alternative == "two-sided")
            tests.append(exact + why.replace("since", "where" if tests else "since"))
        odds = " and the conditional odds ratio with its exact interval" * any(len(e.effects) > 1 for e in made)
        return (
            f"Association was tested by {', or by '.join(tests)}. It was measured by Cramér's V{odds} (Agresti 2002)."
            + holm_over(len(made))
        )

    def _lost_margins(self, cases: Cases, table: CrossTable) -> bool:
        if self.counts:
            return NumberRows.array(self.counts).shape != table.counts.shape
        return self.table and (len(cases), len(self.columns or ())) != table.counts.shape

    def _association(self, table: CrossTable, progress: Progress) -> CountTests:
        found, expected = table.counts, contingency.independent(table.counts)
        df, n = (len(table.rows) - 1) * (len(table.columns) - 1), int(found.sum())
        plain = contingency.pearson(found, expected, df)
        tests: dict[str, ChiSquared | ExactTest] = {"Chi-squared": plain}
        effects = {"Cramér's V": contingency.root_effect(plain, n * (min(found.shape) - 1), self.confidence, 1)}
        if df == 1:
            tests["Chi-squared with Yates' correction"] = contingency.pearson(found, expected, df, 0.5)
            effects["Odds ratio (conditional)"] = contingency.conditional_odds_ratio(
                found, self.confidence, self.alternative
            )
            effects["Odds ratio (sample)"] = contingency.sample_odds_ratio(found, self.confidence)
            effects["Ratio of proportions"] = contingency.proportion_ratio(found, self.confidence)
            effects["Difference of proportions"] = contingency.proportion_difference(found, self.confidence)
        tests["Likelihood ratio (G)"] = contingency.likelihood_ratio(found, expected, df)
        if self.alternative != "two-sided":
            leading = "Fisher's exact test, one-sided"
            tests[leading] = one_sided_fisher(found, self.alternative)
            return CountTests(table.column_title, tests, leading, effects)
        tests["Fisher's exact test"] = fisher(found, self.permutations, self.seed, progress)
        leading = "Fisher's exact test" if expected.min() < FEWEST_EXPECTED else "Chi-squared"
        return CountTests(table.column_title, tests, leading, effects)

    def _change(self, table: CrossTable) -> CountTests:
        found = table.counts
        if found.sum() == np.trace(found):
            raise InputError(
                f"{quoted(table.row_title)} and {quoted(table.column_title)} agree in every pair, "
                "so there is no change to test."
            )
        agreeing = int(np.trace(found))
        effects = {
            "Agreement": Estimate(
                agreeing / found.sum(), *map(float, proportion_interval(agreeing, found.sum(), self.confidence))
            )
        }
        if len(found) > 2:
            name = "McNemar-Bowker chi-squared"
            return CountTests(table.column_title, {name: contingency.symmetry(found)}, name, effects)
        changes = found[[0, 1], [1, 0]]
        tests: dict[str, ChiSquared | ExactTest] = {
            "McNemar's exact test": multinomial(changes, np.array([0.5, 0.5]), self.permutations, self.seed),
            "McNemar's chi-squared": contingency.symmetry(found),
            "With continuity correction": contingency.symmetry(found, 1),
        }
        share = np.array([changes[0] / changes.sum(), *proportion_interval(changes[0], changes.sum(), self.confidence)])
        with np.errstate(divide="ignore"):
            effects["Odds ratio (paired)"] = Estimate(*(share / (1 - share)).tolist())
        return CountTests(table.column_title, tests, "McNemar's exact test", effects)

    def _finding(self, made: list[CountTests], table: CrossTable) -> Finding:
        alpha = round(1 - self.confidence, 12)
        if len(made) > 1:
            adjusted = holm([each.p for each in made])
            found = [each.variable for each, p in zip(made, adjusted, strict=True) if p < alpha]
            said = "{group} " + ("differs from" if self.paired else "is associated with")
            said += " {found} of {variables} variables" + ": {names}" * bool(found)
            return finding(
                said + f" ({sided(self.alternative)}Holm-adjusted p below {{alpha:level}}).",
                group=table.row_title, found=len(found), variables=len(made), names=listing(found), alpha=alpha,
            )  # fmt: skip
        (only,) = made
        said = "The rows and columns" if self.counts or self.table else "{rows} and {columns}"
        values = {"rows": table.row_title, "columns": table.column_title, "n": int(table.counts.sum()), **only.values()}
        if self.paired:
            said += " differ systematically" if only.p < alpha else " show no clear systematic difference"
            return finding(f"{said} ({only.template()}; {{n}} pairs).", **values)
        way = {"less": " with an odds ratio below 1", "greater": " with an odds ratio above 1"}.get(
            self.alternative, ""
        )
        said += (" are associated" if only.p < alpha else " show no clear association") + way
        v = only.effects["Cramér's V"].value
        return finding(f"{said} ({only.template()}; Cramér's V = {{v}}, n = {{n}}).", v=v, **values)

    def _plots(self, tables: list[CrossTable], cases: Cases) -> list[Plot]:
        named = not (self.counts or self.table)
        tallies = tuple(
            Tally(t.column_title, t.counts.astype(float), t.row_title * named, t.rows, t.columns) for t in tables
        )
        if named:
            tallies = tuple(with_members(each, cases, each.axis_title, each.name) for each in tallies)
        plots: list[Plot] = [
            StackableBars(
                key="bars", title="Shares", tallies=tallies, shares_within_places=True, percent=True, bars="stacked"
            )
        ]
        if len(tables) == 1:
            (table,) = tables
            heat = HeatMap(
                key="heat_map", title="Counts" if self.paired else "Adjusted residuals",
                quantity="counts" if self.paired else "adjusted residuals",
                values=table.counts.astype(float) if self.paired else contingency.adjusted_residuals(table.counts),
                limit=None if self.paired else 4, rows=table.rows, columns=table.column_names,
                row_title=table.row_title * named, column_title=table.column_title * named,
            )  # fmt: skip
            plots.insert(0 if self.paired else 1, heat)
        return plots
