"""Options that several analyses have, so that one word means one thing."""

from dataclasses import replace
from typing import Annotated, Any

from gmdesk.core.options import Choice, Flag, Group, Landmarks, Number, Option, Terms, Variables

Columns = Annotated[tuple[str, ...], Variables("Columns")]
OneOrMoreColumns = Annotated[tuple[str, ...], Variables("Columns", usually=1)]
SeveralColumns = Annotated[tuple[str, ...], Variables("Columns", at_least=2)]
Shape = Annotated[tuple[str, ...], Landmarks("Landmarks")]
SplitBy = Annotated[str | None, Group("Group", help="Treat each group of this column separately.")]
ColourBy = Annotated[str | None, Group("Colour by", unknown="kept", help="Groups only colour the points.")]
Confidence = Annotated[float, Number("Confidence level", 0, 1, exclusive=True, rare=True)]
Alternative = Annotated[
    str,
    Choice(
        "Alternative", {"two-sided": "Two-sided", "less": "First is less", "greater": "First is greater"}, rare=True
    ),
]
Scale = Annotated[
    bool, Flag("Standardise the variables", help="Give each an SD of 1. Needed when they are in different units.")
]
ModelTerms = Annotated[tuple[str, ...], Terms("Terms", help="Columns and interactions, as in: size sex size:sex.")]
SumsOfSquares = Annotated[
    str,
    Choice("Sums of squares", {"1": "Type I (in order)", "2": "Type II", "3": "Type III (sum coding)"}, rare=True),
]
Permutations = Annotated[int, Number("Permutations", 9, 10_000_000, whole=True, rare=True)]
Seed = Annotated[
    int, Number("Seed", 0, 2**32 - 1, whole=True, rare=True, help="The same seed gives the same random numbers.")
]


def only_when(option: Any, *when: Any) -> Option:
    """The kind of one of the options above, shown only while another option has one of these values."""
    kind: Option = option.__metadata__[0]
    return replace(kind, when=when)
