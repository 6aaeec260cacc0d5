"""The ways to write cases and contexts, their own files, and the mistakes in them."""
import re

import h5py
import pytest

from casework import optima, place, solve, write


def listed(programs, group):
    with h5py.File(programs.folder / "run.h5") as file:
        return dict(zip(file[group]["names"].asstr(), file[group]["parameters"][:, 2:].tolist()))


@pytest.mark.parametrize("group", ["cases", "contexts"])
def test_lists_give_every_combination(programs, group):
    solve(programs, cases=f"[{group}]\na = [1, 2.5]\nb = [0, -1]\nc = 7", budget=40,
          cost="(x - a)^2 + (y - b)^2 + c")
    assert listed(programs, group) == {"a=1,b=0": [1, 0, 7], "a=1,b=-1": [1, -1, 7],
                                       "a=2.5,b=0": [2.5, 0, 7], "a=2.5,b=-1": [2.5, -1, 7]}


@pytest.mark.parametrize("group", ["cases", "contexts"])
@pytest.mark.parametrize("text", [
    b"name,a,b\ncold,-1.5,2\nhot,3,\n",
    b"\xef\xbb\xbfName;A [K];b\r\ncold;-1,5;2\r\nhot;3;\r\n;;\r\n",
    b"The corners of our rig\n\n# by hand, in May, twice\nname, a (K), b\ncold, -1.5, 2\nhot, 3, 9",
    b"name\ta\tb\n\t[K]\t[\xb0C]\ncold\t-1.5\t2\nhot\t3\t9\n",
    b"name a b\ncold -1.5 2\nhot 3 9\n",
])
def test_a_csv_file_as_people_save_it(programs, group, text):
    (programs.folder / "rows.csv").write_bytes(text)
    solve(programs, cases=f"[{group}]\ncsv = 'rows.csv'", budget=20,
          parameters="a = { value = 0, unit = 'K' }\nb = 9")
    assert listed(programs, group) == {"cold": [-1.5, 2], "hot": [3, 9]}


def test_rows_combine_with_lists(programs):
    programs.write("rows.csv", "a\n4\n5\n")
    solve(programs, cases="[cases]\ncsv = 'rows.csv'\nb = [0, 1]", budget=20)
    assert listed(programs, "cases") == {
        "1,b=0": [4, 0], "1,b=1": [4, 1], "2,b=0": [5, 0], "2,b=1": [5, 1]}


def test_columns_of_outputs_are_targets_and_the_archive_keeps_them(programs):
    rows = programs.write("rows.csv", "a,reach,reach.sigma,cost\n0,1,1,\n1,7,0.5,2\n")
    best, = solve(programs, "", "[cases]\ncsv = 'rows.csv'", cost="y")
    assert place(best) == pytest.approx([5, 2], abs=1e-3)
    assert best["objective"] == pytest.approx(16 + 4, abs=1e-3)

    rows.write_text("a,reach,reach.sigma,cost\n0,5,1,\n1,6,0.5,2\n")
    assert optima(programs, "--config", "run.toml")[0]["objective"] < 1e-3
    assert "cases[1].targets.reach.value was 1" in programs.run("run.toml", expect=2).stderr
    rows.unlink()
    assert optima(programs, "--explain")[0]["objective"] == best["objective"]
    assert optima(programs, "--minimize", "reach")[0]["objective"] < 0


@pytest.mark.parametrize("cases, rows, message", [
    ("[[cases]]\na = 1\nb = 1\n[[cases]]\na = 1", "", r"run.toml:16: cases\[2\]: b is missing"),
    ("[[cases]]\nname = 'p'\n[[cases]]\nname = 'p'", "", r"run.toml:15: .*another case is named"),
    ("[cases]\na = [1, 1]\nb = 0", "", r"run.toml:1[45]: .*another case is named \"a=1\""),
    ("[cases]\nx = [1, 2]", "", r"run.toml:14: .*is searched, so a case cannot fix it"),
    ("[cases]\na = []", "", r"run.toml:14: cases.a: is empty"),
    ("[cases]\nb = 0\na = [1,\n'two']", "", r"run.toml:16: cases\[2\].a: must be a finite number"),
    ("[cases]\na = [1, 2]\ntargets = { cost = 1 }", "", r"run.toml:15: .*holds only variables"),
    ("[cases]\n" + "".join(f"{v} = {list(range(11))}\n" for v in "abc"), "",
     r"run.toml:16: cases.c: makes more cases than the limit"),
    (f"[contexts]\na = {list(range(101))}\n[cases]\nb = {list(range(100))}", "",
     r"run.toml:15: cases: more cases over all contexts"),
    ("[contexts]\na = [1, 2]\n[cases]\na = [3, 4]", "", r"run.toml:16: .*the contexts set it too"),
    ("[[cases]]\na = 1\nb = 1\nconstraints = ['cots < 1']", "", r"run.toml:16: .*cots"),
    (f"[cases]\na = {list(range(301))}\nb = 0", "", r"run.toml:2: .*one point takes 301"),
    ("over_cases = 'worst'\n[[contexts]]\na = 1\nb = 1", "", r"run.toml:13: .*there are no cases"),
    ("over_cases = 'wurst'\n[[cases]]\na = 1\nb = 1", "", r"run.toml:13: .*worst"),
    ("[cases]\ncsv = 'absent.csv'", "", r"run.toml:14: cases.csv: .*absent.csv: No such file"),
    ("", "a,b\n1,2\n1O,2\n", r"rows.csv:3: a: \"1O\" is not a plain number"),
    ("", "a,b\n1,2\n3,\n", r"rows.csv:3: cases\[2\]: b is missing"),
    ("", "a,b\n1,2\n3,nan\n", r"rows.csv:3: cases\[2\].b: "),
    ("", "a,b,a\n1,2,3\n", r"rows.csv:2: a: another column has this heading"),
    ("", "a,,b\n1,2,3\n", r"rows.csv:2: column 2: this column needs a heading"),
    ("", "a,b,mass [t]\n1,2,3\n", r"rows.csv:2: .*is in \"t\" here, but in \"kg\""),
    ("", "name,a,b\np,1,2\nq,1,3\nTotal,2,5\n", r"rows.csv:4: \"Total\" looks like a row of sums"),
    ("", "a,b\n", r"run.toml:14: cases.csv: is empty"),
    ("", "1,2\n3,4\n", r"rows.csv has no header row"),
    ("[cases]\ncsv = 'rows.csv'\na = [1, 2]", "a,b\n1,2\n", r"run.toml:15: .*a is both a list and"),
])
def test_a_mistake_is_an_error_with_its_place(programs, cases, rows, message):
    programs.write("rows.csv", rows)
    write(programs, cases=cases or "[cases]\ncsv = 'rows.csv'",
          parameters="mass = { value = 1, unit = 'kg' }")
    error = programs.run("run.toml", expect=2).stderr
    assert re.search(message, error), error
    assert not (programs.folder / "run.h5").exists()


@pytest.mark.parametrize("heading", ["reach.sgima", "reach_sigma", "SD reach", "sigma"])
def test_a_misnamed_sigma_does_not_pass_for_a_variable(programs, heading):
    programs.write("rows.csv", f"a,reach.value,{heading}\n0,1,1\n1,7,0.5\n")
    write(programs, "", "[cases]\ncsv = 'rows.csv'", cost="y")
    assert f"rows.csv:2: {heading}: name a target's" in programs.run("run.toml", expect=2).stderr
    if heading.isidentifier():
        best = solve(programs, "", "[cases]\ncsv = 'rows.csv'", cost="y",
                     parameters=f"{heading} = 0")[0]
        assert best["parameters"]["x"] == pytest.approx(3.5, abs=1e-3)


def test_targets_have_no_worst_case(programs):
    write(programs, "targets = { cost = 0 }\nover_cases = 'worst'")
    assert "run.toml:13: objective.over_cases: targets add up" in programs.run(
        "run.toml", expect=2).stderr


LINE = """
import json, sys
def write(slope):
    with open("out.csv", "w") as out:
        out.write(f"t,v\\n0,0\\n4,{4 * slope}\\n")
if len(sys.argv) > 1:
    write(float(sys.argv[1]))
for request in sys.stdin if len(sys.argv) == 1 else []:
    write(json.loads(request)["x"])
    print("{}", flush=True)
"""


def write_traces(programs, cases, persistent=True):
    programs.write("line.py", LINE)
    for name, slope in [("slow", 1), ("fast", 3)]:
        programs.write(f"{name}.csv", f"t,v\n1,{slope}\n2,{2 * slope}\n")
    programs.write("run.toml", f"""[simulator.outputs]
fit = {{ file = "out.csv", signal = "v", measured = "{{{{rig}}}}.csv" }}
[simulator]
backend = "command"
command = ["{{{{python}}}}", "-S", "line.py"{"" if persistent else ', "{{x}}"'}]
files = ["line.py"]
persistent = {str(persistent).lower()}
[parameters]
x = {{ min = 0, max = 5, start = 1 }}
[objective]
targets = {{ fit = 0 }}
[run]
max_evaluations = 40
{cases}""".replace("{{python}}", "python3"))


@pytest.mark.parametrize("persistent, ranks", [(False, None), (True, 3)])
def test_each_case_has_its_own_measured_file(programs, persistent, ranks):
    write_traces(programs, "[cases]\nrig = ['slow', 'fast']", persistent)
    programs.run("run.toml", ranks=ranks)
    assert optima(programs)[0]["parameters"]["x"] == pytest.approx(2, abs=0.01)
    programs.write("fast.csv", "t,v\n1,4\n2,8\n")
    assert "fast.csv" in programs.run("run.toml", expect=2).stderr


def test_each_context_has_its_own_measured_file(programs):
    write_traces(programs, "[contexts]\nrig = ['slow', 'fast']")
    programs.run("run.toml", "--set", "run.max_evaluations=80")
    assert [each["parameters"]["x"] for each in optima(programs)] == pytest.approx([1, 3], abs=0.01)


@pytest.mark.parametrize("cases, message", [
    ("[cases]\nrig = ['slow', 'fats']", r'run.toml:2: .*fats.csv: No .*\(in case "rig=fats"\)'),
    ("[cases]\nrug = ['slow', 'fast']", r"run.toml:2: .*\{\{rig\}\} has no value"),
])
def test_a_case_s_files_are_checked_before_any_simulation(programs, cases, message):
    write_traces(programs, cases)
    error = programs.run("run.toml", expect=2).stderr
    assert re.search(message, error), error
