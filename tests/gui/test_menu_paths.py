"""A path such as File > Open, in the manual or in a message, leads through the window's real menus."""

import re

from gmdesk.core.about import DOCS
from gmdesk.gui.menus import plain_text


def leads_somewhere(menu, said):
    """`said` runs on after the path. It may lack a name's closing brackets, or go on to a dialog's tab."""
    for action in filter(lambda each: each.text(), menu.actions()):
        name = plain_text(action.text())
        for spelling in (name, re.sub(r" \(.*\)$", "", name)):
            found = re.match(rf"{re.escape(spelling)}(?!\w)( > )?", said)
            if found and (not (found[1] and action.menu()) or leads_somewhere(action.menu(), said[found.end() :])):
                return True
    return False


def wrong_paths(window, text):
    window.filled_menus()
    text = " ".join(re.sub(r"[*\[]", "", text).split())
    paths = re.findall(rf"\b({'|'.join(window.menus)}) > (?=(.{{1,120}}))", text)
    return [f"{menu} > {said}" for menu, said in paths if not leads_somewhere(window.menus[menu], said)]


def test_wrong_paths_are_noticed(app):
    wrong = ["File > Import", "Edit > Rows > Type", "Statistics > One-way ANOVA"]
    assert [path for each in wrong for path in wrong_paths(app.window, each)] == wrong
    assert not wrong_paths(app.window, "Choose **Edit > Columns >\nType**, or File > Examples > Ape skulls.")


def test_the_manual_and_the_messages_name_real_menu_entries(app):
    root = DOCS.parent
    texts = {page: page.read_text("utf-8") for page in (root / "README.md", *DOCS.rglob("*.md"))}
    for source in (root / "gmdesk").rglob("*.py"):
        texts[source] = re.sub(r'"\s*\n\s*f?"', "", source.read_text("utf-8"))  # joins wrapped strings
    assert not {path.name: wrong for path, text in texts.items() if (wrong := wrong_paths(app.window, text))}
