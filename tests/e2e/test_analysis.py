"""mmopt status, optima, export and merge."""
import re
import subprocess
import time
from collections import Counter

import numpy as np
import pytest

from analysis_runs import (CONTEXT, CONTEXTS, HIMMELBLAU, HIMMELBLAU_OPTIMA, LABEL, MARKUP, MESSAGE,
                           formula_run, points, records, rows, start_slow_run, table, troubled_run)
from conftest import Programs


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    programs = Programs(tmp_path_factory.mktemp("runs"))
    for name, text in [("run", HIMMELBLAU), ("contexts", CONTEXTS)]:
        programs.write(f"{name}.toml", text)
        programs.run(f"{name}.toml")
        (programs.folder / f"{name}.toml").rename(programs.folder / f"{name}.old")
    troubled_run(programs)
    return programs


def test_every_format_gives_the_archives_optima_exactly(runs):
    stored = table(runs, "run.h5", "optima/parameters").tolist()
    optima = records(runs, "optima", "run.h5")
    assert [[each["parameters"]["x"], each["parameters"]["y"]] for each in optima] == stored
    assert [[float(row["x"]), float(row["y"])] for row in rows(runs, "optima", "run.h5")] == stored
    assert np.allclose(points(optima), HIMMELBLAU_OPTIMA, atol=1e-2)
    assert [each["gain_over_start"] for each in optima] == pytest.approx([106] * 4, abs=1e-3)
    text = runs.tool("optima", "run.h5").stdout
    assert re.search(r"start +106 +1 +1\n", text) and " mm" in text
    assert all(f"{x:.6g}" in text for x, _ in stored)


def test_export_gives_every_sample_exactly(runs):
    exported = rows(runs, "export", "run.h5")
    assert [[float(row["x"]), float(row["y"])] for row in exported] == table(
        runs, "run.h5", "samples/parameters").tolist()
    objectives = table(runs, "run.h5", "samples/objective").tolist()
    assert [float(row["objective"]) for row in exported] == objectives
    assert [each["objective"] for each in records(runs, "export", "run.h5")] == objectives


def test_filters(runs):
    x, y = table(runs, "run.h5", "samples/parameters").T
    good = table(runs, "run.h5", "samples/objective") < 1
    filters = ["--where", "x > 0 && y > 0", "--where", "objective < 1"]
    expected = np.flatnonzero((x > 0) & (y > 0) & good).tolist()
    assert [int(row["sample"]) for row in rows(runs, "export", "run.h5", *filters)] == expected
    assert records(runs, "status", "run.h5", *filters)["ok"] == len(expected)
    assert np.allclose(points(records(runs, "optima", "run.h5", *filters)), [(3, 2)], atol=1e-2)
    assert records(runs, "optima", "run.h5", "--where", "x > 9") == []
    assert runs.tool("export", "run.h5", "--where", "x > 9").stdout.count("\n") == 1
    failed = rows(runs, "export", "troubled.h5", "--status", "failed", "--context", "other")
    assert {(row["status"], row["context"], row["objective"]) for row in failed} == {
        ("failed", "other", "")}


def test_a_text_choice_is_filtered_by_its_text(programs):
    programs.write("oils.toml", """
[parameters]
oil = { choices = ["2", "0", "5W 30", "oil == 0"] }
soil = { min = 0, max = 3, step = 1 }
[simulator]
backend = "command"
command = ["sh", "-c", "echo wear = $0", "{{soil}}", "{{oil}}"]
outputs = ["wear"]
[objective]
minimize = "wear"
""")
    programs.run("oils.toml")
    archive = "oils.h5"

    def oils(condition):
        return {row["oil"] for row in rows(programs, "export", archive, "--where", condition)}

    assert oils("oil == 0") == oils("'0' == oil") == {"0"}
    assert oils("soil == 1 && (oil=='5W 30' or oil == 2)") == {"5W 30", "2"}
    assert oils('oil != "oil == 0"') == {"2", "0", "5W 30"}
    for condition, words in [("oil == 1", 'oil: "1" is not a choice'), ("oil < 2", "is text"),
                             ("2 == oil", "is text")]:
        assert words in programs.tool("export", archive, "--where", condition, expect=2).stderr


def test_the_lookup_table_has_each_contexts_calibrations(runs):
    lookup = rows(runs, "optima", "contexts.h5")
    assert [(row["context"], row["rank"]) for row in lookup] == [
        (name, rank) for name in ("light", "medium", "heavy") for rank in "12"]
    assert [float(row["x"]) ** 2 for row in lookup] == pytest.approx(
        [float(row["load"]) for row in lookup], abs=0.02)
    assert [row["rank"] for row in rows(runs, "optima", "contexts.h5", "--top", "1")] == ["1"] * 3
    text = runs.tool("optima", "contexts.h5", "--context", "heavy").stdout
    assert "heavy (load = 9)" in text and "light" not in text


def test_failures_are_grouped_by_cause(runs):
    x = table(runs, "troubled.h5", "samples/parameters")[:, 0]
    status = records(runs, "status", "troubled.h5")
    assert [cause["count"] for cause in status["failures"]] == [sum(x > 0.8), sum(x < 0.1)]
    assert "diverged at t = " in status["failures"][0]["message"]
    assert (status["state"], status["evaluations"]) == ("finished", 120)
    assert re.search(f"{sum(x > 0.8)} +failed", runs.tool("status", "troubled.h5").stdout)


def test_users_text_stays_text(runs):
    for command in (["status"], ["optima", "--explain"], ["optima", "--table"], ["export"],
                    ["export", "--table"], ["export", "--json"], ["optima", "--context", CONTEXT]):
        done = runs.tool(*command, "troubled.h5")
        assert (done.stdout + done.stderr).replace("\n", "").isprintable()
    exported = records(runs, "export", "troubled.h5")
    assert {each["context"] for each in exported} == {CONTEXT, "other"}
    assert {each["parameters"]["mode"] for each in exported} == {LABEL, "plain"}
    assert any(MESSAGE[:10] in (each["message"] or "") for each in exported)
    exported = rows(runs, "export", "troubled.h5")
    assert {row["mode"] for row in exported} == {"'" + LABEL, "plain"}
    assert {row["context"] for row in exported} == {r"'-2+3\xe2\x80\xae" + MARKUP, "other"}
    ok = next(row for row in exported if row["status"] == "ok")
    assert float(ok["seconds"]) == -float(ok["x"]) and float(ok["seconds_"]) > 0


def test_ranking_again(runs):
    before = (runs.folder / "run.h5").read_bytes()
    done = runs.tool("optima", "run.h5", "--constraint", "x >= 0", "--csv")
    assert "not refined" in done.stderr
    kept = records(runs, "optima", "run.h5", "--constraint", "x >= 0")
    assert np.allclose(points(kept), HIMMELBLAU_OPTIMA[2:], atol=1e-2)
    assert not any(each["refined"] or each["converged"] for each in kept)

    x, y = table(runs, "run.h5", "samples/parameters").T
    scores = -(abs(x) - 2) ** 2 - y ** 2
    formula = "-(abs(x) - 2)^2 - y^2"
    again = records(runs, "optima", "run.h5", "--maximize", formula)
    assert sorted(each["objective"] for each in again) == pytest.approx(
        sorted([scores[x < 0].max(), scores[x > 0].max()]))
    runs.write("new.toml", re.sub('minimize = .*', f'maximize = "{formula}"', HIMMELBLAU))
    assert records(runs, "optima", "run.h5", "--config", "new.toml") == again
    assert "nearest" in runs.tool("optima", "run.h5", "--constraint", "x + y >= 13").stdout
    assert (runs.folder / "run.h5").read_bytes() == before


def test_merging(runs):
    runs.write("second.toml", HIMMELBLAU)
    runs.run("second.toml", "--set", "run.seed=2")
    runs.tool("merge", "run.h5", "second.h5", "run.h5", "-o", "both.h5")
    parts = [table(runs, name, "samples/parameters") for name in ("run.h5", "second.h5")]
    merged = table(runs, "both.h5", "samples/parameters")
    assert np.array_equal(merged, np.vstack(parts))
    assert np.allclose(points(records(runs, "optima", "both.h5")), HIMMELBLAU_OPTIMA, atol=1e-2)
    assert np.array_equal(merged[table(runs, "both.h5", "optima/sample")],
                          table(runs, "both.h5", "optima/parameters"))
    assert max(Counter(table(runs, "both.h5", "clusters/id")).values()) == 1
    runs.run("second.toml", "--set", "run.archive=both.h5", "--set", "run.max_evaluations=3100")
    assert records(runs, "status", "both.h5")["evaluations"] == 3100

    assert "exists" in runs.tool("merge", "run.h5", "-o", "second.h5", expect=2).stderr
    runs.run("second.toml", "--set", "run.archive=wide.h5", "--set", "parameters.x.max=7")
    assert "x.max" in runs.tool("merge", "run.h5", "wide.h5", "-o", "bad.h5", expect=2).stderr
    assert not (runs.folder / "bad.h5").exists()


def test_leeway_matches_the_formula(programs):
    archive = formula_run(
        programs, "bowl",
        "a = { min = -5, max = 5 }\nb = { min = -5, max = 5 }\nc = { min = 0, max = 5 }\n"
        "d = { min = -5, max = 5 }",
        'maximize = "-(a - 1)^2 - 4 * b^2 - (a - 1) * b - 2 * c - (d - 2)^2"\n'
        'constraints = ["d <= 2.3"]', 1500)
    optimum, = records(programs, "optima", archive, "--drop", "1")
    leeway = optimum["leeway"]
    ends = [leeway[name][side] for name in "abcd" for side in ("low", "high")]
    assert ends == pytest.approx([0, 2, -0.5, 0.5, 0, 0.5, 1, 2.3], abs=0.05)
    assert [leeway[name]["on_bound"] for name in "abcd"] == [None, None, "min", None]
    assert leeway["d"]["high_limit"] == "constraint"
    objective, feasible = (table(programs, archive, f"samples/{name}")
                           for name in ("objective", "feasible"))
    assert optimum["support"] == sum((objective >= optimum["objective"] - 1) & (feasible == 1))


def test_a_broad_optimum_is_told_from_a_sharp_one(programs):
    archive = formula_run(programs, "wells", "x = { min = -4, max = 4 }\ny = { min = -4, max = 4 }",
                          'minimize = "min((x + 2)^2 + y^2, 9 * (x - 2)^2 + 9 * y^2)"', 1500)
    broad, sharp = sorted(records(programs, "optima", archive, "--drop", "1"),
                          key=lambda optimum: optimum["parameters"]["x"])
    assert [broad["breadth"], sharp["breadth"]] == pytest.approx([2 / 8, 2 / 24], rel=0.1)
    assert broad["neighbour"]["rank"] == sharp["rank"]
    assert broad["neighbour"]["distance"] == pytest.approx(0.5, abs=0.01)
    assert broad["neighbour"]["between"] == "valley"


def test_too_few_samples_cannot_tell(programs):
    archive = formula_run(programs, "sparse", "x = { min = -1, max = 1, count = 6 }",
                          'minimize = "x1^2 + x2^2 + x3^2 + x4^2 + x5^2 + x6^2"', 40,
                          'method = "sample"')
    optimum = records(programs, "optima", archive, "--explain")[0]
    assert optimum["breadth"] is None
    assert {each["low_limit"] for each in optimum["leeway"].values()} == {"unknown"}
    assert "cannot tell" in programs.tool("optima", archive, "--explain").stdout


def test_probes_measure_what_no_model_fits(programs):
    parameters = """a = { min = -1, max = 1, start = 0 }
b = { min = 0.01, max = 100, scale = "log", start = 1 }
c = { min = 0, max = 10, step = 1, start = 4 }
d = { min = 0, max = 1, start = 0.5 }
"""
    objective = 'minimize = "sqrt(abs(4 * a)) + log10(b)^4 + abs(c - 4) / 1.5 + 0 * sqrt(d - 0.2)"'
    archive = formula_run(programs, "cusp", parameters, objective, 20, 'method = "sample"')
    done = programs.tool("optima", archive, "--probes", "--top", "1")
    programs.write("probes.csv", done.stdout)
    programs.run("cusp.toml", *re.search(r"--set .*", done.stderr).group().split())
    leeway = records(programs, "optima", archive, "--drop", "1")[0]["leeway"]
    ends = [leeway[name][side] for name in "abc" for side in ("low", "high")]
    assert ends == pytest.approx([-0.25, 0.25, 0.1, 10, 3, 5], rel=0.02)
    assert (leeway["d"]["low_limit"], leeway["d"]["high_limit"]) == ("failure", "bound")
    assert 0.2 <= leeway["d"]["low"] < 0.5


def test_a_lucky_draw_does_not_win_a_new_ranking(programs):
    programs.write("noisy.c", """
#include <stdlib.h>
int mmopt_sim_evaluate(void *state, size_t n, const double *x, size_t m, double *y) {
    *y = (*x * *x - 1) * (*x * *x - 1) + 0.02 * (drand48() + drand48() - 1);
    return 0;
}""")
    programs.call(["cc", "-shared", "-fPIC", "noisy.c", "-o", "noisy.so"])
    programs.write("noisy.toml", """
[run]
max_evaluations = 1500
[parameters]
x = { min = -2, max = 2 }
[simulator]
backend = "plugin"
library = "./noisy.so"
outputs = ["y"]
[objective]
minimize = "y"
""")
    programs.run("noisy.toml")
    x, y = (table(programs, "noisy.h5", f"samples/{name}")[:, 0]
            for name in ("parameters", "outputs"))
    best = records(programs, "optima", "noisy.h5", "--minimize", "2 * y")[0]
    runs_there = y[x == best["parameters"]["x"]]
    assert best["repeats"] == len(runs_there) > 1
    assert best["objective"] == pytest.approx(2 * runs_there.mean())
    assert "+/-" in programs.tool("optima", "noisy.h5").stdout


def test_an_export_can_start_another_run(runs):
    runs.write("exported.csv", runs.tool("export", "contexts.h5").stdout)
    runs.write("next.toml", CONTEXTS)
    runs.run("next.toml", "--set", "run.start_from=exported.csv")
    known, used = (table(runs, name, "samples/parameters") for name in ("contexts.h5", "next.h5"))
    known = known[table(runs, "contexts.h5", "samples/stage") != 10]  # checks between contexts
    assert set(map(tuple, known)) <= set(map(tuple, used))


def test_live_and_killed_runs(programs):
    process = start_slow_run(programs)
    try:
        live = records(programs, "status", "slow.h5")
        assert live["state"] == "running" and live["seconds_left"] > 0
        assert records(programs, "optima", "slow.h5")
    finally:
        process.kill()
        process.wait()
    killed = records(programs, "status", "slow.h5")
    assert killed["state"] == "killed"
    assert len(rows(programs, "export", "slow.h5")) == killed["evaluations"] >= live["evaluations"]
    assert "was killed" in programs.tool("optima", "slow.h5", "--explain").stdout


def test_time_passes_before_the_first_result(programs):
    programs.write("hung.toml", """
[parameters]
x = { min = 0, max = 1 }
[simulator]
backend = "command"
command = ["sh", "-c", "sleep 60", "{{x}}"]
outputs = ["value"]
[objective]
minimize = "value"
""")
    with subprocess.Popen(programs.run_command("hung.toml"), cwd=programs.folder,
                          env=programs.env) as process:
        try:
            while process.poll() is None and not (programs.folder / "hung.h5").exists():
                time.sleep(0.05)
            time.sleep(0.3)
            status = records(programs, "status", "hung.h5")
        finally:
            process.kill()
    assert status["evaluations"] == 0 and status["elapsed_seconds"] >= 0.3


@pytest.mark.parametrize("arguments, words", [
    ("optima", "too few arguments"),
    ("optimum run.h5", "unknown command"),
    ("optima missing.h5", "missing.h5"),
    ("optima run.h5 --csv --json", "choose one"),
    ("optima run.h5 --top 0", "whole number"),
    ("optima run.h5 --drop 0,5", "0,5"),
    ("optima run.h5 --where", "needs a value"),
    ("optima run.h5 --where z<1", "z"),
    ("optima run.h5 --where x", "comparison"),
    ("optima run.h5 --set parameters.x.max=2", "x.max"),
    ("optima run.h5 --context light", "no contexts"),
    ("status contexts.h5 --context havy", '"heavy"'),
    ("export run.h5 --status bad", "timeout"),
    ("export run.h5 --colour", "--colour"),
    ("merge run.h5", "-o"),
])
def test_bad_usage_is_named(runs, arguments, words):
    done = runs.tool(*arguments.split(), expect=2)
    assert words in done.stderr and not done.stdout


def test_a_full_disk_is_an_error(runs):
    with open("/dev/full", "w") as full:
        done = subprocess.run([runs.mmopt, "export", "run.h5"], cwd=runs.folder, stdout=full,
                              stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "No space" in done.stderr


def test_the_library_example(programs):
    lines = programs.call([programs.build / "examples/library/himmelblau"]).stdout.splitlines()
    assert np.allclose(sorted(tuple(map(float, line.split()[:2])) for line in lines),
                       HIMMELBLAU_OPTIMA, atol=1e-2)
    needed = programs.call(["ldd", programs.build / "src/library/libmmopt.so"]).stdout
    assert "libmpi" not in needed and "libhdf5" not in needed
