"""Model terms as users write them: `size`, `size:sex`, `size*sex`, `factor(dose)`. Nothing is evaluated."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from gmdesk.core.errors import InputError
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import quoted

_MOST_CROSSED = 6


@dataclass(frozen=True)
class Part:
    column: str
    as_factor: bool = False  # numbers that are codes of groups


Term = tuple[Part, ...]


def parse_terms(texts: Iterable[str]) -> list[Term]:
    """Without repeats, and with main effects before interactions, as R orders them."""
    terms: dict[frozenset[Part], Term] = {}
    for text in (each for given in texts for each in _split(given, "+")):
        crossed = [tuple(map(_part, _split(each, ":"))) for each in _split(text, "*")]
        if len(crossed) > _MOST_CROSSED:
            raise InputError(f"The term {quoted(text)} crosses more than {_MOST_CROSSED} columns.")
        for size in range(1, len(crossed) + 1):
            for chosen in combinations(crossed, size):
                term = tuple(dict.fromkeys(part for parts in chosen for part in parts))
                terms.setdefault(frozenset(term), term)
    return sorted(filter(None, terms.values()), key=len)


def spell_term(term: Sequence[Part]) -> str:
    names = (f"`{part.column}`" if re.search(r"[:*+]|^factor\(", part.column) else part.column for part in term)
    return ":".join(f"factor({name})" if part.as_factor else name for part, name in zip(term, names, strict=True))


def is_factor(sheet: Sheet, part: Part) -> bool:
    return not sheet.size_of(part.column) and (part.as_factor or sheet.column(part.column).kind != "number")


def _split(text: str, sign: str) -> list[str]:
    return [each.strip() for each in re.findall(rf"(?:`[^`]*`|[^{sign}])+", text) if each.strip()]


def _part(text: str) -> Part:
    factor = re.fullmatch(r"factor\((.+)\)", text)
    return Part((factor[1] if factor else text).strip("`"), bool(factor))
