"""The default search lists the right optima, checked through the real programs."""
import itertools
import math
import os
from types import SimpleNamespace

import h5py
import numpy as np
import pytest

EXPLORE, REPEAT = 2, 6  # values of /samples/stage
HIMMELBLAU = "(x^2 + y - 11)^2 + (x + y^2 - 7)^2"
HIMMELBLAU_BOX = "x = { min = -6, max = 6 }\ny = { min = -6, max = 6 }"
HIMMELBLAU_MINIMA = np.array(
    [[3, 2], [-2.805118, 3.131312], [-3.779310, -3.283186], [3.584428, -1.848126]])

slow = pytest.mark.skipif("UBSAN_OPTIONS" in os.environ,
                          reason="slow under the sanitizers; the plain build runs it")


def cube(dim):
    return f"x = {{ min = 0, max = 1, count = {dim} }}"


def builtin(function):
    """The parameters and the simulator, as arguments of solve()."""
    return {"parameters": f"x = {{ count = {8 if function == 'report-8d' else 2} }}",
            "simulator": f'backend = "builtin"\nfunction = "{function}"'}


def solve(programs, parameters, objective, budget, search="", simulator='backend = "formula"',
          seed=1):
    """Runs a config, and returns the archive's tables of optima and samples."""
    programs.write("run.toml", f"""
[run]
{f"max_evaluations = {budget}" if budget else ""}
seed = {seed}
[parameters]
{parameters}
[simulator]
{simulator}
[objective]
{objective}
[search]
{search}
""")
    (programs.folder / "run.h5").unlink(missing_ok=True)
    programs.run("run.toml")
    with h5py.File(programs.folder / "run.h5") as archive:
        return [SimpleNamespace(**{name: table[:] for name, table in archive[group].items()})
                for group in ("optima", "samples")]


def assert_same_points(found, expected, tolerance):
    assert len(found) == len(expected), found
    for point in expected:
        assert np.abs(found - point).max(axis=1).min() < tolerance, (point, found)


def least_distance(points):
    return min(np.linalg.norm(a - b) for a, b in itertools.combinations(points, 2))


def wells(dim, count, term="({})^2"):
    """A formula with equal wells in the unit cube, and their centres."""
    centres = np.random.default_rng(dim).uniform(0.15, 0.85, (count, dim)).round(3)
    costs = ["+".join(term.format(f"x{i + 1}-{c}") for i, c in enumerate(row)) for row in centres]
    return f'minimize = "min({", ".join(costs)})"', centres


def six_targets():
    """Six outputs that each depend on all 30 parameters."""
    rng = np.random.default_rng(1)
    sums = ["+".join(f"{w:.2f}*x{i + 1}" for i, w in enumerate(row)).replace("+-", "-")
            for row in rng.normal(0, 0.4, (6, 30))]
    truth = {f"x{i + 1}": x for i, x in enumerate(rng.uniform(0.3, 0.7, 30))}
    outputs = [f"{own} + 0.3*sin({other})" for own, other in zip(sums, sums[1:] + sums[:1])]
    return "[objective.targets]\n" + "\n".join(
        f'"{output}" = {eval(output, {"sin": math.sin}, truth)}' for output in outputs)


def test_a_continuum_of_fits_is_listed_as_a_spread_handful(programs):
    optima, _ = solve(programs, cube(30), six_targets(), 3000)
    assert 3 <= len(optima.objective) <= 12
    assert optima.flat.all() and optima.objective.max() < 1e-4
    assert least_distance(optima.parameters) > 0.5
    assert "flat region" in programs.tool("optima", "run.h5").stdout


def test_a_ring_of_optima_is_a_flat_region_too(programs):
    optima, _ = solve(programs, HIMMELBLAU_BOX, 'minimize = "(x^2 + y^2 - 16)^2"', 3000)
    assert 3 <= len(optima.objective) <= 12 and optima.flat.all()
    assert np.hypot(*optima.parameters.T) == pytest.approx(4, abs=0.01)
    assert least_distance(optima.parameters) > 1


def test_isolated_optima_are_not_called_flat(programs):
    optima, _ = solve(programs, HIMMELBLAU_BOX, f'minimize = "{HIMMELBLAU}"', 1000)
    assert_same_points(optima.parameters, HIMMELBLAU_MINIMA, 0.01)
    assert optima.converged.all() and not optima.flat.any() and not optima.standard_error.any()


def test_the_user_sets_how_far_apart_answers_are(programs):
    optima, _ = solve(programs, HIMMELBLAU_BOX, f'minimize = "{HIMMELBLAU}"', 1000,
                      "separation = 0.4")
    assert len(optima.objective) == 3
    assert least_distance(optima.parameters / 12) >= 0.4


@pytest.mark.parametrize("dim, budget", [(4, 4000), (30, 30000)])
def test_noise_is_noticed_and_a_lucky_draw_never_wins(programs, dim, budget):
    library = programs.build / "tests/unit/problems/libnoisy_wells.so"
    optima, _ = solve(programs, cube(dim), 'minimize = "measured"', budget, simulator=(
        f'backend = "plugin"\nlibrary = "{library}"\noutputs = ["measured", "truth", "well"]'))
    _, truth, well = optima.outputs.T
    assert sorted(well) == [0, 1, 2, 3]
    assert truth.max() < 0.02 and not optima.flat.any()
    assert (optima.repeats >= 4).all()
    assert optima.standard_error * np.sqrt(optima.repeats) == pytest.approx(0.01, rel=0.7)
    assert (np.abs(optima.objective - truth) < 4 * optima.standard_error).all()


@slow
def test_every_kinked_well_is_found_in_30_dimensions(programs):
    objective, centres = wells(30, 4, "abs({})")
    optima, _ = solve(programs, cube(30), objective, 40000, "tolerance = 0.01")
    assert_same_points(optima.parameters, centres, 0.01)


@pytest.mark.parametrize("dim, each", [(2, 20), (10, 20), (30, 20), (10, 100)])
def test_a_small_budget_reaches_an_optimum_and_claims_no_more(programs, dim, each):
    objective, centres = wells(dim, 4)
    optima, samples = solve(programs, cube(dim), objective, dim * each)
    typical = np.median(samples.objective[samples.stage == EXPLORE])
    assert len(samples.objective) == dim * each
    assert optima.objective[0] < 1e-3 * typical
    assert (optima.objective[optima.converged == 1] < 1e-3 * typical).all()
    basins = [np.linalg.norm(centres - x, axis=1).argmin() for x in optima.parameters]
    assert len(set(basins)) == len(basins)


def test_an_unfinished_descent_is_marked(programs):
    valley = "+".join(f"100*(x{i + 1}-x{i}^2)^2+(0.9-x{i})^2" for i in range(1, 10))
    optima, _ = solve(programs, cube(10), f'minimize = "{valley}"', 100)
    assert len(optima.converged) >= 1 and not optima.converged.any()
    assert "unconverged" in programs.tool("optima", "run.h5").stdout


@pytest.mark.parametrize("function, budget, within, heights", [
    ("camel", 2000, "inf", [1.0316, 1.0316, 0.2155, 0.2155, -2.1043, -2.1043]),
    ("camel", 2000, "0.7", [1.0316, 1.0316, 0.2155, 0.2155]),
    ("camel", 2000, "0", [1.0316, 1.0316]),
    ("report-8d", 8000, "inf", [358.861, 349.025, 329.452, 323.882, 314.046, 294.474]),
])
def test_within_chooses_the_optima(programs, function, budget, within, heights):
    optima, _ = solve(programs, **builtin(function), objective='maximize = "value"', budget=budget,
                      search=f"within = {within}")
    assert optima.objective == pytest.approx(heights, abs=0.01)


def test_shifts_and_scales_change_nothing(programs):
    def evaluations_to_all(seed, objective, scale, shift):
        box = (f"u = {{ min = {shift - 6 * scale}, max = {shift + 6 * scale} }}\n"
               "y = { min = -6, max = 6 }")
        formula = objective.format(HIMMELBLAU.replace("x", f"((u - {shift}) / {scale})"))
        optima, samples = solve(programs, box, f'minimize = "{formula}"', 600, seed=seed)
        assert_same_points((optima.parameters - [shift, 0]) / [scale, 1], HIMMELBLAU_MINIMA, 0.01)
        points = (samples.parameters - [shift, 0]) / [scale, 1]
        return max(np.argmax(np.abs(points - x).max(axis=1) < 0.01) for x in HIMMELBLAU_MINIMA)

    # Rounding sends a search down another path, so single runs differ.
    plain, *changed = (
        np.median([evaluations_to_all(seed, *change) for seed in range(1, 6)])
        for change in [("{}", 1, 0), ("1e9 * ({})", 1e-6, 0), ("1e-9 * ({})", 1e4, 3e7),
                       ("1e6 + {}", 1, 0)])
    assert changed == pytest.approx([plain] * 3, rel=0.3)


def test_a_constant_objective_is_one_flat_region(programs):
    optima, samples = solve(programs, cube(3), 'minimize = "7 + 0 * x1"', 500)
    assert len(samples.objective) == 500
    assert 1 <= len(optima.objective) <= 12 and optima.flat.all()


def test_one_parameter(programs):
    optima, _ = solve(programs, "x = { min = 0, max = 20 }", 'maximize = "sin(x)"', 200,
                      "within = 0")
    assert_same_points(optima.parameters, np.array([[0.5], [2.5], [4.5]]) * math.pi, 0.01)


def test_a_hundred_parameters(programs):
    objective, centres = wells(100, 2)
    optima, _ = solve(programs, cube(100), objective, 5000)
    assert_same_points(optima.parameters, centres, 0.01)


@pytest.mark.parametrize("screened", [True, False])
def test_optima_on_the_edge_of_a_constraint_are_reached(programs, screened):
    # The camel's value stands in for an output: a constraint on it needs a simulation.
    edge = "x1^2 + x2^2 <= 1" if screened else "x1^2 + x2^2 + 0 * value <= 1"
    optima, samples = solve(programs, **builtin("camel"), budget=1500,
                            objective=f'maximize = "x1 * x2"\nconstraints = ["{edge}"]')
    assert_same_points(optima.parameters, np.array([[1, 1], [-1, -1]]) / math.sqrt(2), 0.01)
    assert optima.objective == pytest.approx(0.5, abs=1e-4)
    assert (np.hypot(*optima.parameters.T) <= 1).all()
    assert samples.feasible.all() == screened


@pytest.mark.parametrize("output", ["", " + 0 * value"])
def test_a_corner_of_two_constraints_is_reached_in_8_dimensions(programs, output):
    ball = "+".join(f"(x{i}-35)^2" for i in range(1, 9))
    total = "+".join(f"x{i}" for i in range(1, 9))
    optima, _ = solve(programs, **builtin("report-8d"), budget=3000, objective=(
        f'maximize = "{total}"\nconstraints = ["{ball}{output} <= 725", "x1{output} <= 40"]'))
    assert_same_points(optima.parameters, [[40] + [45] * 7], 0.3)
    assert optima.objective == pytest.approx([355], abs=0.01)


def test_nothing_is_listed_when_nothing_is_feasible(programs):
    optima, _ = solve(programs, **builtin("camel"), budget=500,
                      objective='maximize = "value"\nconstraints = ["value >= 2"]')
    shown = programs.tool("optima", "run.h5")
    assert len(optima.objective) == 0
    assert "nearest miss" in (shown.stdout + shown.stderr).lower()
    assert "1.03" in shown.stdout + shown.stderr


def test_steps_neither_stall_the_search_nor_repeat_a_point(programs):
    box = "x = { min = -6, max = 6, step = 0.25 }\ny = { min = -6, max = 6 }"
    optima, samples = solve(programs, box, f'minimize = "{HIMMELBLAU}"', 800)
    expected = []
    for x in (3, -2.75, -3.75, 3.5):
        roots = np.roots([4, 0, 4 * x - 26, 2 * x * x - 22]).real
        near = HIMMELBLAU_MINIMA[np.abs(HIMMELBLAU_MINIMA[:, 0] - x).argmin(), 1]
        expected.append([x, roots[np.abs(roots - near).argmin()]])
    assert_same_points(optima.parameters, expected, 0.01)
    fresh = samples.parameters[samples.stage != REPEAT]
    assert len(np.unique(fresh, axis=0)) == len(fresh) > 780


def test_integers_in_10_dimensions(programs):
    objective, centres = wells(10, 3, "(({})*20)^2")
    optima, _ = solve(programs, "x = { min = 0, max = 1, step = 0.05, count = 10 }", objective,
                      2000)
    assert_same_points(optima.parameters, centres, 0.0251)


def test_choices_are_searched_with_the_continuous_parameters(programs):
    parameters = "size = { choices = [3, 40, 7, 22, 12] }\nx = { min = 0, max = 50 }"
    formula = "(x - size)^2 / 100 + abs((size - 40) * (size - 7)) / 10"
    optima, _ = solve(programs, parameters, f'minimize = "{formula}"', 500, "within = 0")
    assert_same_points(optima.parameters, [[40, 40], [7, 7]], 0.2)


def test_a_small_grid_is_simulated_once(programs):
    box = "x = { min = -5, max = 5, step = 1 }\ny = { min = -5, max = 5, step = 1 }"
    optima, samples = solve(programs, box, f'minimize = "{HIMMELBLAU}"', 1000, "within = 0")
    assert len(np.unique(samples.parameters, axis=0)) == np.sum(samples.stage != REPEAT) == 121
    assert np.sum(samples.stage == REPEAT) <= 2  # the check for noise
    assert optima.parameters.tolist() == [[3, 2]]


@pytest.mark.parametrize("zone, lost", [
    ("x + 4.2", None),  # a strip along one bound, near two minima
    ("max(abs(x - 3), abs(y - 2.5)) - 2.324", 0),  # a square that hides a minimum
])
def test_a_failing_zone_of_15_percent_is_avoided(programs, zone, lost):
    optima, samples = solve(programs, HIMMELBLAU_BOX,
                            f'minimize = "{HIMMELBLAU} + 0 * sqrt({zone})"', 1000, "within = 0")
    assert 0 < np.mean(samples.status != 0) < 0.15
    assert_same_points(optima.parameters,
                       [x for i, x in enumerate(HIMMELBLAU_MINIMA) if i != lost], 0.01)


def test_the_best_point_on_the_rim_of_a_failing_zone_is_listed_and_marked(programs):
    formula = f"{HIMMELBLAU} + 0 * sqrt(max(abs(x - 3), abs(y - 2.5)) - 2.324)"
    optima, _ = solve(programs, HIMMELBLAU_BOX, f'minimize = "{formula}"', 2000, "within = inf")
    assert_same_points(optima.parameters[optima.on_rim == 0], HIMMELBLAU_MINIMA[1:], 0.01)
    # The zone's left side is x = 0.676, where the cost is least at this root of its slope.
    left = [0.676, np.roots([4, 0, 4 * 0.676 - 26, 2 * 0.676**2 - 22]).real.max()]
    assert_same_points(optima.parameters[optima.on_rim == 1], [left], 0.02)


def test_a_failing_slab_is_avoided_in_10_dimensions(programs):
    objective, centres = wells(10, 4)
    # The slab is centred on the first well, and holds no other.
    axis = np.abs(centres[1:] - centres[0]).min(axis=0).argmax()
    zone = f"abs(x{axis + 1} - {centres[0, axis]}) - 0.075"
    optima, samples = solve(programs, cube(10), f'{objective[:-1]} + 0 * sqrt({zone})"', 3000,
                            "within = 0")
    assert 0 < np.mean(samples.status != 0) < 0.15
    assert_same_points(optima.parameters, centres[1:], 0.01)


def fit(outputs, values):
    """The simulator and the objective that fit these formulas to these values."""
    return ('backend = "formula"\n[simulator.outputs]\n'
            + "\n".join(f'y{i} = "{formula}"' for i, formula in enumerate(outputs)),
            "[objective.targets]\n" + "\n".join(f"y{i} = {v:.4f}" for i, v in enumerate(values)))


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_needle_on_a_few_data_points_is_no_converged_fit(programs, seed):
    times = np.linspace(0, 100, 30).round(2)
    data = 2 * np.exp(-((times - 45) / 25)**2) + np.random.default_rng(5).normal(0, 0.05, 30)
    simulator, objective = fit([f"a*exp(-(({t} - m)/w)^2)" for t in times], data)
    box = "a = { min = 0, max = 8 }\nm = { min = 0, max = 100 }\nw = { min = 0.2, max = 100 }"
    optima, _ = solve(programs, box, objective, 3000, simulator=simulator, seed=seed)
    assert_same_points(optima.parameters[:1], [[2, 45, 25]], 1)
    # A peak that misses all the data is a true plateau. Anything between falls as it widens.
    plateau = (data**2).sum() - np.sort(data**2)[:10].sum()
    rest = optima.objective[1:][optima.converged[1:] == 1]
    assert np.all(rest > plateau) and len(optima.objective) <= 12


@pytest.mark.parametrize("seed", [1, 4])
def test_a_sharply_curved_continuum_of_fits_is_flat_throughout(programs, seed):
    times = np.linspace(50, 3000, 20).round()
    data = 0.3 * (1 - np.exp(-times / 150)) + np.random.default_rng(6).normal(0, 0.002, 20)
    simulator, objective = fit([f"p/(p + q)*(1 - exp(-{t}*(p + q)/(p*q*c)))" for t in times], data)
    box = ("p = { min = 0.01, max = 1 }\nq = { min = 0.01, max = 1 }\n"
           "c = { min = 500, max = 10000 }")
    optima, _ = solve(programs, box, objective, 3000, simulator=simulator, seed=seed)
    good = optima.objective < 1.01 * optima.objective[0]
    assert good.sum() >= 3 and np.all(optima.flat[good] == 1)


def rastrigin(terms):
    return "+".join(f"10+({term})^2-10*cos(2*pi*({term}))" for term in terms)


def turned(dim):
    """The parameters along random orthogonal axes, as formulas."""
    rotation = np.linalg.qr(np.random.default_rng(dim).normal(size=(dim, dim)))[0]
    return ["+".join(f"({weight:.6f})*x{i + 1}" for i, weight in enumerate(row))
            for row in rotation]


@slow
@pytest.mark.parametrize("side, formula", [
    (5.12, rastrigin(f"{axis}-0.7" for axis in turned(6))),
    (5.12, "log(1+" + rastrigin(f"x{i}-{i / 3}" for i in range(1, 7)) + ")"),
    (500, "+".join(f"418.9829-x{i}*sin(sqrt(abs(x{i})))" for i in range(1, 7))),
], ids=["a trend of ripples", "separate parts in a logarithm", "separate parts"])
def test_the_best_of_thousands_of_optima_is_found(programs, side, formula):
    bests = [solve(programs, f"x = {{ min = {-side}, max = {side}, count = 6 }}",
                   f'minimize = "{formula}"', 6000, seed=seed)[0].objective[0]
             for seed in range(1, 6)]
    assert np.median(bests) < 0.01, bests


@pytest.mark.parametrize("root", range(4))
def test_of_equal_optima_the_first_is_the_one_beside_the_start(programs, root):
    x, y = HIMMELBLAU_MINIMA[root]
    box = (f"x = {{ min = -6, max = 6, start = {x + 0.1} }}\n"
           f"y = {{ min = -6, max = 6, start = {y - 0.1} }}")
    optima, _ = solve(programs, box, 'targets = { "x^2 + y" = 11, "x + y^2" = 7 }', 1000)
    assert len(optima.objective) == 4
    assert optima.parameters[0] == pytest.approx([x, y], abs=1e-4)


def test_an_offset_does_not_cost_the_best_optimum_its_digits(programs):
    optima, _ = solve(programs, "x = { min = -5, max = 10, count = 3 }",
                      'minimize = "1000 + 100*(x2-x1^2)^2 + (1-x1)^2 + 100*(x3-x2^2)^2 + (1-x2)^2"',
                      1500)
    assert optima.converged[0] and optima.objective[0] - 1000 < 1e-8


@slow
@pytest.mark.parametrize("seed", [1, 3])
def test_a_run_does_not_settle_above_one_soft_direction_among_stiff_ones(programs, seed):
    rng = np.random.default_rng(seed)
    soft, centre = rng.normal(size=30), rng.uniform(-3, 3, 30)
    offsets = [f"(x{i + 1}-({c:.4f}))" for i, c in enumerate(centre)]
    along = "+".join(f"({w:.17g})*{x}" for w, x in zip(soft / np.linalg.norm(soft), offsets))
    squares = "+".join(f"{x}^2" for x in offsets)
    optima, _ = solve(programs, "x = { min = -5, max = 5, count = 30 }",
                      f'minimize = "1000 + ({along})^2 + 1e6*({squares} - ({along})^2)"', None,
                      seed=seed)
    assert optima.converged[0] and optima.objective[0] - 1000 < 1e-3


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_each_of_several_disjoint_continua_is_listed(programs, seed):
    optima, samples = solve(programs,
                            "x = { min = -7, max = 7 }\np = { min = 0, max = 4, count = 4 }",
                            'targets = { "sin(x)" = 0, "p1+p2+p3+p4" = 5 }', 4000, seed=seed)
    reached = set(np.round(samples.parameters[samples.objective < 1e-9, 0] / math.pi))
    assert len(reached) >= 4 and set(np.round(optima.parameters[:, 0] / math.pi)) >= reached
    assert len(optima.objective) == 8 and optima.flat.all()


def test_every_strict_minimum_of_a_coarse_grid_is_listed_and_none_is_flat(programs):
    optima, _ = solve(programs, "x = { min = -5, max = 5, step = 1, count = 2 }",
                      'minimize = "(x1^2+x2-7)^2+(x1+x2^2-5)^2"', 500)
    assert_same_points(optima.parameters, [[2, 2], [-3, -3], [3, -1], [-2, 3]], 1e-9)
    assert not optima.flat.any()


@slow
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_leaving_a_continuum_of_fits_is_no_cliff(programs, seed):
    optima, _ = solve(programs, "x = { min = -2, max = 2 }\np = { min = 0, max = 4, count = 10 }",
                      'targets = { "x^2" = 1, "0.1*(p1+p2+p3)+1" = 0.7, "p4*p5-p6" = { max = 1 } }',
                      4000, seed=seed)
    assert optima.objective[0] == pytest.approx(0.09) and not optima.on_rim.any()


@pytest.mark.parametrize("seed", [2, 5, 6])
def test_a_steep_slope_beside_a_bound_is_no_optimum(programs, seed):
    first, second = "(0.0707*exp(6000*(1/350-1/T)))", "(0.015*exp(9000*(1/350-1/T)))"
    made = f"{first}/({second}-{first})*(exp(-{first}*t)-exp(-{second}*t))"
    optima, _ = solve(programs, "T = { min = 300, max = 450 }\nt = { min = 1, max = 3600 }",
                      f'minimize = "2 + 0.3*t - 100*{made}"', 2000, seed=seed)
    assert optima.objective[optima.converged != 0] == pytest.approx([-56.09], abs=0.01)


@pytest.mark.parametrize("seed", [1, 2, 3, 4])
def test_a_parameter_that_is_idle_at_one_optimum_still_parts_others(programs, seed):
    optima, _ = solve(programs, "a = { min = 0, max = 4 }\nb = { min = 0, max = 10 }",
                      'minimize = "1 + min((a-1)^2, 0.02 + (a-3)^2 + 0.002*(b-2)^2*(b-8)^2)"', 2000,
                      seed=seed)
    others = optima.parameters[:, 0] > 2
    assert_same_points(optima.parameters[others], [[3, 2], [3, 8]], 0.01)
    assert not optima.flat[others].any()


def test_a_run_that_has_met_only_a_penalty_does_not_settle(programs):
    programs.write("run.toml", f'[parameters]\n{cube(2)}\n[simulator]\nbackend = "formula"\n'
                   '[objective]\nminimize = "x1 > 2 ? x2 : 1e30"')
    assert "Settled" not in programs.run("run.toml").stdout
    with h5py.File(programs.folder / "run.h5") as archive:
        assert len(archive["samples/objective"]) >= 1800


@pytest.mark.parametrize("seed", [1, 2, 3, 4])
def test_a_fit_that_starts_on_a_penalty_lists_only_its_optima(programs, seed):
    """The only other is the corner between the penalty and a bound, which is barely wanted."""
    optima, _ = solve(programs, "x = { min = -2, max = 2, count = 2 }",
                      'targets = { "x1+x2 < 0.8 ? 1e15 : 10*(x2-x1^2)" = 0, "x1" = 1 }', 1000,
                      seed=seed)
    found = optima.parameters[optima.converged != 0]
    assert_same_points(found, [[1, 1], [-1.2, 2]][:max(len(found), 1)], 1e-3)
    assert not optima.flat.any()


@slow
@pytest.mark.parametrize("seed", [3, 4, 9])
def test_an_idle_parameter_is_found_beside_optima_of_exactly_0(programs, seed):
    optima, _ = solve(programs,
                      "x = { min = -0.4, max = 3.4, count = 2 }\nz = { min = 0, max = 1 }",
                      'minimize = "sin(pi*x1)^2 + sin(pi*x2)^2"', 5000, seed=seed)
    assert_same_points(optima.parameters[:, :2], list(itertools.product(range(4), repeat=2)), 1e-3)
