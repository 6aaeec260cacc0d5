"""Follows docs/tutorial.md: saves each file that it shows, and runs each command.

The output that it shows must be among what is printed."""
import csv
import re

import pytest


def wording(text):
    """Its lines without their figures, which shift with the search."""
    lines = (" ".join(re.sub(r"-?\d[\d.]*(e-?\d+)?", "#", line).split())
             for line in text.splitlines())
    return {line for line in lines if line}


def test_the_readme_shows_the_outlook_of_the_starter_config(programs):
    shown = re.search(r"```text\n(.*?)```", (programs.root / "README.md").read_text(), re.DOTALL)[1]
    programs.tool("init")
    assert wording(shown) <= wording(programs.run("config.toml").stdout)


def test_the_tutorial_ends_in_the_calibration_that_it_names(programs):
    page = (programs.root / "docs/tutorial.md").read_text()
    path = f"{programs.mmopt.parent}:{programs.mmopt_mpi.parent}:{programs.env['PATH']}"
    for language, text in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "sh":
            printed = programs.call(["env", f"PATH={path}", "sh", "-ec", text]).stdout
        elif language == "text":
            assert wording(text) <= wording(printed)
        else:
            programs.write(re.search(r"crane\.\w+", text).group(), text)
    with open(programs.folder / "optima.csv") as file:
        best = next(csv.DictReader(file))
    assert [float(best[name]) for name in ("speed", "speed_up", "slow_down")] == pytest.approx(
        [2.5, 2.83, 2.83], abs=0.02)
    assert "objective = 6.83" in printed
    assert "Optima" in (programs.folder / "report.html").read_text()
