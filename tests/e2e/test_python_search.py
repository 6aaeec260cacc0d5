"""minimize, least_squares and ask/tell of the Python package."""
import os
import pickle
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, NonlinearConstraint

from analysis_runs import HIMMELBLAU_OPTIMA
from package import mmopt, needs_library

pytestmark = needs_library
BOX = [(-6, 6), (-6, 6)]
ROOTS = [(-2, -1), (-1, -2), (1, 2), (2, 1)]


def himmelblau(x):
    return (x[0]**2 + x[1] - 11)**2 + (x[0] + x[1]**2 - 7)**2


def crossings(x, radius_squared=5):
    return [x @ x - radius_squared, x[0] * x[1] - 2]


def assert_found(optima, expected, tolerance=1e-2):
    found = sorted((each.x.tolist() for each in optima), key=lambda x: np.round(x, 1).tolist())
    assert len(found) == len(expected) and np.allclose(found, sorted(expected), atol=tolerance)


def points(result):
    return [each.x.tolist() for each in result.samples]


def test_minimize_lists_every_optimum_and_keeps_to_its_budget():
    calls = []
    result = mmopt.minimize(lambda x: calls.append(x.tolist()) or himmelblau(x), BOX,
                            max_evaluations=1000)
    assert isinstance(result, list) and result.success
    assert_found(result, HIMMELBLAU_OPTIMA)
    assert [each.fun for each in result] == sorted(himmelblau(each.x) for each in result)
    assert result.fun == himmelblau(result.x) and result.nfev == 1000 and points(result) == calls
    assert pickle.loads(pickle.dumps(result)).message == "4 optima in 1000 evaluations"


@pytest.mark.parametrize("options", [{}, {"max_evaluations": 50000, "until_settled": True}])
def test_without_a_budget_to_spend_a_search_ends_once_it_has_settled(options):
    result = mmopt.minimize(himmelblau, BOX, **options)
    assert_found(result, HIMMELBLAU_OPTIMA)
    assert result.outlook.settled and 0.06 < result.outlook.chance < 0.17
    assert 0 < 2 * result.outlook.last_new_optimum <= result.nfev < 1200
    assert mmopt.minimize(himmelblau, BOX, max_evaluations=60).outlook.chance > 0.3
    assert mmopt.Search(BOX).outlook()[2:] == (0, 0)


@pytest.mark.parametrize("bounds", [BOX, Bounds([-6, -6], 6), ([-6, -6], [6, 6]), (-6, 6),
                                    ((-6, 6), (-6, 6)), np.array(BOX)])
def test_least_squares_finds_every_root(bounds):
    result = mmopt.least_squares(crossings, bounds, args=(5,), x0=[0.5, 3], max_evaluations=400)
    assert_found(result, ROOTS)
    assert result.fun.tolist() == crossings(result.x)
    assert result.cost == pytest.approx(result.fun @ result.fun / 2, abs=0)


def test_logs_steps_whole_numbers_and_fixed_values():
    def distance(x):
        return np.log10(x[0] / 1e-4)**2 + (x[1] - 0.33)**2 + (x[2] - 7.2)**2 + x[3]

    bounds = [mmopt.Range(1e-8, 1, log=True), mmopt.Range(0, 1, step=0.1), (0.5, 20.5), (3, 3)]
    result = mmopt.minimize(distance, bounds, integrality=[0, 0, 1, 0], max_evaluations=600)
    assert result.x.tolist() == [pytest.approx(1e-4, rel=0.02), 0.3, 7, 3]
    assert {x[2] for x in points(result)} <= set(range(1, 21))


@pytest.mark.parametrize("constraints, is_screen", [
    ({"type": "ineq", "fun": lambda x, least: x.sum() - least, "args": (2,)}, False),
    ([NonlinearConstraint(np.sum, 2, np.inf)], False),
    (NonlinearConstraint(lambda x: [-x.sum(), x[0]], -np.inf, [-2, 5], keep_feasible=True), True),
    (LinearConstraint([[1, 1]], 2, 100), True)])
def test_scipys_constraints(constraints, is_screen):
    result = mmopt.minimize(lambda x: x @ x, BOX, constraints=constraints, max_evaluations=300)
    assert_found(result, [(1, 1)])
    assert result.x.sum() >= 2 and (min(map(sum, points(result))) >= 2) == is_screen


@pytest.mark.parametrize("equality, error", [(LinearConstraint([[1, 1]], 2, 2), 2e-12),
                                             (NonlinearConstraint(np.sum, 2, 2), 2e-5)])
def test_equalities(equality, error):
    result = mmopt.minimize(lambda x: (x[0] - 3)**2 + x[1]**2, BOX, constraints=equality,
                            max_evaluations=200)
    assert_found(result, [(2.5, -0.5)])
    assert result.x.sum() == pytest.approx(2, rel=0, abs=1.01 * error)


def test_constraints_from_the_same_simulation():
    result = mmopt.minimize(lambda x: (-x @ x, [2 - x.sum()]), BOX, excesses=True, maximize=True,
                            constraints={"type": "ineq", "fun": lambda x: x[0] - 1.5},
                            max_evaluations=300)
    assert_found(result, [(1.5, 0.5)])
    assert result.fun == pytest.approx(-2.5, abs=1e-3)
    nothing = mmopt.minimize(lambda x: (x[0], 1), BOX, excesses=True, max_evaluations=30)
    assert nothing == [] and not nothing.success
    with pytest.raises(ValueError, match="no feasible point was found in 30"):
        nothing.x


def test_seeds_start_points_and_within():
    def run(**options):
        return mmopt.minimize(lambda x: (x[0]**2 - 1)**2 + 0.1 * x[0], [(-2, 2)],
                              max_evaluations=200, **options)

    assert points(run(seed=3)) == points(run(seed=3)) != points(run(seed=4))
    assert points(run(x0=[[0.5], [1.5]]))[:2] == [[0.5], [1.5]]
    assert (len(run(within=0)), len(run(within=np.inf))) == (1, 2)
    assert run(tolerance=1e-3)[0].tolerance == 1e-3


def test_minimize_asks_what_a_loop_of_ones_own_would():
    def flaky(x):
        return crossings(x) if x[0] > 3 else [np.nan, 0]

    search = mmopt.Search(BOX, residuals=2, max_evaluations=200, seed=2)
    for trial in search:
        search.tell(trial, flaky(trial.x))
        search.optima()
    result = mmopt.least_squares(flaky, BOX, max_evaluations=200, seed=2)
    assert search.done and points(search.optima()) == points(result)
    assert result.samples[0].fun is None and result.x.tolist() == search.optima().x.tolist()


def test_ask_and_tell_in_any_order():
    search = mmopt.Search(BOX, max_evaluations=1500, in_flight=4)
    while not search.done:
        for trial in [search.ask() for _ in range(4)][::-1]:
            if trial:
                value = himmelblau(trial.x)
                trial.x[:] = 0
                with pytest.raises(ValueError, match="must be 1 number, not 2"):
                    search.tell(trial, [1, 2])
                search.tell(trial.ticket, value)
    assert_found(search.optima(), HIMMELBLAU_OPTIMA)
    with pytest.raises(ValueError, match="told already"):
        search.tell(0, 1.0)


def test_an_executor_runs_as_many_at_once_as_it_has_workers():
    meeting, calls = threading.Barrier(3, timeout=30), iter(range(10**6))

    def together(x):
        if next(calls) < 3:
            meeting.wait()
        return crossings(x)

    with ThreadPoolExecutor(3) as pool:
        result = mmopt.least_squares(together, BOX, executor=pool, max_evaluations=600)
    assert_found(result, ROOTS)
    assert next(calls) == result.nfev == len(result.samples) == 600


def elsewhere(x, parent):
    assert os.getpid() != parent
    return himmelblau(x)


def test_workers_are_processes():
    assert_found(mmopt.minimize(elsewhere, BOX, os.getpid(), workers=2, max_evaluations=1000),
                 HIMMELBLAU_OPTIMA)


def test_failures_are_avoided():
    def fragile(x):
        if x[0] > 1:
            raise RuntimeError("diverged")
        return (x[0] - 2)**2

    result = mmopt.minimize(fragile, [(-4, 4), (0, 1)], catch=RuntimeError, max_evaluations=600)
    assert result.x[0] == pytest.approx(1, abs=1e-2) and result[0].on_rim
    assert all((each.fun is None) == (each.x[0] > 1) for each in result.samples)
    assert mmopt.least_squares(lambda x: np.nan, BOX, max_evaluations=9).message == (
        "all 9 evaluations failed")


def test_a_parameter_without_effect_is_named():
    assert mmopt.Search([(2, 2), (-4, 4), (0, 1)]).max_evaluations == 2000
    result = mmopt.minimize(lambda x: (x[1] - 1)**2, [(2, 2), (-4, 4), (0, 1)], max_evaluations=600)
    assert result.idle == [2]


@pytest.mark.parametrize("threads, last", [(0, 0), (0, 150), (3, 1), (3, 150)])
def test_an_exception_loses_no_result(threads, last):
    calls, finished = iter(range(10**6)), []

    def interrupted(x):
        if next(calls) == last:
            raise KeyboardInterrupt
        finished.append(x.tolist())
        return himmelblau(x)

    with ThreadPoolExecutor(3) as pool, pytest.raises(KeyboardInterrupt) as raised:
        mmopt.minimize(interrupted, BOX, executor=pool if threads else None)
    samples = raised.value.mmopt_samples
    assert sorted(each.x.tolist() for each in samples) == sorted(finished)
    resumed = mmopt.minimize(himmelblau, BOX, known=samples, max_evaluations=800)
    assert_found(resumed, HIMMELBLAU_OPTIMA)
    assert len(resumed.samples) == len(samples) + resumed.nfev == len(samples) + 800


def test_a_callback_ends_the_search():
    result = mmopt.minimize(himmelblau, BOX, callback=lambda sample: sample.fun < 0.01)
    assert [each.fun < 0.01 for each in result.samples] == [False] * (result.nfev - 1) + [True]
    assert result.fun < 0.01
    assert mmopt.minimize(himmelblau, BOX, x0=[3, 2], callback=lambda _: True).fun == 0


def test_an_exception_in_a_screen_is_raised():
    screen = NonlinearConstraint(lambda x: 1 / int(x[0] < 3), 0, 2, keep_feasible=True)
    with pytest.raises(ZeroDivisionError):
        mmopt.minimize(himmelblau, BOX, constraints=screen)


@pytest.mark.parametrize("arguments, words", [
    ({"bounds": [(0, None)]}, "bounds[0] must be two finite"),
    ({"bounds": [0, 1]}, "bounds[0] must be two finite"),
    ({"bounds": [(0, 1), (0, np.inf)]}, "bounds[1] is (0.0, inf)"),
    ({"bounds": [(2, 1)]}, "min at most max"),
    ({"bounds": []}, "leave a parameter free"),
    ({"bounds": [(1, 1), mmopt.Range(0, 1, log=True)]}, "bounds[1] has a log scale"),
    ({"bounds": [(1, 1), mmopt.Range(0, 1, step=2)]}, "bounds[1] has a step"),
    ({"bounds": [(0.2, 0.8)], "integrality": True}, "no whole number"),
    ({"x0": [1, 2, 3]}, "2 numbers, not 3"),
    ({"x0": [1, 7]}, "parameter 1 cannot be 7"),
    ({"bounds": [(1, 1), (0, 1)], "x0": [1, 7]}, "parameter 1 cannot be 7"),
    ({"bounds": [(1, 1), (0, 1)], "x0": [2, 0]}, "parameter 0 cannot be 2"),
    ({"max_evaluations": 0}, "max_evaluations must be"),
    ({"withn": 1}, 'no setting "withn"'),
    ({"method": "BFGS"}, "one of auto"),
    ({"workers": 0}, "workers must be"),
    ({"constraints": {"type": "eq", "fun": sum}}, "is an equality with 0"),
    ({"constraints": LinearConstraint([[1, -1]], 0, 0)}, "Give it a margin"),
    ({"constraints": NonlinearConstraint(sum, 1, 0)}, "needs lb <= ub"),
    ({"options": {"maxiter": 5}}, "give each option as a keyword"),
    ({"seed": np.random.default_rng()}, "seed must be one number"),
    ({"catch": "ZeroDivisionError"}, "catch must be a class"),
    ({"known": [1.5]}, "known[0] must be (x, fun)"),
    ({"constraints": sum}, "a constraint is a"),
    ({"excesses": True}, "returns (value, excesses)"),
    ({"fun": lambda x: x}, "1 number, not 2"),
    ({"fun": lambda x: "1"}, "real numbers"),
    ({"fun": lambda x: 1j}, "real numbers"),
    ({"fun": lambda x: None}, "returned None")])
def test_bad_input_is_named(arguments, words):
    with pytest.raises((TypeError, ValueError), match=re.escape(words)):
        mmopt.minimize(**{"fun": himmelblau, "bounds": BOX, **arguments})


@pytest.mark.parametrize("bounds", [([0, 1], [2, 3]), [[0, 0], [3, 5]], [(0, 1), (2, 3)],
                                    np.array([[0, 0], [3, 5]])])
def test_bounds_that_read_two_ways_are_refused(bounds):
    with pytest.raises(ValueError, match="may be"):
        mmopt.least_squares(crossings, bounds)


@pytest.mark.parametrize("bounds", [[[0, -1], [3, 5]], [[0, 0, 0], [3, 4, 5]], [(0, 3), (0, 5)]])
def test_a_list_of_bounds_is_read_in_the_one_way_that_it_can_be(bounds):
    assert mmopt.least_squares(lambda x: x - 1, bounds, max_evaluations=40).x == pytest.approx(1)


@pytest.mark.parametrize("budget", [30, None])
def test_a_search_that_is_not_done_has_a_trial(budget):
    search = mmopt.Search(BOX, max_evaluations=budget)
    while not search.done and not search.done:
        trial = search.ask()
        search.tell(trial, himmelblau(trial.x))
    assert points(search) == points(mmopt.minimize(himmelblau, BOX, max_evaluations=budget))


@pytest.mark.parametrize("fail", [lambda: np.nan, lambda: 1 / 0])
def test_a_fit_fails_by_one_nan_or_by_an_exception_in_a_list(fail):
    result = mmopt.least_squares(lambda x: fail() if x[0] < -0.5 else crossings(x), BOX,
                                 catch=[ZeroDivisionError], max_evaluations=200)
    assert_found([each for each in result if each.objective < 1e-6], ROOTS[2:])
    assert all((each.fun is None) == (each.x[0] < -0.5) for each in result.samples)


def test_an_earlier_result_is_known_as_far_as_it_lies_within_the_bounds():
    first = mmopt.minimize(himmelblau, BOX, max_evaluations=100)
    second = mmopt.minimize(himmelblau, [(0, 6), (-6, 6)], known=first, max_evaluations=10)
    assert points(second)[:-10] == [x for x in points(first) if x[0] >= 0] != points(first)


SHORT_OF_MEMORY = """
import resource, sys
sys.path.insert(0, sys.argv[1])
from mmopt import Search, minimize
def limit(megabytes):
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + (megabytes << 20), -1))
def exhaust(search):
    try:
        for trial in search:
            search.tell(trial, [1.0] * 10000)
            search.samples.clear()
    except MemoryError as error:
        print(search.nfev > 0, error)
searches = [Search([(0, 1)], residuals=10000, max_evaluations=10**6) for _ in range(2)]
limit(20)
exhaust(searches[0])
limit(200)
exhaust(searches[1])
print(round(minimize(lambda x: (x[0] - 2)**2, [(0, 5)], max_evaluations=100).x[0], 2))
"""


def test_python_outlives_a_search_that_runs_out_of_memory(programs):
    said = "out of memory; this search cannot go on"
    lines = programs.call([sys.executable, "-c", SHORT_OF_MEMORY, programs.build / "python"]).stdout
    assert lines.splitlines() == [f"False {said}", f"True {said}", "2.0"]


def test_the_manuals_examples_run(programs):
    manual = (programs.root / "docs/python.md").read_text()
    blocks = re.findall(r"```python\n(.*?)```", manual, re.S)
    names = {}
    exec("\n".join(block for block in blocks if "mmopt.open" not in block), names)
    assert_found(names["optima"], HIMMELBLAU_OPTIMA)
    assert_found(names["roots"], ROOTS)
    assert_found(names["search"].optima(), HIMMELBLAU_OPTIMA)
