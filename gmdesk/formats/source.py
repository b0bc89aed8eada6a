"""A file that is being read, and the options that settle how."""

import re
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Self

from gmdesk.core.configurable import Configurable
from gmdesk.core.errors import InputError
from gmdesk.core.lazy import chardet
from gmdesk.core.options import Choice, Flag, Number, Text, Texts
from gmdesk.core.progress import Progress, silent
from gmdesk.core.words import quoted

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " ", "none": "\x1f"}
_DISUSED = ("iso8859-3", "iso8859-4", "iso8859-10", "iso8859-14")  # short Western texts can pass for these
_PLAIN_LINE = re.compile(rb"(?m)^[\t\r -~]*\n")  # says nothing of the encoding, and many drown the few that do


LANDMARK_OPTIONS = ("links", "sliders", "surface", "slide", "slide_passes", "pairs", "modules", "leave_out")


class ReadOptions(Configurable):
    """None leaves a choice to the reader, which asks where it cannot tell."""

    sheet: Annotated[str | None, Text("Sheet", help="The sheet of a workbook, by name or number.")] = None
    encoding: Annotated[str | None, Text("Encoding", "such as cp1250", help="The encoding of a text file.")] = None
    separator: Annotated[
        str | None,
        Choice("Separator", {name: name.capitalize() for name in SEPARATORS}, help="What separates the columns."),
    ] = None
    decimal: Annotated[
        str | None, Choice("Decimal mark", {"point": "Point", "comma": "Comma"}, help="Settles numbers such as 1,310.")
    ] = None
    header: Annotated[bool | None, Flag("Column names", help="Whether a row names the columns.")] = None
    row_names: Annotated[bool | None, Flag("Row names", help="Whether the first column names the rows.")] = None
    dimensions: Annotated[
        str | None,
        Choice("Coordinates", {"2": "2D", "3": "3D", "table": "None: a table"}, help="For files that do not say."),
    ] = None
    missing: Annotated[
        tuple[str, ...],
        Texts("Missing codes", "such as -999; tibia=0", help="Numbers that mean 'not measured': CODE or COLUMN=CODE."),
    ] = ()
    links: Annotated[str | None, Text("Links file", rare=True, help="Pairs of landmarks to join by lines.")] = None
    sliders: Annotated[str | None, Text("Sliders file", rare=True, help="Semilandmarks, with their neighbours.")] = None
    surface: Annotated[str | None, Text("Surface file", rare=True, help="Semilandmarks that lie on a surface.")] = None
    slide: Annotated[
        str | None,
        Choice(
            "Slide by",
            {"bending": "Bending energy", "distance": "Procrustes distance", "none": "Do not slide"},
            rare=True,
            help="What sliding minimises; bending energy unless a project says otherwise.",
        ),
    ] = None
    slide_passes: Annotated[
        int | None, Number("Passes", 1, 100, whole=True, rare=True, help="Of sliding; 5 at first.")
    ] = None
    pairs: Annotated[str | None, Text("Pairs file", rare=True, help="Left and right landmarks.")] = None
    modules: Annotated[
        tuple[str, ...], Texts("Modules", rare=True, help="A file, or NAME=LANDMARKS for each, as in face=1-5,9.")
    ] = ()
    leave_out: Annotated[
        tuple[str, ...], Texts("Leave out", rare=True, help="Landmarks that no analysis uses, as in 3 7-9 nasion.")
    ] = ()
    group_case: Annotated[
        str | None,
        Choice(
            "Groups like F and f", {"merge": "Merge", "keep": "Keep apart"}, help="Groups that differ only in case."
        ),
    ] = None

    def without_landmark_settings(self) -> Self:
        return self.changed(**dict.fromkeys(LANDMARK_OPTIONS))


@dataclass(frozen=True)
class Source:
    path: Path
    content: bytes
    options: ReadOptions
    progress: Progress = silent

    @cached_property
    def encoding(self) -> str:
        sample = self.content if self.content.isascii() else _PLAIN_LINE.sub(b"", self.content)
        detect = partial(chardet.detect, max_bytes=len(sample) or 1, prefer_superset=False, exclude_encodings=_DISUSED)
        found = self.options.encoding or detect(sample)["encoding"]
        if found is None:
            raise InputError("It is neither text nor a format that gmdesk reads.")
        return found

    @cached_property
    def raw_text(self) -> str:
        content, encoding = self.content, self.encoding
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError):
            raise InputError(
                f"It is not text in the encoding {quoted(encoding)}; name another with --encoding."
            ) from None

    @cached_property
    def text(self) -> str:
        """With every kind of line end as a newline."""
        return plain_line_ends(self.raw_text)

    @cached_property
    def head(self) -> str:
        """Enough of the text to know its format by."""
        return self.text[:20_000]


def plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
