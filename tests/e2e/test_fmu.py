"""The `fmu` back end, on tests/unit/backends/strict_fmu.c packed for each version of FMI."""
import platform
import shutil
import struct
import sys
import sysconfig
import zipfile
from pathlib import Path

import numpy as np
import pytest
from simulating import check, refusal, samples, write_config

GEARS = '<Item name="low" value="2"/><Item name="high" value="5"/>'
PARAMETER = 'causality="parameter" variability="fixed"'
# The name, the types in FMI 2 and 3, and the attributes of the variable and of its type.
VARIABLES = [
    ("pi.gain[1]", "Real", "Float64", PARAMETER, 'declaredType="Gain" start="1.5" max="4"'),
    ("u", "Real", "Float64", 'causality="input"', 'start="1"'),
    ("body.x", "Real", "Float64", 'causality="output"', 'unit="m"'),
    ("sum", "Real", "Float64", 'causality="output"', ""),
    ("count", "Integer", "Int32", PARAMETER, 'start="3" min="1" max="9"'),
    ("flag", "Boolean", "Boolean", PARAMETER, 'start="true"'),
    ("gear", "Enumeration", "Enumeration", PARAMETER, 'declaredType="Gear" start="2"'),
    ("fault", "Integer", "Int32", PARAMETER, 'start="0"'),
    ("instances", "Integer", "Int32", 'variability="discrete"', ""),
    ("small", "Real", "Float32", PARAMETER, 'start="0"'),
    ("text", "String", "String", PARAMETER, 'start=""'),
    ("level", "Integer", "Int32", 'causality="input" variability="discrete"', 'start="0"'),
]
GAIN = '"pi.gain[1]" = {}'
ONCE = ("<CoSimulation", '<CoSimulation canBeInstantiatedOnlyOncePerProcess="true"')


def describe(version):
    if version == 2:
        types = ('<SimpleType name="Gain"><Real unit="m/s" min="0.5" max="9"/></SimpleType>'
                 f'<SimpleType name="Gear"><Enumeration>{GEARS}</Enumeration></SimpleType>')
        variables = "".join(
            f'<ScalarVariable name="{name}" valueReference="{i}" {outer}><{kind} {inner}/>'
            '</ScalarVariable>' for i, (name, kind, _, outer, inner) in enumerate(VARIABLES))
    else:
        types = ('<Float64Type name="Gain" unit="m/s" min="0.5" max="9"/>'
                 f'<EnumerationType name="Gear">{GEARS}</EnumerationType>')
        variables = "".join(f'<{kind} name="{name}" valueReference="{i}" {outer} {inner}/>'
                            for i, (name, _, kind, outer, inner) in enumerate(VARIABLES))
        variables += f"""<Float64 name="A" valueReference="12" {PARAMETER} start="1 2 3 4 5 6">
<Dimension start="2"/><Dimension valueReference="30"/><Alias name="B"/></Float64>
<UInt64 name="n" valueReference="30" causality="structuralParameter" start="3"/>"""
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="{version}.0" {"guid" if version == 2 else "instantiationToken"}
="token"><CoSimulation modelIdentifier="m" canHandleVariableCommunicationStepSize="true"/>
<TypeDefinitions>{types}</TypeDefinitions><DefaultExperiment stopTime="1" stepSize="0.1"/>
<ModelVariables>{variables}</ModelVariables></fmiModelDescription>"""


def pack(programs, version, change=("", ""), target=None, extra=None, library=None):
    target = target or ("linux64" if version == 2 else f"{platform.machine()}-linux")
    with zipfile.ZipFile(programs.folder / "m.fmu", "w") as package:
        package.writestr("modelDescription.xml", describe(version).replace(*change))
        package.write(library or programs.build / "tests/unit/backends/libstrict_fmu.so",
                      f"binaries/{target}/m.so")
        package.writestr("resources\\offset.txt", "0.5")
        if extra:
            package.writestr(extra, "x")
    (programs.folder / "odd 100% name").mkdir(exist_ok=True)
    return "backend = 'fmu'\nmodel = 'm.fmu'\nscratch_folder = 'odd 100% name'\n"


@pytest.fixture(params=[2, 3])
def version(request):
    return request.param


def test_every_type_is_set_by_name(programs, version):
    parameters = f"""{GAIN}
u = 2
count = {{}}
flag = {{}}
gear = {{ choices = ["low", "high"], start = "high" }}
small = 0.25
text = {{ choices = ["four", "x"], start = "four" }}"""
    outputs = check(programs, pack(programs, version) + "outputs = ['body.x', 'sum']", parameters,
                    objective="body.x")
    assert outputs == pytest.approx({"body.x": 3, "sum": 0.5 + 3 + 10 + 500 + 0.25 + 4000})


def test_bounds_come_from_the_model_and_each_run_starts_clean(programs, version):
    simulator = pack(programs, version) + "step_size = 0.3\noutputs = ['body.x', 'instances']"
    values, outputs, _ = samples(programs, simulator, GAIN + "\ncount = {}", objective="body.x")
    assert 0.5 <= values[:, 0].min() < 1 and 3.5 < values[:, 0].max() <= 4
    assert set(values[:, 1]) == set(range(1, 10))
    np.testing.assert_allclose(outputs[:, 0], values[:, 0], rtol=1e-14)
    assert outputs[:, 1].max() == 40
    assert "m/s" in programs.tool("optima", "sim.h5").stdout


def test_once_per_process_is_respected(programs):
    simulator = pack(programs, 2, ONCE) + "outputs = ['instances']"
    assert np.all(samples(programs, simulator, GAIN, objective="instances")[1] == 1)


@pytest.mark.parametrize("keys, status", [("inputs = 'ms.csv'\noutputs.f.signal = 'body.x'", 2),
                                          ("outputs.f = { signal = 'u', measured = 'ms.csv' }", 1)])
def test_a_table_s_time_must_be_in_seconds(programs, version, keys, status):
    programs.write("ms.csv", "time [ms],u\n0,0\n1,4\n")
    simulator = pack(programs, version) + "stop_time = 1\n" + keys
    assert "no unit is converted" in refusal(programs, simulator, GAIN, expect=status)


def test_inputs_are_interpolated_or_held_and_signals_measured(programs, version):
    programs.write("in.csv", "time,u,level\n0,0,0\n0.4,4,2\n0.9,4,2\n0.9,-1,7\n")
    outputs = check(programs, pack(programs, version) + """inputs = 'in.csv'
step_size = 0.3
stop_time = 1.2
outputs.f = { signal = 'body.x' }
outputs.early = { signal = 'body.x', at = 0.6 }
outputs.rate = { signal = 'body.x', measure = 'peak_rate', to = 0.6 }
outputs.held = { signal = 'level', at = 0.6 }
outputs.level = {}""", '"pi.gain[1]" = { start = 1 }')
    assert outputs == pytest.approx({"f": 1.8, "early": 0.9, "rate": 3, "held": 0, "level": 7})
    programs.tool("eval", "sim.toml", "pi.gain[1]=2", "--keep", "kept")
    signals = np.loadtxt(programs.folder / "kept/signals.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(signals[:, 1], [0, 0, 1.8, 4.2, 3.6])


def test_array_elements_and_aliases(programs):
    simulator = pack(programs, 3) + "outputs = ['A[1,3]', 'A[2,1]', 'B[2,2]']"
    assert check(programs, simulator, '"B[2,1]" = { min = 0, max = 9, start = 7 }',
                 objective="A[1,3]") == {"A[1,3]": 3, "A[2,1]": 7, "B[2,2]": 5}
    assert "runs from 1 to 3" in refusal(programs, simulator, '"A[1,4]" = { min = 0, max = 1 }')


def test_a_fault_touches_only_its_own_run(programs, version):
    simulator = pack(programs, version) + "outputs.f = { signal = 'body.x' }"
    values, outputs, status = samples(programs, simulator, GAIN + "\nfault = { min = 0, max = 5 }")
    fault = values[:, 1].astype(int)
    assert set(fault) == set(range(6))
    assert np.array_equal(status, np.array([0, 1, 1, 2, 0, 1])[fault])
    np.testing.assert_allclose(outputs[fault == 4, 0], 0.55 * values[fault == 4, 0])


@pytest.mark.parametrize("fault, words", [(1, "Error; it said: singular at 100%"),
                                          (5, "Discard; it said: body.x is #2")])
def test_a_failure_ends_with_its_cause_and_nothing_else(programs, version, fault, words):
    simulator = pack(programs, version) + "outputs.f = { signal = 'body.x' }"
    write_config(programs, simulator, f"{GAIN}\nfault = {fault}")
    for command in "check", "eval":
        said = programs.tool(command, "sim.toml", expect=1).stderr
        assert said.endswith(f"fmi{version}DoStep returned {words}\n")


def with_habit(programs, version, habit, **options):
    return (pack(programs, version, **options) + f"environment.HABIT = '{habit}'\n"
            "outputs.f = { signal = 'body.x' }")


@pytest.mark.parametrize("habit", [
    "loads defaults in the set-up", "loads defaults in initialization", "hides parameters",
    "dies at the second instance"])
def test_every_point_gets_its_own_result_whatever_the_habit(programs, version, habit):
    simulator = with_habit(programs, version, habit)
    assert check(programs, simulator, GAIN) == pytest.approx({"f": 1.5})
    values, outputs, _ = samples(programs, simulator, GAIN)
    np.testing.assert_allclose(outputs, values, rtol=1e-14)


def test_parameters_are_set_after_the_set_up_at_the_first_try(programs):
    simulator = with_habit(programs, 2, "loads defaults in the set-up", change=ONCE)
    assert check(programs, simulator, '"pi.gain[1]" = { start = 3 }') == pytest.approx({"f": 3})


@pytest.mark.parametrize("habit, held", [("ignores", 1.5), ("overwrites", 0.75)])
def test_check_finds_a_lost_parameter_even_at_the_default(programs, version, habit, held):
    said = refusal(programs, with_habit(programs, version, f"{habit} the gain"), GAIN, expect=1)
    assert f"the FMU {habit} pi.gain[1]: set to 1.535, it reads {held}" in said


def test_an_ignored_parameter_gives_no_result(programs):
    write_config(programs, with_habit(programs, 2, "ignores the gain"), GAIN)
    said = programs.tool("eval", "sim.toml", "pi.gain[1]=3", expect=1).stderr
    assert "ignores pi.gain[1]: set to 3, it reads 1.5" in said


@pytest.mark.parametrize("variable_step", ["true", "false"])
@pytest.mark.parametrize("start, stop, step", [(0, 0.3, 0.1), (0, 2.3, 0.01), (-0.7, 0.1, 0.8)])
def test_no_step_ends_past_the_stop_time(programs, variable_step, start, stop, step):
    simulator = pack(programs, 2, ('StepSize="true"', f'StepSize="{variable_step}"'))
    simulator += f"start_time = {start}\nstop_time = {stop}\nstep_size = {step}\n"
    assert check(programs, simulator + "outputs.f = { signal = 'body.x' }", GAIN) == pytest.approx(
        {"f": 1.5 * (stop - start)}, rel=1e-13)


def compile_library(programs, name, source, *flags):
    if not shutil.which("cc"):
        pytest.skip("needs a compiler")
    programs.write("source.c", source)
    programs.call(["cc", "-shared", "-fPIC", "source.c", *flags, "-lm", "-o", name])
    return programs.folder / name


def strict_source(programs):
    return (programs.root / "tests/unit/backends/strict_fmu.c").read_text()


def test_libraries_beside_the_fmu_s_own_are_found(programs):
    """One is linked without a search path or a soname, and it opens the other by name.
    The programs that they might start keep the user's search path."""
    inner = compile_library(programs, "libinner.so", "double offset = 7;")
    outer = compile_library(programs, "libouter.so", """#include <dlfcn.h>
        #include <stdlib.h>
        #include <string.h>
        double offset(void) {
            if (strcmp(getenv("LD_LIBRARY_PATH"), "/own") != 0)
                return 0;
            return *(double *)dlsym(dlopen("libinner.so", RTLD_NOW), "offset");
        }
        """, "-ldl")
    source = strict_source(programs).replace("strtod(offset, NULL)", "outer_offset()")
    library = compile_library(programs, "m.so", 'double outer_offset(void) __asm__("offset");\n'
                              + source, "-L.", "-louter")
    simulator = pack(programs, 2, library=library)
    simulator += "environment.LD_LIBRARY_PATH = '/own'\nfresh_process = true\noutputs = ['sum']"
    with zipfile.ZipFile(programs.folder / "m.fmu", "a") as package:
        for path in inner, outer:
            package.write(path, f"binaries/linux64/{path.name}")
            path.unlink()
    assert np.all(samples(programs, simulator, GAIN, objective="sum")[1] == 7)


def test_an_fmu_that_expects_python_in_its_process_gets_it(programs):
    name = f"libpython{sysconfig.get_config_var('LDVERSION')}.so.1.0"
    if not Path(sysconfig.get_config_var("LIBDIR"), name).exists():
        pytest.skip(f"needs {name}")
    source = strict_source(programs).replace("strtod(offset, NULL)", "from_python()")
    library = compile_library(programs, "m.so", """
        void Py_Initialize(void), *PyImport_ImportModule(const char *);
        void *PyObject_GetAttrString(void *, const char *);
        long PyLong_AsLong(void *);
        static double from_python(void) {
            Py_Initialize();
            void *compiled_module = PyImport_ImportModule("mmap");
            return PyLong_AsLong(PyObject_GetAttrString(compiled_module, "PROT_EXEC"));
        }""" + source)
    simulator = pack(programs, 2, library=library, extra="resources/slavemodule.txt")
    simulator += "outputs.f = { signal = 'sum' }\nenvironment.PATH = "
    assert check(programs, simulator + f"'{Path(sys.executable).parent}'", GAIN) == {"f": 4}
    assert "needs Python" in refusal(programs, simulator + f"'{programs.folder}'", GAIN)


def test_a_first_guess_is_no_parameter(programs, version):
    change = ('valueReference="9" ' + PARAMETER, 'valueReference="9" initial="approx"')
    simulator = pack(programs, version, change) + "outputs.f = { signal = 'sum' }"
    assert "only a first guess" in refusal(programs, simulator, "small = { min = 0, max = 1 }")


@pytest.mark.parametrize("options, words", [
    ({"target": "win64"}, "binaries for win64, but not binaries/linux64/m.so"),
    ({"change": ("<CoSimulation", "<ScheduledExecution")}, "neither co-simulation nor"),
    ({"change": ('fmiVersion="2.0"', 'fmiVersion="1.0"')}, "FMI version is 1.0"),
    ({"change": ("</ModelVariables>", "")}, "modelDescription.xml:5"),
    ({"change": ("<fmiModelD", '<!DOCTYPE a [<!ENTITY b "c">]><fmiModelD')}, "DOCTYPE"),
    ({"change": ('stopTime="1"', "")}, "stop_time"),
    ({"change": ('stepSize="0.1"', 'stepSize="1e-9"')}, "raise step_size"),
    ({"extra": "resources/../../escaped"}, "outside its folder"),
    ({"extra": "..\\escaped"}, "outside its folder"),
])
def test_an_unusable_fmu_is_refused_with_the_reason(programs, options, words):
    assert words in refusal(programs, pack(programs, 2, **options) + "outputs = ['sum']", GAIN)


@pytest.mark.parametrize("claim, expect, words", [
    (2**32 - 2, 2, "more than the limit of 4 GiB"), (0, 2, "larger than it claims")])
def test_the_size_limit_holds_whatever_the_zip_claims(programs, claim, expect, words):
    simulator = pack(programs, 3, extra="last") + "outputs.f = { signal = 'sum' }"
    data = bytearray((programs.folder / "m.fmu").read_bytes())
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, claim)
    (programs.folder / "m.fmu").write_bytes(data)
    assert words in refusal(programs, simulator, GAIN, expect=expect)


@pytest.mark.parametrize("parameter, words", [
    ("cuont = { min = 1, max = 2 }", 'did you mean "count"'),
    ('"body.x" = 1', "cannot be set"),
    ("count = { min = 1, max = 10 }", "no value above 9"),
    ("count = 1.5", "whole numbers"),
    ('gear = { choices = ["low", "hihg"] }', 'did you mean "high"'),
    ('"pi.gain[1]" = { unit = "km/h" }', "no unit is converted"),
])
def test_parameters_must_suit_the_model(programs, parameter, words):
    simulator = pack(programs, 3) + "outputs.f = { signal = 'sum' }"
    assert words in refusal(programs, simulator, f"u = {{ min = 0, max = 1 }}\n{parameter}")
