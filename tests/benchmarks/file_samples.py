"""The data of the benchmark of files, and files of the formats that gmdesk only reads."""

import json
import shutil
import subprocess
from functools import partial

import numpy as np

from tests.benchmarks.simulated import measurements, vaults


def table(rows, columns, gaps=0.0, groups=4, decimals=2):
    frame = measurements(rows, columns - 1, groups)
    values = (100 + 10 * frame.iloc[:, :-1]).round(decimals)
    return values.mask(np.random.default_rng(1).random(values.shape) < gaps).join(frame["group"])


def long_texts():
    return table(2000, 5).assign(remark=[f'Grave {row}, "left" side; žebro. ' * 60 for row in range(2000)])


def digitised(specimens, count, gaps=0.0):
    frame = vaults(specimens, count).round(5)
    missing = np.random.default_rng(1).random((specimens, count)).repeat(3, axis=1) < gaps
    return frame.iloc[:, :-1].mask(missing).join(frame["group"])


TABLES = {
    "usual": partial(table, 200, 20),
    "tenfold": partial(table, 2000, 20),
    "long": partial(table, 100_000, 20),
    "wide": partial(table, 100, 3000),
    "groups": partial(table, 2000, 20, groups=200),
    "gaps": partial(table, 20_000, 20, gaps=0.5),
    "digits": partial(table, 20_000, 20, decimals=12),
    "texts": long_texts,
}
LANDMARKS = {
    "usual-3d": partial(digitised, 200, 30),
    "tenfold-3d": partial(digitised, 2000, 30),
    "dense-3d": partial(digitised, 100, 10_000),
    "gaps-3d": partial(digitised, 2000, 30, gaps=0.2),
}
SPECIMEN_FILES = {
    "fcsv": lambda points: (
        "# Markups fiducial file version = 4.11\n# CoordinateSystem = LPS\n"
        "# columns = id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID\n"
        + "".join(f"{n},{x},{y},{z},0,0,0,1,1,1,0,F-{n},,\n" for n, (x, y, z) in enumerate(points))
    ),
    "mrk.json": lambda points: json.dumps(
        {
            "markups": [
                {"type": "Fiducial", "coordinateSystem": "LPS", "controlPoints": [{"position": p} for p in points]}
            ]
        }
    ),
    "pp": lambda points: (
        "<!DOCTYPE PickedPoints>\n<PickedPoints>\n"
        + "".join(f'<point x="{x}" y="{y}" z="{z}" active="1" name="{n}"/>\n' for n, (x, y, z) in enumerate(points))
        + "</PickedPoints>\n"
    ),
    "pts": lambda points: (
        f"Version 1.0\n{len(points)}\n" + "".join(f"S{n:03} {x} {y} {z}\n" for n, (x, y, z) in enumerate(points))
    ),
    "landmarkAscii": lambda points: (
        f"# AmiraMesh 3D ASCII 2.0\ndefine Markers {len(points)}\nMarkers {{ float[3] Coordinates }} @1\n@1\n"
        + "".join(f"{x} {y} {z}\n" for x, y, z in points)
    ),
    "tps": lambda points: f"LM3={len(points)}\n" + "".join(f"{x} {y} {z}\n" for x, y, z in points),
}


def write_morphoj(frame, path):
    names = {name: f"RawCoord{number}" for number, name in enumerate(frame.columns[:-1], 1)}
    frame.rename(columns=names).to_csv(path, sep="\t", index_label="Id")


def by_libreoffice(frame, path):
    """Returns why there is no file, if there is none."""
    if not shutil.which("soffice"):
        return "LibreOffice (soffice) is not installed"
    if path.suffix == ".xls" and (len(frame) >= 2**16 or frame.shape[1] > 2**8):
        return "the format cannot hold the table"
    frame.to_csv(source := path.with_suffix(".csv"), index=False)
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"  # or an open LibreOffice would get the job
    convert = ["--infilter=CSV:44,34,76,1,,1033", "--convert-to", path.suffix[1:], "--outdir", path.parent, source]
    subprocess.run(["soffice", profile, "--headless", *convert], check=True, capture_output=True)
    return ""
