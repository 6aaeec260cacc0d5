"""The gear-shift example, run as its page says."""
import csv
import io
import json
import tomllib

import numpy as np
import pytest


def tune(programs, name, budget):
    """Returns the config, and the optima that it gives."""
    config = programs.root / "examples/gearshift" / name
    library = programs.build / "examples/gearshift/libgearshift.so"
    programs.run(config, "--set", f"run.archive={programs.folder / 'run.h5'}",
                 "--set", f"simulator.library={library}", "--set", f"run.max_evaluations={budget}")
    return (tomllib.loads(config.read_text()),
            json.loads(programs.tool("optima", "run.h5", "--json").stdout))


def baselines(programs):
    rows = csv.DictReader(io.StringIO(programs.tool("export", "run.h5").stdout))
    return [row for row in rows if row["stage"] == "start"]


def weighted_error(targets, outputs):
    return sum(target["weight"] * (outputs[name] - target["value"]) ** 2
               for name, target in targets.items())


def test_three_distinct_calibrations_beat_the_baseline(programs):
    _, optima = tune(programs, "gearshift.toml", 1500)
    baseline, = baselines(programs)
    better = np.array([list(entry["parameters"].values()) for entry in optima
                       if entry["objective"] < float(baseline["objective"]) / 2])
    assert len(better) >= 3
    for index, calibration in enumerate(better):
        assert all(np.abs(calibration - other).max() > 0.5 for other in better[:index])


def test_each_context_gets_calibrations_for_its_own_targets(programs):
    config, optima = tune(programs, "contexts.toml", 1200)
    baseline = {row["context"]: float(row["objective"]) for row in baselines(programs)}
    for context in config["contexts"]:
        targets = {**config["objective"]["targets"], **context.get("targets", {})}
        own = [entry for entry in optima if entry["context"] == context["name"]]
        assert own[0]["objective"] < baseline[context["name"]] / 2
        for entry in own:
            assert entry["parameters"]["gear"] == context["gear"]
            assert entry["objective"] == pytest.approx(weighted_error(targets, entry["outputs"]))


def test_both_configs_tune_the_same_parameters(programs):
    single, table = (tomllib.loads((programs.root / "examples/gearshift" / name).read_text())
                     for name in ("gearshift.toml", "contexts.toml"))
    point = {key: table["contexts"][1][key] for key in ("gear", "engine_torque", "engine_speed")}
    assert list(single["parameters"]) == [*table["parameters"], *point]
    assert all(single["parameters"][name] == own for name, own in table["parameters"].items())
    assert (single["simulator"], single["objective"]) == (table["simulator"], table["objective"])
