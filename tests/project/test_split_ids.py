import pandas as pd
import pytest

import gmdesk
from gmdesk.cli import main
from gmdesk.project.transforms.split_ids import SplitIds

IDS = ["Pan_F_01", "Pan_M_02", "Pan_F_03", "Homo_M_04", "Homo_F_05", "Homo_M_06_cast"]


def split(ids=IDS, **options):
    sheet = gmdesk.transform("split-ids", pd.DataFrame({"id": ids, "v": range(len(ids))}), column="id", **options)
    return {column.name: column.cells() for column in sheet.columns[2:]}


def test_parts_that_form_groups_are_kept_and_serial_numbers_are_not():
    assert split(names=["genus"]) == {"genus": ["Pan"] * 3 + ["Homo"] * 3, "part 2": list("FMFMFM")}


def test_positions_count_from_either_end_and_leading_zeros_stay():
    assert split(parts=[-1])["part -1"] == ["01", "02", "03", "04", "05", "cast"]
    assert split(parts=[4])["part 4"] == [""] * 5 + ["cast"]
    assert list(split(at="characters", first=2, last=3).values()) == [["an"] * 3 + ["om"] * 3]
    assert list(split(["a7F", "bb8M", "M"], at="characters", first=-2, last=-1).values()) == [["7F", "8M", ""]]
    assert split(["ž::1", "č::2"], at="text", text="::", parts=[1])["part 1"] == ["ž", "č"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"at": "hyphen"}, "No ID has '-' in it"),
        ({"at": "text"}, "where to cut"),
        ({"parts": [0]}, "No ID has a part 0"),
        ({"at": "characters", "first": 3, "last": 2}, "No ID has characters 3 to 2"),
        ({"names": ["a", "b", "c"]}, "3 names, for 2 new columns"),
    ],
)
def test_refusals(options, said):
    with pytest.raises(gmdesk.InputError, match=said):
        split(**options)


def test_the_command_line_names_ids_with_an_odd_number_of_parts(tmp_path, capsys):
    (tmp_path / "in.csv").write_text("id,v\n" + "".join(f"{each},{at}\n" for at, each in enumerate(IDS)))
    files = [str(tmp_path / name) for name in ("in.csv", "out.csv")]
    assert main(["transform", "split-ids", *files, "--column", "id", "--parts", "2", "--names", "sex"]) == 0
    assert pd.read_csv(files[1]).sex.tolist() == list("FMFMFM")
    assert "check the groups of Homo_M_06_cast" in "".join(capsys.readouterr())


def test_a_join_finds_the_text_column_that_matches_but_never_a_measurement():
    ours = pd.DataFrame({"id": ["1", "2", "3"], "v": [5, 6, 7]})
    theirs = pd.DataFrame({"age": [1, 2, 3], "site": ["x", "y", "z"]})
    with pytest.raises(gmdesk.InputError, match="choose the column"):
        gmdesk.transform("join", ours, other=theirs, by="id")
    ours = ours.assign(id=["z", "x", "y"])
    assert gmdesk.transform("join", ours, other=theirs, by="id").numbers("age").tolist() == [3, 1, 2]


@pytest.mark.parametrize(
    ("pattern", "groups"),
    [("{}USNM{}_LM1", ["gor", "pan"]), ("{}{}", ["Gor", "Pan"]), ("{}-{}_LM1", ["G", "P"]), ("{}_{}", ["Homo", "Pan"])],
)
def test_the_dialog_starts_with_a_cut_that_makes_groups(pattern, groups):
    ids = [pattern.format(groups[number % 2], 100 + number) for number in range(6)]
    sheet = gmdesk.api.sheet_from_frame(pd.DataFrame({"id": ids, "v": range(6)}))
    cut = {name: value for name, value in SplitIds.prefilled(sheet, {}, []).items() if name != "column"}
    assert list(split(ids, **cut).values()) == [groups * 3]
