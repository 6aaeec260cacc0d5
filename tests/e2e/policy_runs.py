"""Runs over contexts whose branches are known, for the tests of `mmopt policy` and the report."""

# The wells lie at x = -1 - load / 10 and at 1 + load / 10, with y = load * speed / 100 in both.
# The left one is the better below a load of 5.
CROSSING = """
[run]
max_evaluations = 2500
[parameters]
x = { min = -3, max = 3, unit = "mm" }
y = { min = -1, max = 5 }
[simulator]
backend = "formula"
[objective]
minimize = '''(abs(x) - 1 - load / 10)^2 + (y - load * speed / 100)^2
              + 0.001 * (x < 0 ? load : 10 - load)'''
[contexts]
load = [0.0, 2.0, 4.0, 7.0, 10.0]
speed = [10.0, 20.0, 30.0]
"""

# The fit lies at x = gear + tanh(8 * (load - 2.5)), which jumps between the loads 2 and 4.
# At a load of 5, y is at its bound and misses by 0.25.
STEEP = """
[run]
max_evaluations = 1500
[parameters]
x = { min = -1, max = 4 }
y = { min = 0, max = 1 }
[simulator]
backend = "formula"
[objective.targets]
"x - gear - tanh(8 * (load - 2.5))" = 0
"y - load / 4" = { value = 0, weight = 0.01 }
[contexts]
gear = [1, 2]
load = [0.0, 1.0, 2.0, 4.0, 5.0]
"""

# The better branch lies on a circle that a constraint on an output keeps it outside of, so its
# table cuts into it. The other lies at x = -2, y = t.
BREACHED = """
[run]
max_evaluations = 900
[parameters]
x = { min = -3, max = 3 }
y = { min = -3, max = 3 }
[simulator]
backend = "formula"
outputs = { g = "(x - 2)^2 + y^2" }
[objective]
minimize = "min((x - 2 - 0.3 * cos(t))^2 + (y - 0.3 * sin(t))^2, 0.3 + (x + 2)^2 + (y - t)^2)"
constraints = ["g >= 0.64"]
[contexts]
t = [0.0, 1.0, 2.0]
"""


def run_config(programs, text, *arguments):
    programs.write("run.toml", text)
    programs.run("run.toml", *arguments)
    return "run.h5"
