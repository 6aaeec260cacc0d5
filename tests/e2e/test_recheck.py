"""A resume or an import simulates one stored point again, and stops if the simulator differs."""
import numpy as np
import pytest

from running import Job, calls, killed_at, points, read, write_config

# The model is in a file that the config does not list.
SIMULATOR = """#!/bin/sh
cd "$MMOPT_CONFIG_FOLDER"
echo "$1 $2" >>calls
awk -v x="$1" -v k="$2" -v n="$(wc -l <calls)" -v shift="${SHIFT:-0}" "BEGIN {
    srand(n); noise = rand() + rand() + rand() - 1.5; printf \\"y = %.17g\\\\n\\", $(cat model) }"
"""
CONFIG = """
[run]
max_evaluations = 30
[parameters]
x = { min = 0, max = 1, start = 0.3 }
k = 2
[simulator]
backend = "command"
command = ["./sim", "{{x}}", "{{k}}"]
outputs = ["y"]
environment.SHIFT = "0"
[objective]
minimize = "y"
"""
MODEL = "k * (x - 0.3)^2 + shift"
MORE = ["run.toml", "--set", "run.max_evaluations=35"]
NEW = ["run.toml", "--set", "run.archive=new.h5", "--set", "run.max_evaluations=3"]


def first_run(programs, model=MODEL, config=CONFIG):
    programs.write("sim", SIMULATOR).chmod(0o755)
    programs.write("model", model)
    programs.write("run.toml", config)
    programs.run("run.toml")
    return (programs.folder / "run.h5").read_bytes()


def assert_untouched(programs, before):
    assert (programs.folder / "run.h5").read_bytes() == before
    assert sorted(path.name for path in programs.folder.glob("*.h5*")) == ["run.h5"]


# The second is zero at the best point, as before.
@pytest.mark.parametrize("model, ranks", [("1 + (x - 0.75)^2", None), ("3 * (x - 0.3)^2", 3)])
def test_a_change_that_no_file_shows_stops_a_resume(programs, model, ranks):
    before = first_run(programs)
    programs.write("model", model)
    for accept in [[], ["--accept-changes"]]:
        said = programs.run(*MORE, *accept, ranks=ranks, expect=2).stderr
        assert all(words in said for words in ["differ", "y was", "run.archive", "run.recheck"])
        assert_untouched(programs, before)
    assert len(calls(programs)) == 30 + 2 * 3
    programs.run(*MORE, "--set", "run.recheck=false")
    assert len(points(programs)) == 35


def test_a_variable_that_changes_the_results_is_noticed(programs):
    first_run(programs)
    done = programs.run(*MORE, "--set", "simulator.environment.SHIFT=1", expect=2)
    assert "differ" in done.stderr


def test_the_check_costs_one_simulation_and_changes_no_sample(programs):
    write_config(programs, 60, run="reproducible = true\nin_flight = 3")
    programs.run("run.toml", "--set", "run.max_evaluations=40")
    (programs.folder / "unchecked.h5").write_bytes((programs.folder / "run.h5").read_bytes())
    programs.run("run.toml")
    assert len(calls(programs)) == 61 and calls(programs)[40] in points(programs)[:40]
    programs.run("run.toml", "--set", "run.archive=unchecked.h5", "--set", "run.recheck=false")
    assert len(calls(programs)) == 81
    assert points(programs) == points(programs, "unchecked.h5")


def test_a_stop_during_the_check_loses_nothing(programs):
    write_config(programs, 60, "sleep=0.002")
    killed_at(programs, 20)
    files = {path: path.read_bytes() for path in programs.folder.glob("run.h5*")
             if path.suffix != ".lock"}
    with Job(programs, "--set", "run.max_time=0.5s", hold=1) as job:
        assert "left as it was" in job.finish(75)
    assert all(path.read_bytes() == content for path, content in files.items())


def test_noise_is_allowed_for_and_hides_no_large_change(programs):
    first_run(programs, MODEL + " + 0.01 * noise")
    for budget in [31, 32, 33]:
        programs.run("run.toml", "--set", f"run.max_evaluations={budget}")
    programs.write("model", MODEL + " + 0.01 * noise + 1")
    assert "differ" in programs.run(*MORE, expect=2).stderr


def test_a_stored_point_that_now_fails_stops_the_run_at_no_cost(programs):
    before = first_run(programs)
    programs.write("model", "no such model (")
    assert "now fails at a point that has a result" in programs.run(*MORE, expect=1).stderr
    assert_untouched(programs, before)


@pytest.mark.parametrize("source", ["run.h5", "all.csv"])
def test_an_import_from_another_simulator_is_refused(programs, source):
    before = first_run(programs)
    programs.write("all.csv", programs.tool("export", "run.h5").stdout)
    programs.write("model", f"1.005 * ({MODEL})")
    importing = [*NEW, "--set", f"run.start_from={source}"]
    said = programs.run(*importing, expect=2).stderr
    assert f"{source} differ" in said and "out of run.start_from" in said
    assert_untouched(programs, before)
    programs.write("model", MODEL)
    programs.run(*importing)
    assert len(points(programs, "new.h5")) == 33 and len(calls(programs)) == 30 + 3 + 1 + 3


def test_a_sheet_may_be_rounded(programs):
    first_run(programs)
    programs.write("typed.csv", "x,y\n0.667,0.27\n0.91,0.74\n")
    assert "took 2 results" in programs.run(*NEW, "--set", "run.start_from=typed.csv").stderr


@pytest.mark.parametrize("change, named", [
    ("parameters.k=3", "with k = 3 in place of 2"),
    ("parameters.x.value=0.3", "with x = 0.3 in place of"),
])
def test_other_fixed_values_are_refused_if_they_matter(programs, change, named):
    before = first_run(programs, config=CONFIG.replace("k = 2", "k = 2\nz = { min = 0, max = 1 }"))
    assert named in programs.run("run.toml", "--set", change, "--accept-changes", expect=2).stderr
    assert_untouched(programs, before)


def test_other_fixed_values_are_accepted_if_they_do_not(programs):
    first_run(programs, "(x - 0.3)^2")
    programs.run(*MORE, "--set", "parameters.k=3", "--accept-changes")
    assert np.array_equal(read(programs, "samples/parameters")[:, 1], [2] * 30 + [3] * 5)


def test_the_context_that_changed_is_the_one_checked(programs):
    first_run(programs, MODEL + " + k", CONFIG + "[[contexts]]\nk = 1\n[[contexts]]\nk = 5\n")
    said = programs.run(*MORE, "--set", "contexts.2.k=6", "--accept-changes", expect=2).stderr
    assert "with k = 6 in place of 5" in said


@pytest.mark.parametrize("k", [1, 5, 7])
def test_a_change_in_one_context_alone_is_noticed(programs, k):
    contexts = "".join(f"[[contexts]]\nk = {value}\n" for value in [1, 5, 7])
    before = first_run(programs, MODEL + " + k", CONFIG + contexts)
    programs.write("model", f"{MODEL} + k + (k == {k})")
    for arguments in [MORE, [*NEW, "--set", "run.start_from=run.h5"]]:
        assert "differ" in programs.run(*arguments, expect=2).stderr
        assert_untouched(programs, before)


def test_of_many_contexts_eight_are_checked(programs):
    first_run(programs, config=CONFIG + "".join(f"[[contexts]]\nk = {k}\n" for k in range(1, 11)))
    programs.run("run.toml", "--set", "run.max_evaluations=40")
    assert len(calls(programs)) == 40 + 8


def test_a_fixed_value_in_the_objective_is_noticed_without_a_simulator(programs):
    programs.write("run.toml", """
run.max_evaluations = 20
parameters = { x = { min = 0, max = 1 }, centre = 0.3 }
simulator.backend = "formula"
objective.minimize = "(x - centre)^2"
""")
    programs.run("run.toml")
    done = programs.run(*MORE, "--set", "parameters.centre=0.7", "--accept-changes", expect=2)
    assert "with centre = 0.7 in place of 0.3, the objective was" in done.stderr


@pytest.mark.parametrize("shift, code", [(0, 0), (1, 2)])
def test_a_merge_compares_a_point_that_both_runs_have(programs, shift, code):
    first_run(programs, config=CONFIG.replace(", start = 0.3", ", start = 0.9"))
    programs.run(*NEW, "--set", "run.seed=2", "--set", f"simulator.environment.SHIFT={shift}")
    said = programs.tool("merge", "run.h5", "new.h5", "-o", "both.h5", expect=code).stderr
    assert ("y is 0.72 there and 1.72 here" in said) == (code == 2)
