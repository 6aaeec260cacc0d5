"""The C header of `mmopt policy --c`, compiled and compared with the command."""
import ctypes
import json

import numpy as np
import pytest

from analysis_runs import LABEL, UNIT, records
from policy_runs import BREACHED, CROSSING, run_config

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]
NO_MAP, OUTSIDE, NO_BRANCH = -1, -2, -3

# Every kind of parameter, under curved constraints that bind, in scattered contexts with cases.
VARIED = """
contexts = [
  { oil = "thin", s = 0.0, t = 0.0 }, { oil = "thin", s = 1.0, t = 0.1 },
  { oil = "thin", s = 0.9, t = 1.0, constraints = ["b <= 1.9"] },
  { oil = "thin", s = 0.1, t = 0.8, constraints = ["b <= 1.9"] },
  { oil = "thick", s = 0.0, t = 0.5 }, { oil = "thick", s = 1.0, t = 0.5 },
]
[run]
max_evaluations = 2400
[parameters]
a = { min = 0.1, max = 3 }
b = { min = 0.1, max = 3 }
gain = { min = 1e-3, max = 1e3, scale = "log" }
teeth = { min = 0, max = 3, step = 0.1 }
size = { choices = [1, 2.2, 4.7, 10] }
area = { formula = "a * b" }
strain = { formula = "a * load" }
[simulator]
backend = "formula"
[objective]
minimize = '''(a - 0.2 - s)^2 + (b - 1.2 + s)^2 + (log10(gain) - 2 * s + t)^2
              + (teeth - 2 * t - s)^2 + 0.1 * (size - 1 - 9 * s)^2'''
constraints = ["a^2 + b^2 >= (1 + load / 10)^2", "oil == 'thin' or teeth < 1.75"]
[cases]
load = [2.0, 5.0]
"""

FORMULAS = [
    "-x^2", "2^-x^2", "2**x**2", "2^-x*3", "1 / 2 * x - 3 - -x", "007 + 1e-1 * x + .5",
    "(x < 0.5) / ((x > 0.2) + 1)", "x < 0.3 ? 1 : x < 0.6 ? x ? 2 : 3 : 4",
    "x > 0.2 and x <= 0.4 or x >= 0.9", "x * 2 && s != 0.5", "min(x, s, 0.4) + max(x) + max(s, x)",
    "sum(x, s, 1) * avg(x, s, 2)", "mod(-7 * x, 2) + mod(7 * x, -2) + sign(x - 0.5)",
    "abs(ln(x + 1) - log(2)) + pi * e", "hypot(x, s) + atan2(x, s + 1) + pow(x, 3)",
    "round(5 * x) + floor(5 * x) - ceil(3 * x)", "oil == 'b' ? d1 : -d1",
    "sqrt(x) + exp(x) + log10(x + 1) + log2(x + 1) + sin(x) + cos(x) + tan(x)",
    "asin(x) + acos(x) + atan(x) + sinh(x) + cosh(x) + tanh(x)"]


def build(programs, *options):
    """The header's function, and the names of its variables and parameters."""
    programs.write("policy.h", programs.tool("policy", "run.h5", "--c", *options).stdout)
    programs.write("use.c", """
#include "policy.h"
const char *const *names[] = {
    policy_variable_names, policy_parameter_names, policy_parameter_units};
int look_up(const double *variables, int branch, bool extrapolate, double *parameters) {
    return policy_look_up(variables, branch, extrapolate, parameters);
}
bool is_feasible(const double *variables, int branch) {
    return policy_is_feasible(variables, branch);
}
""")
    name = f"use{len(options)}.so"
    programs.call(["cc", "-std=c99", "-O2", *STRICT, "-shared", "-fPIC", "use.c", "-lm",
                   "-o", name])
    programs.call(["c++", "-xc++", *STRICT, "-fsyntax-only", "use.c"])
    library = ctypes.CDLL(str(programs.folder / name))
    variables, parameters, units = (
        [text.decode() for text in iter((texts[i] for i in range(1000)).__next__, None)]
        for texts in (ctypes.POINTER(ctypes.c_char_p) * 3).in_dll(library, "names"))

    def look_up(place, branch=0, extrapolate=False):
        found = (ctypes.c_double * len(parameters))()
        given = (ctypes.c_double * len(variables))(*(place[each] for each in variables))
        used = library.look_up(given, branch, ctypes.c_bool(extrapolate), found)
        return used, dict(zip(parameters, found))

    look_up.units = units
    library.is_feasible.restype = ctypes.c_bool
    look_up.is_feasible = lambda at, k: library.is_feasible(ctypes.byref(ctypes.c_double(at)), k)
    return look_up


def compare(programs, look_up, place, branch=0, extrapolate=False, **labels):
    """Returns the header's answer, which must be the command's."""
    used, found = look_up(place, branch, extrapolate)
    words = [f"{name}={labels.get(name, value)}" for name, value in place.items()]
    words += [f"--branch={branch}"] * (branch > 0) + ["--extrapolate"] * extrapolate
    done = programs.tool("policy", "run.h5", "--json", *words, expect=0 if used > 0 else 2)
    if used > 0:
        answer = json.loads(done.stdout)
        assert used == answer["branch"]
        assert found == pytest.approx({name: answer["parameters"][name] for name in found},
                                      rel=1e-12, abs=1e-12)
    return used, found


def test_the_header_chooses_and_interpolates_branches_as_the_command_does(programs):
    run_config(programs, CROSSING)
    look_up = build(programs)
    used = set()
    for index, (load, speed) in enumerate(np.random.default_rng(1).uniform(
            (0, 10), (10, 30), (12, 2))):
        used.add(compare(programs, look_up, {"load": load, "speed": speed}, index % 3)[0])
    assert used == {1, 2}
    beyond = {"load": 11, "speed": 20}
    assert compare(programs, look_up, beyond) == (OUTSIDE, {"x": 0, "y": 0})
    assert compare(programs, look_up, beyond, extrapolate=True)[1] == pytest.approx(
        {"x": 2.1, "y": 2.2}, abs=0.01)
    assert look_up({"load": np.nan, "speed": 20})[0] == NO_MAP
    only = build(programs, "--branch", "2")
    assert [only({"load": load, "speed": 15})[0] for load in (1, 9)] == [2, 2]
    assert only({"load": 1, "speed": 15}, 1)[0] == NO_BRANCH


def test_the_header_knows_where_a_check_broke_a_constraint(programs):
    run_config(programs, BREACHED)
    look_up = build(programs)
    assert [compare(programs, look_up, {"t": t})[0] for t in (0, 0.4, 1, 1.9)] == [1, 2, 1, 2]
    assert [look_up.is_feasible(*each) for each in [(0.4, 1), (0.4, 2), (1, 1)]] == [0, 1, 1]


def test_the_header_keeps_steps_and_constraints_in_scattered_contexts(programs):
    run_config(programs, VARIED)
    look_up = build(programs)
    served = 0
    for s, t in np.random.default_rng(1).uniform(-0.05, 1.05, (20, 2)):
        served += compare(programs, look_up, {"oil": 0, "s": s, "t": t}, oil="thin")[0] > 0
        _, found = compare(programs, look_up, {"oil": 1, "s": s, "t": t}, 0, True, oil="thick")
        assert list(found) == ["a", "b", "gain", "teeth", "size", "area"]
        assert found["a"] ** 2 + found["b"] ** 2 >= 1.5 ** 2 and found["teeth"] < 1.75
        assert found["teeth"] == round(found["teeth"], 1) and found["size"] in (1, 2.2, 4.7, 10)
        assert found["area"] == found["a"] * found["b"]
    assert 8 <= served < 20
    assert look_up({"oil": 0.5, "s": 0.5, "t": 0.5}, 0, True)[0] == NO_MAP


def test_every_kind_of_formula_is_translated(programs):
    derived = "".join(f'd{i} = {{ formula = "{text}" }}\n' for i, text in enumerate(FORMULAS))
    run_config(programs, f"""
[run]
max_evaluations = 200
[parameters]
x = {{ min = 0, max = 1 }}
oil = "b"
{derived}
[simulator]
backend = "formula"
[objective]
targets = {{ "x - s" = 0 }}
[contexts]
s = [0.0, 1.0]
""")
    look_up = build(programs)
    for s in (0.1, 0.25, 0.5, 0.55, 0.95):
        assert len(compare(programs, look_up, {"s": s})[1]) == 1 + len(FORMULAS)


def test_names_and_text_stay_text_and_two_headers_fit_in_one_file(programs):
    unit = UNIT + ' */ ??/ \\ "; int lookup_broken = "\n#error'
    run_config(programs, f"""
[run]
max_evaluations = 60
[parameters]
"body.v[1]" = {{ min = 0, max = 1, unit = {json.dumps(unit)} }}
body_v_1_ = {{ min = 0, max = 1 }}
lookup_mode = {{ choices = [{json.dumps(LABEL)}, "*/"] }}
[simulator]
backend = "formula"
[objective]
minimize = "body.v[1] - body_v_1_ + lookup_mode"
""")
    look_up = build(programs)
    assert look_up.units[0] == unit
    assert look_up({}) == (1, {"body.v[1]": 0, "body_v_1_": 1, "lookup_mode": 0})
    assert records(programs, "policy", "run.h5")["parameters"]["lookup_mode"] == LABEL
    programs.write("other.h", programs.tool("policy", "run.h5", "--c", "--name", "up").stdout)
    programs.write("both.c", """
#include "other.h"
#include "policy.h"
#include "policy.h"
#include <stdio.h>
int main(void) {
    double found[UP_N_PARAMETERS];
    up_look_up(NULL, 0, false, found);
    printf("%g %s", found[UP_PARAMETER_body_v_1__2],
           policy_parameter_choices_lookup_mode[(int)found[POLICY_PARAMETER_lookup_mode]]);
}
""")
    programs.call(["cc", "-std=c99", *STRICT, "both.c", "-lm", "-o", "both"])
    assert programs.call(["./both"]).stdout == f"1 {LABEL}"
    assert "--name needs" in programs.tool("policy", "run.h5", "--c", "--name", "a;b",
                                           expect=2).stderr
