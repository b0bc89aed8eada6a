"""Numbers as people spell them: either decimal mark, thousands separators, missing-value signs."""

import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import compress
from typing import Literal

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.errors import AmbiguousInput
from gmdesk.core.words import quoted

DecimalMark = Literal[".", ","]
MARKS: dict[str, DecimalMark] = {"point": ".", "comma": ","}

UNKNOWN = ("", "?")  # missing in every kind of column
_NO_NUMBER = frozenset((*UNKNOWN, "na", "n/a", "n.a.", "nan", "null", ".", "-", "--", "–", "—", "#n/a", "#null!"))
_GAPS = _NO_NUMBER | {"NA", "NaN"}

_SIMPLE = re.compile(r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?")
_GROUPED = re.compile(r"([+-]?[1-9][0-9]{0,2}([ ,.'’])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")
# 1,310 and 1.310 are the only spellings that mean different numbers in different countries.
_TWO_READINGS = re.compile(r"^[+\-−]?[1-9][0-9]{0,2}[.,][0-9]{3}$", re.MULTILINE)
# 007, 1E5 and a 17-digit catalogue number would each be another text if they became numbers.
_IDENTIFIER = "(?:0[0-9]+|[0-9]++[eE][0-9]+|[0-9]{16,})"
_LETTER = re.compile("[a-df-zA-DF-Z]")
_PLAIN_CHARACTERS = str.maketrans("", "", "0123456789.,+-eE\n")


def means_missing(text: str) -> bool:
    """Whether text in a number column is a usual sign for 'not measured' rather than a mistake."""
    return len(text) < 10 and text.casefold() in _NO_NUMBER


def is_identifier(text: str) -> bool:
    return re.fullmatch(_IDENTIFIER, text) is not None


def count_identifiers(lines: str) -> int:
    return len(re.findall(rf"\n{_IDENTIFIER}(?=\n)", f"\n{lines}\n"))


def has_two_readings(text: str) -> bool:
    return _TWO_READINGS.fullmatch(text) is not None


def parse_number(text: str, decimal: DecimalMark = ".") -> float:
    """The number that the text spells, or NaN. `decimal` matters only for spellings like 1,310."""
    if not text.isascii():
        if _LETTER.search(text):  # spares long remarks the look at each character
            return math.nan
        if any(unicodedata.category(letter) == "No" for letter in text):  # 12² is a footnote, not 122
            return math.nan
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    text = text.strip()
    if text.endswith("%") and text.count("%") == 1:
        return float(f"{parse_number(text[:-1], decimal) / 100:.15g}")
    if _SIMPLE.fullmatch(text) and (decimal in text or not has_two_readings(text)):
        value = float(text.replace(",", "."))
    elif grouped := _GROUPED.fullmatch(text):
        value = float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    else:
        return math.nan
    return value if math.isfinite(value) else math.nan


def parse_numbers(texts: Sequence[str], decimal: DecimalMark = ".") -> Floats:
    """`parse_number` for many texts. Blocks of plainly spelled numbers are converted at once."""
    values = np.empty(len(texts))
    for start in range(0, len(texts), 2048):
        block = texts[start : start + 2048]
        plain = _parse_plain(block, decimal)
        if plain is None and not _GAPS.isdisjoint(block):  # one gap must not slow a whole block
            filled = [text not in _GAPS for text in block]
            plain = np.full(len(block), np.nan)
            plain[filled] = parse_numbers(list(compress(block, filled)), decimal)
        values[start : start + 2048] = [parse_number(t, decimal) for t in block] if plain is None else plain
    return values


def _parse_plain(texts: Sequence[str], decimal: DecimalMark) -> Floats | None:
    joined = "\n".join(texts)
    if not joined.isascii() or joined.translate(_PLAIN_CHARACTERS) or ("," if decimal == "." else ".") in joined:
        return None
    try:
        values = np.fromiter(map(float, texts if decimal == "." else joined.replace(",", ".").split("\n")), float)
    except ValueError:
        return None
    return values if len(values) == len(texts) and np.isfinite(values).all() else None


def marks_shown(joined: str) -> tuple[set[DecimalMark], str | None]:
    """The decimal marks that these lines prove, and one line that could be read either way."""
    # A pattern that starts with a fixed character is searched several times quicker.
    proven = {mark for mark, proof in _PROOFS.items() if mark in joined and proof.search("\n" + joined)}
    ends_so = any(re.search(rf"\{mark}[0-9]{{3}}$", joined, re.MULTILINE) for mark in _PROOFS if mark in joined)
    doubtful = _TWO_READINGS.search(joined) if ends_so else None
    return proven, doubtful[0] if doubtful else None


def _proof(mark: str, other: str) -> re.Pattern[str]:
    mark, other = re.escape(mark), re.escape(other)
    decimals = rf"(?![1-9][0-9]{{0,2}}{mark}[0-9]{{3}}$)[0-9]*{mark}[0-9]+(?:[eE][+-]?[0-9]+)?"
    after_thousands = rf"[0-9]{{1,3}}(?:[{other} '’\u00a0\u202f][0-9]{{3}})+{mark}[0-9]+"
    return re.compile(rf"\n[+\-−]?(?:{decimals}|{after_thousands})$", re.MULTILINE)


_PROOFS: dict[DecimalMark, re.Pattern[str]] = {".": _proof(".", ","), ",": _proof(",", ".")}


def spell(value: float, decimal: DecimalMark = ".") -> str:
    """The shortest text that reads back as exactly this number; empty for NaN."""
    if math.isnan(value):
        return ""
    text = repr(float(value)).removesuffix(".0")
    return text if decimal == "." else text.replace(".", decimal)


def spell_all(values: Floats, decimal: DecimalMark = ".") -> list[str]:
    """`spell` for many numbers. Measurements repeat, and each is spelled once."""
    bits, position = np.unique(np.ascontiguousarray(values, float).view(np.int64), return_inverse=True)  # -0 is not 0
    lines = "\n".join([*map(repr, bits.view(float).tolist()), ""]).replace(".0\n", "\n").replace("nan", "")
    spelled: list[str] = np.array(lines.replace(".", decimal).split("\n"), object)[position].tolist()
    return spelled


def decimal_question(text: str, where: str = "") -> AmbiguousInput:
    meanings = {name: spell(parse_number(text, mark)) for name, mark in MARKS.items()}
    answers = {name: f"it is {meaning}" for name, meaning in meanings.items()}
    return AmbiguousInput(f"{where}{quoted(text)} could be {' or '.join(meanings.values())}.", "decimal", answers)
