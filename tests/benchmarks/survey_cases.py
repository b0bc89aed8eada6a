"""Every analysis and transform, set up as its dialog would be, on each shape of data that suits it."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

from gmdesk.analyses.catalogue import analysis_class, entries
from gmdesk.analyses.prefill import starting_values
from gmdesk.core.landmarks import coordinate_names
from gmdesk.core.options import Levels
from gmdesk.formats.frame import sheet_from_frame
from gmdesk.project import transforms
from tests.benchmarks.simulated import measurements, vaults


@dataclass(frozen=True)
class Size:
    rows: int = 200
    columns: int = 20  # or landmarks
    groups: int = 4
    gaps: float = 0.0  # the share of the cells
    tied: bool = False
    selected: bool = False  # the group and all numbers, where a dialog would otherwise tick only a few


MEASURED = {
    "usual": Size(),
    "long": Size(rows=2000),
    "wide": Size(columns=300),
    "groups": Size(rows=600, groups=30),
    "gaps": Size(rows=600, gaps=0.05),
    "ties": Size(rows=600, tied=True),
    "selected": Size(selected=True),
    "crowded": Size(rows=2000, groups=200),
    "huge": Size(rows=50_000),
}
DIGITISED = {
    "usual-3d": Size(),
    "long-3d": Size(rows=2000),
    "wide-3d": Size(columns=300),
    "groups-3d": Size(rows=600, groups=30),
    "gaps-3d": Size(rows=600, gaps=0.05),
    "dense-3d": Size(rows=100, columns=10_000),
    "huge-3d": Size(rows=20_000),
}
EXTREME = ("crowded", "huge", "dense-3d", "huge-3d")  # only when they are named
OF_OUTLINES = ("elliptic-fourier", "resample-curves")
OF_UNKNOWNS = ("identify", "estimate")  # a tenth of the rows lack what these predict
OVERRIDES = {
    "append": {"other": "Other"},
    "average": {"factors": ["group"]},
    "bin": {"breaks": [19, 20, 21]},
    "combine-groups": {"factors": ["group", "sex"]},
    "contingency": {"columns": ["group", "sex"]},
    "formula": {"formula": "log(v0) / v1"},
    "join": {"other": "Other"},
    "observer-error": {"specimen": "specimen", "observer": "sex", "replicate": None},
    "recode": {"to": ["g01=first"]},
    "split-ids": {"column": "group", "at": "characters", "last": 3},
    "symmetry": {"individual": "specimen", "replicate": "sex"},
    "t-paired": {"columns": ["v0", "v1"], "group": None},
    "sign-test": {"columns": ["v0", "v1"], "group": None},
    "wilcoxon": {"columns": ["v0", "v1"], "group": None},
    "anova-blocks": {"group": None},
    "to-wide": {"group": "sex", "specimen": "specimen"},
    "to-long": {"names_to": "name"},
}


@dataclass(frozen=True)
class Case:
    id: str
    shape: str

    def __str__(self):
        return f"{self.id} {self.shape}"

    @property
    def owner(self):
        return transforms.transform_class(self.id) if self.id in transforms.IDS else analysis_class(self.id)

    @property
    def sheet(self):
        if self.id in OF_OUTLINES:
            return _outlines(self.shape)
        if self.shape in MEASURED:
            return _measured(self.shape, self.id in OF_UNKNOWNS)
        return _digitised(self.shape, sliding=self.id == "semilandmarks", mirrored=self.id == "symmetry")

    @property
    def other(self):
        return replace(self.sheet, name="Other") if "other" in OVERRIDES.get(self.id, ()) else None

    def configured(self):
        owner = self.owner
        if _needs_no_data(owner):
            return owner.configured(owner.example[1])
        selected = self.sheet.columns[:-2] if (MEASURED | DIGITISED)[self.shape].selected else ()
        values = starting_values(owner, self.sheet, selected, {})
        if any(isinstance(each.kind, Levels) for each in owner.declared().values()) and values.get("group"):
            values["group"] = "sex"
        return owner.configured(values | OVERRIDES.get(self.id, {}))


def cases():
    for name in (*entries(), *transforms.IDS):
        menu = entries()[name].menu if name in entries() else ""
        if _needs_no_data(Case(name, "").owner):
            shapes = ["usual"]
        elif menu == "Geomet" or name in transforms.IN_GEOMET:
            shapes = DIGITISED
        else:
            shapes = [*MEASURED, *["usual-3d"] * (menu == "Multivar")]
        yield from (Case(name, shape) for shape in shapes)


def _needs_no_data(owner):
    return not getattr(owner, "example", [True])[0]


def _sheet(frame, size):
    """With two more group columns, which cross the first: each specimen was measured once as either sex."""
    turn = np.arange(size.rows) // size.groups
    specimens = [f"s{each}" for each in turn // 2 * size.groups + np.arange(size.rows) % size.groups]
    frame = frame.copy().assign(sex=np.array(["F", "M"])[turn % 2], specimen=pd.Categorical(specimens))
    return sheet_from_frame(frame.set_axis([f"r{row}" for row in range(size.rows)]))


def _gaps(size):
    return np.random.default_rng(0).random((size.rows, size.columns)) < size.gaps


@cache
def _measured(shape, unknowns):
    size = MEASURED[shape]
    frame = measurements(size.rows, size.columns, size.groups)
    values = frame.iloc[:, :-1] + np.random.default_rng(1).normal(20, 0.7, (size.rows, 1))  # size correlates them
    frame.iloc[:, :-1] = values.round(0 if size.tied else 4).mask(_gaps(size))
    if unknowns:
        frame.iloc[-size.rows // 10 :, -2:] = None
    return _sheet(frame, size)


@cache
def _digitised(shape, sliding, mirrored):
    size = DIGITISED[shape]
    frame, half = vaults(size.rows, size.columns, size.groups, mirrored), size.columns // 2
    frame.iloc[:, :-1] = frame.iloc[:, :-1].mask(_gaps(size).repeat(3, axis=1))
    sheet = _sheet(frame, size)
    settings = {
        "modules": ("front",) * half + ("back",) * half,
        "pairs": tuple((point, point + 1) for point in range(0 if mirrored else 4, size.columns, 2)),
        "surface": tuple(range(half, size.columns)) if sliding else (),
    }
    return sheet.with_set(replace(sheet.landmark_sets[0], **settings))


@cache
def _outlines(shape):
    size = DIGITISED[shape]
    count = 5 * size.columns
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    waves = np.random.default_rng(1).normal(0, 0.03, (size.rows, 6)) @ np.cos(np.outer(np.arange(2, 8), angles + 1))
    points = (1 + waves)[:, :, None] * np.c_[2 * np.cos(angles), np.sin(angles)]
    frame = pd.DataFrame(points.reshape(size.rows, -1), columns=coordinate_names("landmarks", count, 2))
    sheet = _sheet(frame.assign(group=[f"g{row % size.groups}" for row in range(size.rows)]), size)
    return replace(sheet, landmark_sets=(replace(sheet.landmark_sets[0], name="outline", role="outline"),))
