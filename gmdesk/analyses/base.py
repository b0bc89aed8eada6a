"""What an analysis is: options, and a function from cases to a report."""

from collections.abc import Mapping, Sequence
from inspect import cleandoc
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.analyses.other_sheet import with_unknowns_from
from gmdesk.analyses.selection import Gaps, select_cases
from gmdesk.core.column import Column
from gmdesk.core.configurable import Configurable
from gmdesk.core.errors import InputError
from gmdesk.core.options import Expression, Option, OtherSheet, Rows
from gmdesk.core.progress import Progress
from gmdesk.core.report import Report
from gmdesk.core.sheet import Sheet


class Analysis(Configurable):
    """Its menu entry, dialog, flags and generic tests follow from its fields and its docstring."""

    title: ClassVar[str]
    synonyms: ClassVar[tuple[str, ...]] = ()  # other names that the search knows it by
    gaps: ClassVar[Gaps] = "complete rows"
    fewest_rows: ClassVar[int] = 3  # 0 for an analysis that may need no data
    row_noun: ClassVar[str] = "specimen"  # "row" where a specimen may have several
    offers_fixes: ClassVar[bool] = False  # whether mending is its job, so that scripts can ask for its fixes
    # Where it is right that the order of the rows, or the unit of measurement, changes the result.
    depends_on: ClassVar[tuple[Literal["order", "unit"], ...]] = ()
    heeded_settings: ClassVar[tuple[str, ...]] = ()  # `pairs` or `modules`, where what it sends to the sheet needs them
    # An example sheet and options that suit it, for the self-test and the generic tests.
    example: ClassVar[tuple[str, Mapping[str, Any]]]

    where: Annotated[
        str,
        Expression(
            "Only rows where", "sex == 'F' and GOL > 170", rare=True, help="Use only rows that meet a condition."
        ),
    ] = ""
    rows: Annotated[str, Rows("Only rows", help="Use only these rows, such as '1-30 45'.")] = ""

    def check(self, cases: Cases) -> None:
        """Raises InputError for data that the analysis cannot bear. The dialog calls it, so it must be quick."""

    def outlook(self, cases: Cases) -> str:
        """What its dialog says of the outcome, while the options are being chosen. It must be quick."""
        return ""

    def report(self, cases: Cases, progress: Progress) -> Report:
        raise TypeError(f"{type(self).__name__} does not report")

    @classmethod
    def prefilled(cls, sheet: Sheet, values: dict[str, Any], selected: Sequence[Column]) -> dict[str, Any]:
        """The last word on what its dialog starts with, where the kinds of its options do not say enough."""
        return values

    @classmethod
    def id(cls) -> str:
        return cls.__module__.rpartition(".")[2].replace("_", "-")

    @classmethod
    def purpose(cls) -> str:
        """The first paragraph of the docstring."""
        return " ".join(cleandoc(cls.__doc__ or "").split("\n\n")[0].split())

    @property
    def reads_sheet(self) -> bool:
        """False where everything that it needs was typed."""
        return bool(self.fewest_rows) or any(kind.mentions(value) for kind, value in self._chosen())

    @property
    def columns_are_samples(self) -> bool:
        """True where each column holds other specimens, so that a row is not one."""
        return False

    def _chosen(self) -> list[tuple[Option, Any]]:
        return [(option.kind, getattr(self, name)) for name, option in self.declared().items() if self.applies(name)]

    @classmethod
    def sheet_option(cls) -> str:
        """The name of its `OtherSheet` option, if it has one."""
        return next((name for name, option in cls.declared().items() if isinstance(option.kind, OtherSheet)), "")

    @property
    def other_sheet_name(self) -> str:
        return self.options().get(self.sheet_option()) or ""

    def cases_with(self, sheet: Sheet, other: Sheet | None) -> Cases:
        """`cases`, with the rows of the other sheet as `Cases.unknown`."""
        cases = self.cases(sheet)
        return cases if other is None else with_unknowns_from(other, cases, self._chosen())

    def cases(self, sheet: Sheet) -> Cases:
        """The checked data that it would work on."""
        if self.reads_sheet:
            cases = select_cases(sheet, self._chosen(), self.options(), self.gaps, self.fewest_rows, self.title)
        else:
            cases = Cases(sheet, np.arange(0), np.arange(0))
        self.check(cases.unslid())  # sliding is too slow for a dialog
        return cases

    def mentions(self) -> list[str]:
        """The columns and landmark sets that its options name."""
        if not self.reads_sheet:
            return []
        named = (option.kind.mentions(getattr(self, name)) for name, option in self.declared().items())
        return list(dict.fromkeys(name for names in named for name in names))

    def renamed(self, names: Mapping[str, str]) -> Self:
        declared = self.declared().items()
        try:
            return self.configured({name: option.kind.renamed(getattr(self, name), names) for name, option in declared})
        except InputError:  # a column took the name of a deleted one that the recipe also has
            return self


class Calculator(Analysis):
    """An analysis that never reads the sheet, and so has no rows to choose."""

    fewest_rows = 0

    where: str = ""
    rows: str = ""
