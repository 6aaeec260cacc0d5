"""What the list of optima tells the user, in the archive, the final table and `mmopt`."""
import re
import shutil

import h5py
import numpy as np
import pytest
from analysis_runs import HIMMELBLAU_OPTIMA, points, records, rows, table

METHODS = ["auto", "hierarchical", "niching-ce", "two-phase-ce", "cluster-ce", "mixture-ce", "ce",
           "de", "de-nrand", "sample"]
SQUARE = "x = { min = 0, max = 1 }\ny = { min = 0, max = 1 }"
BOWL = "1 + (x - 0.6)^2 + (y - 0.6)^2"
WARNING = "WARNING: no parameter has had any effect"


def write(programs, objective, budget=400, parameters=SQUARE, simulator='backend = "formula"',
          rest=""):
    programs.write("run.toml", f"[run]\nmax_evaluations = {budget}\n[parameters]\n{parameters}\n"
                               f"[simulator]\n{simulator}\n[objective]\n{objective}\n{rest}")


def contexts(**gains):
    return "".join(f'[[contexts]]\nname = "{name}"\ngain = {gain}\n'
                   for name, gain in gains.items())


def awk(program, outputs, *names):
    words = "".join(f'"-v", "{name}={{{{{name}}}}}", ' for name in names)
    return (f"backend = 'command'\noutputs = {outputs}\n"
            f"command = ['awk', {words}'''BEGIN {{ OFMT = \"%.17g\"; {program} }}''']")


def line_of_rank_1(text):
    return re.search(r"^ +1  .*", text, re.M).group()


@pytest.mark.parametrize("beyond", ["sqrt(-1)", "1e30"])
def test_an_optimum_on_a_rim_is_marked_everywhere(programs, beyond):
    write(programs, f'minimize = "x + y > 0.9 ? {beyond} : {BOWL}"')
    for text in programs.run("run.toml").stdout, programs.tool("optima", "run.h5").stdout:
        assert line_of_rank_1(text).endswith("rim") and "\nrim: " in text
    programs.tool("merge", "run.h5", "run.h5", "-o", "both.h5")
    for archive in "run.h5", "both.h5":
        (best,) = records(programs, "optima", archive)
        assert best["on_rim"] and best["objective"] == pytest.approx(1.045, abs=1e-3)
        assert list(table(programs, archive, "optima/on_rim")) == [1]
    assert rows(programs, "optima", "run.h5")[0]["on_rim"] == "1"
    assert re.search(r"on_rim\n.*yes\n", programs.tool("optima", "run.h5", "--table").stdout)
    assert "1 on the rim" in programs.tool("status", "run.h5").stdout
    assert records(programs, "status", "run.h5")["on_rim"] == 1


def test_an_ordinary_optimum_has_no_remark_and_its_own_tolerance(programs):
    write(programs, 'minimize = "50 + 1e4 * ((x - 0.6)^2 + (y - 0.6)^2)"')
    assert not re.search("rim|effect|confidence", programs.run("run.toml").stdout)
    (best,) = records(programs, "optima", "run.h5")
    assert [best[key] for key in ("on_rim", "idle", "no_effect")] == [False, [], False]
    assert best["tolerance"] == pytest.approx(50e-6, rel=0.01)
    with h5py.File(programs.folder / "run.h5") as file:
        assert list(file["optima/tolerance"]) == [best["tolerance"]]
        assert np.isnan(file.attrs["within"]) and list(file["contexts/has_effect"]) == [1]
    programs.run("run.toml", "--set", "run.archive=set.h5", "--set", "search.tolerance=0.003")
    assert records(programs, "optima", "set.h5")[0]["tolerance"] == 0.003


def test_an_idle_parameter_is_named_for_its_context(programs):
    write(programs, f'minimize = "{BOWL} + gain * (z - 0.3)^2"', budget=800,
          parameters=f"mass = 3\n{SQUARE}\nz = {{ min = 0, max = 1 }}", rest=contexts(on=1, off=0))
    remark = "z had no effect at the optima in context off"
    assert remark in programs.run("run.toml").stdout
    assert table(programs, "run.h5", "contexts/idle").tolist() == [[0] * 5, [0, 0, 0, 1, 0]]
    for command in "optima", "status":
        assert remark in programs.tool(command, "run.h5").stdout
        assert "no effect" not in programs.tool(command, "run.h5", "--context", "on").stdout
    assert remark in programs.tool("optima", "run.h5", "--csv").stderr
    assert {(row["context"], row["idle"]) for row in rows(programs, "optima", "run.h5")} == {
        ("on", ""), ("off", "z")}
    status = records(programs, "status", "run.h5")
    assert [status["idle"]] + [context["idle"] for context in status["contexts"]] == [[], [], ["z"]]
    assert "no effect" not in programs.tool("optima", "run.h5", "--minimize", "z").stdout


@pytest.mark.parametrize("method", METHODS)
def test_a_simulator_that_ignores_its_parameters_is_noticed_in_a_short_run(programs, method):
    # The objective itself varies, as it also uses a parameter.
    write(programs, 'minimize = "cost + x"', budget=4, simulator=awk('print "cost = 7"', ["cost"]))
    assert WARNING in programs.run("run.toml", "--set", f"search.method={method}").stdout
    assert list(table(programs, "run.h5", "contexts/has_effect")) == [0]
    for command in "optima", "status":
        assert WARNING in programs.tool(command, "run.h5").stdout
        assert rows(programs, command, "run.h5")[0]["no_effect"] == "1"
    assert WARNING in programs.tool("optima", "run.h5", "--json").stderr


def test_no_effect_is_judged_on_every_output_and_in_each_context(programs):
    simulator = awk('print "cost = 7"; print "other =", gain * x + gain + 1', ["cost", "other"],
                    "x", "gain")
    write(programs, 'minimize = "cost"', budget=60, simulator=simulator, rest=contexts(on=1, off=0))
    assert f"{WARNING} on any output in context off." in programs.run("run.toml").stdout
    assert list(table(programs, "run.h5", "contexts/has_effect")) == [1, 0]
    write(programs, 'minimize = "0 * x"', budget=1)
    assert WARNING not in programs.run("run.toml", "--set", "run.archive=one.h5").stdout
    assert f"{WARNING} on the objective." in programs.run(
        "run.toml", "--set", "run.archive=one.h5", "--set", "run.max_evaluations=2").stdout


def test_a_noisy_optimum_shows_the_means_of_its_repeats(programs):
    library = programs.build / "tests/unit/problems/libnoisy_wells.so"
    write(programs, 'minimize = "cost"\nconstraints = ["cost + x >= 0.45"]', budget=1500,
          simulator=f'backend = "plugin"\nlibrary = "{library}"\n'
                    'outputs = ["cost", "truth", "well"]')
    said = programs.run("run.toml").stdout
    assert "meets its constraints in the mean, with 97.5% confidence" in said
    assert programs.tool("optima", "run.h5").stdout == said
    values, outputs = (table(programs, "run.h5", f"samples/{name}")
                       for name in ("parameters", "outputs"))
    optima = records(programs, "optima", "run.h5")
    for optimum, stored in zip(optima, table(programs, "run.h5", "optima/outputs")):
        repeats = outputs[(values == values[optimum["sample"]]).all(axis=1)][-optimum["repeats"]:]
        assert len(repeats) == 12 and optimum["confirmed"]
        assert list(optimum["outputs"].values()) == list(stored)
        assert stored == pytest.approx(repeats.mean(axis=0), abs=1e-12)
        assert stored[0] == pytest.approx(optimum["objective"], abs=1e-12)
        assert stored[0] + optimum["parameters"]["x"] >= 0.45
    mean = optima[0]["outputs"]["cost"]
    assert line_of_rank_1(said).count(f"{mean:.6g}") == 2
    chosen = records(programs, "optima", "run.h5", "--where", f"abs(cost - {mean}) < 1e-12")
    assert [optimum["rank"] for optimum in chosen] == [1]
    programs.tool("merge", "run.h5", "run.h5", "-o", "both.h5")
    assert records(programs, "optima", "both.h5")[0] == {**optima[0], "branch": None}
    ranked_again = programs.tool("optima", "run.h5", "--constraint", "cost < 0.1").stdout
    assert "untested" in ranked_again and "confidence" not in ranked_again


@pytest.mark.parametrize("constraints, blamed, rest, place", [
    (["y < 0.9", "x > 2"], ["x > 2"], "", ""),
    (["x + y > 1.5", "y < 0.99", "x < 0.2", "x > 0.01"], ["x + y > 1.5", "x < 0.2"], "", ""),
    (["x > gain"], ["x > gain"], contexts(low=0.5, high=2), " in context high"),
    (["x > gain"], ["x > gain"], contexts(low=2, high=3), " in context low"),
])
@pytest.mark.parametrize("method", ["auto", "ce", "sample"])
def test_without_an_allowed_point_the_run_fails_like_check(programs, constraints, blamed, rest,
                                                           place, method):
    write(programs, f'minimize = "{BOWL}"\nconstraints = {constraints}',
          rest=f'[search]\nmethod = "{method}"\n{rest}')
    said = programs.run("run.toml", expect=2).stderr
    assert f"no allowed point was found{place}." in said
    assert [line.strip() for line in said.splitlines()[1:]] == blamed
    assert programs.tool("check", "run.toml", expect=2).stderr == said
    assert [path.name for path in programs.folder.iterdir()] == ["run.toml"]


def test_an_impossible_constraint_on_a_finished_run_fails_and_loses_nothing(programs):
    write(programs, f'minimize = "{BOWL}"', budget=50)
    programs.run("run.toml")
    before = (programs.folder / "run.h5").read_bytes()
    programs.run("run.toml", "--accept-changes", "--set", "objective.constraints=x > 2", expect=2)
    assert (programs.folder / "run.h5").read_bytes() == before


def test_check_agrees_with_the_run_on_points_that_chance_never_finds(programs):
    write(programs, f'minimize = "{BOWL}"\nconstraints = ["(x > 0) + (y > 0) <= 1"]', budget=100)
    assert "holds" in programs.tool("check", "run.toml").stdout
    programs.run("run.toml")
    assert records(programs, "optima", "run.h5")[0]["objective"] == pytest.approx(1.36, abs=0.01)

    write(programs, f'minimize = "{BOWL}"\nconstraints = ["(x > 0.375) + (x < 0.375) <= 0"]',
          budget=1)
    programs.write("known.csv", "x,y\n0.375,0.6\n")
    arguments = ["run.toml", "--set", "run.archive=new.h5"]
    programs.tool("check", *arguments, expect=2)
    arguments += ["--set", "run.start_from=known.csv"]
    assert "0.375" in programs.tool("check", *arguments).stdout
    programs.run(*arguments)
    assert points(records(programs, "optima", "new.h5")) == [(0.375, 0.6)]


def copy_fixture(programs, version):
    shutil.copytree(programs.root / f"tests/fixtures/format-{version}", programs.folder,
                    dirs_exist_ok=True)


def format_of(programs, archive):
    with h5py.File(programs.folder / archive) as file:
        return file.attrs["format_version"]


@pytest.mark.parametrize("version, name, count", [(1, "run", 1193), (1, "finished", 500),
                                                  (2, "run", 800)])
def test_every_command_opens_a_stored_archive_whole(programs, version, name, count):
    copy_fixture(programs, version)
    archive, config = f"{name}.h5", f"{name}.toml"
    before = (programs.folder / archive).read_bytes()
    assert format_of(programs, archive) == version
    assert records(programs, "status", archive)["evaluations"] == count
    samples, optima = rows(programs, "export", archive), records(programs, "optima", archive)
    assert len(samples) == count
    for key in "sample", "objective", "converged", "flat":
        assert [optimum[key] for optimum in optima] == list(
            table(programs, archive, f"optima/{key}"))
    assert points(optima) == sorted(map(tuple, table(programs, archive, "optima/parameters")))
    assert "Support" in programs.tool("optima", archive, "--explain").stdout
    ranked_again = rows(programs, "optima", archive, "--minimize", "x")
    assert min(float(row["x"]) for row in ranked_again) == min(float(row["x"]) for row in samples)
    assert f"holds {count} evaluations." in programs.tool("check", config).stdout
    context = ["--context", optima[0]["context"]] if "context" in optima[0] else []
    evaluated = programs.tool("eval", config, "--optimum", "1", *context).stdout
    assert float(re.findall(r"objective = (\S+)", evaluated)[-1]) == optima[0]["objective"]
    programs.call([programs.build / "src/tool/mmopt-report", archive, "-o", "page.html"])
    assert "<svg" in (programs.folder / "page.html").read_text()
    programs.tool("merge", archive, "-o", "copy.h5")
    assert rows(programs, "export", "copy.h5") == samples
    assert records(programs, "optima", "copy.h5") == optima
    assert (programs.folder / archive).read_bytes() == before


def test_a_finished_run_of_format_1_keeps_its_optima_and_goes_on(programs):
    copy_fixture(programs, 1)
    samples = rows(programs, "export", "finished.h5")
    optima = records(programs, "optima", "finished.h5")
    for _ in range(2):
        assert "4 distinct optima" in programs.run("finished.toml").stdout
        assert records(programs, "optima", "finished.h5") == optima
    programs.run("finished.toml", "--set", "run.max_evaluations=1200")
    extended = rows(programs, "export", "finished.h5")
    assert extended[:500] == samples and len(extended) == 1200
    assert np.allclose(points(records(programs, "optima", "finished.h5")), HIMMELBLAU_OPTIMA,
                       atol=1e-3)
    assert format_of(programs, "finished.h5") == 2


def test_a_run_of_format_2_keeps_its_remarks_and_goes_on(programs):
    copy_fixture(programs, 2)
    samples = rows(programs, "export", "run.h5")
    for budget in 800, 1600:
        best = records(programs, "optima", "run.h5", "--top", "1")
        assert [(optimum["on_rim"], optimum["idle"]) for optimum in best] == [
            (True, ["spare"]), (False, ["spare"])]
        assert [case["objective"] for case in best[1]["cases"]] == pytest.approx([1, 1.5], abs=1e-4)
        programs.run("run.toml", "--set", f"run.max_evaluations={budget}")
    extended = rows(programs, "export", "run.h5")
    # A last evaluation cannot pay for both cases of a point.
    assert extended[:800] == samples and len(extended) in (1599, 1600)


def test_a_fit_of_format_2_keeps_its_traces_and_goes_on(programs):
    copy_fixture(programs, 2)
    samples = rows(programs, "export", "trace.h5")
    # Each case sees its line at 0, 1/2 and 1 of the way, and misses by 0.1 at both ends.
    slopes = np.array([[1, 0], [0.5, 0.5], [0, 1]] * 2)
    errors = np.sqrt(np.diag(np.linalg.inv(slopes.T @ slopes)) * 4 * 0.1**2 / (6 - 2))
    for _ in range(2):
        best, = records(programs, "optima", "trace.h5", "--uncertainty")
        assert [best["parameters"][name] for name in ("first", "last")] == pytest.approx([1, 5])
        assert [bar["standard_error"] for bar in best["uncertainty"].values()] == pytest.approx(
            errors)
        programs.run("trace.toml", "--set", "run.max_evaluations=80")
    extended = rows(programs, "export", "trace.h5")
    assert extended[:40] == samples and len(extended) == 80


def test_the_starter_config_states_the_defaults(programs):
    text = programs.tool("init", "-").stdout
    assert all(words in text for words in ("0.15 of the span", "best 15%", "a millionth"))
    programs.write("run.toml", re.sub(r"^# (within|tolerance) =", r"\1 =", text, flags=re.M))
    programs.run("run.toml")
    assert {optimum["tolerance"] for optimum in records(programs, "optima", "run.h5")} == {1e-3}
