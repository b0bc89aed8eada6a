"""The manual is complete, current and consistent with the program."""

import re
import tomllib
from collections import Counter

import pytest

from gmdesk.analyses.catalogue import analysis_class, entries, search
from gmdesk.core.about import DOCS, RESOURCES
from gmdesk.core.references import bibliography
from gmdesk.gui.help import pages
from gmdesk.project.transforms import IDS, transform_class
from tests import manual

README = DOCS.parent / "README.md"
_NAME = r"(?:(?:van|von|de|der) )*[A-ZÀ-Ž][\w'’-]+"
_CITATION = re.compile(rf"({_NAME}(?: and {_NAME}| et al\.)?) \(?((?:1[89]|20)[0-9]{{2}}[a-z]?)(?=[);,])")


def unknown_citations(text):
    """A label may reach further back than the pattern does, as with a double surname."""
    text = " ".join(text.split())
    unknown = []
    for each in _CITATION.finditer(text):
        upto, own = f"{text[: each.end(1)]} {each[2]}", f"{each[1]} {each[2]}"
        if not any(upto.endswith(label) and len(label) >= len(own) for label in bibliography()):
            unknown.append(each[0])
    return unknown


def links_in(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", pages.text_of(page), flags=re.DOTALL)
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", text) if not re.match(r"\w+:", link)]


def test_unknown_citations_are_noticed():
    text = "See Holm (1979), Nobody and Holm (1979) and others (Welch 1947; Nobody et al. 2001)."
    assert unknown_citations(text) == ["Nobody and Holm (1979", "Nobody et al. 2001"]


@pytest.mark.parametrize("name", entries())
def test_each_analysis_has_its_page_and_its_methods_text(name):
    title, *sections = re.split(r"^## (.*)\n", manual.written_part(name), flags=re.MULTILINE)
    assert title.strip() == f"# {analysis_class(name).title}"
    assert sections[::2] == manual.HEADINGS
    assert all(text.strip() for text in sections[1::2])
    method = manual.example_result(name).report.method
    assert method.endswith(".")
    assert not unknown_citations(method)


def test_no_page_is_left_of_an_analysis_that_is_gone():
    assert {page.stem for page in (DOCS / "analyses").glob("*.md")} == set(entries())


def test_citations_in_pages_and_in_every_branch_of_the_code_resolve():
    texts = {page: pages.text_of(page).partition("\n## References")[0] for page in pages.pages()}
    for source in (DOCS.parent / "gmdesk" / "analyses").rglob("*.py"):
        texts[source] = re.sub(r'"\s*\n\s*f?"', "", source.read_text(encoding="utf-8"))  # joins wrapped strings
    assert not {path.name: unknown for path, text in texts.items() if (unknown := unknown_citations(text))}


def test_no_label_stands_twice():
    files = (RESOURCES / "references").glob("*.toml")
    labels = Counter(label for file in files for label in tomllib.loads(file.read_text(encoding="utf-8")))
    assert not [label for label, times in labels.items() if times > 1]


def anchors_in(page):
    return list(map(pages.anchor_of, re.findall(r"(?m)^#+ (.+)$", pages.text_of(page))))


def test_links_lead_somewhere():
    broken = []
    for page in (README, *pages.pages()):
        for link in links_in(page):
            place = pages.Place(page).following(link)
            if not place.page.exists() or (place.anchor and place.anchor not in anchors_in(place.page)):
                broken.append(f"{page.name}: {link}")
    assert not broken


def test_the_contents_lead_to_every_page():
    reached, ahead = set(), [pages.CONTENTS]
    while ahead:
        if (page := ahead.pop()) not in reached and page in pages.pages():
            reached.add(page)
            ahead += [pages.Place(page).following(link).page for link in links_in(page)]
    assert not [page.name for page in pages.pages() if page not in reached]


def test_the_generated_parts_are_current():
    stale = [path.name for path, text in manual.generated().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "Run `python -m tests.manual`."


@pytest.mark.parametrize("name", IDS)
def test_each_transform_has_its_place(name):
    place = pages.place_of(transform_class(name))
    assert place.anchor in anchors_in(place.page)
    assert place.anchor == {"average": "averaging", "resample-curves": "curves"}.get(name, "transforms")
    assert transform_class(name).title in pages.text_of(place.page)


@pytest.mark.parametrize(("program", "fewest_rows"), [("past", 50), ("morphoj", 15)])
def test_the_search_knows_every_name_in_the_tables_of_other_programs(program, fewest_rows):
    table = pages.text_of(DOCS / f"coming-from-{program}.md").partition("## Where each analysis is")[2]
    rows = re.findall(
        r"^\|(.*)\| \[[^]]*\]\(analyses/([a-z0-9-]+)\.md", table.partition("\n## ")[0], flags=re.MULTILINE
    )
    assert len(rows) > fewest_rows
    names = [(said.strip(), name) for cells, name in rows for said in re.split("[;|]", cells) if said.strip()]
    assert not [said for said, name in names if name not in [entry.id for entry in search(said)[:4]]]


def test_the_menu_entries_named_for_morphoj_exist():
    links = re.findall(
        r"\[(\w+) > ([^]]*)\]\(analyses/([a-z0-9-]+)\.md", pages.text_of(DOCS / "coming-from-morphoj.md")
    )
    assert links
    assert links == [(entries()[name].menu, analysis_class(name).title, name) for _, _, name in links]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("CVA", "lda"),
        ("NPMANOVA", "permanova"),
        ("Univariate", "summary"),
        ("U test", "mann-whitney"),
        ("sex estimation", "identify"),
        ("t test", "t-test"),
        ("chi square test", "contingency"),
        ("Cramer V", "contingency"),
        ("Hotelling T2", "hotelling"),
        ("Box M", "box-m"),
        ("logistic regression", "glm"),
        ("principal component analysis", "pca"),
        ("Mann–Whitney", "mann-whitney"),
        ("wilcoxon rank", "mann-whitney"),
        ("two-sample t", "t-test"),
        ("ttest", "t-test"),
        ("Student's t", "t-test"),
        ("unpaired t test", "t-test"),
        ("scatterplot", "scatter"),
        ("bar graph", "bar"),
        ("descriptives", "summary"),
        ("2-way anova", "anova-two-way"),
        ("Tukey HSD", "anova"),
        ("chi square", "contingency"),
        ("correlation test", "correlation"),
        ("manova test", "manova"),
        ("regression analysis", "regression"),
        ("elbow method", "kmeans"),
        ("body height", "estimate"),
        ("regresion", "regression"),
        ("mann witney", "mann-whitney"),
    ],
)
def test_common_names_come_first(query, first):
    assert search(query)[0].id == first
