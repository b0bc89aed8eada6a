"""A plate: which figures go into one file, and how. It points at results, so it follows their corrections."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from gmdesk.core.column import new_id


@dataclass(frozen=True)
class PlatePanel:
    result_id: str
    plot_key: str
    title: str = field(default="", compare=False)  # to tell the user of a figure that is gone


@dataclass(frozen=True)
class Plate:
    name: str
    panels: tuple[PlatePanel, ...] = ()
    layout: Mapping[str, Any] = field(default_factory=dict)  # the format, size, columns and letters
    id: str = field(default_factory=new_id)
