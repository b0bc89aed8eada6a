"""The manual's pages: which one is about what, where a link leads, and which have some words."""

import re
from dataclasses import dataclass
from functools import cache
from os.path import normpath
from pathlib import Path
from urllib.parse import unquote

from gmdesk.analyses import catalogue
from gmdesk.analyses.base import Analysis
from gmdesk.core.about import DOCS
from gmdesk.core.words import search_words
from gmdesk.project.transforms.base import Transform

CONTENTS = DOCS / "README.md"
_ANALYSES = DOCS / "analyses"
_HEADING = re.compile(r"^#+ (.+)$", re.MULTILINE)


@dataclass(frozen=True)
class Place:
    page: Path
    anchor: str = ""
    marked: tuple[str, ...] = ()  # words to highlight

    def following(self, link: str) -> "Place":
        path, _, anchor = unquote(link).partition("#")
        # Not resolved: where an installer links the folder, that would lead out of DOCS.
        return Place(Path(normpath(self.page.parent / path)) if path else self.page, anchor)

    @property
    def analysis_id(self) -> str | None:
        is_analysis = self.page.parent == _ANALYSES and self.page.stem in catalogue.entries()
        return self.page.stem if is_analysis else None


def pages() -> list[Path]:
    return sorted(DOCS.rglob("*.md"))


@cache
def text_of(page: Path) -> str:
    """Without comments, which Qt would show."""
    return re.sub(r"<!--.*?-->", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def title_of(page: Path) -> str:
    heading = _HEADING.search(text_of(page))
    return heading[1] if heading else page.stem


def anchor_of(heading: str) -> str:
    """As GitHub makes it, so that one link works in both places."""
    return re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")


def place_of(owner: type[Analysis]) -> Place:
    """An analysis has a page. A transform has the section that names it."""
    if not issubclass(owner, Transform):
        return Place(_ANALYSES / f"{owner.id()}.md")
    for name in (f"`{owner.id()}`", owner.title):
        for page in filter(Path.is_file, (DOCS / "sheets.md", DOCS / "landmarks.md")):
            before, named, _ = text_of(page).rpartition(name)
            if named:
                return Place(page, anchor_of(_HEADING.findall(before)[-1]), (name.strip("`"),))
    return Place(CONTENTS)


def search(query: str) -> list[Path]:
    """Analyses that go by that name, then pages with every word: first in the title, then the more often the better."""
    words = search_words(query)
    if not words:
        return []
    ranked = []
    for page in pages():
        title, text = _searched(page)
        if all(f" {word}" in text for word in words):
            density = sum(text.count(f" {word}") for word in words) / len(text)
            ranked.append((not all(f" {word}" in title for word in words), -density, page))
    named = (_ANALYSES / f"{entry.id}.md" for entry in catalogue.search(query))
    return [page for page in dict.fromkeys([*named, *(page for *_, page in sorted(ranked))]) if page.is_file()]


@cache
def _searched(page: Path) -> tuple[str, str]:
    shown = re.sub(r"\]\([^)]*\)", "", text_of(page))  # where a link leads is not on the page
    return " " + " ".join(search_words(title_of(page))), " " + " ".join(search_words(shown))
