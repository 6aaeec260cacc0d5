"""The report page over contexts, in headless Chromium."""
import json
import re

import numpy as np
import pytest

from analysis_runs import LABEL, MARKUP, UNIT, records
from browsing import find, open_page, resize, shown
from policy_runs import CROSSING, STEEP, run_config


def choose(browser, menu, text):
    select = pytest.importorskip("selenium.webdriver.support.select").Select
    select(find(browser, menu)[0]).select_by_visible_text(text)


def drawn(browser, name):
    """The panel's series, as points in the units that its ticks give."""
    (paths, across, up) = browser.execute_script("""
        const svg = [...document.querySelectorAll(".panels svg")].find(
            (each) => each.ariaLabel === arguments[0]);
        const read = (selector, get) => [...svg.querySelectorAll(selector)].map(get);
        return [read(".series", (each) => each.getAttribute("d")),
                read("text:not(.left)", (each) => [+each.getAttribute("x"), +each.textContent]),
                read("text.left", (each) => [each.getAttribute("y") - 3, +each.textContent])];
        """, name)
    scales = [np.polyfit(*np.transpose(ticks), 1) for ticks in (across, up)]
    return sorted([[np.polyval(scale, float(pixel)) for scale, pixel in zip(scales, point)]
                   for point in re.findall(r"[ML](\S+) ([^ML]+)", path)] for path in paths)


def assert_drawn(browser, name, expected):
    found = sorted(drawn(browser, name), key=lambda series: series[-1][1])
    assert np.array(found) == pytest.approx(np.array(expected), abs=0.02)


def test_each_parameter_is_drawn_branch_by_branch(browser, programs):
    open_page(browser, programs, run_config(programs, CROSSING))
    loads, speeds = (0, 2, 4, 7, 10), (10, 20, 30)
    assert [each.text for each in find(browser, ".place text")] == ["1"] * 9 + ["2"] * 6
    assert [row.split()[:4] for row in shown(browser, ".summary tr")[1:]] == [
        ["1", "15", "9", "8"], ["2", "15", "6", "8"]]
    assert len(find(browser, ".plan .check")) == 8 and not find(browser, ".coarse")
    assert shown(browser, "figcaption") == ["objective", "x mm", "y"]
    assert_drawn(browser, "x", [[(load, -1 - load / 10) for load in loads]] * 3)
    assert_drawn(browser, "y", [[(load, load * speed / 100) for load in loads] for speed in speeds])
    choose(browser, "#branch-shown", "branch 2")
    assert_drawn(browser, "x", [[(load, 1 + load / 10) for load in loads]] * 3)
    choose(browser, "#branch-along", "speed")
    assert_drawn(browser, "y",
                 [[(speed, load * speed / 100) for speed in speeds] for load in loads])
    choose(browser, "#branch-shown", "all branches")
    assert len(drawn(browser, "x")) == 10
    assert shown(browser, "#branches .key li") == ["branch 1", "branch 2"]
    resize(browser, 390, 800)
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    assert browser.get_log("browser") == []


def test_misses_and_coarse_cells_are_shown_for_each_map(browser, programs):
    text = STEEP.replace("[contexts]", f"[contexts]\nmode = [{json.dumps(LABEL)}, 'plain']")
    text = text.replace("gear = [1, 2]", "").replace("- gear", "- 1").replace(
        "max = 4", f"max = 4, unit = {json.dumps(UNIT)}").replace(
        "[simulator]", f"{json.dumps(MARKUP)} = {{ formula = 'x' }}\n[simulator]")
    open_page(browser, programs, run_config(programs, text))
    assert "too coarse at 2 of the 8 checks" in shown(browser, "#verdict")[0]
    assert shown(browser, ".summary h3") == [f"mode = {LABEL}"]
    choose(browser, "#branch-map", "mode = plain")
    assert shown(browser, ".summary h3") == ["mode = plain"]
    assert shown(browser, ".summary li")[0].startswith("Branch 1 at load = 3: objective 0.99")
    assert len(find(browser, ".plan .check")) == 4 and len(find(browser, ".plan .coarse")) == 1
    assert_drawn(browser, "miss of y - load / 4", [[(0, 0), (1, 0), (2, 0), (4, 0), (5, -0.25)]])
    assert shown(browser, "figcaption")[-1] == MARKUP
    assert len(find(browser, "script")) == 1 and not find(browser, "[onerror]")


def test_long_names_are_shown_whole(browser, programs):
    open_page(browser, programs, run_config(programs, """
run.max_evaluations = 400
parameters.inertia_phase_pressure = { min = 0, max = 4, count = 10, unit = "bar" }
simulator.backend = "formula"
objective.targets = { "(inertia_phase_pressure1 - 2)^2 - load" = 0 }
contexts.load = [1.5, 2.5, 3.5]
"""))
    captions = len(shown(browser, "figcaption"))
    for width in (1280, 390):
        resize(browser, width, 800)
        browser.execute_script("document.querySelectorAll('section').forEach("
                               "e => { e.hidden = false; e.classList.remove('away') })")
        fitting = browser.execute_script("""
            return [...document.querySelectorAll("figcaption, .crowded .name")]
                .map(e => e.ownerSVGElement ? e.getBoundingClientRect().left
                                              >= e.ownerSVGElement.getBoundingClientRect().left
                                            : e.scrollWidth <= e.clientWidth)""")
        assert len(fitting) > captions > 10 and all(fitting)


def test_the_table_is_the_policys_and_gaps_are_named(browser, programs):
    """The wells at x = -1 and 1 tie, and nothing can be simulated at the last load."""
    open_page(browser, programs, run_config(programs, """
        [parameters]
        x = { min = -3, max = 3, step = 0.25 }
        [simulator]
        backend = "formula"
        [objective]
        minimize = "(x^2 - 1)^2 + 1 + 1e-6 * x * cos(pi * load) + 0 * sqrt(5.5 - load)"
        [search]
        tolerance = 1e-3
        [contexts]
        load = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0]
        """))
    ranks = [each["rank"] for each in records(programs, "optima", "run.h5") if each["branch"] == 1]
    assert set(ranks) == {1, 2}
    rows = find(browser, "#lookup tr[data-rank]")
    assert [int(row.get_attribute("data-rank")) for row in rows] == ranks
    side = records(programs, "policy", "run.h5")[0]["parameters"]["x"]
    assert [float(row.text.replace("−", "-").split()[-1]) for row in rows] == pytest.approx(
        [side] * 6)
    assert "No branch serves 1 cell" in shown(browser, "#verdict")[0]
    assert shown(browser, ".gaps li") == ["load = 5.5"]
