"""What is drawn stands out from its background by WCAG's ratios, also after the theme has changed."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QRect
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit, QRadioButton, QScrollBar, QTabBar, QTableView

from gmdesk.core.groups import COLOURS
from gmdesk.gui.look import colour, plain_label
from gmdesk.gui.theme import LegibleFusion, use_plain_style

DARK = {"Fusion": ("#323232", "#242424"), "Adwaita": ("#353535", "#2d2d2d"), "Windows": ("#1e1e1e", "#2d2d2d")}


@pytest.fixture(params=DARK)
def darken(request, qapp):
    window, base = DARK[request.param]
    palette = QPalette(QColor(window))
    palette.setColor(QPalette.ColorRole.Base, QColor(base))
    before = qapp.palette()

    def change():
        qapp.setPalette(palette)
        qapp.processEvents()

    yield change
    qapp.setPalette(before)


def contrast(pixels):
    shares = np.asarray(pixels)[..., :3] / 255
    light = np.where(shares < 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4) @ [0.2126, 0.7152, 0.0722]
    return (light.max() + 0.05) / (light.min() + 0.05)


@pytest.mark.parametrize(("kind", "least"), [(QCheckBox, 3), (QRadioButton, 3), (QLineEdit, 2)])
def test_empty_controls_can_be_seen(darken, kind, least):
    darken()
    style, control = LegibleFusion(), kind()
    control.setStyle(style)
    assert contrast(Image.fromqpixmap(control.grab())) > least


def test_the_current_tab_and_the_scroll_handle_can_be_seen(darken):
    darken()
    style, tabs, bar = LegibleFusion(), QTabBar(), QScrollBar()
    tabs.addTab("")
    tabs.addTab("")
    bar.resize(14, 300)
    for each in (tabs, bar):
        each.setStyle(style)
    assert contrast(Image.fromqpixmap(tabs.grab())) > 3
    assert contrast(Image.fromqpixmap(bar.grab(QRect(5, 20, 4, 240)))) > 2


def test_grey_text_follows_the_theme(darken, qtbot):
    label = plain_label("█████", muted=True)
    qtbot.addWidget(label)
    label.show()
    assert contrast(Image.fromqpixmap(label.grab())) > 4.5
    darken()
    assert contrast(Image.fromqpixmap(label.grab())) > 4.5


def test_an_open_dialog_follows_the_theme(darken, app):
    app.command("Egyptian skulls")
    dialog = app.open_dialog("lda")
    darken()
    assert dialog.form.more.palette().color(QPalette.ColorRole.ButtonText).lightness() > 200


def test_every_group_colour_stands_out(darken):
    darken()
    paper = QApplication.palette().color(QPalette.ColorRole.Base).getRgb()
    assert min(contrast([colour(each).getRgb(), paper]) for each in COLOURS) > 3


def test_black_stays_black_for_the_numbers_on_a_heat_map(darken):
    darken()
    assert colour("#000000").lightness() == 0


def test_a_grid_gets_the_plain_style_also_after_another_has_closed(qapp):
    legible = LegibleFusion()
    for _ in range(2):
        table = QTableView()
        table.style = lambda: legible
        use_plain_style(table)
        assert QTableView.style(table).parent() is table
        assert not table.grab().isNull()
        table.deleteLater()
        qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
