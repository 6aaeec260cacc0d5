"""Tables, measured traces and MAT-files, laid out as simulators and loggers write them."""
import gzip
import json
import shutil
import struct
import subprocess

import h5py
import numpy as np
import pytest
import scipy.io
from simulating import check, refusal, write_config

DAY = 86400


def simulator(programs, content, keys):
    """A program that leaves this content in a file, or else the file `made`."""
    if content is not None:
        (programs.folder / "made").write_bytes(
            content.encode() if isinstance(content, str) else content)
    return ("backend = 'command'\ncommand = ['cp', 'made', 'out']\nresults = 'out'\n"
            f"outputs.f = {{ {keys} }}")


def expect(programs, content, keys, outcome, status=1):
    """The outcome is the output's value, or else words of the refusal."""
    config = simulator(programs, content, keys)
    if isinstance(outcome, str):
        assert outcome in refusal(programs, config, expect=status)
    else:
        assert check(programs, config)["f"] == pytest.approx(outcome, rel=1e-12)


MEAN, MAX = "signal = 'v', measure = 'mean'", "signal = 'v', measure = 'max'"
ROWS = "0 1 9\n10 2 9\n20 3 9\n"
TABLE = "Step v w\n" + ROWS


@pytest.mark.parametrize("text, keys, outcome", [
    ("thermo step v w\n" + 'a "quote, in 1 line of log\n' * 900 + TABLE + "Loop 0.1 s", MEAN, 2),
    ("reading 2 files\n" * 900 + ROWS + "3 steps done\n", "signal = 2, measure = 'mean'", 2),
    (TABLE + "23.1% CPU use with 1 task\n256 atoms\n", MEAN, 2),
    (TABLE + "WARNING: step 25 was cut\n30 4 9\n", MEAN, 2.5),
    (TABLE + "Writing restart file\n30 4 9\n", MEAN, 2.5),
    (TABLE + "\f\nPage 2\nStep v w\n--------\n30 4 9\n", MEAN, 2.5),
    (TABLE + "# paused\n900 4 9\n", "signal = 'v'", 4),
    (TABLE + "\nfreq gain phase\n1 7 7\n40 7 7\n", MAX, 3),
    (TABLE + "\nfreq gain phase\n100 7 7\n200 7 7\n", MAX, 3),
    (TABLE + "\nfreq gain phase\n30 7 7\n40 7 7\n", MAX, "2 tables"),
    (TABLE + "Step a b\n20 7 7\n30 7 7\n", MAX, 3),
    (TABLE + "Step a b\n20 7 7\n30 7 8\n", "signal = 'b'", 8),
    ("# t v\n0 1\n1 2\n\n# t w\n0 7\n1 7\n", MAX, 2),
    ("time v\n0 1\n1 3\n55 iterations\n", MEAN, 2),
    ("time v\n0 1\n1 3\n2024-03-01 12:00:01 run finished\n", MEAN, 2),
    ("time,v\n0,1\n1,3\n2 rows written\n", MEAN, 2),
    ("time v\n0 1\n1 3\n55 diverged\n", MEAN, '"diverged" is not a plain number'),
    (TABLE + "Total 6 27\n", MAX, 3),
    (TABLE + "*" * 60 + "\nEnd\n", MAX, 3),
    ("Started\ntime,v\n0,1\nslow, retrying\n1,3\nDone in 2 s, exit 0\n", MEAN, 2),
    ("+-------+\n|Iter| v|\n+-------+\n|   0| 1|\n|   1| 3|\n+-------+\nExit\n", "signal = 2", 3),
    ("time ok v\n0 T 1\n1 F 3\n", "signal = 'ok', measure = 'mean'", 0.5),
    ("time,v,w\n[s],-,-\n0,1,9\n1,3,9\n", MEAN, 2),
    ("time,v\n-,-\n0,1\n1,3\n", MEAN, 2),
    ("time v\ns 1\n0 -1\n1 -3\n", MAX, -1),
    ("v,t\n1,0\n3,1\n4,3\n", MEAN, 3),
    ("v,w,t\n1,0,0\n3,1,1\n", MEAN, "the first column is the signal"),
    ("Time [s] v [m s-1]\n0 1\n1 3\n", MEAN, 2),
    ("%  Time     Peak jerk\n0 1\n1 3\n", "signal = 'Peak jerk'", 3),
    ('TITLE = "a"\nVARIABLES = "x","v"\nZONE T="b", I=2\n0 1\n1 3\n', MEAN, 2),
    (TABLE + "Step v w\n0 5 9\n10 6 9\n", MAX, "2 tables have that column, from lines 2 and 6"),
    (TABLE + "Step v w\n0 5 9\n10 6 9\n", MAX + ", table = 1", 3),
    (TABLE + "Step v\n20 5\n30 6\n", MEAN + ", table = -1", 5.5),
    (TABLE, MAX + ", table = 2", "there is no table 2"),
    (TABLE + "Seconds spent in each part:\n1 7 7\n", MAX, "2 tables"),
    (TABLE + "30 4", MAX, "out:5: the row has 2 cells, not 3"),
    (TABLE + "# last\n30 4", MAX, "out:6: the row has 2 cells, not 3"),
    (TABLE + "30 ERR ERR\n", MAX, '"ERR" is not a plain number'),
    (TABLE + "Step 25 was cut\n30 1.5x 9\n", MAX, '"1.5x" is not a plain number'),
    (TABLE + "30 4 9 WARNING: too hot\n", MAX, "the row has 6 cells"),
    (TABLE + "0.3E+02-0.4E+01-0.9E+01\n", MAX, "the row has 1 cell"),
    (TABLE + "Sum 6 27\n30 4 9\n", MAX, "out:5: the row has text"),
    ("y =\n\n  1.0e+03 *\n\n  0 1.5\n  1 2.5\n", "signal = 2", "common factor"),
    ("time,v\n0,ERR\n", MAX, 'out:2: v: "ERR"'),
    ("time,v\n0,1\n1,\n", "signal = 'v'", "the cell is empty"),
    ("time,v\n0,1,5\n1,2,5\n", MAX, "decimal commas"),
])
def test_a_table_among_lines_of_log(programs, text, keys, outcome):
    expect(programs, text, keys, outcome)


@pytest.mark.parametrize("text, keys, outcome", [
    ("# Time\tforces(a b)\n0\t((1 2 3) (4 5 6))\n1\t((1 2 3) (4 7 6))\n", "signal = 6", 7),
    ("# CofR : (0 0 0)\n# Time \t(fx fy)\t(mx my)\n0\t(1 2)\t(3 4)\n", "signal = 'mx'", 3),
    ("# time U p\n0 ( 1 2 3 ) 4\n", "signal = 'p'", 4),
    ("# time U p\n0 (1 2 3) 4\n", "signal = 'U[2]'", 2),
    ("# time U p\n0 (1 2 3) 4\n", "signal = 'U'", 'no column is headed "U"'),
    ('t,pos,v\n0,"[1.5, 2]",3\n', "signal = 'pos[1]'", 1.5),
    ("t;pos;v\n0;(1,5 2,5);3\n", "signal = 'pos[2]'", 2.5),
    ("[[0. 1.]\n [1. 3.]]\n", "signal = 2, measure = 'mean'", 2),
    ('"report"\n("Time Step" "v" "flow-time")\n1 3 0.1\n2 5 0.2\n', MEAN, 4),
    ("[t, v]\n[0, 1]\n[1, 3]\n", MEAN, 2),
    ("time,v\n0,1\n1,(1.5)\n", MAX, '"(1.5)" is not a plain number'),
    ("t,pos,v\n0,[1,2],3\n1,[1],3\n", "signal = 'pos[2]'", "the row has 3 cells"),
])
def test_vectors_and_headers_in_brackets(programs, text, keys, outcome):
    expect(programs, text, keys, outcome)


@pytest.mark.parametrize("text, outcome", [
    ('@ title "v"\n@ s0 legend "a b"\n@ s1 legend "c"\n@ s2 legend "v"\n0 7 7 1\n1 7 7 3\n', 2),
    ('@ legend string 0 "v"\n@ legend string 1 "w"\n0 1 7\n1 3 7\n&\n', 2),
    ("# 1: time\n# 2: v [m/s]\n0 1\n1 3\n", 2),
    ("# Column 1 = w\n# Column 2 = time\n# Column 3 = v\n9 0 1\n8 1 3\n", 2),
    ("# column 0: time\n# column 1: v\n# column 2: w\n0 1 7\n1 3 7\n", 2),
    ("#! FIELDS time v\n#! SET min 0\n0 1\n1 3\n", 2),
    ("# 1:time 2:w 3:v\n0 7 1\n1 7 3\n", 2),
    ("  ## time v\n  ## s m/s\n  ## from a first run\n0 1\n1 3\n", 2),
    ('@TYPE xydy\n@ s0 legend "w"\n@ s1 legend "v"\n0 7 7 1 7\n', "the row has 5 cells"),
])
def test_legends_in_comments(programs, text, outcome):
    expect(programs, text, MEAN, outcome)


@pytest.mark.parametrize("keys, outcome", [
    ("measure = 'min'", -3), ("measure = 'max'", 2), ("measure = 'peak'", 3),
    ("measure = 'final'", 0.5), ("measure = 'mean'", "must not fall"),
    ("measure = 'min', from = 0.5", "must not fall"), ("at = 0.5", "must not fall"),
])
def test_an_axis_may_fall_where_no_time_is_needed(programs, keys, outcome):
    expect(programs, "# x v\n1 2\n0.5 -3\n0 1\n1 0.5\n", f"signal = 'v', {keys}", outcome)


@pytest.mark.parametrize("header, first, second, seconds", [
    ("date,v", "2024-02-28,", "2024-03-01,", 2 * DAY),
    ("stamp,v", "2024-03-31T01:30:00+01:00,", "2024-03-31T03:30:00.5+02:00,", 3600.5),
    ("date,time,v", "2023-12-31,23:00,", "2024-01-01,01:00,", 7200),
    ("Datum;Zeit;v", "01.02.2024;12:00:00;", "02.02.2024;12:00:01,5;", DAY + 1.5),
    ("when v", "2024-01-01 11:00 AM ", "2024-01-01 12:30 PM ", 5400),
    ("day clock v", "2024-01-01 12:00 ", "2024-01-02 00:00 ", DAY / 2),
    ("Date/Time,v [C](Hourly)", " 12/31  24:00:00,", " 01/01  00:30:00,\n 01/01  01:00:00,", 3600),
    ("Date/Time,v", " 02/29  24:00:00,", " 03/01  01:00:00,", 3600),
    ("date,v", "12/01/2024,", "13/01/2024,", DAY),
    ("date,v", "1/12/24 0:00,", "1/13/24 0:00,", DAY),
    ("date,v", "31-Jan-2024,", "01-Feb-2024,", DAY),
    ("date,v", '"Jan 31, 2024",', '"Feb 1, 2024",', DAY),
    ("DATE,v", "20240131,", "20240201,", DAY),
    ("site,date,hour,v", "A,2024-01-01,23,", "A,2024-01-02,1,", 7200),
    ("year month day v", "2023 12 31 ", "2024 1 2 ", 2 * DAY),
    ("year month day hour minute second v", "2024 1 1 0 0 45 ", "2024 1 1 0 1 15.5 ", 30.5),
    ("YEAR,DOY,v", "2024,365,", "2025,2,", 3 * DAY),
    ("TIMESTAMP_START,v", "202401312330,", "202402010030,", 3600),
    ("date,v", "20240131235959,", "20240201000001,", 2),
    ("time,v", "20240131,", "20240201,", DAY),
    ("time [ns],v", "20240131,", "20240201,", 70),
    ("time,v", "20000000,", "20000100,", 100),
    (",t,v", "0,0,", "1,0.25,", 0.25),
    ("step t v", "0 0 ", "10 0.25 ", 0.25),
    ("step T v", "0 300 ", "10 301 ", 10),
    ("time,v", "00:00:59.5,", "00:01:01,", 1.5),
    ("date,v", "2024-01-03,", "2024-01-01,", 2 * DAY),
])
def test_dates_and_times_of_day_count_in_seconds(programs, header, first, second, seconds):
    expect(programs, f"{header}\n{first}1\n{second}3\n", "signal = 'v', measure = 'integral'",
           2 * seconds)


DAYS = "date,v\n2024-01-01,1\n2024-01-02,3\n2024-01-04,7\n"
SLASHES = "date,v\n01/02/2024,1\n01/03/2024,3\n"


@pytest.mark.parametrize("text, keys, outcome", [
    (DAYS, "at = 2024-01-03", 5),
    (DAYS, f"at = {DAY / 2}", 2),
    (DAYS, "measure = 'mean', from = '2024-01-02', to = 2024-01-03T00:00:00", 4),
    ("date,v\n2024-01-02,3\n2024-01-01,1\n", "measure = 'final'", 3),
    ("level,v,date\n1,1,2024-01-01\n2,3,2024-01-03\n", "measure = 'integral'", 4 * DAY),
    ("step,v,date\n1,1,2024-01-01\n2,3,2024-01-03\n", "measure = 'integral'", 2),
    (SLASHES, "measure = 'max'", 3),
    (SLASHES, "measure = 'integral'", 'set dates = "dmy" or "mdy"'),
    (SLASHES, "measure = 'integral', dates = 'mdy'", 2 * DAY),
    (SLASHES, "measure = 'integral', dates = 'dmy'", 2 * 29 * DAY),
    (DAYS + "2024-02-30,1\n", "measure = 'mean'", 'out:5: date: "2024-02-30" is not a date'),
    (DAYS + "2024-01-04,1\n" * 2, "measure = 'mean'", "several rows have this time"),
    ("time,v\n0,1\n1,3\n", "at = 2024-01-03", "the config has dates, but the signal has numbers"),
])
def test_measures_over_dates(programs, text, keys, outcome):
    expect(programs, text, f"signal = 'v', {keys}", outcome)


RAMP = "time [s],f\n0,0\n4,4\n"


@pytest.mark.parametrize("simulated, measured, keys, outcome, status", [
    *[(RAMP, f"time,f\n0,{gap}\n1,1.5\n2,{gap}\n3,2.5\n4,{gap}\n", "", 0.5, 0)
      for gap in ["", "nan", "NA", "#N/A", "-", "null"]],
    (RAMP, "0\tNA\n1\t1.5\n2\t\n3\t2.5\n", "", 0.5, 0),
    (RAMP, "t,gauge,flag\n0,,M\n1,1.5,A\n3,2.5,A\nEnd of record\n", "", 0.5, 0),
    (RAMP, "f,t\n1.5,1\n2.5,3\n", "", 0.5, 0),
    (RAMP, "time,f\n3,2.5\n1,1.5\n3,3.5\n", "", 0.5, 0),
    (RAMP, "t a b\n1 9 1.5\n", ", column = 3", 0.5, 0),
    ("n x f\n1 0 0\n2 4 4\n", "n x f\n1 3 2.5\n", ", time = 'x'", 0.5, 0),
    (RAMP, "time,f\n1,1.5\n2,-9999\n", ", missing = -9999", 0.5, 0),
    (RAMP, "time,f\n1,-9999\n", ", missing = []", 10000, 0),
    (DAYS.replace("v", "f"), "site\tday\tq\nA\t2024-01-03\t5.5\nA\t2024-01-04\t\n", "", 0.5, 0),
    ("Date/Time,f\n 02/28  24:00:00,0\n 03/01  24:00:00,4\n", "date,f\n2020-03-01,2.5", "", 0.5, 0),
    (RAMP, "time,f\n1,1.5\n2,-9999\n", "", "set missing = -9999", 2),
    (RAMP, "time,f\n1,1.5\n2,-999.25\n", "", "set missing = -999.25", 2),
    ("time,f [m]\n0,0\n4,4\n", "time,f [mm]\n1,1500\n", "", "in [mm], but the signal in [m]", 1),
    ("time,f\ns,MPa\n0,0\n4,4\n", "time,f (kPa)\n1,1500\n", "", "no unit is converted", 1),
    ("time,f [um]\n0,0\n4,4\n", "time,f (\u00b5m)\n1,1.5\n", "", 0.5, 0),
    ("time,f [C]\n0,0\n4,4\n", "time,f [degC]\n1,1.5\n", "", 0.5, 0),
    (RAMP, "time,f\n1,NA\n", "", "holds no number", 2),
    (RAMP, "time,f\n1,1.5\n2,#DIV/0!\n", "", "rig.csv:3: f", 2),
    (RAMP, "time,f\n1,1.5\n,2\n", "", "the time is missing", 2),
    (RAMP, "time,a,b\n1,1,1\n", "", 'no column is headed "f"', 2),
    (RAMP, "time [min],f\n1,1\n", "", "units of 60 s", 1),
    (RAMP, "date,f\n2024-01-01,1\n", "", "the measured trace has dates", 1),
    (DAYS.replace("v", "f"), "date,f\n2024-01-02 00:00+01:00,1\n", "", "time zone", 1),
])
def test_measured_traces(programs, simulated, measured, keys, outcome, status):
    programs.write("rig.csv", measured)
    expect(programs, simulated, f"measured = 'rig.csv'{keys}", outcome, status)


def level_4(name, matrix, kind):
    header = struct.pack("<5i", kind, *matrix.shape, 0, len(name) + 1)
    return header + name.encode() + b"\0" + matrix.tobytes(order="F")


def modelica_result(transposed, single=False):
    def text(rows, padding):
        return np.array([list(row.ljust(1200, padding).encode()) for row in rows], np.uint8)

    real, kind = (np.float32, 10) if single else (np.float64, 0)
    parts = [("name", text(["time", "k", "body.v[1, 2]", "der(x)"], "\0" if single else " "), 51),
             ("dataInfo", np.array([[0, 1, 0, -1], [1, 2, 0, 0], [2, 2, 0, -1], [2, -2, 0, -1]],
                                   np.int32), 20),
             ("data_1", np.array([[0, 7], [2, 7]], real), kind),
             ("data_2", np.array([[0, 0], [1, 2], [1, 4], [2, 6]], real), kind)]
    layout = text(["Atrajectory", "1.1", "", "binTrans" if transposed else "binNormal"], " ")
    return level_4("Aclass", layout, 51) + b"".join(
        level_4(name, matrix.T if transposed else matrix, kind) for name, matrix, kind in parts)


@pytest.mark.parametrize("transposed, single", [(True, False), (False, False), (True, True)])
@pytest.mark.parametrize("keys, outcome", [
    ("signal = 'body.v[1,2]', measure = 'mean'", 3), ("key = 'der(x)'", -6),
    ("signal = 'k', measure = 'integral'", 14), ("key = 'der(y)'", 'did you mean "der(x)"'),
])
def test_modelica_results(programs, transposed, single, keys, outcome):
    expect(programs, modelica_result(transposed, single), keys, outcome)


def test_a_modelica_result_that_is_cut_short_is_refused(programs):
    expect(programs, modelica_result(True)[:-20], "key = 'der(x)'", "out: ")


@pytest.mark.parametrize("keys, outcome", [
    ("key = 'gain'", 2.5), ("key = 'count'", -3), ("key = 'v(2)'", 2), ("key = 'y(3,2)'", 9),
    (MEAN, 2.5), ("signal = 'out.run.w', measure = 'integral'", 30),
    ("signal = 'v', time = 'y(:,1)', at = 20", 2), ("signal = 'rows(2,:)', at = 1", 6),
    ("signal = 'y(:,2)', measure = 'max'", 9), ("key = 'v'", "give the output a measure"),
    ("signal = 'y'", "3 by 2"), ("key = 'z'", "complex"), ("key = 'note'", "text"),
    ("key = 'gian'", 'did you mean "gain"'), ("signal = 2", "name a variable"),
    ("signal = 'v', time = 'out.time', at = 1", "out.time has 2 values"),
])
def test_matlab_variables(programs, keys, outcome):
    scipy.io.savemat(programs.folder / "made", appendmat=False, do_compression=True, mdict={
        "gain": 2.5, "count": np.int16(-3), "t": [0.0, 1, 4], "v": np.float32([0, 2, 4]),
        "y": [[10.0, 7], [20, 8], [30, 9]], "rows": [[0.0, 2], [5, 7]], "z": 1j, "note": "a",
        "out": {"time": [0.0, 10], "run": {"w": [2.0, 4]}}})
    expect(programs, None, keys, outcome)


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("lost", [8, 100])
def test_a_matlab_file_that_is_cut_short_is_refused(programs, compressed, lost):
    made = programs.folder / "made"
    scipy.io.savemat(made, {"t": np.arange(99.0), "v": np.sqrt(np.arange(99))}, appendmat=False,
                     do_compression=compressed)
    expect(programs, made.read_bytes()[:-lost], "signal = 'v'", "cut short")


def test_a_measured_trace_in_a_mat_file_of_level_7_3(programs):
    with h5py.File(programs.folder / "rig.mat", "w", userblock_size=512) as file:
        for name, values in {"time": [1, 2, 3.0], "f": [1.5, np.nan, 2.5]}.items():
            data = file.create_dataset(name, data=[values])
            data.attrs["MATLAB_class"] = np.array(b"double", "S7")
    with open(programs.folder / "rig.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    expect(programs, RAMP, "measured = 'rig.mat'", 0.5)


@pytest.mark.parametrize("content, words", [
    (gzip.compress(TABLE.encode(), mtime=0), "gzip"),
    (b"\x89HDF\r\n\x1a\n" + bytes(200), "Hierarchical Data Format"),
    (struct.pack("<i3di", 24, 1, 2, 3, 24), "unformatted Fortran"),
    (b"Title: rc\nVariables:\n 0 time\nBinary:\n" + np.arange(1, 9.0).tobytes(), "SPICE raw"),
    (TABLE.encode("utf-16"), "UTF-16"),
    (bytes(range(255, -1, -1)), "binary data"),
    (b"# Created by Octave 7\n# name: v\n# type: scalar\n1\n", "save -v7"),
])
@pytest.mark.parametrize("keys", ["", MAX])
def test_other_files_are_named(programs, content, words, keys):
    expect(programs, content, keys, words)


@pytest.mark.skipif(not shutil.which("ngspice"), reason="ngspice is not installed")
@pytest.mark.parametrize("text, keys", [
    ("f = 4\n" + "solving\n" * 9 + "\033[1;32mf = 5\033[0m\n", "key = 'f'"),
    (TABLE + "\033[2K\033[31m30 5 9\033[m\n", "signal = 'v'"),
])
def test_colours_hide_no_line(programs, text, keys):
    expect(programs, text, keys, 5)


def test_ngspice_s_pages_and_tables(programs):
    programs.write("rc.cir", """RC
V1 in 0 pulse(0 1 0 1n 1n 1 2)
R1 in out 1k
C1 out 0 1u
.tran 10u 5m
.print tran v(out) v(in) i(v1) v(in,out)
.end
""")
    printed = subprocess.run(["ngspice", "-b", "rc.cir"], cwd=programs.folder, check=True,
                             capture_output=True).stdout
    outputs = check(programs, simulator(programs, printed, "signal = 'v(out)', measure = 'mean'")
                    + "\noutputs.drop = { signal = 'v(in)-v(out)', at = 4e-3 }")
    assert outputs == pytest.approx({"f": 1 - (1 - np.exp(-5)) / 5, "drop": np.exp(-4)}, rel=1e-3)


def test_failures_are_grouped_by_cause_and_not_by_their_last_line(programs):
    programs.write("sim.sh", """word=$(echo "$1" | tr 0-9 a-j)
case $1 in
0.[01]*) echo "ERROR: lost atoms at step $1 in $PWD/deck"; echo "Last input line: $word"; exit 1;;
0.[23]*) printf 'Fatal error:\\nbad mesh\\n\\nSee the manual\\n' >&2; exit 1;;
0.4*) printf 'Fatal error:\\nno solver\\n\\nSee the manual\\n' >&2; exit 1;;
0.5*) printf 'solving %s\\nBacktrace for this error:\\n#0 %s\\n' $word $word; kill -SEGV $$;;
0.[67]*) echo "max error: 1e-3"; echo "wrote $word";;
0.8*) echo "the belt slipped at t =  $1" >&2; exit 1;;
*) echo "the shaft broke" >&2; exit 1;;
esac""")
    write_config(programs, "backend = 'command'\ncommand = ['sh', 'sim.sh', '{{x:.4f}}']\n"
                 "outputs = ['f']", "x = { min = 0, max = 0.99 }")
    subprocess.run(programs.run_command("sim.toml"), cwd=programs.folder, env=programs.env,
                   check=False, capture_output=True)
    causes = json.loads(programs.tool("status", "sim.h5", "--json").stdout)["failures"]
    words = ["lost atoms", "bad mesh", "no solver", "signal 11", "no line reads", "belt", "shaft"]
    assert sorted(word for cause in causes for word in words if word in cause["message"]) == sorted(
        words)
