"""What must hold in the window for every analysis."""

import pytest

from gmdesk.analyses.catalogue import analysis_class, entries
from gmdesk.export.data import as_json
from gmdesk.project.result import compute


@pytest.mark.parametrize("name", entries())
def test_its_dialog_gives_the_options_back_and_every_figure_is_painted(app, name):
    data, options = analysis_class(name).example
    if data:
        app.window.files.open_example(data)
    analysis = analysis_class(name).configured(options)
    view = app.run(name, **analysis.options())
    assert view.result.analysis.options() == analysis.options()
    assert as_json(view.result)["findings"] == as_json(compute(analysis, app.sheet))["findings"]
    for index, plot in enumerate(view.result.report.plots):
        view.plot_tabs.setCurrentIndex(index)
        app.wait()
        assert not view.grab().isNull()
        assert len(view.panel.canvas.figure.marks) == len(plot.draw().marks)
        assert view.panel.canvas.items_drawn
    view.buttons["Edit"].click()
    assert app.dialog().form.configured().options() == analysis.options()
