"""`mmopt init`, `check` and `eval`, and what a config's features do to a whole run."""
import contextlib
import csv
import json
import random
import re

import pytest

SIMULATOR = """#!/bin/sh
echo "$*" >> "$(dirname "$0")/calls"
echo "trace of $1" > trace.txt
awk -v x="$1" -v oil="$2" 'BEGIN { printf "drag = %.17g\\n", (x - 1)^2 + (oil == "thick") }'
"""
CONFIG = """
[parameters]
x = { min = -4, max = 4, start = 3, unit = "mm" }
oil = { choices = ["thin", "thick"] }
[simulator]
backend = "command"
command = ["./sim", "{{x}}", "{{oil}}"]
outputs = ["drag"]
[objective]
targets = { drag = { value = 1, weight = 2 } }
constraints = ["drag <= 3"]
"""


@pytest.fixture
def shop(programs):
    programs.write("sim", SIMULATOR).chmod(0o755)
    programs.write("c.toml", CONFIG)
    return programs


def shown(done, name):
    return re.search(rf"^ *{name} +=\s+(\S+)", done.stdout, re.M).group(1)


def calls(programs):
    path = programs.folder / "calls"
    return path.read_text().splitlines() if path.exists() else []


def optima(programs, archive):
    return json.loads(programs.tool("optima", archive, "--json").stdout)


def samples(programs, archive):
    return list(csv.DictReader(programs.tool("export", archive).stdout.splitlines()))


def test_the_starter_runs_as_it_is_and_its_optima_can_be_rerun(programs):
    programs.tool("init")
    assert shown(programs.tool("check", "config.toml"), "objective") == "106"
    programs.run("config.toml")
    listed = optima(programs, "config.h5")
    found = {(round(o["parameters"]["x"], 1), round(o["parameters"]["y"], 1)) for o in listed}
    assert found == {(3.0, 2.0), (-2.8, 3.1), (-3.8, -3.3), (3.6, -1.8)}

    third = programs.tool("eval", "config.toml", "--optimum", "3")
    assert float(shown(third, "x")) == listed[2]["parameters"]["x"]
    assert float(shown(third, "objective")) == listed[2]["objective"]
    assert "lists 4" in programs.tool("eval", "config.toml", "--optimum", "5", expect=2).stderr
    widened = programs.tool("check", "config.toml", "--set", "parameters.x.max=7")
    assert "parameters.x.max was 6 and is now 7" in widened.stdout


def test_the_starters_commented_keys_are_valid(programs):
    text = programs.tool("init", "-").stdout
    text = re.sub(r"^# (?!start_from|targets|constraints)(\w+ = )", r"\1", text, flags=re.M)
    programs.write("c.toml", text)
    assert shown(programs.tool("check", "c.toml"), "mass") == "1450"


def test_init_never_replaces_a_config(programs):
    mine = programs.write("config.toml", "# mine\n")
    assert "exists" in programs.tool("init", expect=2).stderr
    assert mine.read_text() == "# mine\n"


def test_check_shows_every_step_and_leaves_nothing_behind(shop):
    done = shop.tool("check", "c.toml", "--set", "parameters.oil.start=thin")
    assert re.search(r"sim 3(\.0)? thin", done.stdout)
    assert re.search(r"drag <= 3 +BROKEN", done.stdout)
    assert shown(done, "objective") == "18"
    assert {path.name for path in shop.folder.iterdir()} == {"sim", "c.toml", "calls"}


def test_check_avoids_points_that_break_a_constraint_on_parameters(shop):
    done = shop.tool("check", "c.toml", "--set", "objective.constraints=x < -3")
    assert "start point breaks" in done.stderr
    assert [float(call.split()[0]) < -3 for call in calls(shop)] == [True]
    done = shop.tool("check", "c.toml", "--set", "objective.constraints=x > 5", expect=2)
    assert "x > 5" in done.stderr


def test_check_fails_with_the_simulators_own_words(shop):
    shop.write("sim", "#!/bin/sh\necho 'no licence' >&2\nexit 3\n")
    assert "no licence" in shop.tool("check", "c.toml", expect=1).stderr


def test_an_objective_that_is_not_finite_fails(shop):
    done = shop.tool("check", "c.toml", "--set", "objective.minimize=log(-drag)", expect=1)
    assert "invalid" in done.stderr


def test_eval_takes_the_users_point_and_keeps_its_files(shop):
    done = shop.tool("eval", "c.toml", "x=0.5", "oil=thick", "--keep", "kept")
    assert (shown(done, "drag"), shown(done, "objective")) == ("1.25", "0.125")
    assert (shop.folder / "kept/trace.txt").read_text() == "trace of 0.5\n"
    assert shown(shop.tool("eval", "c.toml", "oil=thin"), "x") == "3"


def test_eval_says_which_parameters_it_had_to_choose(shop):
    done = shop.tool("eval", "c.toml", "x=1")
    assert "oil has no start value" in done.stderr and "x has" not in done.stderr
    assert calls(shop) == [f"1.0 {shown(done, 'oil')}"]


def test_check_finds_an_archive_that_cannot_be_written(shop):
    done = shop.tool("check", "c.toml", "--set", "run.archive=absent/c.h5", expect=2)
    assert "cannot write" in done.stderr


@pytest.mark.parametrize("operands, message", [
    (["oli=thin"], 'did you mean "oil"?'),
    (["oil=thikc"], 'did you mean "thick"?'),
    (["oil=thin", "x=1,5"], "not a number"),
    (["oil=thin", "x=5"], "outside the range from -4 to 4"),
    (["x=1", "x=2"], "twice"),
    (["x", "=", "1"], "NAME=VALUE"),
])
def test_eval_refuses_a_doubtful_point(shop, operands, message):
    assert message in shop.tool("eval", "c.toml", *operands, expect=2).stderr
    assert calls(shop) == []


def test_a_bad_config_is_reported_once_and_nothing_runs(shop):
    shop.write("c.toml", CONFIG.replace("unit", "uint"))
    done = shop.run("c.toml", ranks=3, expect=2)
    assert done.stderr.count('c.toml:3: parameters.x.uint: unknown key; did you mean "unit"?') == 1
    assert {path.name for path in shop.folder.iterdir()} == {"sim", "c.toml"}


def test_a_config_from_windows_reads_the_same(shop):
    (shop.folder / "c.toml").write_bytes(CONFIG.replace("\n", "\r\n").encode("utf-8-sig"))
    assert shown(shop.tool("eval", "c.toml", "oil=thin"), "objective") == "18"
    (shop.folder / "c.toml").write_bytes(CONFIG.encode("utf-16"))
    assert "save it as UTF-8" in shop.tool("check", "c.toml", expect=2).stderr


def test_an_endless_config_is_refused(programs):
    assert "limit" in programs.tool("check", "/dev/zero", expect=2).stderr


def test_known_points_are_reused_or_simulated_first(shop):
    shop.write("known.csv", "Track day\n\nx [mm];oil;drag\n2,5;thin;2,25\n-0,5;thick;\n")
    options = ["--set", "run.start_from=known.csv", "--set", "run.max_evaluations=4",
               "--set", "search.method=sample"]
    assert "1 with results, 1 to simulate" in shop.tool("check", "c.toml", *options).stdout
    shop.run("c.toml", *options)
    imported = samples(shop, "c.h5")[0]
    assert (imported["stage"], float(imported["objective"])) == ("imported", 3.125)
    _, recheck, *searched = calls(shop)
    assert recheck == "2.5 thin" and len(searched) == 4
    assert "-0.5 thick" in searched[:2] and "2.5 thin" not in searched


def test_a_run_honours_every_kind_of_parameter(programs):
    programs.write("c.toml", """
        [run]
        max_evaluations = 1500
        [parameters]
        gain = { min = 1e-6, max = 1e3, scale = "log" }
        teeth = { min = 18, max = 40, step = 1 }
        size = { choices = [10, 2.2, 4.7] }
        offset = 3
        [simulator]
        backend = "formula"
        [objective]
        minimize = "(log10(gain) + offset)^2 + (teeth - 30)^2 / 10 + (size - 5)^2"
        constraints = ["teeth + size <= 32"]
    """)
    programs.run("c.toml")
    best = optima(programs, "c.h5")[0]["parameters"]
    assert best == {"gain": pytest.approx(1e-3, rel=0.05), "teeth": 27, "size": 4.7, "offset": 3}
    assert all(int(row["teeth"]) + float(row["size"]) <= 32 for row in samples(programs, "c.h5"))


def random_formula(rng, depth):
    """Text that means the same to Python, with no more parentheses than chance gives."""
    if depth == 0:
        return rng.choice(["x", "y", "x", "y", "3.0", "0.1", "10.0", "1.8"])
    a, b = random_formula(rng, depth - 1), random_formula(rng, rng.randrange(depth))
    return rng.choice([f"{a} + {b}", f"{a} - {b}", f"{a} * {b}", f"{a} / {b}", f"({a} - {b})",
                       f"(-{a})", f"{a} / -x * {b}", f"{a} * y ** -x ** 2.0 * {b}",
                       f"abs({a}) ** 3.0", f"max({a}, {b})"])


def test_formulas_give_python_s_numbers_to_the_last_bit(programs):
    rng = random.Random(1)
    expected = {}
    while len(expected) < 500:
        text = random_formula(rng, 4)
        with contextlib.suppress(ArithmeticError):
            expected[text] = eval(text, {"x": 0.7, "y": 48.0})
    outputs = "\n".join(f'f{i} = "{text}"' for i, text in enumerate(expected))
    programs.write("many.toml", f"""parameters.x = {{ min = 0, max = 1, start = 0.7 }}
parameters.y = 48
objective.minimize = "x"
run.max_evaluations = 1
simulator.backend = "formula"
[simulator.outputs]
{outputs}""")
    programs.run("many.toml")
    row = next(csv.DictReader(programs.tool("export", "many.h5").stdout.splitlines()))
    assert {text: float(row[f"f{i}"]) for i, text in enumerate(expected)} == expected
