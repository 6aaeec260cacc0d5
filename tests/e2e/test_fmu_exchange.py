"""Model exchange, on tests/unit/backends/hybrid_fmu.c, against the solutions in closed form."""
import math
import platform
import zipfile

import numpy as np
import pytest
from simulating import check, refusal, samples

PARAMETER = 'causality="parameter" variability="fixed"'
# In the order of their value references: the name, its attributes and its start value.
VARIABLES = [
    ("e", PARAMETER, 0.5), ("period", PARAMETER, 0.7), ("rate", PARAMETER, 1),
    ("fault", PARAMETER, 0), ("u", 'causality="input"', 0),
    ("level", 'causality="input" variability="discrete"', 0),
    *((name, "", None) for name in "ticks echo bank bankings left_zero".split()),
    *((name, "", None) for name in "h v ramp area lag decay".split()),
]
(END_AT_TICK, END_AFTER_STEP, DISCARD_ONCE, DISCARDS, FAILS, NOT_FINITE, RESTLESS,
 CHATTERS) = range(1, 9)
ERROR = 1e-4  # ten times the default tolerance, of speeds up to 10
E = "e = { min = 0.5, max = 0.9 }"


def describe(version, states):
    rows = [(f'name="{name}" valueReference="{i}" {outer}',
             "" if start is None else f'start="{start}"')
            for i, (name, outer, start) in enumerate(VARIABLES)]
    if version == 2:
        root = 'guid="token" numberOfEventIndicators="2"'
        variables = "".join(f"<ScalarVariable {a}><Real {b}/></ScalarVariable>" for a, b in rows)
        unknown = '<Unknown index="1"/>'
        structure = f"<Outputs>{unknown}</Outputs><Derivatives>{unknown * states}</Derivatives>"
    else:  # one array of each, whose size only the library tells
        root = 'instantiationToken="token"'
        variables = "".join(f"<Float64 {a} {b}/>" for a, b in rows)
        structure = ('<ContinuousStateDerivative valueReference="11"/>'
                     '<EventIndicator valueReference="11"/>')
    return f"""<fmiModelDescription fmiVersion="{version}.0" {root}>
<ModelExchange modelIdentifier="m"/><DefaultExperiment stopTime="2.25"/>
<ModelVariables>{variables}</ModelVariables><ModelStructure>{structure}</ModelStructure>
</fmiModelDescription>"""


def pack(programs, version, change=("", ""), states=5):
    folder = f"binaries/{platform.machine()}-linux"
    with zipfile.ZipFile(programs.folder / "m.fmu", "w") as package:
        package.writestr("modelDescription.xml", describe(version, states).replace(*change))
        for name, model in ("m", "hybrid"), ("stepper", "strict"):
            package.write(programs.build / f"tests/unit/backends/lib{model}_fmu.so",
                          f"{folder}/{name}.so")
    return "backend = 'fmu'\nmodel = 'm.fmu'\n"


def finals(programs, simulator, names, parameters=""):
    return check(programs, f"{simulator}\noutputs = {names}", f"{E}\n{parameters}",
                 objective=names[0])


@pytest.fixture(params=[2, 3])
def version(request):
    return request.param


def test_a_search_sees_each_bounce(programs, version):
    simulator = pack(programs, version) + "stop_time = 1.9\noutputs = ['h', 'v']"
    values, outputs, _ = samples(programs, simulator, E, objective="h")
    speed = 10 * values[:, 0]  # after the bounce at time 1
    np.testing.assert_allclose(outputs, np.c_[0.9 * speed - 5 * 0.9**2, speed - 9], atol=ERROR)


def test_a_state_event_is_a_jump_in_the_signals(programs, version):
    outputs = check(programs, pack(programs, version) + """step_size = 0.37
outputs.f = { signal = 'v', measure = 'min' }
outputs.up = { signal = 'v', measure = 'max' }
outputs.rate = { signal = 'v', measure = 'peak_rate' }
outputs.fall = { signal = 'v', measure = 'integral' }
outputs.h = {}""", E)
    height = 2.5 * 0.25 - 5 * 0.25**2  # after bounces at times 1 and 2
    assert outputs == pytest.approx({"f": -10, "up": 5, "rate": 10, "fall": height - 5,
                                     "h": height}, abs=ERROR)


def test_an_indicator_that_starts_at_zero_makes_an_event_as_it_leaves(programs, version):
    assert 0 < finals(programs, pack(programs, version), ["left_zero"])["left_zero"] < 1e-12


def test_time_events_are_met_exactly_and_iterated(programs, version):
    simulator = pack(programs, version)
    integral = "outputs.f = { signal = 'echo', measure = 'integral' }"
    outputs = check(programs, simulator + integral, E)
    assert outputs["f"] == pytest.approx(3 * 2.25 - (0.7 + 1.4 + 2.1), abs=1e-13)
    assert finals(programs, simulator, ["echo"], "period = 0.25") == {"echo": 9}


def test_step_events_reach_the_model_and_its_new_states_the_solver(programs, version):
    outputs = finals(programs, pack(programs, version), ["bankings", "bank", "ramp"])
    assert outputs["bankings"] == 8 and outputs["bank"] + outputs["ramp"] == pytest.approx(2.25)


def test_inputs_vary_within_a_step_and_jump_at_their_own_times(programs, version):
    programs.write("in.csv", "time,u,level\n0.1,2,0\n0.5,4,3\n0.5,-1,3\n0.7000000000000001,-1,1\n"
                             "0.8,-1,1\n0.801,99,1\n0.802,-1,1\n")
    outputs = check(programs, pack(programs, version) + """inputs = 'in.csv'
step_size = 1
outputs.f = { signal = 'area' }
outputs.top = { signal = 'u', measure = 'max' }
outputs.held = { signal = 'level', measure = 'integral' }""", E)
    held = 3 * 0.2 + 1.55
    assert outputs == pytest.approx(
        {"f": 0.2 + 1.2 - 1.75 + 0.1 + held, "top": 99, "held": held}, abs=2e-5)


@pytest.mark.parametrize("rate", [1, 1e9])
def test_the_error_follows_the_tolerance_even_if_stiff(programs, rate):
    t = 2.25
    exact = (rate * (rate * math.cos(t) + math.sin(t)) + math.exp(-rate * t)) / (rate**2 + 1)
    for tolerance in 1e-5, 1e-10:
        simulator = pack(programs, 2) + f"step_size = 2\ntolerance = {tolerance}"
        outputs = finals(programs, simulator, ["lag"], f"rate = {rate}")
        assert outputs["lag"] == pytest.approx(exact, abs=50 * tolerance)


def test_a_model_may_have_no_states_or_many(programs):
    assert finals(programs, pack(programs, 2, states=0), ["echo"]) == {"echo": 3}
    outputs = finals(programs, pack(programs, 2, states=1000), ["decay", "h"])
    assert outputs == pytest.approx({"decay": math.exp(-2.25), "h": 0.3125}, abs=ERROR)


@pytest.mark.parametrize("fault, least, most", [
    (END_AT_TICK, 1.4, 1.4), (END_AFTER_STEP, 0.5, 0.51), (DISCARD_ONCE, 2.25, 2.25)])
def test_the_model_may_end_the_run_or_ask_for_a_shorter_step(programs, version, fault, least, most):
    outputs = finals(programs, pack(programs, version), ["area"], f"u = 1\nfault = {fault}")
    assert least - 1e-9 <= outputs["area"] <= most + 1e-9


@pytest.mark.parametrize("fault, words", [
    (DISCARDS, "fmi2GetDerivatives returned Discard"),
    (FAILS, "fmi2GetDerivatives returned Error"),
    (NOT_FINITE, "the derivative of state 2 is not finite"),
    (RESTLESS, "an event does not settle"),
    (CHATTERS, "chatters between events"),
])
def test_a_model_that_cannot_be_solved_fails_with_the_reason(programs, fault, words):
    simulator = pack(programs, 2) + "outputs.f = { signal = 'h' }"
    assert words in refusal(programs, simulator, f"{E}\nfault = {fault}", expect=1)


def test_co_simulation_is_the_default_where_there_are_both(programs, version):
    change = ("<Default", '<CoSimulation modelIdentifier="stepper"/><Default')
    both = pack(programs, version, change)
    # That library refuses to start without its resources.
    assert "could not be instantiated" in refusal(programs, both + "outputs = 'h'", E,
                                                  objective="h", expect=1)
    assert finals(programs, both + "interface = 'model-exchange'", ["ticks"]) == {"ticks": 3}


def test_what_cannot_be_simulated_is_refused(programs):
    keys = "outputs.f = { signal = 'h' }\n"
    assert 'its only interface is "model-exchange"' in refusal(
        programs, pack(programs, 3) + keys + "interface = 'co-simulation'", E)
    clock = '<Clock name="c" valueReference="99" causality="input" intervalVariability="constant"/>'
    change = ("</ModelVariables>", clock + "</ModelVariables>")
    assert "clocks for the importer" in refusal(programs, pack(programs, 3, change) + keys, E)
    change = ('modelIdentifier="m"', 'modelIdentifier="stepper"')
    assert "lacks fmi2SetTime" in refusal(programs, pack(programs, 2, change) + keys, E)
