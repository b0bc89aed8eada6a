"""How well something's names answer what was typed into a search box."""

import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from gmdesk.core.words import search_words

Item = TypeVar("Item")
Words = tuple[str, ...]
# People add these to a name or leave them out at will.
_FILLERS = {"test", "analysis", "method", "plot", "graph", "chart", "diagram", "the", "a", "an", "of", "for", "and"}
_SAME = {"1": "one", "2": "two", "3": "three", "χ": "chi", "χ2": "chi2", "squared": "square", "stat": "statistic"}


@dataclass(frozen=True)
class Names:
    own: Sequence[str]  # an id first, if there is one
    synonyms: Sequence[str] = ()
    about: Sequence[str] = ()

    def rank(self, query: str) -> tuple[int, ...] | None:
        """Lower is better: exact names, then by name, by synonym and by purpose. None if a word is nowhere."""
        typed, names = _words(query), (*self.own, *self.synonyms)
        tiers = ([" ".join(self.own)], self.synonyms, [" ".join(names)], [" ".join((*names, *self.about))])
        last = "".join(typed[-1:])
        matches = (
            any(_has_all(text, words, last) for text in tier) for tier in tiers for words in (typed, _core(typed))
        )
        if (rank := next((at for at, found in enumerate(matches) if found), None)) is None:
            return None
        kinds = (self.own[:1], self.own, self.synonyms)
        whole = ("".join(typed) not in ("".join(_words(each)) for each in kind) for kind in kinds)
        nearly = (_core(typed) not in (_core(_words(each)) for each in kind) for kind in kinds[1:])
        begun = len(typed) > 1 and any(" ".join(_words(each)).startswith(" ".join(typed)) for each in names)
        return *whole, *nearly, not begun, rank

    def synonym_for(self, query: str) -> str:
        """The synonym that it was found by, where its own names do not show why."""
        words, last = _core(_words(query)), "".join(_words(query)[-1:])
        if _has_all(" ".join(self.own), words, last):
            return ""
        return min((each for each in self.synonyms if _has_all(each, words, last)), key=len, default="")


def best_first(query: str, named: Mapping[Item, Names]) -> list[Item]:
    """Of equally good ones, the earlier leads. Where nothing is found, the query is taken to be misspelt."""
    ranks = _ranks(query, named) or _ranks(_respelt(query, named), named)
    return sorted(ranks, key=ranks.__getitem__)


def _ranks(query: str, named: Mapping[Item, Names]) -> dict[Item, tuple[int, ...]]:
    return {item: rank for item, names in named.items() if (rank := names.rank(query))}


def _respelt(query: str, named: Mapping[Item, Names]) -> str:
    known = {word for names in named.values() for text in (*names.own, *names.synonyms) for word in _words(text)}
    return " ".join([*difflib.get_close_matches(word, known, 1, 0.8), word][0] for word in _words(query)[:12])


@lru_cache(4096)
def _words(text: str) -> Words:
    """Plurals, digits and American spellings are brought to one form."""
    forms = (re.sub(r"(?<=..[^isu])s$", "", re.sub(r"(?<=..[iy])z", "s", word)) for word in search_words(text))
    return tuple(_SAME.get(word, word) for word in forms)


def _core(words: Words) -> Words:
    return tuple(word for word in words if word not in _FILLERS) or words


def _has_all(text: str, beginnings: Words, last: str) -> bool:
    """A lone letter is a whole word, as in "t test", unless it is the last and so is still being typed."""
    known = _searched(text)
    return all(f" {each}{' ' * (len(each) == 1 and each != last)}" in known for each in beginnings)


@lru_cache(4096)
def _searched(text: str) -> str:
    """Neighbours also stand joined, for "boxplot" and "posthoc"."""
    words = _words(text)
    return f" {' '.join([*words, *map(str.__add__, words, words[1:])])} "
