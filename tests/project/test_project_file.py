import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import gmdesk
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.cli import main
from gmdesk.project import edits
from gmdesk.project.project import Project
from gmdesk.project.project_file import open_project, save_project
from gmdesk.project.replay import replay
from gmdesk.project.result import compute
from gmdesk.project.storage import Packer
from gmdesk.project.transforms.base import with_made_columns
from tests.support import REFERENCE, cells, close, example, reference, skeletons

ROOT = Path(__file__).parent.parent.parent


@pytest.fixture
def saved(tmp_path):
    sheet = gmdesk.transform("log", edits.set_missing_codes(skeletons(), [6], [0]), columns="age", base=10, add=1)
    sheet = edits.exclude_rows(edits.set_filter(sheet, "site != 'Cres'"), np.array([1]))
    project = Project(()).with_sheet(edits.set_cell(sheet, 0, 3, "=broken <b>"))
    for name, options in (
        ("summary", {"columns": ["log10 age"]}),
        ("pca", {"columns": ["femur", "tibia"], "group": "sex"}),
    ):
        project = project.with_result(compute(analysis_class(name).configured(options), project.sheets[0]))
    project = project.with_result(replace(project.results[1].restyled("scores", ellipses=True), title="My PCA"))
    save_project(project, tmp_path / "a.gmdesk")
    return project, tmp_path / "a.gmdesk"


def test_everything_comes_back(saved):
    project, path = saved
    again = open_project(path)
    assert cells(again.sheets[0]) == cells(project.sheets[0])
    assert (again.results[1].title, again.results[1].report.plots[0].ellipses) == ("My PCA", True)
    assert not any(map(again.is_stale, again.results))
    assert again.sheets[0].set_aside.tolist() == project.sheets[0].set_aside.tolist()
    assert edits.set_cell(again.sheets[0], 0, 2, "5").columns[2].numbers[0] == 5


def rewritten(path, member, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, change(content) if name == member else content)


@pytest.mark.parametrize(
    ("member", "change", "said"),
    [
        ("manifest.json", lambda _: '{"format": 99, "written_by": "9.0"}', r"newer gmdesk \(9.0\)"),
        ("arrays.bin", lambda content: content[:100], "damaged"),
        ("project.json", lambda content: content.replace(b'"Level"', b'"Popen"'), "damaged"),
        ("project.json", lambda content: content.replace(b"<f8", b"|O"), "damaged"),
    ],
)
def test_a_newer_or_damaged_file_is_refused_and_left_alone(saved, member, change, said):
    path = saved[1]
    rewritten(path, member, change)
    before = path.read_bytes()
    with pytest.raises(gmdesk.InputError, match=said):
        open_project(path)
    assert path.read_bytes() == before


def save_in_a_process(path, preparation):
    script = f"""
import os, signal, sys, zipfile
from pathlib import Path
from gmdesk.project.project import Project
from gmdesk.project.project_file import open_project, save_project
project = open_project(Path(sys.argv[1]))
{preparation}
save_project(Project(project.sheets), Path(sys.argv[1]))
"""
    return subprocess.run([sys.executable, "-c", script, path], cwd=ROOT, capture_output=True, text=True)


def test_a_kill_during_a_save_loses_nothing(saved):
    before = saved[1].read_bytes()
    ended = save_in_a_process(
        saved[1], "zipfile.ZipFile.close = lambda self: self.mode == 'w' and os.kill(os.getpid(), 9)"
    )
    assert ended.returncode in (-9, 9)
    assert saved[1].read_bytes() == before


@pytest.mark.skipif(os.name == "nt", reason="Windows has no limit on the size of a process's files")
def test_a_full_disk_loses_nothing(saved):
    before = saved[1].read_bytes()
    ended = save_in_a_process(saved[1], "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900))")
    assert "InputError" in ended.stderr
    assert "could not be written" in ended.stderr
    assert saved[1].read_bytes() == before
    assert list(saved[1].parent.iterdir()) == [saved[1]]


def replayed(capsys, *arguments):
    assert main(["replay", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_replay_prepares_new_data_like_the_old(saved, tmp_path, capsys):
    kept = (skeletons().to_frame().site != "Cres").to_numpy() & (np.arange(64) != 1)
    logs = np.array(reference("transforms")["log"])[kept]
    close(replayed(capsys, saved[1])[0]["findings"][0]["values"]["mean"], logs.mean())
    more = "s65,F,Alba,1,1,1,1,99\ns66,F,Cres,1,1,1,1,9\ns67,F,Alba,1,1,1,1,0\n"
    (tmp_path / "new.csv").write_text((REFERENCE / "skeletons.csv").read_text() + more)
    summary, pca = replayed(capsys, saved[1], "--data", tmp_path / "new.csv")
    close(summary["findings"][0]["values"]["mean"], np.append(logs, 2).mean())
    assert pca["title"] == "My PCA"


def test_replay_names_the_result_that_cannot_run(saved, tmp_path, capsys):
    (tmp_path / "new.csv").write_text("id,site,age\na,Alba,20\nb,Alba,30\n")
    assert main(["replay", str(saved[1]), "--data", str(tmp_path / "new.csv")]) == 2
    assert "Result 2 (My PCA) cannot run again: There is no column 'femur'" in capsys.readouterr().err


def test_only_declared_types_are_stored():
    with pytest.raises(TypeError, match="cannot store"):
        Packer().pack(Path())


def test_replay_remakes_scores_and_follows_renamed_columns():
    pca = compute(analysis_class("pca").configured({"columns": ["femur", "tibia", "humerus", "head"]}), skeletons())
    project = Project((with_made_columns(skeletons(), pca.analysis, pca.report.new_columns[0]),))
    project = project.with_result(compute(analysis_class("summary").configured({"columns": "PC1"}), project.sheets[0]))
    project = project.with_sheet(edits.rename_column(project.sheets[0], 2, "thigh"))
    (summary,), _ = replay(project, edits.rename_column(skeletons(), 2, "thigh"))
    close(summary.report.findings[0].values["sd"], reference("basics")["pca"]["covariance"]["sd"][0])


def test_a_project_opens_after_a_column_took_the_name_of_a_deleted_one(saved):
    project, path = saved
    project = project.with_sheet(edits.remove_columns(project.sheets[0], [2]))
    save_project(project.with_sheet(edits.rename_column(project.sheets[0], 2, "femur")), path)
    again = open_project(path)
    assert again.is_stale(again.results[1])


def summarised(sheet, column):
    return Project((sheet,), (compute(analysis_class("summary").configured({"columns": column}), sheet),))


def test_replay_excludes_rows_when_they_were_excluded():
    sheet = edits.exclude_rows(gmdesk.transform("z-score", skeletons(), columns="age"), np.array([0]))
    age = skeletons().numbers("age")
    (result,), _ = replay(summarised(sheet, "z age"), skeletons())
    close(result.report.findings[0].values["mean"], (age[1:].mean() - age.mean()) / age.std(ddof=1))


def test_replay_refuses_what_it_cannot_repeat():
    logged = edits.remove_columns(gmdesk.transform("log", skeletons(), columns="age"), [6])
    with pytest.raises(gmdesk.InputError, match="column of the same name"):
        replay(summarised(edits.rename_column(logged, 6, "age"), "age"), skeletons())
    apes = example("ape-skulls")
    with pytest.raises(gmdesk.InputError, match="7 points"):
        replay(summarised(edits.remove_columns(apes, [16, 17]), "landmarks.size"), apes)
