"""Labels that keep clear of each other, and notes on whatever a file cannot show."""

from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

import gmdesk
from gmdesk.cli import main
from gmdesk.core.appearance import Appearance
from gmdesk.core.column import Column
from gmdesk.core.marks import INK, Axis, Figure, Key, Points, Texts
from gmdesk.core.sheet import Sheet
from gmdesk.export.document import ROOMY, Picture
from gmdesk.export.figure_files import for_worker, page_bytes, page_with_notes, write_page
from gmdesk.export.page import Page
from gmdesk.export.reports import Section, compose
from gmdesk.figures.finish import finished
from gmdesk.figures.heat_map import HeatMap
from gmdesk.figures.labels import Surface, place_labels
from gmdesk.figures.legend import arrange
from tests.figures.test_files import SVG, pdf_text, size_mm, svg_texts
from tests.figures.test_style import FRAME, drawn, of_kind, on_axis, plot, result

NAMES = [f"Site {at:02}" for at in range(30)]
NARROW = Page(85)
LOST = f"The log scale leaves out {(FRAME.x1 <= 0).sum()} points at or below zero."


def thirty_groups():
    random = np.random.default_rng(1)
    values = np.repeat(random.normal(size=(30, 3)), 10, axis=0) + 0.6 * random.normal(size=(300, 3))
    columns = [Column.of_numbers(name, own) for name, own in zip("abc", values.T, strict=True)]
    return Sheet.of("Sites", [*columns, Column.of_texts("site", "group", np.repeat(NAMES, 10).tolist())])


def written(*panels, page=NARROW):
    return svg_texts(page_bytes(panels, "svg", page))


def in_logs():
    return result("scatter", x="x1", y="y1").restyled("scatter", appearance=on_axis("x", "x1", log=True))


def test_a_file_holds_the_notes_or_else_the_user_gets_them(tmp_path):
    plots = in_logs().report.plots
    assert write_page(plots, tmp_path / "a.pdf", Page()) == []
    assert LOST in pdf_text((tmp_path / "a.pdf").read_bytes())
    assert write_page(plots, tmp_path / "a.pdf", Page(notes=False)) == [f"For the caption of a.pdf: {LOST}"]
    assert "log scale" not in pdf_text((tmp_path / "a.pdf").read_bytes())


def test_notes_fit_into_a_chosen_height_and_name_their_panels():
    (logs,), plain = in_logs().report.plots, plot("scatter", x="x1", y="y1")
    content = page_bytes([logs, plain, logs], "svg", Page(170, height_mm=120, columns=2, letters="A"))
    *others, note = ElementTree.fromstring(content).iter(SVG + "text")
    assert (note.text, size_mm(content, "svg")[1]) == (f"A, C: {LOST}", pytest.approx(120))
    assert max(float(each.get("y", 0)) for each in others) + 7 < float(note.get("y")) < 120 / 25.4 * 72


def test_hints_stay_on_screen():
    figure = finished(plot("cluster", columns=("x1", "y2")))
    assert "Drag" in figure.hint
    assert "Drag" not in " ".join(written(figure))


def test_a_report_and_a_file_tell_of_points_and_labels_that_they_leave_out():
    look = replace(on_axis("y", "y1", low=float(FRAME.y1.median())), labels=True)
    own = result("scatter", x="x1", y="y1").restyled("scatter", appearance=look)
    said = f"The range shown leaves out {(FRAME.y1 < FRAME.y1.median()).sum()} points."
    (picture,) = (each for each in compose([Section(own)], "", ROOMY, ".").blocks if isinstance(each, Picture))
    assert said in picture.note
    content, notes = page_with_notes([for_worker(finished(own.report.plots[0]))], "svg", NARROW)
    named = sum(text in own.report.plots[0].specimens.names for text in svg_texts(content))
    assert notes == f"There was no room for {(FRAME.y1 >= FRAME.y1.median()).sum() - named} labels. {said}"
    assert notes in " ".join(svg_texts(content))


def test_what_only_a_control_shows_is_noted():
    boxes = plot("boxplot", columns=["y1"]).changed(whiskers="percentiles", outliers=False)
    beyond = (~FRAME.y1.between(*FRAME.y1.quantile([0.05, 0.95]))).sum()
    assert f"5% to 95%. The figure leaves out {beyond} values" in finished(boxes).caption
    assert "95%" in drawn(plot("scatter", x="x1", y="y1"), Appearance(ellipses=True)).caption
    heat = plot("correlation", columns=["x1", "y1", "x2"], group="sex", method="spearman").changed(layer=1)
    assert "Spearman" in finished(heat).caption
    assert finished(heat).caption.endswith(", M.")


@pytest.mark.parametrize("corner", [(0.1, 0.7), (0.7, 0.3), (0.45, 0.45)])
def test_a_zoomed_shape_keeps_its_magnification(corner):
    shapes = result("pca", columns=["landmarks"]).report.plots[1].changed(magnification=3)
    figure = finished(shapes)
    spans = [
        (low + (high - low) * at, low + (high - low) * (at + 0.2))
        for (low, high), at in zip(figure.spans(), corner, strict=True)
    ]
    assert "magnified 3×" in " ".join(written(figure.zoomed(tuple(spans))))


def test_of_two_shapes_only_the_one_in_view_is_named():
    figure = finished(result("pca", columns=["landmarks"]).report.plots[1].changed(both_ends=True, magnification=3))
    (names,) = of_kind(figure, Texts)
    x, y = names.x[1], names.y[1] + 0.2
    said = " ".join(written(figure.zoomed(((x - 0.05, x + 0.05), (y - 0.05, y + 0.05)))))
    assert [text in said for text in names.texts] == [False, True]


def test_thirty_groups_are_all_named_at_one_column():
    sheet = thirty_groups()
    report = result("lda", sheet, columns=["a", "b", "c"], group="site").report
    scores, confusion = (next(each for each in report.plots if each.key == key) for key in ("scores", "confusion"))
    boxes = plot("boxplot", sheet, columns=["a"], group="site")
    for figure, times in ((scores, 2), (confusion, 2), (boxes, 1)):  # at the mean and in the legend; on both axes
        texts = written(figure)
        assert {texts.count(name) for name in NAMES} == {times}, figure.key
    means = [mark for mark in of_kind(finished(scores), Points) if mark.tips]
    assert len({(mark.colour, mark.symbol) for mark in means}) == 30


def test_crowded_labels_cover_neither_each_other_nor_the_symbols_and_lines_lead_to_the_far_ones():
    xy = np.random.default_rng(2).normal(200, 35, (30, 2))
    mark = Texts(*xy.T, tuple(NAMES), clear=np.full(30, 8.0))
    labels, missed = place_labels(mark, Surface((0, 0, 400, 400), lambda x, y: np.c_[x, y], lambda _: (50, 14)))
    boxes = np.array([label.box for label in labels])
    assert (len(labels), missed) == (30, 0)
    assert not any((a[:2] < b[2:]).all() and (b[:2] < a[2:]).all() for a, b in combinations(boxes, 2))
    for label, box, own in zip(labels, boxes, xy, strict=True):
        gaps = np.hypot(*(np.clip(xy, box[:2], box[2:]) - xy).T)
        assert gaps.min() > 3
        assert (np.hypot(*(label.leader[:2] - own)) if label.leader else gaps[NAMES.index(label.text)]) < 6
    assert any(label.leader for label in labels)


def test_a_biplots_names_and_its_specimens_names_are_placed_together():
    report = result("pca", columns=["x1", "y1", "x2"]).report
    biplot = next(each for each in report.plots if each.key == "biplot").changed(labels=True)
    (mark,) = of_kind(drawn(biplot, Appearance(labels=True)), Texts)
    assert (set(mark.texts[:3]), len(mark.texts)) == ({"x1", "y1", "x2"}, 3 + len(FRAME))


@pytest.mark.parametrize(("size", "numbers"), [(12, 144), (20, 0)])
def test_a_heat_map_has_all_its_numbers_or_none(size, numbers):
    names = tuple(f"v{at}" for at in range(size))
    values = np.where(np.eye(size), 0.91, 0.11)
    texts = written(HeatMap(key="", title="", values=values, rows=names, columns=names, limit=1))
    assert texts.count("0.91") + texts.count("0.11") == numbers
    assert any("numbers are left out" in text for text in texts) == (not numbers)


def test_an_axis_with_too_many_names_says_so():
    figure = Figure(Axis(categories=tuple(f"n{at}" for at in range(200))), Axis(), ())
    content, notes = page_with_notes([figure], "svg", NARROW)
    second = [text for text in svg_texts(content) if text.startswith("n")][1]
    assert notes == f"The horizontal axis shows one name in {second[1:]}."


def test_a_long_legend_stands_in_columns():
    keys = [Key("x" * (3 + at % 4), INK, "circle") for at in range(30)]
    found = arrange(keys, "below", len, 1, (32, 40))
    assert found.width <= 32
    assert len({left for _, left, _ in found.entries}) == -(-30 // found.height)


def test_scripts_can_have_the_notes_apart(tmp_path, capsys):
    data = tmp_path / "a.csv"
    data.write_text("a\n1\n2\n4\n8\n9\n")
    assert main(["run", "qq", str(data), "--columns", "a", "--figures", str(tmp_path), "--bare-figures"]) == 0
    assert "For the caption of qq-qq.svg: Shaded" in capsys.readouterr().err
    assert "Shaded" not in (tmp_path / "qq-qq.svg").read_text(encoding="utf-8")
    gmdesk.run("qq", gmdesk.read(data), columns=["a"]).save_figures(tmp_path)
    assert "Shaded" in (tmp_path / "qq-qq.svg").read_text(encoding="utf-8")
