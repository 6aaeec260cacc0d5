"""mmopt-report, with its page open in headless Chromium."""
import re

import numpy as np
import pytest

from analysis_runs import (HIMMELBLAU, HIMMELBLAU_OPTIMA, LABEL, MARKUP, formula_run, noisy_run,
                           records, start_slow_run, table, troubled_run)
from browsing import (click, copied, downloaded, find, on_screen, open_page, pixel_colours, printed,
                      report, resize, shown)

# With a load above 16, no x meets the target.
SIX_CONTEXTS = """
[run]
max_evaluations = 900
[parameters]
x = { min = -4, max = 4 }
[simulator]
backend = "formula"
[objective]
targets = { "x^2 / load" = 1 }
""" + "".join(f'[[contexts]]\nname = "load {load}"\nload = {load}\n'
              for load in (1, 20, 4, 9, 2, 32))

# The lines of the card whose name or number is cut, wrapped or outside the window.
MISFITS = """
return [...document.querySelectorAll("#card :is(.label, .value)")].filter((each) => {
    const range = document.createRange();
    range.selectNodeContents(each.firstChild ?? each);
    const box = each.getBoundingClientRect();
    return range.getClientRects().length > 1 || each.scrollWidth > each.clientWidth + 1
        || box.right > innerWidth;
}).map((each) => each.textContent);
"""


def csv_of(programs, archive, *options):
    return programs.tool("optima", archive, "--csv", *options).stdout


def csv_line(programs, archive, index):
    heading, *lines = csv_of(programs, archive).splitlines(keepends=True)
    return heading + lines[index]


def card_values(browser, side=":not(.other)"):
    return shown(browser, f"#card .parameter .value{side}")


def values_of(optimum, count=None):
    return [f"{value:.5g}" for value in optimum["parameters"].values()][:count]


def test_the_optima_come_first_and_can_be_sorted_and_picked(browser, programs):
    programs.write("run.toml", HIMMELBLAU)
    programs.run("run.toml")
    optima = records(programs, "optima", "run.h5")
    open_page(browser, programs, "run.h5")
    assert [title.split()[0] for title in shown(browser, "h2")] == [
        "Optima", "Chosen", "How", "Sensitivity", "Progress", "Failures", "Map", "Clusters",
        "Workers"]
    assert "as many again find a better or a new optimum" in shown(browser, "#outlook")[0]
    assert shown(browser, "#verdict") == [
        f"The best objective is {optima[0]['objective']:.5g}, 106 better than the start's."]
    assert shown(browser, ".optima tbody th") == ["1", "2", "3", "4"]
    assert shown(browser, ".optima thead tr")[-1].split() == ["start", "106", "1", "1"]

    by_x = [str(each["rank"]) for each in sorted(optima, key=lambda each: each["parameters"]["x"])]
    heading = next(each for each in find(browser, ".names button") if each.text == "x")
    heading.click()
    assert shown(browser, ".optima tbody th") == by_x
    heading.click()
    assert shown(browser, ".optima tbody th") == by_x[::-1]

    find(browser, "tr[data-rank='3']")[0].click()
    assert [line.get_attribute("data-rank") for line in find(browser, "polyline.picked")] == ["3"]
    assert card_values(browser) == values_of(optima[2])
    assert downloaded(browser, programs, ".download-all", "run-optima.csv") == csv_of(
        programs, "run.h5")


def test_optima_count_from_when_they_were_first_reached(browser, programs):
    programs.write("run.toml", HIMMELBLAU)
    programs.run("run.toml")
    open_page(browser, programs, "run.h5")
    caption = next(each for each in shown(browser, ".chart .note") if "first reached" in each)
    last = int(re.search(r"last of the 4 at evaluation (\d+)", caption)[1])
    distances = np.linalg.norm(table(programs, "run.h5", "samples/parameters")[:, None]
                               - HIMMELBLAU_OPTIMA, axis=2)
    near, there = ((distances < most).argmax(axis=0).max() + 1 for most in (0.1, 0.005))
    assert near <= last <= there and "added no optimum" in caption


def test_more_points_of_a_flat_region_are_no_reason_to_go_on(browser, programs):
    name = formula_run(programs, "flat", "x = { min = -1, max = 1, count = 6 }",
                       'targets = { "x1^2 + x2^2 + x3^2 + x4^2 + x5^2 + x6^2" = 1 }', 150)
    open_page(browser, programs, name)
    caption = next(each for each in shown(browser, ".chart .note") if "first reached" in each)
    assert "lie in a flat region that was known" in caption and "may find more" not in caption


def test_the_gear_shift_on_screens_and_on_paper(browser, programs):
    programs.run(programs.root / "bench/quality/problems/gearshift.toml", "--set", "run.archive="
                 f"{programs.folder}/gear.h5", "--set", "run.max_evaluations=1600", "--set",
                 f"simulator.library={programs.build}/examples/gearshift/libgearshift.so",
                 "--set", "search.within=inf")
    first, second, *_ = optima = records(programs, "optima", "gear.h5")
    open_page(browser, programs, "gear.h5")
    assert "all 6 targets" in shown(browser, "#verdict strong")[0]
    assert on_screen(browser, "#verdict") == 1
    click(browser, "tr[data-rank='2'] .objective")
    assert on_screen(browser, "#card .line") == 1 + 6 + 30
    click(browser, "tr[data-rank='1'] .compare")
    assert card_values(browser) == values_of(second, 30)
    assert card_values(browser, ".other") == values_of(first, 30)
    assert copied(browser) == csv_line(programs, "gear.h5", 1)
    assert downloaded(browser, programs, "#download", "gear-optimum-2.csv") == copied(browser)
    assert not shown(browser, ".names .parameter")
    click(browser, ".unfold")
    assert len(shown(browser, ".names .parameter")) == 30

    for width in (1280, 390):
        resize(browser, width, 800)
        assert browser.execute_script(MISFITS) == []
        assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    paper = printed(browser, programs)
    for name in list(first["parameters"])[:30]:
        words = " ".join(re.findall(rf"^ *{name} .*", paper, re.M)).split()
        assert all(f"{each['parameters'][name]:.5g}" in words for each in optima)


def test_any_of_many_optima_can_be_chosen_by_keyboard(browser, programs):
    name = formula_run(programs, "many", "x = { min = 0, max = 20 }",
                       'minimize = "cos(2 * pi * x)"', 1500)
    optima = records(programs, "optima", name)
    open_page(browser, programs, name)
    assert len(optima) == 20
    keys = pytest.importorskip("selenium.webdriver").Keys

    def press(*pressed):
        for key in pressed:
            browser.switch_to.active_element.send_keys(key)
        return browser.switch_to.active_element

    assert "1" in [press(keys.TAB).get_attribute("data-rank") for _ in range(6)]
    find(browser, "tr[data-rank='1']")[0].send_keys(keys.END)
    assert press(keys.UP, keys.ENTER).get_attribute("data-rank") == "19"
    press(keys.UP, keys.TAB, keys.SPACE)
    assert card_values(browser) == values_of(optima[18])
    assert card_values(browser, ".other") == values_of(optima[17])
    assert on_screen(browser, "#card") == 1
    assert copied(browser) == csv_line(programs, name, 18)


def test_contexts_that_miss_are_named_and_all_can_be_taken_away(browser, programs):
    programs.write("six.toml", SIX_CONTEXTS)
    programs.run("six.toml")
    optima = records(programs, "optima", "six.h5")
    open_page(browser, programs, "six.h5")
    assert shown(browser, "#verdict > *")[:3] == [
        "The targets are met in 4 of 6 contexts.",
        "load 20: the best misses x^2 / load (0.8 against 1).",
        "load 32: the best misses x^2 / load (0.5 against 1)."]
    assert shown(browser, "#lookup td.missed") == ["0.8", "0.5"]
    assert shown(browser, "nav .missed") == ["load 20", "load 32"]

    click(browser, "#lookup tr[data-context='5'] th")
    index = [each["context"] for each in optima].index("load 32")
    assert shown(browser, ".optima h2") == ["Optima of load 32 load = 32"]
    assert shown(browser, "#card .missed") == ["0.5", "0.5"] and shown(browser, ".uncharted")
    assert copied(browser) == csv_line(programs, "six.h5", index)
    assert downloaded(browser, programs, ".download-all", "six-optima.csv") == csv_of(
        programs, "six.h5")
    parts = printed(browser, programs).split("Optima of ")[1:]
    assert len(parts) == 6
    for optimum in optima:
        part, = (each for each in parts if each.startswith(optimum["context"] + " "))
        assert values_of(optimum)[0] in re.search(r"^ *x .*", part, re.M)[0].split()

    open_page(browser, programs, "six.h5", "--context", "load 2")
    assert "Progress load 2" in shown(browser, "h2") and not shown(browser, ".uncharted")


def test_targets_that_are_limits(browser, programs):
    name = formula_run(programs, "limits", "x = { min = 0, max = 1 }",
                       'targets = { "2 * x" = { min = 1, max = 5 }, "3 * x" = { min = 6 } }', 100)
    open_page(browser, programs, name)
    assert shown(browser, "#verdict p") == ["The best misses 3 * x (3 against ≥ 6)."]
    assert shown(browser, "thead td.output")[:2] == ["1 to 5", "≥ 6"]
    assert shown(browser, "tbody .output") == ["2", "3"]
    assert shown(browser, "tbody .missed") == ["3"]
    resize(browser, 390, 800)
    assert browser.execute_script(
        "return getComputedStyle(document.querySelector('tr[data-rank] th'), '::after').content"
    ) == '" ✗"'


def test_a_target_of_every_case_shows_its_own_worst(browser, programs):
    """The best x is 0.5, where `up` is worst in one case and `down` in the other."""
    programs.write("run.toml", """
run.max_evaluations = 200
parameters.x = { min = 0, max = 1, start = 0.25 }
simulator = { backend = "formula", outputs = { up = "x + a", down = "x + a", own = "a" } }
objective.targets = { up = { max = 1 }, down = { min = 0 } }
cases = [{ name = "low", a = -1, targets = { own = -1 } }, { name = "high", a = 1 }]
""")
    programs.run("run.toml")
    open_page(browser, programs, "run.h5")
    assert shown(browser, ".optima .names .output") == ["up", "down", "own", "own in low"]
    assert shown(browser, "tr[data-label='start'] .output")[:2] == ["1.25", "-0.75"]
    assert shown(browser, "tr[data-rank='1'] .missed") == ["1.5", "-0.5"]
    assert shown(browser, "#verdict p")[0] == (
        "The best misses up in high (1.5 against ≤ 1) and down in low (-0.5 against ≥ 0).")


def test_derived_parameters_follow_the_searched_ones(browser, programs):
    parameters = "twice = { formula = '2 * x' }\nmass = 7\nx = { min = 0, max = 1 }"
    open_page(browser, programs, formula_run(programs, "run", parameters, "maximize = 'x'", 60))
    assert shown(browser, "#card .parameter .label") == ["x", "twice"]
    assert card_values(browser) == ["1", "2"] and len(find(browser, "#card .range")) == 1


def test_a_noisy_run_shows_means(browser, programs):
    noisy_run(programs)
    best = records(programs, "optima", "noisy.h5")[0]
    open_page(browser, programs, "noisy.h5")
    level, floor = (f"{value:.5g}" for value in best["outputs"].values())
    assert shown(browser, "#verdict strong") == ["No optimum meets both targets."]
    assert shown(browser, "#verdict p")[0].startswith("The best misses floor (0.1")
    assert shown(browser, "tr[data-rank='1'] .output") == [level, floor]
    assert shown(browser, "tr[data-rank='1'] .missed") == [floor]
    assert shown(browser, "#card .objective .value")[0].startswith(f"{best['objective']:.5g} ± ")


def test_rims_and_idle_parameters_are_named(browser, programs):
    name = formula_run(programs, "rim", "x = { min = 0, max = 2 }",
                       'minimize = "(x - 1.5)^2 + 0 * sqrt(0.9 - x)"', 600)
    open_page(browser, programs, name)
    assert "on the rim" in shown(browser, "#verdict")[0]
    assert "rim" in shown(browser, "tr[data-rank='1']")[0]
    name = formula_run(programs, "idle", "x = { min = 0, max = 2 }\nspare = { min = 0, max = 1 }",
                       'minimize = "(x - 1.5)^2"', 600)
    open_page(browser, programs, name)
    assert shown(browser, "#verdict p") == [
        "1 parameter had no effect at the optima, and may have any value: spare."]
    assert shown(browser, "#card .leeway")[1] == "no effect"
    assert "not an error bar" in shown(browser, "#card .note")[0]


@pytest.mark.parametrize("constraint", ["reach >= 0.5", "x^2 + y^2 >= 0.5"])
def test_the_map_does_not_shade_infeasible_ground(browser, programs, constraint):
    programs.write("ring.toml", f"""
[run]
max_evaluations = 400
[parameters]
x = {{ min = -1, max = 1 }}
y = {{ min = -1, max = 1 }}
[simulator]
backend = "command"
command = ["awk", "-v", "x={{{{x}}}}", "-v", "y={{{{y}}}}",
           'BEGIN {{ print "reach =", x^2 + y^2 }}']
outputs = ["reach"]
[objective]
minimize = "reach + 0.1 * x"
constraints = ["{constraint}"]
""")
    programs.run("ring.toml")
    open_page(browser, programs, "ring.h5")
    middle = pixel_colours(browser, "Map of the samples", [
        (0.712 + across, 0.48 + down) for across in (-0.04, 0.01, 0.04) for down in (-0.1, 0.1)])
    is_simulated = constraint.startswith("reach")
    assert all(red > 230 and (green < 200) == is_simulated for red, green, _, _ in middle)
    key = shown(browser, ".key li")
    assert key[0] == "an optimum, with its rank" and ("breaks a constraint" in key) == is_simulated


def test_contexts_and_failures_with_hostile_text(browser, programs):
    open_page(browser, programs, troubled_run(programs))
    assert browser.title == "troubled.h5 – mmopt"
    assert len(find(browser, "script")) == 1 and not find(browser, "[onerror]")
    assert LABEL in shown(browser, "#lookup td")
    assert MARKUP in shown(browser, ".causes pre")[1]
    assert MARKUP in shown(browser, ".names small")[-2]
    assert shown(browser, "nav button") == [r"-2+3\u202e" + MARKUP, "other"]
    find(browser, "nav button")[1].click()
    assert shown(browser, ".optima h2") == ["Optima of other load = 2"]
    assert downloaded(browser, programs, ".download-all", "troubled-optima.csv") == csv_of(
        programs, "troubled.h5")
    assert len(find(browser, "script")) == 1 and not find(browser, "[onerror]")


def test_a_run_with_nothing_feasible(browser, programs):
    programs.write("none.toml", """
[run]
max_evaluations = 60
[parameters]
x = { min = 0, max = 1, count = 30 }
[simulator]
backend = "command"
command = ["echo", "heat = {{x2}}"]
outputs = ["heat"]
[objective]
minimize = "x1"
constraints = ["heat >= 2"]
""")
    programs.run("none.toml")
    open_page(browser, programs, "none.h5")
    assert "No feasible point" in shown(browser, ".optima .alarm")[0]
    assert shown(browser, ".optima th[scope=row]") == ["nearest miss"]
    assert shown(browser, "#verdict.bad")[0].startswith("No feasible point was found.")
    assert len(card_values(browser)) == 30 and not find(browser, "#copy")[0].is_enabled()
    assert shown(browser, ".key li") == ["breaks a constraint"]


def test_a_killed_run_shows_what_only_its_journal_has(browser, programs):
    process = start_slow_run(programs)
    process.kill()
    process.wait()
    open_page(browser, programs, "slow.h5")
    assert shown(browser, ".state") == ["killed"]
    assert str(records(programs, "status", "slow.h5")["evaluations"]) in shown(browser, "dd")
    assert shown(browser, ".optima tbody th")[0] == "1"
    assert "The run was killed, so this is not final." in shown(browser, "#verdict p")
    assert copied(browser) == csv_line(programs, "slow.h5", 0)


def test_bad_usage_loses_nothing(programs):
    assert "missing.h5" in report(programs, "missing.h5", expect=2).stderr
    programs.write("run.toml", HIMMELBLAU)
    programs.run("run.toml", "--set", "run.max_evaluations=10")
    before = (programs.folder / "run.h5").read_bytes()
    assert "not a page" in report(programs, "run.h5", "-o", "run.h5", expect=2).stderr
    assert (programs.folder / "run.h5").read_bytes() == before
