"""What the dialogs of observer error and of averaging start with, on tables as people keep them."""

import numpy as np
import pandas as pd
import pytest

import gmdesk
from gmdesk.analyses.anthropology.observer_error import ObserverError
from gmdesk.analyses.prefill import starting_values
from gmdesk.core.errors import InputError
from gmdesk.formats.frame import sheet_from_frame
from gmdesk.project.transforms.average import Average
from gmdesk.project.transforms.split_ids import SplitIds
from tests.support import close

RANDOM = np.random.default_rng(0)
TRUE = RANDOM.normal([180, 140], [7, 5], (12, 2))
TIMES = (TRUE + RANDOM.normal(0, 0.7, (4, 12, 2))).round(1)
IDS = [f"K{number}" for number in range(1, 13)]
TEM = np.sqrt(((TIMES[0] - TIMES[1]) ** 2).mean(axis=0) / 2)
TWICE = [{"rep": 1}, {"rep": 2}]


def long(sessions, **labels):
    labels = labels or {"id": IDS}
    parts = (
        pd.DataFrame({**labels, **own, "GOL": TIMES[at, :, 0], "XCB": TIMES[at, :, 1]})
        for at, own in enumerate(sessions)
    )
    return pd.concat(parts, ignore_index=True)


def wide(name, times="12"):
    columns = {name.format(v, t): TIMES[j, :, i] for i, v in enumerate(["GOL", "XCB"]) for j, t in enumerate(times)}
    return pd.DataFrame({"id": IDS, "age": np.arange(12) * 7 % 40 + 20, **columns})


def start(owner, frame):
    return starting_values(owner, sheet_from_frame(frame), [], {})


def merged():
    frame = long(TWICE).sort_values(["id", "rep"], key=lambda c: c.str[1:].astype(int) if c.name == "id" else c)
    return frame.assign(id=frame["id"].where(frame["rep"] == 1)).reset_index(drop=True)


@pytest.mark.parametrize(
    "frame",
    [
        long([{}, {}], no=range(101, 113)),
        long([{}, {}], sex=["F", "M"] * 6, name=IDS),
        long([{"měření": "první"}, {"měření": "druhé"}]),
        long(TWICE, site=np.repeat(list("abc"), 4), grave=[1, 2, 3, 4] * 3),
        merged(),
        *map(wide, ["{}_{}", "{} {} (mm)", "{} {}. měření"]),
        wide("{}{}", "ab"),
    ],
)
def test_enter_gives_the_error_and_the_means(frame):
    table = gmdesk.run("observer-error", frame, **start(ObserverError, frame)).tables["error"]
    close(table["TEM"], TEM)
    assert "Comparison" not in table
    means = gmdesk.transform("average", frame, **start(Average, frame)).to_frame()
    close(np.sort(means.filter(regex="^(GOL|XCB)"), axis=0), np.sort(TIMES[:2].mean(axis=0), axis=0))


@pytest.mark.parametrize(
    ("frame", "keys"),
    [
        (long(TWICE)[:16], ("id", None, "rep", None)),
        (long([{"rep": n} for n in (1, 2, 3, 4)]).query("id in ['K1', 'K2', 'K3']"), ("id", None, "rep", None)),
        (
            long([{"měření": a, "pozorovatel": b} for a in (1, 2) for b in (1, 2)]),
            ("id", "pozorovatel", "měření", None),
        ),
        (long([{"who": a, "b": b} for a in ("Eva", "Jan") for b in (1, 2)]), ("id", "who", "b", None)),
        (
            long([{"observer": a, "rep": b} for a, b in zip("AAB", (1, 2, 3), strict=True)]),
            ("id", "observer", "rep", None),
        ),
        (long([{"bone": a, "rep": b} for a in "LR" for b in (1, 2)]), ("id", None, "rep", ("bone",))),
    ],
)
def test_the_roles_of_columns(frame, keys):
    values = start(ObserverError, frame)
    assert tuple(values[name] for name in ("specimen", "observer", "replicate", "within")) == keys
    assert values["columns"] == ("GOL", "XCB")


@pytest.mark.parametrize(("names", "said"), [(["M8", "M17"], "hardly agree"), (["a_L", "a_R"], "sides")])
def test_columns_that_are_no_repeats_need_saying_so(names, said):
    frame = pd.DataFrame(np.column_stack([TRUE[:, 1], TRUE[:, 0] - 42]), columns=names)
    with pytest.raises(InputError, match=said):
        gmdesk.run("observer-error", frame, columns=names)
    assert len(gmdesk.run("observer-error", frame, columns=names, side_by_side="replicates").tables["error"]) == 1


def test_only_the_ids_of_repeats_are_cut_into_specimen_and_replicate():
    frame = long([{}, {}]).assign(id=[f"{name}_{time}" for time in "12" for name in IDS])
    assert start(SplitIds, frame)["at"] == "repeat"
    assert gmdesk.transform("split-ids", frame, column="id", at="repeat").column("specimen").cells() == IDS * 2
    species = frame.assign(id=[f"{name}_{time}" for time in "12" for name in "abcdefghijkl"])
    assert start(SplitIds, species)["at"] == "underscore"


def test_an_undeclared_code_is_not_averaged_in():
    frame = long(TWICE)
    frame.loc[0, "GOL"] = -99
    with pytest.raises(InputError, match=r"-99 in GOL.*--codes missing"):
        gmdesk.transform("average", frame, factors="id")
    for codes, mean in (("missing", TIMES[1, 0, 0]), ("values", (TIMES[1, 0, 0] - 99) / 2)):
        close(gmdesk.transform("average", frame, factors="id", codes=codes).numbers("GOL")[0], mean)


def test_one_mistyped_sex_costs_only_its_own_cell():
    frame = long(TWICE, id=IDS, sex=["F", "M"] * 6)
    frame.loc[1, "sex"] = "F"
    means = gmdesk.transform("average", frame, factors="id")
    assert means.column("sex").cells() == ["F", "", *["F", "M"] * 5]
    assert means.notices == ("sex was left empty for K2, whose rows disagree on it.",)
    assert "rep" not in means.by_name
