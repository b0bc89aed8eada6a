"""What one analysis hands on to the dialog of the next."""

from typing import Any

from gmdesk.analyses.base import Analysis
from gmdesk.core.configurable import Configurable
from gmdesk.core.options import Factors, Group, Role, Terms, Variable, Variables


def grouping_of(analysis: Analysis) -> list[str]:
    """The columns that may have sorted its rows into groups."""
    values, kinds = analysis.options(), {name: option.kind for name, option in analysis.declared().items()}
    sorting = (
        name for name, kind in kinds.items() if isinstance(kind, Group | Factors | Terms) and not isinstance(kind, Role)
    )
    return [column for name in sorting for column in kinds[name].mentions(values[name])]


def same_samples(before: Analysis, owner: type[Configurable]) -> dict[str, Any]:
    """Whoever goes from a t test to a rank test, or from LDA to QDA, means to compare them on the same data."""
    ours, theirs, values = _columns_kind(owner), _columns_kind(type(before)), before.options()
    if not (ours and theirs and ours.usually == theirs.usually and _menu(owner) == _menu(type(before))):
        return {}
    if not ours.at_least <= len(values["columns"] or ()) <= (ours.at_most or len(values["columns"] or ())):
        return {}
    declared = owner.declared()
    carried: dict[str, Any] = {
        name: values[name] for name in ("columns", "group", "levels") if name in declared and name in values
    }
    if ours.usually is None:  # variables of the same specimens, whatever their groups
        return carried if values.get("group") and _offered(owner) != "never" else {"columns": values["columns"]}
    if _offered(owner) != _offered(type(before)):  # pairs must not become independent samples
        return {}
    if _offered(owner) == "never":
        return carried | ({"block": values["block"]} if "block" in declared and "block" in values else {})
    return {} if values.get("paired") else carried | ({"paired": False} if "paired" in declared else {})


def _offered(owner: type[Configurable]) -> str | None:
    group = owner.declared().get("group")
    return group.kind.offered if group and isinstance(group.kind, Group) else None


def _columns_kind(owner: type[Configurable]) -> Variables | None:
    """Only where the list of columns is all that is measured."""
    kinds = {name: option.kind for name, option in owner.declared().items()}
    kind = kinds.get("columns")
    alone = not any(isinstance(each, Variable) for each in kinds.values())
    return kind if type(kind) is Variables and alone and not kind.predicted else None


def _menu(owner: type[Configurable]) -> str:
    return owner.__module__.rpartition(".")[0]
