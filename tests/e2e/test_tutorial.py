"""Follows docs/tutorial.md: saves each file that it shows, and runs each command."""
import csv
import re

import pytest


def test_the_tutorial_ends_in_the_calibration_that_it_names(programs):
    page = (programs.root / "docs/tutorial.md").read_text()
    path = f"{programs.mmopt.parent}:{programs.mmopt_mpi.parent}:{programs.env['PATH']}"
    for language, text in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "sh":
            printed = programs.call(["env", f"PATH={path}", "sh", "-ec", text]).stdout
        elif language != "text":
            programs.write(re.search(r"crane\.\w+", text).group(), text)
    with open(programs.folder / "optima.csv") as file:
        best = next(csv.DictReader(file))
    assert [float(best[name]) for name in ("speed", "speed_up", "slow_down")] == pytest.approx(
        [2.5, 2.83, 2.83], abs=0.02)
    assert "objective = 6.83" in printed
    assert "Optima" in (programs.folder / "report.html").read_text()
