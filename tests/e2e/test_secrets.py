"""The values under [simulator] environment reach the simulator and nothing else."""
import zlib

import h5py
import pytest

from running import attribute, read

SECRET = "s3cret"
# Half of the runs fail, and echo the tokens that they got.
SIMULATOR = """#!/bin/sh
echo "$TOKEN $OTHER" >>"$MMOPT_CONFIG_FOLDER/received"
case $1 in 0.[5-9]*) echo "token $TOKEN and $OTHER refused" >&2; exit 1; esac
echo "y = $1"
"""
CONFIG = f"""
run.max_evaluations = 12
search.method = "sample"
parameters.x = {{ min = 0, max = 1 }}
objective.minimize = "y"
[simulator]
backend = "command"
command = ["./sim", "{{{{x}}}}"]
outputs = ["y"]
environment = {{ TOKEN = "{SECRET}-1" }}
"""
OTHER = f"simulator.environment.OTHER={SECRET}-2"


@pytest.fixture
def log(programs):
    programs.write("sim", SIMULATOR).chmod(0o755)
    programs.write("run.toml", CONFIG)
    return programs.run("run.toml", "--set", OTHER).stderr


def assert_nothing_shows(programs):
    said = [programs.tool(*command).stdout for command in [
        ("status", "run.h5"), ("status", "run.h5", "--json"), ("export", "run.h5"),
        ("optima", "run.h5", "--explain"), ("merge", "run.h5", "-o", "merged.h5")]]
    programs.call([programs.build / "src/tool/mmopt-report", "run.h5", "-o", "page.html"])
    page = (programs.folder / "page.html").read_text()
    assert "token *** and *** refused" in said[0]
    assert "TOKEN" in page and "simulator.environment.OTHER=***" in page
    assert not any(SECRET in text for text in [*said, page])
    assert SECRET.encode() not in (programs.folder / "merged.h5").read_bytes()


def assert_resumes_with_a_new_token(programs):
    log = programs.run("run.toml", "--set", OTHER, "--set", "run.max_evaluations=16",
                       "--set", f"simulator.environment.TOKEN={SECRET}-3").stderr
    assert (programs.folder / "received").read_text().endswith(f"{SECRET}-3 {SECRET}-2\n")
    assert len(read(programs, "samples/status")) == 16
    assert SECRET not in log and "starts again" not in log
    assert SECRET.encode() not in (programs.folder / "run.h5").read_bytes()


def test_only_names_are_stored_and_shown(programs, log):
    assert SECRET not in log
    assert SECRET.encode() not in (programs.folder / "run.h5").read_bytes()
    assert attribute(programs, "config") == CONFIG.replace(f"{SECRET}-1", "***")
    assert_nothing_shows(programs)
    assert_resumes_with_a_new_token(programs)


def test_an_archive_that_holds_the_values_does_not_show_them(programs, log):
    with h5py.File(programs.folder / "run.h5", "r+") as file:
        description = file.attrs["description"].replace("***", f"{SECRET}-1")
        file.attrs.update(config=CONFIG, overrides=[OTHER], description=description)
        sealed = [description.encode(), *file["problem/file_checksums"], b""]
        file["checkpoint"].attrs.modify("problem", zlib.crc32(b"\0".join(sealed)))
        messages = file["samples/messages"]
        messages[0] = messages[0].decode().replace("*** and ***", f"{SECRET}-1 and {SECRET}-2")
    assert_nothing_shows(programs)
    assert_resumes_with_a_new_token(programs)


def test_a_variable_that_is_gone_is_named_without_its_value(programs, log):
    said = programs.run("run.toml", expect=2).stderr
    assert "simulator.environment.OTHER" in said and SECRET not in said


@pytest.mark.parametrize("script, status", [
    ("echo $TOKEN; echo $TOKEN >&2; echo y = 1", 0),
    ("echo $TOKEN >&2; exit 1", 1),
    ("echo y = $TOKEN", 1),
    (f"echo y = 1 {'x' * 56}$TOKEN", 1),  # the message cuts this short
])
def test_one_point_is_shown_and_kept_without_the_values(programs, script, status):
    programs.write("sim", f"#!/bin/sh\n{script}\n").chmod(0o755)
    programs.write("run.toml", CONFIG)
    runs = [programs.tool(command, "run.toml", "--keep", command, expect=status)
            for command in ["check", "eval"]]
    assert "***" in runs[0].stdout
    assert not any(SECRET in run.stdout + run.stderr for run in runs)
    kept = "".join(path.read_text() for path in (programs.folder / "eval").glob("*.txt"))
    assert "***" in kept and SECRET not in kept


def test_failed_runs_are_kept_without_the_values(programs, log):
    for name in ["run.txt", "stderr.txt"]:
        assert "token *** and *** refused" in (programs.folder / "run.failed/1" / name).read_text()
