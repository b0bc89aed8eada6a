"""Building a model by clicking."""

import pytest
from PySide6.QtCore import Qt

import gmdesk
from gmdesk.export.data import as_json
from tests.support import REFERENCE, skeletons


@pytest.fixture
def bones(app):
    app.paste((REFERENCE / "skeletons.csv").read_text(encoding="utf-8").replace(",", "\t"))
    return app


def listed(ticks):
    model = ticks.view.model()
    return [model.index(row).data() for row in range(model.rowCount())]


def click(app, ticks, *names):
    for name in names:
        index = ticks.view.model().index(listed(ticks).index(name))
        ticks.view.scrollTo(index)
        app.qtbot.mouseClick(
            ticks.view.viewport(), Qt.MouseButton.LeftButton, pos=ticks.view.visualRect(index).center()
        )


def test_a_model_is_built_by_clicking(bones):
    bones.select_columns("femur", "tibia")
    dialog = bones.open_dialog("linear-model")
    terms = dialog.form.editors["terms"].widget
    assert (dialog.form.values()["y"], terms.terms()) == ("tibia", ("femur",))
    assert "tibia" not in listed(terms.main)
    assert not terms.interactions.isVisible()
    click(bones, terms.main, "sex", "site")
    click(bones, terms.interactions, "femur:sex:site")
    assert terms.terms() == ("femur", "sex", "site", "femur:sex", "femur:site", "sex:site", "femur:sex:site")
    click(bones, terms.main, "site", "age")
    assert terms.terms() == ("femur", "sex", "age", "femur:sex")
    assert {*terms.main.ticked(), *terms.interactions.ticked()} == set(terms.terms())
    assert listed(terms.interactions) == ["femur:sex", "femur:age", "sex:age", "femur:sex:age"]
    bones.accept(dialog)
    bones.wait()
    typed = gmdesk.run("linear-model", skeletons(), y="tibia", terms=["femur*sex", "age"])
    assert as_json(bones.window.results.current.result)["tables"] == typed.to_dict()["tables"]


def test_a_term_that_becomes_the_response_leaves_the_model(bones):
    dialog = bones.open_dialog("linear-model", y="tibia", terms=["femur", "sex", "age", "sex:femur", "age:sex"])
    terms = dialog.form.editors["terms"].widget
    dialog.form.editors["y"].widget.setCurrentText("femur")
    assert terms.terms() == ("sex", "age", "age:sex")
    click(bones, terms.main, "tibia")
    assert terms.terms() == ("sex", "age", "tibia", "age:sex")


def test_numbers_that_are_codes_can_be_ticked_as_groups(app):
    app.paste("dose\tgain\n" + "".join(f"{row % 3}\t{row**0.5:.3f}\n" for row in range(12)))
    dialog = app.open_dialog("linear-model")
    terms = dialog.form.editors["terms"].widget
    click(app, terms.main, "dose", "factor(dose)")
    assert dialog.form.configured().terms == ("factor(dose)",)


@pytest.mark.parametrize(
    ("analysis", "selected", "expected"),
    [
        ("glm", ["sex", "femur", "head"], {"y": "sex", "terms": ("femur", "head")}),
        ("glm", ["femur"], {"y": "sex", "terms": ("femur",)}),
        ("linear-model", ["sex", "femur", "head"], {"y": "head", "terms": ("femur", "sex")}),
        ("multivariate-regression", ["femur", "tibia", "age"], {"columns": ("femur", "tibia"), "terms": ("age",)}),
        ("regression", ["femur", "tibia"], {"x": "femur", "y": "tibia", "group": None}),
        ("regression", ["sex", "femur", "tibia"], {"x": "femur", "y": "tibia", "group": "sex"}),
    ],
)
def test_the_selection_fills_the_dialog(bones, analysis, selected, expected):
    bones.select_columns(*selected)
    dialog = bones.open_dialog(analysis)
    assert {name: dialog.form.values()[name] for name in expected} == expected
    assert not dialog.problem.isVisible()
