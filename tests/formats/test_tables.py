"""Tables as people really save them."""

import io
import zipfile

import numpy as np
import pytest
import xlsxwriter

import gmdesk
from gmdesk.cli import main
from gmdesk.core.spelling import parse_number, parse_numbers
from tests.support import CASES, cells, close, read_text

CLEAN = "id,site,GOL,ratio\nA1,Mikulčice,181.5,0.815\nA2,Žďár nad Sázavou,,1.02\nA3,Mikulčice,1176,-0.79\nA4,Břeclav,170,2\n"
EXPECTED = {
    "id": ["A1", "A2", "A3", "A4"],
    "site": ["Mikulčice", "Žďár nad Sázavou", "Mikulčice", "Břeclav"],
    "GOL": ["181.5", "", "1176", "170"],
    "ratio": ["0.815", "1.02", "-0.79", "2"],
}
CZECH = CLEAN.replace(",", ";").replace(".", ",")
SAVED_AS = {
    "clean": CLEAN,
    "semicolons and decimal commas": CZECH,
    "tabs": CZECH.replace(";", "\t"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "a title": "Skulls of Moravia, 2024\n\n" + CZECH,
    "a padded title": "Table 3;;;\n;;;\n" + CZECH,
    "remarks": "# Source: Bach, 1965, p. 18, 19\n# it's 5\" long\n" + CLEAN,
    "Excel's hint": "sep=;\n" + CZECH,
    "empty rows and columns": "\n" + CZECH.replace(";", ";;").replace("\n", ";\n;;;;;;;\n"),
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "quoted decimal commas": "".join('"' + line.replace(";", '","') + '"\n' for line in CZECH.splitlines()),
    "thousands": CZECH.replace("1176", "1\u00a0176").replace("-", "−"),
    "thousands points": CZECH.replace("1176", "1.176"),
    "units": CLEAN.replace("ratio\n", "ratio\n,,mm,-\n"),
    "no units": CLEAN.replace("ratio\n", "ratio\n-,-,-,-\n"),
    "no units under the numbers": CLEAN.replace("ratio\n", "ratio\n,,–,–\n"),
    "a rule under the header": CLEAN.replace("ratio\n", "ratio\n--,----,---,-----\n"),
    "a unit in each cell": CLEAN.replace("181.5", "181.5 mm").replace("1176", "1176 mm").replace("170", "170 mm"),
    "a code fence": f"```csv\n{CLEAN}```\n",
    "two header rows": ",,Vault,\n" + CLEAN,
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_it_reads_like_the_clean_file(tmp_path, form):
    sheet = read_text(tmp_path, SAVED_AS[form])
    assert cells(sheet) == EXPECTED
    assert [column.kind for column in sheet.columns] == ["group", "number", "number"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1250"])
def test_encodings(tmp_path, encoding):
    assert cells(read_text(tmp_path, CZECH, encoding=encoding)) == EXPECTED


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman"])
def test_western_encodings(tmp_path, encoding):
    text = "Fundort;Länge;Größe\nMünchen Süd;1;2\nKöln;3;4\nWürzburg;5;6\n"
    assert list(cells(read_text(tmp_path, text, encoding=encoding))) == ["Fundort", "Länge", "Größe"]


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("cp1250", "číslo;věk;výška"), ("cp1250", "pohlaví;stáří;id"), ("cp1250", "płeć;długość;id"),
        ("cp1251", "пол;возраст;id"), ("cp1252", "espèce;numéro;sexe"), ("cp1252", "età;località;µm"),
    ],
)  # fmt: skip
def test_a_few_accented_words_among_many_ids(tmp_path, encoding, header):
    text = header + "\n" + "".join(f"Pongo;pongom{row};{row}\n" for row in range(160))
    assert list(cells(read_text(tmp_path, text, encoding=encoding))) == header.split(";")


def test_an_accent_far_into_a_file(tmp_path):
    assert (
        read_text(tmp_path, "site,x\n" + "Brno,1\n" * 60_000 + "Mikulčice,2\n").columns[0].text(60_000) == "Mikulčice"
    )


def test_identifiers_and_groups_stay_text(tmp_path):
    sheet = read_text(tmp_path, "x,grave,code,region\n1,007,1E5,NA\n2,012,2E5,EU\n3,130,3E1,NA\n")
    assert cells(sheet) == {
        "x": list("123"),
        "grave": ["007", "012", "130"],
        "code": ["1E5", "2E5", "3E1"],
        "region": ["NA", "EU", "NA"],
    }
    assert sheet.column("region").groups.names == ("EU", "NA")
    assert "NA is a group in region" in sheet.notices[-1]
    assert sheet.column("grave").kind != "number"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1.5,2\n3,4\n", {"A": ["1.5", "3"], "B": ["2", "4"]}),
        ("a1\tF\t1\na2\tF\t2\na3\tM\t3\n", {"": ["a1", "a2", "a3"], "A": list("FFM"), "B": list("123")}),
        ("GOL\n181,5\n\n176\n", {"GOL": ["181.5", "", "176"]}),
        ("id,1990,2000\na,1,2\nb,3,4\n", {"id": list("ab"), "1990": list("13"), "2000": list("24")}),
        ('"x" "y"\n"r1" 1 2\n"r2" 3 4\n', {"": ["r1", "r2"], "x": list("13"), "y": list("24")}),
        ('"","x"\n"1",5\n"2",NA\n', {"": list("12"), "x": ["5", "NA"]}),
        ("x,x\n1,2\n", {"x": ["1"], "x (2)": ["2"]}),
        ("sex,trait\nF,absent\nM,present\nF,absent\n", {"sex": list("FMF"), "trait": ["absent", "present", "absent"]}),
        (
            "id,x,y\na,broken,lost\nb,1,2\nc,3,4\nd,5,6\n",
            {"id": list("abcd"), "x": ["broken", *"135"], "y": ["lost", *"246"]},
        ),
    ],
)
def test_headers_and_row_names(tmp_path, text, expected):
    assert cells(read_text(tmp_path, text)) == expected


def test_a_total_is_kept_but_excluded(tmp_path):
    sheet = read_text(tmp_path, "id,x\na,1\nb,2\nc,6\nTotal,9\n")
    assert (len(sheet), gmdesk.run("summary", sheet, columns="x").values["mean"]) == (4, 3)
    assert main(["convert", str(tmp_path / "data.csv"), str(tmp_path / "out.csv"), "--where", "x > 1"]) == 0
    assert (tmp_path / "out.csv").read_text() == "id,x\nb,2\nc,6\n"


def test_coordinates_are_recognised_in_any_order(tmp_path):
    sheet = read_text(tmp_path, "X1,X2,X3,Y1,Y2,Y3\n1,2,3,4,5,6\n")
    assert sheet.coordinates(sheet.landmark_set("landmarks")).tolist() == [[[1, 4], [2, 5], [3, 6]]]


@pytest.mark.parametrize(
    ("text", "said", "option", "expected"),
    [
        (
            (CASES / "quoted_thousands.csv").read_text(),
            "'Cranial capacity'.*--decimal point",
            {"decimal": "point"},
            ["1310", "1475"],
        ),
        ((CASES / "quoted_thousands.csv").read_text(), "--decimal comma", {"decimal": "comma"}, ["1.31", "1.475"]),
        ("x,sex\n1,F\n2,f\n3,F\n4,M\n", "'F' and 'f'.*--group-case merge", {"group_case": "merge"}, list("FFFM")),
        ("x,tooth\n1,M1\n2,m1\n3,M1\n", "--group-case keep", {"group_case": "keep"}, ["M1", "m1", "M1"]),
        ("181,5\n176,25\n", "--separator none", {"separator": "none"}, ["181.5", "176.25"]),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_option_that_settles_it(tmp_path, text, said, option, expected):
    with pytest.raises(gmdesk.InputError, match=said):
        read_text(tmp_path, text)
    assert read_text(tmp_path, text, **option).columns[-1].cells() == expected


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("id,GOL\nA1,181,5\nA2,176,2\n", "row 2 has more fields"),
        ('id,x\n"a,1\nb,2\n', "quotation mark in row 2"),
        ("", "no data"),
        ("a,b\n" + "," * 9000 + "\n" + "1,2\n" * 9000, "50,000,000 cells"),
    ],
    ids=["unquoted decimal commas", "unclosed quote", "empty", "too large"],
)
def test_a_broken_table_is_refused_by_name(tmp_path, text, said):
    with pytest.raises(gmdesk.InputError, match=f"data.csv.*{said}"):
        read_text(tmp_path, text)


def test_the_reading_cases():
    pasted = gmdesk.read(CASES / "paste_decimal_comma.txt")
    close([pasted.numbers("GOL"), pasted.numbers("XCB")], [[181.5, np.nan, 176], [139, 141.25, 135.5]])
    czech = gmdesk.read(CASES / "semicolon_comma.csv")
    close([czech.numbers("femur"), czech.numbers("ratio")], [[432.5, 447, np.nan], [0.815, 1.02, 0.79]])
    score = gmdesk.read(CASES / "type_change.csv").column("score")
    close(score.values, [2, 2.5, np.nan, 0])
    assert (score.text(2), score.flagged.tolist()) == ("broken", [False, False, True, False])
    for missing, expected in (((), [3, 3573]), ("tibia=9999", [2, 360]), ([9999], [2, 360])):
        table = gmdesk.run("summary", gmdesk.read(CASES / "missing_codes.csv", missing=missing), columns="tibia").tables
        assert table["summary"][["n", "Mean"]].to_numpy().tolist() == [expected]


@pytest.mark.parametrize(
    "text", ["1_000", "nan", "inf", "1e999", "12²", "375-400", "127.3*", "1.2.3", "1,2,3", "0x1F", "٣"]
)
def test_what_is_no_number(text):
    assert np.isnan([parse_number(text), *parse_numbers([text])]).all()


def workbook(tmp_path, **sheets):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for name, rows in sheets.items():
            page = book.add_worksheet(name)
            for index, row in enumerate(rows, 2):
                page.write_row(index, 1, row)
    return tmp_path / "book.xlsx"


def test_a_workbook_keeps_its_numbers_and_its_text(tmp_path):
    rows = [["id", "x", "y"], ["007", 1.234, "181,5"], [8, 2 / 3, 1.234]]
    sheet = gmdesk.read(workbook(tmp_path, Notes=[["Measured in 2024"]], Data=rows))
    assert cells(sheet) == {"id": ["007", "8"], "x": ["1.234", repr(2 / 3)], "y": ["181.5", "1.234"]}


def test_a_workbook_with_two_tables_asks_which(tmp_path):
    path = workbook(tmp_path, Old=[["x"], [1], [2]], New=[["x"], [3], [4]])
    with pytest.raises(gmdesk.InputError, match=r"--sheet Old .* --sheet New"):
        gmdesk.read(path)
    assert cells(gmdesk.read(path, sheet="New")) == cells(gmdesk.read(path, sheet=2)) == {"x": ["3", "4"]}


def test_a_zip_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("gmdesk.core.limits.MAX_FILE_BYTES", 1 << 20)
    for name in ("big.xlsx", "big.gmdesk"):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("part", bytes(2 << 20))
        with pytest.raises(gmdesk.InputError, match="unpacks to more than"):
            gmdesk.read(tmp_path / name)


def test_text_never_becomes_a_formula(tmp_path):
    sheet = read_text(tmp_path, "x,=name\n-1,=1+1\n2,@SUM(A1)\n3,-\n4,+cmd\n")
    gmdesk.write(sheet, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "x,'=name\n-1,'=1+1\n2,'@SUM(A1)\n3,-\n4,'+cmd\n"
    gmdesk.write(sheet, tmp_path / "out.xlsx")
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO((tmp_path / "out.xlsx").read_bytes())).read(
        "xl/worksheets/sheet1.xml"
    )
    assert cells(gmdesk.read(tmp_path / "out.xlsx")) == cells(gmdesk.read(tmp_path / "out.csv")) == cells(sheet)


def test_convert_writes_the_promised_csv(tmp_path):
    (tmp_path / "in.csv").write_bytes((CZECH + "A5;?;?;NA\n").encode("cp1250"))
    assert main(["convert", str(tmp_path / "in.csv"), str(tmp_path / "out.csv")]) == 0
    assert (tmp_path / "out.csv").read_bytes() == (CLEAN + "A5,,,\n").encode()
    assert main(["convert", str(tmp_path / "out.csv"), str(tmp_path / "out.csv")]) == 2


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("x,note\n1,worn; left\n2,worn; right\n", "note", ["worn; left", "worn; right"]),
        ('1,"a\nb",5\n2,"c\nd",6\n', "C", ["5", "6"]),
        ("F,181\nM,190*\n", "A", ["181", "190*"]),
        ("A1\nA2\nA3\n", "A", ["A1", "A2", "A3"]),
        ("\n190\n178\n", "A", ["", "190", "178"]),
        ("F,181*\nM,190\nF,175\nM,188\n", "B", ["181*", "190", "175", "188"]),
        ("Grave;sex;1;8;17\nG1;F;181;139;130\nG2;M;190;141;135\nG3;F;178;136;128\n", "17", ["130", "135", "128"]),
        (
            ",sex,GOL,XCB\nA1,F,181*,139*\nA2,M,190,141\nA3,F,178,136\nA4,M,179,137\n",
            "XCB",
            ["139*", "141", "136", "137"],
        ),
        ('id;site;GOL\nA;Brno;181\nB;";190\nC;";178\nD;Praha;177\n', "site", ["Brno", "Brno", "Brno", "Praha"]),
        ("id,grave,GOL\nA,1.1,181\nB,1.10,190\nC,1.2,178\n", "grave", ["1.1", "1.10", "1.2"]),
        ("sex,x,y\nm,-,-\nf,1,2\nm,3,4\n", "sex", ["m", "f", "m"]),
        ("x,y\n-,-\n1,2\n-,-\n3,4\n5,6\n", "x", ["-", "1", "-", "3", "5"]),
        ("x\n-\n1\n2\n", "x", ["-", "1", "2"]),
        ("x y\n1 2\n\f 3 4\n5 6\n", "y", ["2", "4", "6"]),
        ("x,code\n1,007\n2,12.1\n3,1E5\n", "code", ["007", "12.1", "1E5"]),
    ],
)
def test_no_specimen_or_name_is_lost(tmp_path, text, column, expected):
    assert cells(read_text(tmp_path, text))[column] == expected


def test_statistics_under_the_data_are_no_specimens(tmp_path):
    sheet = read_text(tmp_path, "id,GOL\nA1,181\nA2,190\nA3,178\nMean,183\nSD,6.2\nn,3\n")
    assert sheet.excluded.tolist() == [False] * 3 + [True] * 3


@pytest.mark.parametrize(
    ("text", "option"),
    [("x,g\n1,Site 1\n2,Site1\n3,Site 1\n", "--group-case"), ("GOL XCB\n181 139\n190 141\n", "--separator")],
)
def test_spaces_that_could_matter_are_asked_about(tmp_path, text, option):
    with pytest.raises(gmdesk.InputError, match=option):
        read_text(tmp_path, text)


def test_numbers_stored_as_text_are_data_too(tmp_path):
    with pytest.raises(gmdesk.InputError, match="--sheet data"):
        gmdesk.read(workbook(tmp_path, data=[["x"], ["181,5"], ["190,5"]], means=[["x"], [3], [4]]))


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        (",sex,age\na,F,adult\nb,M,30\nc,M,41\nd,F,22\n", "age", ["adult", "30", "41", "22"]),
        (",GOL,XCB\na,x,x\nb,170,130\nc,171,131\nd,172,132\n", "GOL", ["x", "170", "171", "172"]),
        ("a,individual\n1,1.10\n2,1.2\n", "individual", ["1.10", "1.2"]),
    ],
)
def test_a_first_specimen_with_words_and_a_decimal_id(tmp_path, text, column, expected):
    assert cells(read_text(tmp_path, text))[column] == expected


def test_an_odd_code_is_still_a_group(tmp_path):
    assert read_text(tmp_path, "a,pit\n1,12\n2,12a\n3,13\n").column("pit").groups.labels() == ["12", "12a", "13"]


def test_case_twins_across_files_are_asked_about(tmp_path):
    for name, groups in (("a", "FMF"), ("b", "fmm")):
        (tmp_path / f"{name}.csv").write_text("x,sex\n" + "".join(f"1,{each}\n" for each in groups))
    with pytest.raises(gmdesk.InputError, match="--group-case"):
        gmdesk.read(tmp_path)
    assert len(gmdesk.read(tmp_path, group_case="merge").column("sex").groups.levels) == 2
