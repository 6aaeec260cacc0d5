"""The `command` back end, with shell scripts for simulators."""
import csv
import os
import shlex
import signal
import subprocess
import sys

import numpy as np
import pytest
from simulating import check, is_running, refusal, samples, wait_for, write_config

OK, FAILED, CRASHED, TIMEOUT = range(4)


def script(programs, body, keys="outputs = ['f']", arguments=", '{{x}}'"):
    programs.write("sim.sh", f"#!/bin/sh\n{body}\n").chmod(0o755)
    return f"backend = 'command'\ncommand = ['./sim.sh'{arguments}]\n{keys}"


def persistent(programs, body, keys="outputs = ['f']"):
    return script(programs, body, f"persistent = true\nrequest = '{{{{x}}}}'\n{keys}", "")


def test_check_shows_the_input_the_command_and_each_source(programs):
    (programs.folder / "deck.in.template").write_bytes(
        b"\xef\xbb\xbfGAIN {{x:8.3f}} \xb0C\r\nMODE {{mode}}\r\n")
    simulator = script(programs, r"""
printf 'GAIN    0.250 \260C\nMODE a; b\n' | cmp - deck.in || exit 1
echo "f = $1"
echo '{"stage": [{"loss": 3}]}' > out.json
echo 'Efficiency was 0.5771964-104 today' > log
printf 't;v\n0;0\n0,5;4\n' > out.csv""", r"""
templates = ['deck.in.template']
outputs.f = {}
outputs.loss = { file = 'out.json', json = 'stage[0].loss' }
outputs.eta = { file = 'log', pattern = 'was (\S+)' }
outputs.rate = { file = './out.csv', signal = 'v', measure = 'peak_rate' }""",
                       ", '{{x}}', '{{mode}}'")
    parameters = ("x = { min = 0, max = 1, start = 0.25 }\nspare = { min = 0, max = 1 }\n"
                  "mode = { choices = ['c', 'a; b'], start = 'a; b' }")
    assert check(programs, simulator, parameters) == {
        "f": 0.25, "loss": 3, "eta": 0.5771964e-104, "rate": 8}
    shown = programs.tool("check", "sim.toml").stdout
    for part in ["2 | MODE a; b", "sim.sh 0.25 'a; b'", "standard output, line 1: f = 0.25",
                 "out.json, JSON key stage[0].loss", "peak_rate of column 2 (v)",
                 "{{spare}} appears nowhere"]:
        assert part in shown


def test_files_beside_the_config_reach_the_run_and_stay_untouched(programs):
    (programs.folder / "data").mkdir()
    for name, text in {"data/a": "1", "big": "2", "named.txt": "3", "in.tpl": "{{x}}\n",
                       "out": "f = 99", "sibling.sh": "e=5"}.items():
        programs.write(name, text)
    programs.write("model.sh", """. "$(dirname "$0")/sibling.sh"; read -r x; test -L big || exit 1
echo "f = $(cat data/a big "$1")$e$EXTRA$x" > "$2"; echo spoilt | tee data/a > "$1"\n""")
    assert check(programs, """backend = 'command'
command = ['sh', 'model.sh', 'named.txt', 'out']
files = ['data']
links = ['big']
templates = ['in.tpl']
stdin = 'in'
environment = { EXTRA = '6' }
results = 'out'
outputs = ['f']""") == {"f": 123560.25}
    assert [(programs.folder / name).read_text() for name in ("data/a", "named.txt", "out")] == [
        "1", "3", "f = 99"]


def test_data_is_copied_even_if_marked_executable_or_named_in_an_option(programs):
    programs.write("deck", "1").chmod(0o777)
    programs.write("extra", "2")
    body = 'echo "f = $(cat "$1" "${2#--more=}")$3$THREADS"; echo spoilt > "$1"'
    simulator = script(programs, body, "outputs = ['f']\nenvironment.THREADS = 4",
                       ", 'deck', '--more=extra', 3")
    assert check(programs, simulator) == {"f": 1234}
    assert (programs.folder / "deck").read_text() == "1"


def test_a_fixed_number_keeps_the_kind_that_it_was_written_in(programs):
    simulator = script(programs, 'test "$1" = "2.0 2 1.0 1.0" && echo f = 1',
                       arguments=", '{{a}} {{b}} {{c}} {{d}}'")
    assert check(programs, simulator, """x = { min = 0, max = 1 }
        a = 2.0
        b = 2
        c = { choices = [1.0, 2.5], start = 1.0 }
        d = { min = 0, max = 3, value = 1 }""") == {"f": 1}


def test_a_response_that_never_settles_counts_only_if_asked(programs):
    keys = "outputs.f = { signal = 'v', measure = 'settling_time', target = 9%s }"
    body = r"printf 'time v\n0 0\n4 4\n'"
    assert "does not settle" in refusal(programs, script(programs, body, keys % ""), expect=1)
    assert check(programs, script(programs, body, keys % ", otherwise = 8")) == {"f": 8}


def test_outputs_are_read_in_the_order_written(programs):
    simulator = script(programs, "echo a=1 f=2; echo z=3 g=4", "outputs = ['z', 'f', 'g', 'a']")
    assert list(check(programs, simulator).items()) == [("z", 3), ("f", 2), ("g", 4), ("a", 1)]


def test_an_error_against_a_measured_trace(programs):
    programs.write("rig.csv", "Rig 2\r\n\r\nTime;load;v\r\n1;0;1,5\r\n2;0;1,5\r\n")
    simulator = script(programs, r"printf 'time v\n0 0\n4 4\n'",
                       "outputs.f = { signal = 'v', measured = 'rig.csv' }")
    assert check(programs, simulator) == {"f": 0.5}


@pytest.mark.parametrize("body, keys, words", [
    ("echo f = 1; echo no convergence >&2; exit 3", "", "status 3; it said: no convergence"),
    ("echo f = 1; kill -SEGV $$", "", "signal 11"),
    ("echo 'f = *****'", "", "too wide"),
    ("echo f = 1", "results = 'out'", "wrote no out"),
    ("true", "results = 'out'\nfiles = ['out']", "out is stale"),
    ("ln -s $MMOPT_CONFIG_FOLDER/out out", "results = 'out'", "out is stale"),
    ("mkfifo out", "results = 'out'", "not a plain file"),
    ("truncate -s 1G out", "results = 'out'", "larger than the limit"),
    ("echo waiting for a licence; sleep 99", "timeout = 0.5", "it said: waiting for a licence"),
])
def test_a_failure_names_its_cause(programs, body, keys, words):
    os.utime(programs.write("out", "f = 1\n"), (1e9, 1e9))
    assert words in refusal(programs, script(programs, body, f"outputs = ['f']\n{keys}"), expect=1)


@pytest.mark.parametrize("keys, words", [
    ("command = './sim.sh {{x}}'", "must be a list"),
    ("command = ['./sim.sh {{x}}']", "each argument"),
    ("command = ['sim.sh']", 'write "./sim.sh"'),
    ("command = ['./deck']", "chmod +x"),
    ("command = ['./sim.sh', '{{y}}']", "{{y}} is not a parameter"),
    ("command = ['./sim.sh']\ntemplates = ['deck']", "deck:2: {{xx}} is not a parameter"),
    ("command = ['./sim.sh']\ntemplates = { '../deck' = 'deck' }", "inside the run's folder"),
    ("command = ['./sim.sh']\nresults = '/tmp/out'", "inside the run's own folder"),
    ("command = ['./sim.sh']\nresults = 'deck'\nlinks = ['deck']", "would share"),
    ("command = ['./sim.sh', '{{x}}']\npersistent = true", "starts once"),
    ("command = ['./sim.sh']\ntemplate = ['deck']", '"templates"'),
])
def test_config_mistakes_are_refused(programs, keys, words):
    script(programs, "echo f = 1")
    programs.write("deck", "title\n{{xx}}\n")
    assert words in refusal(programs, f"backend = 'command'\noutputs = ['f']\n{keys}")


def test_each_run_is_fresh_and_failed_ones_keep_their_files(programs):
    simulator = script(programs, """test -e left && exit 9
echo "$1" > left
sleep 99 & echo $! >> "$MMOPT_CONFIG_FOLDER/pids"
case $1 in 0.[01]*) echo diverged >&2; exit 1;; esac
mkdir locked && touch locked/file && chmod 0 locked || exit 9
echo "f = $1" """, "outputs = ['f']\nkeep_failed = 3")
    x, f, status = samples(programs, simulator, "x = { min = 0.1, max = 0.9 }", ranks=3)
    assert np.array_equal(status, np.where(x[:, 0] < 0.2, FAILED, OK))
    assert np.array_equal(f[status == OK], x[status == OK])
    assert not any(map(is_running, (programs.folder / "pids").read_text().split()))
    kept = sorted((programs.folder / "sim.failed").iterdir())
    assert len(kept) == 3
    assert float((kept[0] / "left").read_text()) in x[status == FAILED]
    assert (kept[0] / "stderr.txt").read_text() == "diverged\n"


def test_eval_keeps_a_run_and_overwrites_nothing(programs):
    write_config(programs, script(programs, 'echo "f = $1" | tee out'))
    programs.tool("eval", "sim.toml", "x=0.5", "--keep", "kept")
    again = programs.tool("eval", "sim.toml", "x=1", "--keep", "kept", expect=2)
    assert "exists" in again.stderr
    assert (programs.folder / "kept/out").read_text() == "f = 0.5\n"


def test_a_simulator_may_use_mpirun(programs):
    write_config(programs, script(programs, f"""set -e
mpirun -np 2 {shlex.quote(str(programs.mmopt_mpi))} "$MMOPT_CONFIG_FOLDER/inner.toml" \\
    --set "run.archive=$PWD/inner.h5"
test -f inner.h5; echo "f = $1" """, """outputs = ['f']
environment.OMPI_MCA_rmaps_base_oversubscribe = '1'
environment.PRTE_MCA_rmaps_default_mapping_policy = ':oversubscribe'"""))
    programs.write("inner.toml", """run.max_evaluations = 5
parameters.y = { min = 0, max = 1 }
simulator.backend = 'formula'
objective.minimize = 'y'""")
    programs.run("sim.toml", "--set", "run.max_evaluations=1", ranks=2)
    assert ",ok," in programs.tool("export", "sim.h5").stdout


def start(programs, ranks=None):
    (programs.folder / "scratch").mkdir()
    return subprocess.Popen(programs.run_command("sim.toml", ranks=ranks), cwd=programs.folder,
                            env=programs.env, start_new_session=True, stdin=subprocess.DEVNULL)


@pytest.mark.parametrize("ranks", [None, 2])
def test_sigkill_of_the_job_leaves_no_process_and_no_file(programs, ranks):
    write_config(programs, script(programs, """cd "$MMOPT_CONFIG_FOLDER"
sleep 99 & child=$!
daemon=$(setsid sh -c 'sleep 99 > /dev/null & echo $!')
echo $$ $PPID $child $daemon > pids.new; mv pids.new pids
wait""", "outputs = ['f']\nscratch_folder = 'scratch'"))
    with start(programs, ranks) as job:
        try:
            wait_for((programs.folder / "pids").exists)
            pids = (programs.folder / "pids").read_text().split()
            assert sum(map(is_running, pids)) == 4
        finally:
            os.killpg(job.pid, signal.SIGKILL)
    wait_for(lambda: not any(map(is_running, pids)))
    wait_for(lambda: not any((programs.folder / "scratch").iterdir()))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGUSR1])
def test_a_signal_to_the_job_s_group_makes_no_false_crash(programs, number):
    write_config(programs, script(
        programs, 'echo >> "$MMOPT_CONFIG_FOLDER/runs"; sleep 0.3; echo "f = $1"'))
    runs = programs.write("runs", "")
    with start(programs) as job:
        wait_for(lambda: runs.stat().st_size >= 2)
        os.killpg(job.pid, number)
    assert job.returncode == 75
    rows = programs.tool("export", "sim.h5").stdout.splitlines()[1:]
    assert rows and all(",ok," in row for row in rows)


def test_time_spent_suspended_is_no_timeout(programs):
    simulator = script(programs, """parent() { sed -n 's/^PPid:.//p' /proc/$1/status; }
job=$(parent "$(parent $PPID)")
kill -STOP "$job"; sleep 2.2; kill -CONT "$job"; sleep 0.1
echo f = 1""", "outputs = ['f']\ntimeout = 1")
    assert check(programs, simulator) == {"f": 1}


def test_a_resume_notices_a_template_but_not_a_time_limit(programs):
    programs.write("deck", "f = {{x}}")
    write_config(programs, "backend = 'command'\ncommand = ['cat', 'deck']\n"
                 "templates = ['deck']\noutputs = ['f']")
    programs.run("sim.toml", "--set", "run.max_evaluations=2")
    programs.run("sim.toml", "--set", "run.max_evaluations=3", "--set", "simulator.timeout=9")
    programs.write("deck", "f = -{{x}}")
    assert "deck" in programs.run("sim.toml", expect=2).stderr


def test_a_program_edited_during_the_run_stops_it(programs):
    write_config(programs, script(programs, 'echo "f = 1"; touch -d tomorrow "$0"'))
    assert "sim.sh was written to during the run" in programs.run("sim.toml", expect=1).stderr


def test_a_persistent_program_is_restarted_only_when_it_must_be(programs):
    simulator = persistent(programs, """echo Welcome; echo f = 2; printf '>> '
while read -r x; do
    echo solving for "$x"
    case $x in
    0.1*) echo failed: too small;;
    0.2*) kill -SEGV $$;;
    0.30*|0.31*|0.32*) sleep 99;;
    *) echo "f = $x, pid = $$";;
    esac
done""", "outputs = ['f', 'pid']\ntimeout = 1")
    x, outputs, status = samples(programs, simulator, "x = { min = 0.1, max = 0.9 }")
    x = x[:, 0]
    assert np.array_equal(
        status, np.select([x < 0.2, x < 0.3, x < 0.33], [FAILED, CRASHED, TIMEOUT], OK))
    good = status == OK
    assert np.array_equal(outputs[good, 0], x[good])
    lives = np.cumsum(status >= CRASHED)[good]
    assert np.array_equal(np.diff(lives) != 0, np.diff(outputs[good, 1]) != 0)


def test_a_persistent_program_that_leaks_is_replaced(programs):
    programs.write("leak.py", """import sys, time
kept = []
for line in sys.stdin:
    kept.append(b"x" * (100 << 20))
    time.sleep(0.01)
    print(f"f = {len(kept)}")""")
    write_config(programs, f"backend = 'command'\ncommand = ['{sys.executable}', 'leak.py']\n"
                 "persistent = true\noutputs = ['f']")
    programs.run("sim.toml", "--set", "run.max_evaluations=6")
    rows = csv.DictReader(programs.tool("export", "sim.h5").stdout.splitlines())
    assert [float(row["f"]) for row in rows] == [1, 2, 3, 4, 1, 2]


def test_a_persistent_program_may_end_after_a_reply(programs):
    x, f, status = samples(programs, persistent(programs, 'read -r x; echo "f = $x"; sleep 0.01'))
    assert np.all(status == OK) and np.array_equal(f, x)


def test_a_persistent_program_s_start_has_its_own_limit(programs):
    body = 'sleep 1; while read -r x; do echo "f = $x"; done'
    assert check(programs, persistent(programs, body, "outputs = ['f']\ntimeout = 0.5")) == {
        "f": 0.25}
    simulator = persistent(programs, body, "outputs = ['f']\nstart_timeout = 0.5")
    assert "start_timeout" in refusal(programs, simulator, expect=1)


def test_a_persistent_program_gets_json_and_may_use_files(programs):
    programs.write("deck", "f = {{x}}")
    simulator = script(programs, """read -r line
test "$line" = '{"x": 2.0, "n": 3, "mode": "a\\"b"}' && cp deck out && echo done""",
                       "persistent = true\ntemplates = ['deck']\nresults = 'out'\noutputs = ['f']",
                       "")
    parameters = ("x = { min = 0, max = 2, start = 2 }\nn = 3\n"
                  "mode = { choices = ['a\"b', 'c'], start = 'a\"b' }")
    assert check(programs, simulator, parameters) == {"f": 2}


@pytest.mark.parametrize("reply, words", [
    ("echo 0.5", 'no line reads "f = ..."'),
    (r"printf 'f = 1\nf = 2\n'", "two replies"),
    ("echo out of licences >&2; exit 4", "status 4; it said: out of licences"),
    ("exec >&-", "closed its standard output"),
    ("tr '\\0' x < /dev/zero", "more than 16 MiB"),
])
def test_a_bad_reply_names_its_cause(programs, reply, words):
    simulator = persistent(programs, f"while read -r x; do {reply}; done")
    assert words in refusal(programs, simulator, expect=1)
