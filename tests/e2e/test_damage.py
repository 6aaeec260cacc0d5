"""Damaged, foreign and newer files, full disks, and inputs that changed."""
import shutil
import struct
import subprocess
import zlib

import h5py
import numpy as np
import pytest

from running import RECHECK, calls, exported, killed_at, points, read, write_config


def overwrite(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def offset_of(programs, dataset):
    with h5py.File(programs.folder / "run.h5", "r") as file:
        return file[dataset].id.get_offset()


@pytest.fixture
def killed(programs):
    """The points of a killed run, all of which are only in its journal."""
    write_config(programs, 100, "sleep=0.002")
    killed_at(programs, 40)
    return exported(programs)


@pytest.mark.parametrize("tail", [b"", bytes(5000), b"\xf5mmj junk" * 9], ids=len)
def test_a_torn_journal_heals(programs, killed, tail):
    journal = programs.folder / "run.h5.journal"
    journal.write_bytes(journal.read_bytes()[:-7] + tail)
    said = programs.run("run.toml").stderr
    assert "damaged" not in said and "another path" not in said
    assert points(programs)[: len(killed)] == killed and len(calls(programs)) <= 102 + RECHECK


@pytest.mark.parametrize("offset, lost", [(20, 0), (1500, 2)])
def test_a_damaged_journal_is_named_kept_and_read_past(programs, killed, offset, lost):
    journal = programs.folder / "run.h5.journal"
    overwrite(journal, offset, b"\xff" * 16)
    damaged = journal.read_bytes()
    assert "damaged" in programs.tool("status", "run.h5", expect=1).stderr
    assert "run.h5.journal is damaged" in programs.run("run.toml").stderr
    assert (programs.folder / "run.h5.journal.damaged").read_bytes() == damaged
    assert len(set(points(programs)[: len(killed)]) & set(killed)) >= len(set(killed)) - lost
    assert len(points(programs)) == 100 and len(calls(programs)) <= 101 + lost + RECHECK
    assert np.array_equal(
        read(programs, "samples/objective"), read(programs, "samples/outputs")[:, 0]
    )


def test_an_unreadable_archive_is_rebuilt_from_its_journal(programs, killed):
    archive = programs.folder / "run.h5"
    half = archive.read_bytes()[:5000]
    archive.write_bytes(half)
    assert "run.h5 is damaged" in programs.run("run.toml").stderr
    assert (programs.folder / "run.h5.damaged").read_bytes() == half
    assert points(programs)[: len(killed)] == killed and len(calls(programs)) <= 101 + RECHECK


def test_a_damaged_row_is_found_and_the_rest_recovered(programs):
    write_config(programs, 60)
    programs.run("run.toml")
    before = points(programs)
    overwrite(
        programs.folder / "run.h5",
        offset_of(programs, "samples/outputs") + 16 * 10,
        struct.pack("d", -1),
    )
    assert "row 10" in programs.tool("export", "run.h5", expect=1).stderr
    assert "damaged in 1 row of /samples" in programs.run("run.toml").stderr
    assert points(programs)[:59] == before[:10] + before[11:]
    assert read(programs, "samples/objective").min() >= 0
    assert (programs.folder / "run.h5.damaged").exists()


def test_an_archive_that_is_cut_short_gives_up_its_first_rows(programs):
    write_config(programs, 3000, rest="[search]\nmethod = 'sample'")
    programs.run("run.toml")
    before, archive = points(programs), programs.folder / "run.h5"
    end = offset_of(programs, "samples/parameters") + 16 * 2000
    archive.write_bytes(archive.read_bytes()[:end])
    assert "recovered 2000 sound results" in programs.run("run.toml").stderr
    assert points(programs)[:2000] == before[:2000] and len(calls(programs)) == 4000 + RECHECK


def test_a_damaged_search_state_costs_no_result(programs):
    write_config(programs, 60)
    programs.run("run.toml")
    overwrite(
        programs.folder / "run.h5", offset_of(programs, "checkpoint/state") + 100, b"\x5a" * 9
    )
    assert (
        "damaged in /checkpoint"
        in programs.run("run.toml", "--set", "run.max_evaluations=90").stderr
    )
    assert points(programs) == calls(programs)[:60] + calls(programs)[61:]
    assert len(calls(programs)) == 90 + RECHECK


def test_other_files_are_never_overwritten(programs):
    write_config(programs, 10)
    archive = programs.write("run.h5", "my thesis")
    assert "not an HDF5 file" in programs.run("run.toml", expect=1).stderr
    assert archive.read_text() == "my thesis"
    with h5py.File(archive, "w") as file:
        file["data"] = [1, 2]
    assert "not an mmopt archive" in programs.run("run.toml", expect=2).stderr
    assert list(read(programs, "data")) == [1, 2]


def test_removing_the_archive_starts_anew_and_keeps_the_journal(programs, killed):
    (programs.folder / "run.h5").unlink()
    assert "starts anew" in programs.run("run.toml").stderr
    assert len(calls(programs)) >= 100 + len(killed)
    assert (programs.folder / "run.h5.journal.old").exists()


def test_newer_formats_are_refused(programs, killed):
    journal = programs.folder / "run.h5.journal"
    original = journal.read_bytes()
    (size,) = struct.unpack_from("I", original, 4)
    header = struct.pack("I", 2) + original[16:][: size - 4]
    overwrite(journal, 8, struct.pack("I", zlib.crc32(header)) + header)
    assert "newer" in programs.run("run.toml", expect=2).stderr
    assert "newer" in programs.tool("status", "run.h5", expect=2).stderr
    journal.write_bytes(original)
    with h5py.File(programs.folder / "run.h5", "r+") as file:
        file.attrs["format_version"] = 3
    assert "format version 3" in programs.run("run.toml", expect=2).stderr
    assert "format version 3" in programs.tool("optima", "run.h5", expect=2).stderr
    assert journal.read_bytes() == original


def test_a_killed_run_of_format_1_is_read_and_resumed(programs):
    shutil.copytree(programs.root / "tests/fixtures/format-1", programs.folder, dirs_exist_ok=True)
    stored, saved = points(programs), exported(programs)
    assert (len(stored), len(saved)) == (527, 1193)
    assert programs.tool("optima", "run.h5", "--json").stdout.count('"objective"') > 0
    assert "damaged" not in programs.run("run.toml").stderr
    assert points(programs)[: len(saved)] == saved and len(points(programs)) == 1500
    assert len(read(programs, "optima/sample")) == 4


def test_another_method_starts_from_every_result(programs, killed):
    said = programs.run("run.toml", "--set", "search.method=de").stderr
    assert "starts again from the stored results" in said
    assert points(programs)[: len(killed)] == killed and len(calls(programs)) <= 101 + RECHECK


@pytest.mark.parametrize("blocks, full_file", [(40, "run.h5:"), (400, "run.h5")])
def test_a_full_quota_stops_the_run_and_it_resumes(programs, blocks, full_file):
    write_config(
        programs, 10, run="reproducible = true\nin_flight = 3", rest="[search]\nmethod = 'sample'"
    )
    programs.run("run.toml")
    more = ["run.toml", "--set", "run.max_evaluations=5000"]
    limited = ["sh", "-c", f'ulimit -f {blocks}; exec "$@"', "sh", *programs.run_command(*more)]
    said = programs.call(limited, expect=1).stderr
    assert full_file in said and "File too large" in said and "same command goes on" in said
    assert not (programs.folder / "run.h5.tmp").exists()
    saved = exported(programs)
    programs.run(*more)
    assert points(programs)[: len(saved)] == saved and len(set(points(programs))) == 5000
    assert len(calls(programs)) <= 5000 + 6 + 2 * RECHECK


def test_a_full_disk_stops_the_run_and_it_resumes(programs):
    if subprocess.run(
        ["unshare", "--mount", "--map-root-user", "true"], capture_output=True
    ).returncode:
        pytest.skip("needs a mount namespace")
    write_config(programs, 5000, run="archive = 'disk/run.h5'", rest="[search]\nmethod = 'sample'")
    script = """mkdir disk && mount -t tmpfs -o size=300k tmpfs disk || exit 9
        "$@"; [ $? = 1 ] && mount -o remount,size=9m disk && "$@" && cp disk/run.h5 ."""
    said = programs.call(
        [
            "unshare",
            "--mount",
            "--map-root-user",
            "sh",
            "-c",
            script,
            "sh",
            *programs.run_command("run.toml"),
        ]
    ).stderr
    assert "No space left on device" in said and "resuming" in said
    assert len(set(points(programs))) == 5000


@pytest.mark.parametrize(
    "change, named",
    [
        ("parameters.x.max=2", "parameters.x.max was 6 and is now 2"),
        ("objective.minimize=sum", "objective.minimize"),
        ("simulator.options=sleep=0", "simulator.options"),
    ],
)
def test_a_changed_config_is_named_and_may_be_accepted(programs, change, named):
    write_config(programs, 40)
    programs.run("run.toml")
    before = (programs.folder / "run.h5").read_bytes()
    changed = ["run.toml", "--set", change, "--set", "run.max_evaluations=70"]
    said = programs.run(*changed, expect=2).stderr
    assert all(
        words in said for words in [named, "run.archive", "run.start_from", "--accept-changes"]
    )
    assert (programs.folder / "run.h5").read_bytes() == before
    programs.run(*changed, "--accept-changes")
    assert len(points(programs)) == 70
    column = 1 if "sum" in change else 0
    assert np.array_equal(
        read(programs, "samples/objective"), read(programs, "samples/outputs")[:, column]
    )
    assert "max" not in change or read(programs, "optima/parameters")[:, 0].max() <= 2
    programs.run(*changed)


def test_other_columns_cannot_be_accepted(programs):
    write_config(programs, 10)
    programs.run("run.toml")
    said = programs.run(
        "run.toml", "--set", "parameters.z={min=0,max=1}", "--accept-changes", expect=2
    ).stderr
    assert "cannot help" in said


@pytest.mark.parametrize("name", ["sim", "deck.in"])
def test_a_changed_program_or_template_is_noticed_but_a_moved_project_is_not(programs, name):
    project = programs.folder / "project"
    project.mkdir()
    programs.write("project/sim", "#!/bin/sh\ncat deck.in\n").chmod(0o755)
    programs.write("project/deck.in", "cost = {{x}}\n")
    programs.write(
        "project/run.toml",
        """
run.max_evaluations = 3
parameters.x = { min = 0, max = 1 }
objective.minimize = "cost"
[simulator]
backend = "command"
command = ["./sim"]
templates = ["deck.in"]
outputs = ["cost"]
""",
    )
    programs.run("project/run.toml")
    project = project.rename(programs.folder / "moved")
    programs.run(
        "moved/run.toml", "--set", "run.max_evaluations=5", "--set", "simulator.timeout=9s"
    )
    with (project / name).open("a") as file:
        file.write("\n")
    assert f"{name} has changed" in programs.run("moved/run.toml", expect=2).stderr
