"""Configs that together have every documented key go through every command."""
import json
import re
import shutil

import pytest

SHARED = """
[run]
max_evaluations = 40
max_time = "5m"
archive = "run.h5"
seed = 3
start_from = ["known.csv"]
in_flight = 2
reproducible = true
stop_when = "evaluations >= 1e6"
recheck = true
checkpoint_interval = "10s"
worker_timeout = "1m"
[map]
separate = []
[simulator]
timeout = "30s"
retries = 1
"""
SEARCH = """
[search]
within = 0.5
tolerance = 1e-4
separation = 0.05
"""
HIERARCHICAL = """
method = "hierarchical"
start = "de-nrand"
start_samples = 16
population = 8
mutation = 0.6
crossover = 0.8
clustering = "vbem"
importance_weights = true
eigenmap = false
max_clusters = 3
dirichlet_prior = 2
policy = "ce"
batch = 8
elite = 0.3
bounds = "redraw"
updates = 2
surrogate = "gp"
optimism = 1
"""
ISOLATED = """
start_timeout = "1m"
environment = { LICENCE = "27000@server", THREADS = 1 }
fresh_process = false
keep_failed = 2
"""
X = "[parameters]\nx = { min = 0, max = 1, unit = 'm', start = 0.5 }\n"

COMMAND = ISOLATED + r"""
backend = "command"
scratch_folder = "."
command = ["sh", "sim.sh", "{{x}}"]
templates = ["deck.in"]
files = ["known.csv"]
links = ["rig.csv"]
stdin = "deck.in"
results = "out.txt"
decimal = "."
persistent = false
[simulator.outputs]
y = { unit = "m" }
named = { file = "-", key = "Peak jerk" }
nested = { file = "out.json", json = "a[0]" }
matched = { pattern = 'y = (\S+)' }
mean = { file = "table.csv", signal = "v", time = "time", measure = "mean", from = 0, to = 2 }
value = { file = "table.csv", signal = "v", at = 1, table = 1, dates = "dmy" }
fit = { file = "table.csv", signal = "v", measured = "rig.csv", column = "v", missing = -9999 }
[simulator.outputs.settles]
file = "table.csv"
signal = "v"
measure = "settling_time"
target = 1
band = 0.1
otherwise = 9
""" + X + """
gain = { min = 0.1, max = 10, scale = "log" }
teeth = { min = 1, max = 3, step = 1 }
oil = { choices = ["thin", "thick"] }
p = { value = [1, 2], count = 2 }
[objective]
targets = { y = { value = 0.25, weight = 2 } }
constraints = ["x + gain <= 10", "named >= 0"]
[[contexts]]
name = "light"
load = 1
[[contexts]]
name = "full"
load = 2
targets = { y = 0.75 }
"""
PERSISTENT = ISOLATED + """
backend = "command"
command = ["sh", "-c", "while read x; do echo y = $x; done"]
persistent = true
request = "{{x}}"
outputs = { y = "m" }
""" + X + "[objective]\nminimize = 'y'"
PLUGIN = ISOLATED + """
backend = "plugin"
library = "./libmoody.so"
options = "fail=0.9"
outputs = ["y", "sum"]
""" + X + "z = 1\n[objective]\nmaximize = 'y'"
FMU = ISOLATED + """
backend = "fmu"
model = "pi.fmu"
interface = "co-simulation"
scratch_folder = "."
start_time = 0
stop_time = 2
step_size = 0.1
inputs = "inputs.csv"
tolerance = 1e-6
outputs = { y = { signal = "plant.y", measure = "max", unit = "" } }
[parameters]
"controller.kp" = {}
[objective]
minimize = "y"
"""
FORMULA = "backend = 'formula'\noutputs = { y = 'x^2' }\n" + X + "[objective]\nminimize = 'y'"
BUILTIN = """
backend = "builtin"
function = "himmelblau"
[parameters]
x = { count = 2 }
[objective]
maximize = "value"
"""
# Each with a known point.
CONFIGS = {
    "command": (COMMAND, "x,gain,teeth,oil\n0.1,1,2,thin"),
    "persistent": (PERSISTENT, "x\n0.1"),
    "plugin": (PLUGIN, "x\n0.1"),
    "fmu": (FMU, "controller.kp\n1"),
    "formula": (FORMULA, "x\n0.1"),
    "builtin": (BUILTIN, "x1,x2\n1,1"),
}
METHODS = {
    "formula": HIERARCHICAL,
    "builtin": "method = 'de-nrand'\ndynamic_archive = true",
    "plugin": "method = 'ce'\nfully_adaptive = true",
}
FILES = {
    "deck.in": "y = {{x}}\n",
    "sim.sh": """cat >out.txt; cp rig.csv table.csv
echo "Peak jerk = $1"; echo '{"a": [2]}' >out.json""",
    "inputs.csv": "time,setpoint\n0,1\n2,1\n",
    "rig.csv": "time,v\n0,0\n1,1\n2,1\n",
}


@pytest.mark.parametrize("name", CONFIGS)
def test_every_command_takes_the_config(programs, name):
    config, known = CONFIGS[name]
    config = SHARED + config + SEARCH + METHODS.get(name, "")
    for file, text in {**FILES, "run.toml": config, "known.csv": known}.items():
        programs.write(file, text)
    for built in ["tests/fixtures/libmoody.so", "examples/simulators/pi/pi.fmu"]:
        shutil.copy(programs.build / built, programs.folder)

    def printed(*arguments):
        return json.loads(programs.tool(*arguments, "--json").stdout)

    programs.tool("check", "run.toml")
    programs.run("run.toml", "--set", "run.max_evaluations=30")
    assert "starts again" not in programs.run("run.toml", "--set", "simulator.retries=2").stderr
    assert printed("status", "run.h5")["evaluations"] == len(printed("export", "run.h5")) == 40
    best = printed("optima", "run.h5")[0]["objective"]
    assert printed("optima", "run.h5", "--explain")[0]["objective"] == best
    for change in ["--config=run.toml", "--constraint=" + known.split(",")[0].split()[0] + "<1e9",
                   "--set=search.within=1"]:
        assert printed("optima", "run.h5", change)[0]["objective"] == pytest.approx(best)
    assert "only the objective" in programs.tool(
        "optima", "run.h5", "--set", "simulator.options=other", expect=2).stderr
    programs.tool("eval", "run.toml", "--optimum", "1",
                  *(["--context", "light"] if name == "command" else []))
    programs.run("run.toml", "--set", "run.archive=other.h5", "--set", "run.seed=4",
                 "--set", "simulator.timeout=40s")
    programs.tool("merge", "run.h5", "other.h5", "-o", "both.h5")
    assert printed("status", "both.h5")["evaluations"] > 40
    programs.call([programs.build / "src/tool/mmopt-report", "both.h5", "-o", "page.html"])
    assert "timeout" in (programs.folder / "page.html").read_text()
    assert "no job is running" in programs.tool("stop", "run.h5", expect=1).stderr


def test_these_configs_have_every_key_of_the_manual(programs):
    documented = set()
    for page in (programs.root / "docs").glob("*.md"):
        for table in re.findall(r"^\| Key \|.*\n((?:\|.*\n)+)", page.read_text(), re.M):
            for cell in re.findall(r"^\|([^|]*)", table, re.M):
                documented.update(re.findall(r"`(\w+)", cell))
    configs = "".join([SHARED, SEARCH, *METHODS.values(), *(text for text, _ in CONFIGS.values())])
    assert {"max_evaluations", "keep_failed", "stop_time"} <= documented
    missing = documented - set(re.findall(r"(\w+) =", configs))
    assert not missing, f"add these to a config above: {missing}"
