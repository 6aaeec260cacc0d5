"""SIGKILL at any moment loses nothing. scripts/kill-campaign.sh runs these tests at full length."""
import collections
import os
import random
import shutil
import time

import pytest

from running import Job, calls, exported, points, preloaded, write_config

KILLS = int(os.environ.get("MMOPT_KILLS", 8))
EVERY_CALL = "MMOPT_KILLS" in os.environ
REPRODUCIBLE = "reproducible = true\nin_flight = 4\ncheckpoint_interval = '0.05s'"


def undisturbed(programs):
    programs.run("run.toml", "--set", "run.archive=calm.h5", "--set", "simulator.options=fail=5")
    return points(programs, "calm.h5")


def saved_points(programs, reference):
    """Also checks that both readers open what a kill left, and that it is the run's true start."""
    if not (programs.folder / "run.h5").exists():
        return []
    stored, saved = points(programs), exported(programs)
    assert stored == saved[: len(stored)] and saved == reference[: len(saved)]
    return saved


def assert_resumes_exactly(log):
    assert not any(
        words in log for words in ["starts again", "another path", "damaged", "anew"]
    ), log


@pytest.mark.parametrize("seed", range((KILLS + 19) // 20))
def test_kills_at_random_moments(programs, seed):
    chance, kills = random.Random(seed), min(KILLS - 20 * seed, 20)
    write_config(programs, 60 * kills, "sleep=0.003 fail=5", run=REPRODUCIBLE)
    reference, saved = undisturbed(programs), []
    twice = {point for point, count in collections.Counter(reference).items() if count > 1}
    for _ in range(kills):
        ranks, earlier = chance.choice([None, None, 2, 4]), calls(programs)
        with Job(programs, ranks=ranks, hold=len(earlier) + 55) as job:
            if chance.random() < 0.75:
                job.reach(len(earlier) + chance.randrange(1, 40))
            time.sleep(chance.uniform(0, 0.03))
            assert job.process.poll() is None, job.log.read_text()
            job.kill()
        assert_resumes_exactly(job.log.read_text())
        skip = len(earlier)
        simulated = set(calls(programs)[skip:]) - twice
        rechecked = simulated & set(saved)
        assert len(rechecked) <= 1
        # A result may be on its way to the journal, or held while another worker confirms it.
        repeated = simulated & set(earlier) - rechecked
        assert len([x for x, _ in repeated if x <= 5]) <= 3
        before, saved = saved, saved_points(programs, reference)
        assert len(saved) >= max(len(before), len(set(calls(programs))) - 4)
    assert_resumes_exactly(programs.run("run.toml").stderr)
    assert points(programs) == reference


def test_a_kill_at_each_write_sync_and_rename(programs):
    """The launch under test resumes a killed run, so it replaces files that hold results."""
    write_config(programs, 24, "sleep=0.005 fail=5", run=REPRODUCIBLE)
    reference = undisturbed(programs)
    successes = len([x for x, _ in reference if x <= 5])
    tripwire = preloaded(programs, "tripwire")
    with Job(programs, hold=8) as job:
        job.reach(6)
        job.kill()
    start, already = programs.folder / "start", saved_points(programs, reference)
    start.mkdir()
    for name in ["run.h5", "run.h5.journal", "calls"]:
        shutil.copy(programs.folder / name, start)
    with Job(programs, env={**tripwire, "TRIPWIRE_LOG": "trips"}) as job:
        job.finish()
    trips = (programs.folder / "trips").read_text().splitlines()
    kinds = collections.Counter(trip.split()[0] for trip in trips)
    assert kinds["write"] > 24 and kinds["sync"] >= 4 and kinds["rename"] >= 2
    numbers = range(1, len(trips) + 1)
    if not EVERY_CALL:
        others = [number for number in numbers if not trips[number - 1].startswith("write")]
        numbers = others[:9] + others[-5:] + random.Random(1).sample(numbers, 4)
    killed = 0
    for number in numbers:
        shutil.copytree(start, programs.folder, dirs_exist_ok=True)
        with Job(programs, env={**tripwire, "TRIPWIRE": str(number)}) as job:
            killed += job.process.wait() == -9
        assert len(saved_points(programs, reference)) >= len(already)
        assert_resumes_exactly(programs.run("run.toml").stderr)
        assert points(programs) == reference
        # Each of the two kills may cut a simulation short, and each resume rechecks a point.
        assert len([x for x, _ in calls(programs) if x <= 5]) <= successes + 2 + 2
    print(f"{killed} kills over {dict(kinds)}")
    assert killed >= len(numbers) // 2


def test_a_kill_of_a_run_that_is_not_reproducible_keeps_its_search(programs):
    write_config(programs, 300, "sleep=0.003")
    for count in [80, 160]:
        with Job(programs, ranks=4, hold=count + 70) as job:
            job.reach(count)
            job.kill()
        assert_resumes_exactly(job.log.read_text())
    saved = exported(programs)
    assert_resumes_exactly(programs.run("run.toml", ranks=2).stderr)
    assert points(programs)[: len(saved)] == saved
    assert set(points(programs)) == set(calls(programs))
    assert len(points(programs)) == 300 and len(calls(programs)) <= 300 + 2 * (3 + 1)
