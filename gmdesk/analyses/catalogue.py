"""Which analyses there are. Each menu's `__init__` lists its own, in sections."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module

from gmdesk.analyses.base import Analysis
from gmdesk.core.errors import InputError
from gmdesk.core.searching import Names, best_first
from gmdesk.core.words import quoted, suggestion

MENUS = ("Plot", "Statistics", "Multivar", "Model", "Geomet", "Anthropology")


@dataclass(frozen=True)
class Entry:
    id: str
    menu: str
    section: str  # a submenu, or a divided part of the menu if it starts with '-'

    def load(self) -> type[Analysis]:
        module = import_module(f"{__package__}.{self.menu.lower()}.{self.id.replace('-', '_')}")
        (found,) = (
            value
            for value in vars(module).values()
            if isinstance(value, type) and issubclass(value, Analysis) and value.__module__ == module.__name__
        )
        return found


@cache
def entries() -> dict[str, Entry]:
    return {
        analysis_id: Entry(analysis_id, menu, section)
        for menu in MENUS
        for section, ids in import_module(f"{__package__}.{menu.lower()}").SECTIONS.items()
        for analysis_id in ids
    }


def analysis_class(analysis_id: str) -> type[Analysis]:
    if analysis_id not in entries():
        raise InputError(f"There is no analysis {quoted(analysis_id)}; {suggestion(analysis_id, list(entries()))}")
    return entries()[analysis_id].load()


def search(query: str) -> list[Entry]:
    """The analyses that have every word of the query: exact names first, then by name, by synonym and by purpose."""
    return best_first(query, {entry: names_of(entry.load(), entry.menu) for entry in entries().values()})


def names_of(owner: type[Analysis], menu: str) -> Names:
    return Names((owner.id(), owner.title), owner.synonyms, (menu, owner.purpose()))
