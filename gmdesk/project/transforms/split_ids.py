import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import Annotated, Any

from gmdesk.analyses.cases import Cases
from gmdesk.analyses.shared.casework.repeat_columns import are_repeats
from gmdesk.analyses.shared.casework.repeat_ids import specimens_and_repeats
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.options import Choice, Key, Number, Numbers, Text, Texts
from gmdesk.core.report import NewColumns
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count, distinct, listing, quoted
from gmdesk.project.transforms.base import Made, Transform, named_column

_MARKS = {"underscore": "_", "hyphen": "-", "space": " ", "dot": "."}
_WAYS = {name: f"At each {name}" for name in _MARKS} | {
    "text": "At other text",
    "characters": "By character positions",
    "repeat": "Into specimen and repeat (K1_2)",
}
_FURTHEST = 1000
_MOST_PARTS = 30
_MOST_REPEATED = 8000  # rows; looking through more would hold up the dialog
_FROM_END = "Counted from 1; −1 is the last."


class SplitIds(Transform):
    """Makes group columns from parts of the specimens' IDs or file names, such as Pan and F from Pan_F_012."""

    title = "Groups from IDs"
    row_by_row = True
    synonyms = ("extract new classifier from ID strings", "split names", "text to columns", "substring")

    column: Annotated[str | None, Key("IDs", help="By default the row names.")] = None
    at: Annotated[str, Choice("Cut", _WAYS)] = "underscore"
    text: Annotated[str, Text("Text", "#", when=("at", "text"))] = ""
    parts: Annotated[
        tuple[int, ...] | None,
        Numbers(
            "Keep parts", -_FURTHEST, _FURTHEST, whole=True, unset="those that form groups", help=_FROM_END,
            when=("at", *_MARKS, "text"),
        ),
    ] = None  # fmt: skip
    first: Annotated[
        int, Number("First character", -_FURTHEST, _FURTHEST, whole=True, help=_FROM_END, when=("at", "characters"))
    ] = 1
    last: Annotated[
        int, Number("Last character", -_FURTHEST, _FURTHEST, whole=True, help=_FROM_END, when=("at", "characters"))
    ] = 1
    names: Annotated[tuple[str, ...], Texts("Column names", "species; sex")] = ()

    @classmethod
    def prefilled(cls, sheet: Sheet, values: dict[str, Any], selected: Sequence[Column]) -> dict[str, Any]:
        texts = [column for column in (*selected, sheet.row_names, *sheet.columns) if column and column.kind == "text"]
        if not texts:
            return values
        ids = texts[0].known_cells()[:2000]
        cut = _likely_cut(ids)
        if cut["at"] != "dot" and len(set(ids)) == len(ids) and _ends_in_a_repeat(sheet, texts[0]):
            cut = {"at": "repeat"}
        return {**values, "column": None if texts[0] is sheet.row_names else texts[0].name, **cut}

    def outlook(self, cases: Cases) -> str:
        made = self.apply(cases, cases.sheet)
        return " ".join(made.notes)

    def apply(self, cases: Cases, other: Sheet) -> Made:
        ids = named_column(cases.sheet, self.column, "the IDs").take(cases.rows).known_cells()
        if not any(ids):
            raise InputError("The IDs are all empty.")
        cut, doubts = {"characters": self._characters, "repeat": self._repeats}.get(self.at, self._parts)(ids)
        if len(self.names) > len(cut):
            raise InputError(f"--names gives {len(self.names)} names, for {count(len(cut), 'new column')}.")
        names = distinct([*self.names, *list(cut)[len(self.names) :]], cases.sheet.by_name)
        columns = [Column.of_texts(name, "group", cells) for name, cells in zip(names, cut.values(), strict=True)]
        notes = [f"{each.name}: {listing(each.groups.names, 4) or 'no groups'}." for each in columns]
        return Made(NewColumns(self.title, cases.ids, columns), notes=[*notes, *doubts])

    def _repeats(self, ids: list[str]) -> tuple[dict[str, list[str]], list[str]]:
        if not (cut := specimens_and_repeats(ids)):
            example = quoted(next(filter(None, ids)))
            raise InputError(f"No IDs differ only in their ending, as K1_1 and K1_2 do; they look like {example}.")
        return dict(zip(("specimen", "replicate"), cut, strict=True)), []

    def _characters(self, ids: list[str]) -> tuple[dict[str, list[str]], list[str]]:
        def piece(text: str) -> str:
            first, last = _index(self.first, len(text)), _index(self.last, len(text))
            return "" if first is None or last is None else text[first : last + 1].strip()

        cells = list(map(piece, ids))
        if not any(cells):
            example = quoted(next(filter(None, ids)))
            raise InputError(f"No ID has characters {self.first} to {self.last}; they look like {example}.")
        short = [each for each, cell in zip(ids, cells, strict=True) if each and not cell]
        doubts = [f"Too short, and left without a group: {listing(short)}."] * bool(short)
        return {f"characters {self.first} to {self.last}": cells}, doubts

    def _parts(self, ids: list[str]) -> tuple[dict[str, list[str]], list[str]]:
        if not (mark := _MARKS.get(self.at, self.text)):
            raise InputError("--text must say where to cut.")
        split = [each.split(None if mark == " " else mark) if each else [] for each in ids]
        lengths, example = Counter(map(len, filter(None, split))), quoted(next(filter(None, ids), ""))
        if max(lengths, default=0) < 2:
            raise InputError(f"No ID has {quoted(mark)} in it; they look like {example}.")

        def part(number: int) -> list[str]:
            return ["" if (at := _index(number, len(each))) is None else each[at].strip() for each in split]

        usual = lengths.most_common(1)[0][0]
        chosen = self.parts or [n for n in range(1, min(usual, _MOST_PARTS) + 1) if _forms_groups(part(n))]
        if not chosen:
            raise InputError(f"No part of IDs like {example} is shared by groups of them; choose one in --parts.")
        cut = {f"part {number}": part(number) for number in chosen}
        if empty := [name for name, cells in cut.items() if not any(cells)]:
            raise InputError(f"No ID has a {empty[0]}; they look like {example}.")
        odd = [each for each, pieces in zip(ids, split, strict=True) if pieces and len(pieces) != usual]
        return cut, [f"Most IDs have {count(usual, 'part')}, so check the groups of {listing(odd)}."] * bool(odd)


def _ends_in_a_repeat(sheet: Sheet, ids: Column) -> bool:
    """Pan_F_1 and Pan_F_2 are two animals. The names alone do not tell."""
    cut = specimens_and_repeats(ids.known_cells()) if len(ids) <= _MOST_REPEATED else None
    return cut is not None and are_repeats(sheet, Column.of_texts("", "group", cut[0]))


def _likely_cut(ids: list[str]) -> dict[str, Any]:
    """A mark that cuts off groups; failing that, the first word of names like gorUSNM174715."""
    marks = [name for name, mark in _MARKS.items() if 2 * sum(mark in each for each in ids) > len(ids)]
    for name in marks:
        parts = zip_longest(*(each.split(_MARKS[name])[:_MOST_PARTS] for each in ids), fillvalue="")
        if any(_forms_groups(list(part)) for part in parts):
            return {"at": name}
    last = min((len(word[0]) for each in ids if (word := re.match("[A-Z]?[a-z]+|[A-Z]+", each))), default=0)
    if 0 < last <= _FURTHEST and _forms_groups([each[:last] for each in ids]):
        return {"at": "characters", "first": 1, "last": last}
    return {"at": next(iter(marks), "characters")}


def _index(position: int, length: int) -> int | None:
    return None if not 0 < abs(position) <= length else position - 1 if position > 0 else length + position


def _forms_groups(cells: list[str]) -> bool:
    known = list(filter(None, cells))
    return 1 < len(set(known)) <= len(known) / 2
