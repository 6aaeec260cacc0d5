"""Variables of cases that are misspelt, and those that only look so."""
import pytest

from casework import optima

ECHO = """import json, sys
for line in sys.stdin:
    x = json.loads(line)["x"]
    print(json.dumps({"v": x, "pressure": x}), flush=True)
"""
FORMULA = 'backend = "formula"\noutputs = { v = "x", pressure = "x" }'
COMMAND = 'backend = "command"\noutputs = ["v", "pressure"]\n'
ARGUMENTS = COMMAND + 'command = ["echo", "v={{x}}", "pressure={{x}}"]'
WHOLESALE = COMMAND + 'command = ["python3", "-S", "e.py"]\nfiles = ["e.py"]\npersistent = true'
CSV = "[cases]\ncsv = 'rows.csv'"


def write(programs, rows, simulator=FORMULA, parameters="", goal="targets = { v = 1 }", cases=CSV):
    programs.write("e.py", ECHO)
    programs.write("rows.csv", rows)
    programs.write("run.toml", f"""{cases}
[run]
max_evaluations = 30
[parameters]
x = {{ min = 0, max = 9 }}
{parameters}
[simulator]
{simulator}
[objective]
{goal}
""")


def refusal(programs):
    message = programs.run("run.toml", expect=2).stderr
    assert not (programs.folder / "run.h5").exists()
    return message


@pytest.mark.parametrize("simulator", [FORMULA, ARGUMENTS, WHOLESALE])
@pytest.mark.parametrize("heading, meant", [("vv", "v"), ("presure", "pressure"),
                                            ("presure.max", "pressure")])
def test_a_misspelt_output_is_refused(programs, simulator, heading, meant):
    write(programs, f"name,{heading}\np,3\nq,5\n", simulator)
    message = refusal(programs)
    assert f"rows.csv:2: cases[1].{heading}: " in message and f'mean "{meant}"?' in message


@pytest.mark.parametrize("cases, place", [
    ("[contexts]\ncsv = 'rows.csv'", "rows.csv:2: contexts[1].laod"),
    ("[cases]\nlaod = [1, 2]", "run.toml:2: cases[1].laod"),
    ("[[cases]]\nlaod = 1\n[[cases]]\nlaod = 2", "run.toml:2: cases[1].laod")])
def test_a_misspelt_parameter_is_refused(programs, cases, place):
    write(programs, "laod\n1\n2\n", parameters="load = 0", cases=cases)
    assert f'{place}: nothing uses this variable (did you mean "load"?)' in refusal(programs)


def test_a_misspelt_text_is_refused(programs):
    write(programs, "oill,v\nthin,3\nthick,5\n", parameters="oil = 'thin'")
    assert 'oill: looks misspelt (did you mean "oil"?)' in refusal(programs)


@pytest.mark.parametrize("options", [
    {"parameters": "vv = 0"},
    {"parameters": "twice = { formula = '2 * vv' }"},
    {"goal": "constraints = ['x < 0 or v < 9 + vv']"},
    {"goal": "targets = { '0 * vv' = 0 }"},
    {"simulator": FORMULA.replace('pressure = "x"', 'pressure = "vv"')},
    {"simulator": ARGUMENTS.replace("pressure={{x}}", "pressure={{2 * vv}}")},
    {"simulator": WHOLESALE}])
def test_a_variable_with_a_use_and_a_note_pass(programs, options):
    write(programs, "v,vv,notes\n3,1,first try\n5,2,windy\n", **options)
    programs.run("run.toml")
    assert optima(programs)[0]["parameters"]["x"] == pytest.approx(4, abs=1e-3)


def test_names_of_their_own_reach_a_program_that_gets_everything(programs):
    write(programs, "u,v0,pressure_in\n1,2,3\n4,5,6\n", WHOLESALE)
    programs.run("run.toml")
    assert optima(programs)[0]["parameters"]["x"] == pytest.approx(1, abs=1e-3)


def test_a_context_that_is_written_out_may_have_an_unused_variable(programs):
    write(programs, "", cases="[[contexts]]\ngear = 3")
    programs.run("run.toml")
    assert optima(programs)[0]["parameters"]["x"] == pytest.approx(1, abs=1e-3)
