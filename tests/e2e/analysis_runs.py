"""Small runs with known answers, for the tests of `mmopt` and of the report."""
import csv
import io
import json
import subprocess
import time

import h5py

HIMMELBLAU = """
[run]
max_evaluations = 1500
[parameters]
x = { min = -6, max = 6, unit = "mm", start = 1 }
y = { min = -6, max = 6, start = 1 }
[simulator]
backend = "formula"
[objective]
minimize = "(x^2 + y - 11)^2 + (x + y^2 - 7)^2"
"""
HIMMELBLAU_OPTIMA = [(-3.779310, -3.283186), (-2.805118, 3.131313), (3.0, 2.0),
                     (3.584428, -1.848127)]

# In each context, x is plus or minus the root of the load.
CONTEXTS = """
[run]
max_evaluations = 900
[parameters]
x = { min = -4, max = 4, start = 0.5 }
[simulator]
backend = "formula"
[objective]
minimize = "(x^2 - load)^2"
""" + "".join(f'[[contexts]]\nname = "{name}"\nload = {load}\n'
              for name, load in [("light", 1), ("medium", 4), ("heavy", 9)])

# The noise follows from a count of the calls, so every run is the same.
NOISY_SIMULATOR = """
BEGIN {
    getline calls < counter; close(counter); print calls + 1 > counter
    srand(7919 * calls + 1); rand()
    print "level =", x^2 + 0.2 * (rand() - 0.5)
    print "floor =", 0.1 + 0.01 * rand()
}
"""

MARKUP = "<img src=x onerror=\"document.title='hacked'\"></script>"
UNIT = "=1+1\x1b[31m$\\frac$ µm 東" + MARKUP
LABEL = "@SUM(A1),\"x\"" + MARKUP
CONTEXT = "-2+3\u202e" + MARKUP
MESSAGE = "=cmd|' /C calc'!A0 \x1b]0;title\x07" + MARKUP

# It diverges above x = 0.8, at a time that varies, and has no licence below x = 0.1.
SIMULATOR = """
BEGIN {
    if (x > 0.8) { print "diverged at t = " x " s" > "/dev/stderr"; exit 3 }
    if (x < 0.1) { getline line < note; print line > "/dev/stderr"; exit 4 }
    printf "miss = %.17g\\nseconds = %.17g\\n", (x - 0.5)^2, -x
}
"""


def troubled_run(programs):
    """A run with failures, in which every text that a user can choose is hostile."""
    script = programs.write("simulator.awk", SIMULATOR)
    note = programs.write("note.txt", MESSAGE)
    programs.write("troubled.toml", f"""
[run]
max_evaluations = 120
[parameters]
x = {{ min = 0, max = 1, unit = {json.dumps(UNIT)} }}
mode = {{ choices = [{json.dumps(LABEL)}, "plain"] }}
[simulator]
backend = "command"
command = ["awk", "-v", "x={{{{x}}}}", "-v", "note={note}", "-f", "{script}"]
outputs = ["miss", "seconds"]
[objective]
minimize = "miss + mode"
[search]
method = "sample"
[[contexts]]
name = {json.dumps(CONTEXT)}
load = 1
[[contexts]]
name = "other"
load = 2
""")
    programs.run("troubled.toml")
    script.unlink()
    return "troubled.h5"


def noisy_run(programs):
    """`level` meets its target at x = -1 and 1, and `floor` never does."""
    script, counter = programs.write("noisy.awk", NOISY_SIMULATOR), programs.folder / "calls"
    programs.write("noisy.toml", f"""
[run]
max_evaluations = 400
[parameters]
x = {{ min = -2, max = 2 }}
[simulator]
backend = "command"
command = ["awk", "-v", "x={{{{x}}}}", "-v", "counter={counter}", "-f", "{script}"]
outputs = ["level", "floor"]
[objective]
targets = {{ level = 1, floor = 0 }}
""")
    programs.run("noisy.toml")


def formula_run(programs, name, parameters, objective, budget, search=""):
    programs.write(f"{name}.toml", f"""
[run]
max_evaluations = {budget}
[parameters]
{parameters}
[simulator]
backend = "formula"
[objective]
{objective}
[search]
{search}
""")
    programs.run(f"{name}.toml")
    return f"{name}.h5"


def start_slow_run(programs):
    """Returns the process once 20 results are in."""
    programs.write("slow.toml", """
[run]
max_evaluations = 100000
[parameters]
x = { min = -1, max = 1 }
[simulator]
backend = "command"
command = ["sh", "-c", "sleep 0.02; echo value = $0", "{{x}}"]
outputs = ["value"]
[objective]
minimize = "value^2"
""")
    process = subprocess.Popen(programs.run_command("slow.toml"), cwd=programs.folder,
                               env=programs.env, stdout=subprocess.DEVNULL)
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline and process.poll() is None:
        time.sleep(0.1)
        if (programs.folder / "slow.h5").exists() and records(
                programs, "status", "slow.h5")["evaluations"] >= 20:
            return process
    process.kill()
    raise AssertionError("the run gave no results")


def records(programs, *arguments):
    return json.loads(programs.tool(*arguments, "--json").stdout)


def rows(programs, *arguments):
    return list(csv.DictReader(io.StringIO(programs.tool(*arguments, "--csv").stdout)))


def points(optima):
    return sorted(tuple(optimum["parameters"].values()) for optimum in optima)


def table(programs, archive, path):
    with h5py.File(programs.folder / archive) as file:
        return file[path][:]
