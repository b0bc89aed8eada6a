"""Small pieces of English for messages and findings."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

_STROKED = str.maketrans("łøđ", "lod")  # Unicode does not take these apart


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def listing(items: Iterable[str], most: int = 5, last: str = "and") -> str:
    """'a, b and c', cut short with 'and 7 more'."""
    shown = list(items)
    if len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most} more"]
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def quoted(text: str, most: int = 40) -> str:
    """A user's text inside a sentence: on one line and of bounded length."""
    text = " ".join(text.split())
    return f"'{text if len(text) <= most else text[: most - 1] + '…'}'"


def suggestion(wanted: str, known: Sequence[str]) -> str:
    """The end of a sentence about an unknown name: the likely one, or what there is."""
    folded = {name.casefold(): name for name in known}
    if close := get_close_matches(wanted.casefold(), folded, n=1, cutoff=0.7):
        return f"did you mean {quoted(folded[close[0]])}?"
    return f"choose from {listing(known, 8, 'or')}." if known else "there are none."


def distinct(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with ' (2)', ' (3)' added to those that are repeated or taken."""
    used, last, result = set(taken), dict[str, int](), []
    for name in names:
        candidate = name
        while candidate in used:
            last[name] = last.get(name, 1) + 1
            candidate = f"{name} ({last[name]})"
        used.add(candidate)
        result.append(candidate)
    return result


def search_words(text: str) -> list[str]:
    """Without case, accents, punctuation and possessives, so that "Cramer V" finds "Cramér's V"."""
    return re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", _plain(text)))


def _plain(text: str) -> str:
    """Without case and accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold()).translate(_STROKED)
    return "".join(each for each in letters if not unicodedata.combining(each))


def natural_order(text: str) -> tuple[list[tuple[int, str]], str]:
    """A sort key that puts s2 before s10 and ignores case and accents, the same in every locale."""
    parts = re.split(r"([0-9]+)", _plain(text))
    key = [(len(part.lstrip("0")), part.lstrip("0")) if i % 2 else (0, part) for i, part in enumerate(parts)]
    return key, text
