"""A tiny invented file of each text format, as ../shared/file-formats.md describes them. None is real data."""

nan = float("nan")
POINTS = [[1.5, 2, 3], [nan, nan, nan], [-4, 5, 60]]

LANDMARK_FILES = {
    "a.tps": "lm3=3\n1,5 2 3\nNA NA NA\n-4 5 6e+001\nImage=C:\\scans\\a.jpg\n",
    "a.nts": '" remark\n1 1B 9 1 999 DIM=3\na 1.5 2 3 999\n999 999 -4 5 60\n',
    "a.dta": "' remark\n1 1L 9 1 9999 Dim=3\n\na\n\n1.5 2 3\n9999 9999 9999\n-4 5 60\n",
    "a.pts": "Version 1.0\n3\nS000 1.5 2 3\nS001 9999 9999 9999\nC000-000 -4 5 6.0e+001",
    "a.txt": "[Individuals]\n1\n[landmarks]\n3\n[dimensions]\n3\n[name]\na \n[rawpoints]\n'#1\n1.5 2 3\nNA NA NA\n-4 5 60\n",
    "a.fcsv": "# Markups fiducial file version = 5.6\n# CoordinateSystem = 0\n"
    "# columns = id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID\n"
    "1,-1.5,-2,3,0,0,0,1,1,1,0,n,,\r,2,0\n2,0,0,0,0,0,0,1,1,1,0,b,,\r,0,0\n3,4,-5,60,0,0,0,1,1,1,0,l,,\r,2,0\n",
    "a.mrk.json": '{"markups": [{"coordinateSystem": "RAS", "controlPoints": [{"label": "n", "position": [-1.5, -2, 3]},'
    '{"label": "b", "position": "", "positionStatus": "undefined"}, {"label": "l", "position": [4, -5, 60]}]}]}',
    "a.pp": '<!DOCTYPE PickedPoints>\n<PickedPoints><point x="1.5" y="2" z="3" active="1" name="n"/>'
    '<point x="0" y="0" z="0" active="0" name="b"/><point x="-4" y="5" z="60" name="l"/></PickedPoints>',
    "a.am": "# AmiraMesh 3D ASCII 2.0\ndefine Markers 3\nMarkers { float[3] Coordinates } @1\n@1\n1.5 2 3\nnan nan nan\n-4 5 60\n",
    "morphoj.txt": "Id\tID\t"
    + "\t".join(f"RawCoord{n}" for n in range(1, 10))
    + "\na\tq\t1.5\t2\t3\t\t\t\t-4\t5\t60\n",
}
PAST_3 = ":\t\t\tGroup\t-\t-\t\nBlack\tDot\tlabel\tsex\tGOL\tC\t\nBlack\tDot\tskull 7\t1\t181,5\t\t\nRed\tDot\t8\t?\t?\t\t\nBlack\tDot\t3\t\t\t\t\n"
PAST_2 = ".\tGOL\tXCB\n_1_a\t181.5\t.\n_1_b\t?\t140\n_2_c\t176\t135\n"
