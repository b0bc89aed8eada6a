import csv
import json
import re

import numpy as np
import pytest

import gmdesk
from gmdesk.cli import main
from tests.formats.samples import LANDMARK_FILES, PAST_2, PAST_3, POINTS
from tests.support import CASES, SHARED, cells, close, example, read_text, shared

nan = np.nan


def points(sheet, name="landmarks"):
    return sheet.coordinates(sheet.landmark_set(name))


@pytest.mark.parametrize("name", LANDMARK_FILES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_format_gives_the_same_specimen(tmp_path, name, line_end):
    sheet = read_text(tmp_path, LANDMARK_FILES[name].replace("\n", line_end), name)
    close(points(sheet), POINTS)
    assert sheet.row_name(0) == "a"


def test_past(tmp_path):
    new, old = read_text(tmp_path, PAST_3, "new.dat"), read_text(tmp_path, PAST_2, "old.dat")
    assert cells(new) == {"id": ["skull 7", "8"], "sex": ["1", "?"], "GOL": ["181.5", "?"]}
    assert new.column("sex").kind == "group"
    assert cells(old) == {
        "id": list("abc"), "colour": ["colour 1", "colour 1", "colour 2"], "GOL": ["181.5", "?", "176"], "XCB": ["", "140", "135"],
    }  # fmt: skip


def test_the_reading_cases():
    close(points(gmdesk.read(CASES / "tps_two_missing.tps")), [[5, 10], [nan, nan], [nan, nan], [20, 13], [15, 25]])
    negatives = gmdesk.read(CASES / "tps_true_negatives.tps")
    assert not np.isnan(points(negatives)).any()
    assert "-1 -1 in c2" in negatives.notices[0]
    close(points(gmdesk.read(CASES / "tps_empty_scale.tps"))[:, 1], [[40, 10], [21, 5.5]])
    unplaced = gmdesk.read(CASES / "unplaced.mrk.json")
    by_name = dict(zip(unplaced.landmark_sets[0].names, points(unplaced)[0], strict=True))
    assert [name for name, point in by_name.items() if np.isnan(point).any()] == ["bregma", "basion"]
    assert (len(by_name), by_name["origin"].tolist()) == (5, [0, 0, 0])


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "tps", "txt", "dat", "gmdesk"])
def test_a_missing_scale_is_not_forgotten_in_another_format(tmp_path, suffix):
    gmdesk.write(gmdesk.read(CASES / "tps_empty_scale.tps"), tmp_path / f"out.{suffix}")
    close(gmdesk.read(tmp_path / f"out.{suffix}").numbers("landmarks.size"), [nan, 20.4124], rtol=1e-5)


def test_a_folder_makes_one_sheet_with_landmarks_matched_by_name(tmp_path):
    markups = json.loads(LANDMARK_FILES["a.mrk.json"])
    markups["markups"][0]["controlPoints"].reverse()
    (tmp_path / "s10.mrk.json").write_text(json.dumps(markups))
    (tmp_path / "s2.fcsv").write_bytes(LANDMARK_FILES["a.fcsv"].encode())
    (tmp_path / "photo.jpg").write_bytes(b"\xff\xd8\xff\xe0\0\x10JFIF" + bytes(range(256)))
    sheet = gmdesk.read(tmp_path)
    assert (sheet.row_names.cells(), sheet.landmark_sets[0].names) == (["s2", "s10"], tuple("nbl"))
    close(points(sheet), [POINTS, POINTS])
    assert "photo.jpg" in sheet.notices[0]
    assert main(["convert", str(tmp_path / "s2.fcsv"), str(tmp_path / "s10.mrk.json"), str(tmp_path / "all.tps")]) == 0
    close(points(gmdesk.read(tmp_path / "all.tps")), [POINTS, POINTS])


def test_files_that_differ_in_slicers_own_numbering_are_named(tmp_path):
    for name, numbers in {"a": (1, 2, 3, 4), "short": (1, 2, 3), "moved": (1, 3, 2, 4)}.items():
        controls = [{"label": f"F-{number}", "position": [number, 0, 1]} for number in numbers]
        (tmp_path / f"{name}.mrk.json").write_text(json.dumps({"markups": [{"controlPoints": controls}]}))
    moved, short = gmdesk.read(tmp_path).notices
    assert moved.startswith("The points of moved stand in another order")
    assert short.startswith("There are 4 landmarks, but fewer in short (3).")


@pytest.mark.parametrize(("kind", "notices"), [("Fiducial", 0), ("Curve", 1), ("ClosedCurve", 1)])
def test_slicers_curves_are_not_fixed_without_a_word(tmp_path, kind, notices):
    controls = [{"label": f"C-{number}", "position": [number, number**2, 1]} for number in range(4)]
    for name in "ab":
        (tmp_path / f"{name}.mrk.json").write_text(json.dumps({"markups": [{"type": kind, "controlPoints": controls}]}))
    assert ["lets them slide" in each for each in gmdesk.read(tmp_path).notices] == [True] * notices


def test_a_wrong_count_is_said_and_nothing_is_cut(tmp_path):
    sheet = read_text(tmp_path, "LM=3\n0 0\n1 0\n1 1\n0 1\n", "a.tps")
    assert points(sheet).shape == (1, 4, 2)
    assert "4 for 3" in sheet.notices[0]


def test_chain_codes(tmp_path):
    sheet = read_text(tmp_path, "LM=0\nOUTLINES=1\nCHAIN=3\n10 20\n02\n5\n", "a.tps")
    assert points(sheet, "outline1").tolist() == [[[10, 20], [11, 20], [11, 21], [10, 20]]]


@pytest.mark.parametrize(
    "text",
    [
        "1 2 3\n2 3 4\n",
        "before,slide,after\n1,2,3\n2,3,4\n",
        '" s\n1 2 3 0\n1 2 3\n2 3 4',
        '"","a","b","c"\n"1",1,2,3\n"2",2,3,4',
    ],
)
def test_slider_files(tmp_path, text):
    (tmp_path / "sliders").write_text(text)
    assert gmdesk.read(CASES / "symmetric.tps", sliders=tmp_path / "sliders").landmark_sets[0].sliders == (
        (0, 1, 2),
        (1, 2, 3),
    )


def test_an_empty_list_is_none_and_a_stray_landmark_is_refused(tmp_path):
    (tmp_path / "links").write_text("")
    assert gmdesk.read(CASES / "symmetric.tps", links=tmp_path / "links").landmark_sets[0].links == ()
    (tmp_path / "links").write_text("1 7")
    with pytest.raises(gmdesk.InputError, match="outside 1 to 6"):
        gmdesk.read(CASES / "symmetric.tps", links=tmp_path / "links")


def test_morphologika_keeps_the_wireframe_and_tps_says_what_it_cannot_hold(tmp_path):
    apes = example("ape-skulls")
    assert gmdesk.write(apes, tmp_path / "apes.txt") == []
    again = gmdesk.read(tmp_path / "apes.txt")
    assert (cells(again), again.landmark_sets[0].links) == (cells(apes), apes.landmark_sets[0].links)
    assert gmdesk.write(apes, tmp_path / "apes.tps") == ["This format has no place for species and sex."]


def manifest():
    path = SHARED / "files" / "MANIFEST.tsv"
    rows = (
        csv.DictReader(path.read_text().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE) if path.exists() else ()
    )
    return {row["path"]: row["expected_reading"] for row in rows if not row["path"].startswith("sliders")}


@pytest.mark.parametrize("path", manifest() or ["MANIFEST.tsv"])
def test_real_files_read_as_their_manifest_says(path, tmp_path):
    file = shared(f"files/{path}")
    expected, checked = manifest()[path], []
    if "ask" in expected:
        with pytest.raises(gmdesk.InputError, match="--dimensions 2"):
            gmdesk.read(file)
    sheet = gmdesk.read(file, dimensions="2" if "ask" in expected else None)
    main_set = sheet.landmark_set("landmarks")
    traced = [each for each in sheet.landmark_sets if each.role != "landmarks"]
    coordinates = points(sheet) if main_set else np.zeros((len(sheet), 0, 2))
    columns = sheet.columns if "table" in expected else sheet.with_row_names

    def check(pattern, actual):
        if stated := re.findall(pattern, expected):
            assert actual == max(map(int, stated)), pattern
            checked.append(pattern)

    check(r"^(?:table )?(\d+) (?:specimen|rows)", len(sheet))
    check(r"set (\d):", len(sheet))
    check(r"rows x (\d+) column", len(columns))
    check(r"empty cells (\d+)", sum(int(column.blank.sum()) for column in columns))
    check(r"(\d+) empty cells", sum(int(column.blank.sum()) for column in columns))
    check(r"(?:^|[;:] )(\d+) (?:landmarks?[;,]|points)", coordinates.shape[1])
    check(r"(?:; landmarks|\(x\d\),) (\d+)", coordinates.shape[1])
    check(r"(\d)D", coordinates.shape[2])
    check(r"dims (\d)", coordinates.shape[2])
    gaps = np.isnan(coordinates[:, :, 0])
    check(r"(?:missing landmarks|[D)][;,] missing) (\d+)", 0 if "(x" in expected and sheet.notices else int(gaps.sum()))
    check(r"per specimen (\d+); their", len(traced))
    check(r"their points per specimen (\d+)", sum(each.count for each in traced))
    check(r"wireframe (\d+)", main_set and len(main_set.links))
    check(r"names \d+ \((\d+) distinct", len(set(sheet.names_of(np.arange(len(sheet))))))
    check(r"(\d+) landmarks with a true negative", int((coordinates < 0).any(axis=2).sum()))
    if not re.search(r"SCALE on 0", expected):
        check(r"SCALE on (\d+)", int((~sheet.unscaled).sum()))
    absent = (
        np.isnan(c.values) if c.kind == "number" else c.groups.codes < 0 for c in columns if c.name != "mychar"
    )  # an empty string is not missing to SPSS
    check(r"missing (\d+) \(system", sum(int(each.sum()) for each in absent))
    assert len(checked) >= 2
    assert set(re.findall(r"'(\w+)'", expected.partition("; labels")[2])) <= sheet.by_name.keys()
    gmdesk.write(sheet, tmp_path / "out.csv")
    again = gmdesk.read(tmp_path / "out.csv")
    for each in (each for each in sheet.landmark_sets if each.count >= 3):  # fewer columns spell no set
        np.testing.assert_array_equal(points(again, each.name), points(sheet, each.name))


def test_real_links_with_a_wrong_header():
    sheet = gmdesk.read(
        shared("files/tps/beewing_back.TPS"), links=shared("files/sliders_links/beewing_back_links.NTS")
    )
    links = sheet.landmark_sets[0].links
    assert (len(links), np.min(links), np.max(links)) == (23, 0, 22)
    assert "says 24" in sheet.notices[-1]


def markups(tmp_path, name, order):
    content = json.loads(LANDMARK_FILES["a.mrk.json"])
    controls = content["markups"][0]["controlPoints"]
    controls[:] = [controls[index] for index in order]
    (tmp_path / name).write_text(json.dumps(content))
    return tmp_path / name


def test_names_place_the_landmarks_when_one_is_lacking_and_in_an_append(tmp_path):
    whole, reverse, short = (
        markups(tmp_path, f"{n}.json", order) for n, order in enumerate([(0, 1, 2), (2, 1, 0), (0, 2)])
    )
    close(points(gmdesk.read(short, whole, reverse)), [POINTS] * 3)
    close(points(gmdesk.transform("append", gmdesk.read(whole), other=gmdesk.read(reverse))), [POINTS] * 2)


def test_scales_stay_known_through_append_and_export(tmp_path):
    triangle = "LM=3\n0 0\n4 0\n0 3\nID=0\n"
    scaled, pixels = read_text(tmp_path, triangle + "SCALE=2\n", "a.tps"), read_text(tmp_path, triangle, "b.tps")
    both = gmdesk.transform("append", scaled, other=pixels)
    assert (both.row_names.cells(), both.unscaled.tolist()) == (["a", "b"], [False, True])
    gmdesk.write(scaled, tmp_path / "c.tps")
    assert not gmdesk.read(tmp_path / "a.tps", tmp_path / "c.tps").unscaled.any()
    assert main(["convert", *(str(tmp_path / f"{name}.tps") for name in "abc")]) == 2  # the output was forgotten


def test_a_past_file_under_a_title_and_with_stray_spaces(tmp_path):
    edited = read_text(tmp_path, "Skulls\n\n" + PAST_3.replace(":", ": ").replace("Group", "GROUP"), "a.dat")
    assert cells(edited) == {"id": ["skull 7", "8"], "sex": ["1", "?"], "GOL": ["181.5", "?"]}
    assert edited.column("sex").kind == "group"
