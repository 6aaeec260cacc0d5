"""The `fmu` back end, on tests/unit/backends/strict_fmu.c packed for each version of FMI."""
import platform
import struct
import zipfile

import numpy as np
import pytest
from simulating import check, refusal, samples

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


def pack(programs, version, change=("", ""), target=None, extra=None):
    target = target or ("linux64" if version == 2 else f"{platform.machine()}-linux")
    with zipfile.ZipFile(programs.folder / "m.fmu", "w") as package:
        package.writestr("modelDescription.xml", describe(version).replace(*change))
        package.write(programs.build / "tests/unit/backends/libstrict_fmu.so",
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
    change = ("<CoSimulation", '<CoSimulation canBeInstantiatedOnlyOncePerProcess="true"')
    simulator = pack(programs, 2, change) + "outputs = ['instances']"
    assert np.all(samples(programs, simulator, GAIN, objective="instances")[1] == 1)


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
    assert f"fmi{version}DoStep returned Error; it said: singular at 100%" in refusal(
        programs, simulator, GAIN + "\nfault = 1", expect=1)


@pytest.mark.parametrize("options, words", [
    ({"target": "win64"}, "binaries for win64, but not binaries/linux64/m.so"),
    ({"change": ("<CoSimulation", "<ModelExchange")}, "for model exchange only"),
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
