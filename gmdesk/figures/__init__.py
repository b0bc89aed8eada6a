"""Plots: a result's data and a style, from which marks are drawn without running the analysis again."""

from importlib import import_module
from pkgutil import iter_modules

from gmdesk.core.report import Plot


def plot_kinds() -> dict[str, type[Plot]]:
    """Every kind of plot, by the name under which projects store it."""
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return Plot.kinds
