"""mmopt-report, with its page open in headless Chromium."""
import os
import shutil

import pytest

from analysis_runs import HIMMELBLAU, LABEL, MARKUP, records, start_slow_run, troubled_run


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not chromium or not driver:
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update",
                 "window-size=1280,900", *["no-sandbox"] * (os.geteuid() == 0)):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    service = webdriver.chrome.service.Service(driver)
    with webdriver.Chrome(service=service, options=options) as chrome:
        yield chrome


def report(programs, *arguments, **options):
    return programs.call([programs.mmopt.with_name("mmopt-report"), *arguments], **options)


def open_page(browser, programs, archive):
    assert report(programs, archive, "-o", "page.html").stderr == "Wrote page.html.\n"
    browser.get((programs.folder / "page.html").as_uri())
    assert browser.get_log("browser") == []
    assert browser.execute_script(
        "return [...document.images].every(i => i.naturalWidth && i.src.startsWith('data:'))")


def find(browser, selector):
    return browser.find_elements("css selector", selector)


def shown(browser, selector):
    return [each.text for each in find(browser, selector) if each.is_displayed()]


def test_the_optima_come_first_and_can_be_sorted_and_picked(browser, programs):
    programs.write("run.toml", HIMMELBLAU)
    programs.run("run.toml")
    optima = records(programs, "optima", "run.h5")
    open_page(browser, programs, "run.h5")
    assert [title.split()[0] for title in shown(browser, "h2")] == [
        "Optima", "How", "Optimum", "Progress", "Map", "Clusters", "Sensitivity", "Failures",
        "Workers"]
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
    assert shown(browser, ".card .value")[0] == f"{optima[2]['parameters']['x']:.5g} mm"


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


def test_a_killed_run_shows_what_only_its_journal_has(browser, programs):
    process = start_slow_run(programs)
    process.kill()
    process.wait()
    open_page(browser, programs, "slow.h5")
    assert shown(browser, ".state") == ["killed"]
    assert str(records(programs, "status", "slow.h5")["evaluations"]) in shown(browser, "dd")
    assert shown(browser, ".optima tbody th")[0] == "1"


def test_bad_usage_loses_nothing(programs):
    assert "missing.h5" in report(programs, "missing.h5", expect=2).stderr
    programs.write("run.toml", HIMMELBLAU)
    programs.run("run.toml", "--set", "run.max_evaluations=10")
    before = (programs.folder / "run.h5").read_bytes()
    assert "not a page" in report(programs, "run.h5", "-o", "run.h5", expect=2).stderr
    assert (programs.folder / "run.h5").read_bytes() == before
