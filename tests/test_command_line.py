import json
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from queue import Queue
from types import SimpleNamespace

import pytest
from PIL import Image

from gmdesk.cli import main
from gmdesk.cli.terminal import shown_progress
from tests.support import CASES, REFERENCE, close, reference

ROOT = Path(__file__).parent.parent
DATA = str(REFERENCE / "skeletons.csv")


def test_list(capsys):
    assert main(["list", "--json"]) == 0
    assert {"id": "pca", "menu": "Multivar", "title": "Principal components (PCA)"} in json.loads(
        capsys.readouterr().out
    )


def test_run_prints_json_at_full_precision(capsys):
    assert (
        main(["run", "t-test", DATA, "--columns", "femur", "--group", "site", "--where", "site != 'Brod'", "--json"])
        == 0
    )
    (row,) = json.loads(capsys.readouterr().out)["tables"]["welch"]["rows"]
    close([-row["t"], row["df"], row["p"]], reference("basics")["t_levels"][3:])


def test_figures_have_the_width_that_was_asked_for(tmp_path):
    figures = ["--figures", str(tmp_path), "--format", "png", "--width-mm", "127", "--dpi", "100"]
    assert main(["run", "scatter", DATA, "--x", "femur", "--y", "tibia", "--labels", *figures]) == 0
    assert Image.open(tmp_path / "scatter-scatter.png").width == 500


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["run", "pac", DATA], "There is no analysis 'pac'"),
        (["run", "pca", "nowhere.csv", "--columns", "a", "b"], "nowhere.csv cannot be read"),
        (["run", "pca", DATA], "--columns is needed"),
        (["run", "pca", DATA, "--columns", "femur", "Tibia"], "did you mean 'tibia'?"),
        (["run", "pca", DATA, "--columns", "femur", "site"], "'site' holds groups, not numbers"),
        (["run", "pca", DATA, "--colums", "femur"], "--colums"),
        (
            ["run", "summary", DATA, "--columns", "femur", "--confidence", "95"],
            "--confidence must be a number above 0 and below 1",
        ),
        (["run", "t-test", DATA, "--columns", "femur", "--group", "site"], "'site' has 3"),
        (["run", "procrustes", DATA], "no column 'landmarks'"),
        (["convert", str(CASES / "quoted_thousands.csv"), "out.csv"], "--decimal"),
        (["convert", DATA, "out.tps"], "the sheet has none"),
        (["lsit"], "neither a file nor a command"),
    ],
)
def test_bad_input_exits_with_2_and_one_sentence(arguments, said, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(arguments) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n"), list(tmp_path.iterdir())) == ("", 1, [])
    assert said in printed.err


def test_an_analysis_loads_no_qt_and_starts_no_process():
    script = f"""
import multiprocessing, sys
from gmdesk.cli import main
from gmdesk.cli.terminal import shown_progress
assert not {{"pandas", "scipy.special", "matplotlib"}} & set(sys.modules)
assert main(["run", "regression", {DATA!r}, "--x", "femur", "--y", "tibia"]) == 0
assert "PySide6" not in sys.modules and not multiprocessing.active_children()
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True).returncode == 0


def test_the_self_test_reports_a_fault(tmp_path):
    script = """
import sys
from queue import Queue
from types import SimpleNamespace
from gmdesk.analyses import catalogue
only = {"boxplot": catalogue.entries()["boxplot"]}
catalogue.entries = lambda: only
only["boxplot"].load().example[1]["columns"] = [sys.argv[2]]
from gmdesk.cli import main
from gmdesk.cli.terminal import shown_progress
sys.exit(main(["self-test", sys.argv[1]]))
"""
    for column, ok in (("nasal_height", True), ("no such column", False)):
        ended = subprocess.run([sys.executable, "-c", script, tmp_path / "result.json", column], cwd=ROOT)
        assert (json.loads((tmp_path / "result.json").read_text())["ok"], ended.returncode) == (ok, int(not ok))


def test_long_work_reports_progress_beside_its_output(capsys, monkeypatch):
    arguments = ["run", "permanova", DATA, "--columns", "femur", "tibia", "--terms", "sex", "--json"]
    assert main(arguments) == 0
    quick = capsys.readouterr()
    monkeypatch.setattr("gmdesk.cli.terminal._QUIET_SECONDS", 0)
    assert main(arguments) == 0
    long = capsys.readouterr()
    assert (long.out, "PERMANOVA: " in quick.err, "PERMANOVA: " in long.err) == (quick.out, False, True)


def test_the_clock_goes_on_while_the_work_says_nothing(monkeypatch):
    seconds, written = iter(range(0, 10**6, 61)), Queue()
    monkeypatch.setattr("gmdesk.cli.terminal._QUIET_SECONDS", 0)
    monkeypatch.setattr("gmdesk.cli.terminal.time", SimpleNamespace(monotonic=lambda: next(seconds)))
    monkeypatch.setattr("sys.stderr", SimpleNamespace(isatty=lambda: True, write=written.put, flush=lambda: None))
    with shown_progress("SVM") as progress:
        assert [written.get(timeout=60) for _ in range(4)] == ["SVM: 1:01", "\r", "SVM: 2:02", "\r"]
        progress(0.4)
        assert any(written.get(timeout=60).startswith("SVM:  40% after ") for _ in range(50))


@pytest.fixture
def shares(monkeypatch):
    """What each piece of work told the terminal, by its title."""
    told = {}
    for module in ("terminal", "analyses"):
        monkeypatch.setattr(
            f"gmdesk.cli.{module}.shown_progress", lambda title: nullcontext(told.setdefault(title, []).append)
        )
    return told


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "dat", "tps", "nts", "txt"])
def test_reading_and_writing_report_progress(tmp_path, shares, suffix):
    path = str(tmp_path / f"skulls.{suffix}")
    assert main(["convert", str(ROOT / "resources/examples/ape-skulls.csv"), path]) == 0
    assert shares["Writing"] == sorted(shares["Writing"])
    assert 0.5 < shares["Writing"][-1] <= 1
    shares.clear()
    assert main(["convert", path, str(tmp_path / "again.gmdesk")]) == 0
    assert shares["Reading"]


def test_exports_report_progress(tmp_path, shares):
    files = ["--figures", str(tmp_path), "--report", str(tmp_path / "report.html")]
    assert main(["run", "histogram", DATA, "--columns", "femur", *files]) == 0
    assert shares["Figures"]
    assert 0.5 < shares["Report"][-1] <= 1
