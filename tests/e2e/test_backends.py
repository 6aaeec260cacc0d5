"""What every back end has in common, and the three that need no file of their own."""
import shutil

import numpy as np
import pytest
from running import read
from simulating import refusal, samples, write_config

TRIVIAL = "{build}/bench/backends/trivial"
SUMS_OF_SQUARES = {
    "plugin": "backend = 'plugin'\nlibrary = '{build}/bench/backends/libtrivial.so'\n"
              "outputs = ['f']",
    "command": f"backend = 'command'\ncommand = ['{TRIVIAL}', 'in', 'out']\ntemplates = ['in']\n"
               "results = 'out'\noutputs.f.pattern = '(.*) f'",
    "persistent": f"backend = 'command'\ncommand = ['{TRIVIAL}']\npersistent = true\n"
                  "outputs = ['f']",
    "formula": "backend = 'formula'\noutputs.part = 'x * x + n * n'\noutputs.f = 'part + y * y'",
}


@pytest.mark.parametrize("ranks", [None, 3])
@pytest.mark.parametrize("name", SUMS_OF_SQUARES)
def test_each_result_belongs_to_its_point_at_full_precision(programs, name, ranks):
    programs.write("in", "3\n{{x}}\n{{n}}\n{{y}}\n")
    values, outputs, status = samples(
        programs, SUMS_OF_SQUARES[name].format(build=programs.build),
        "x = { min = -3, max = 3 }\nn = 2\ny = { min = 1e-3, max = 1e3, scale = 'log' }",
        ranks=ranks)
    assert list(status) == [0] * 40
    np.testing.assert_allclose(outputs[:, -1], (values**2).sum(axis=1), rtol=1e-15)


def test_a_persistent_program_that_wears_out_is_started_anew(programs):
    programs.write("worn.sh", "for i in 1 2 3; do read -r line; echo f = $i; done\n"
                              "while read -r line; do echo f = nan; done\n")
    write_config(programs, "backend = 'command'\ncommand = ['sh', 'worn.sh']\npersistent = true\n"
                           "files = ['worn.sh']\noutputs = ['f']")
    assert programs.run("sim.toml").stderr.count("fails after 3 points in one process") == 1
    np.testing.assert_array_equal(read(programs, "samples/outputs", "sim.h5")[:, 0],
                                  [1, 2, 3] + [np.nan] * 3 + [1, 2, 3] * 11 + [1])


def test_a_program_that_starts_for_each_point_gets_no_second_try(programs):
    programs.write("odd.sh", f"echo >> {programs.folder}/calls\n"
                             "case $1 in 0.[5-9]*) exit 1;; esac\necho f = 1\n")
    _, _, status = samples(programs, "backend = 'command'\ncommand = ['sh', 'odd.sh', '{{x}}']\n"
                                     "files = ['odd.sh']\noutputs = ['f']")
    assert 10 < np.count_nonzero(status) < 30
    assert (programs.folder / "calls").read_text() == "\n" * 40


def test_a_builtin_function_brings_its_bounds(programs):
    values, outputs, _ = samples(programs, "backend = 'builtin'\nfunction = 'himmelblau'",
                                 "x = { count = 2 }", objective="-value")
    x, y = values.T
    assert 5 < np.abs(values).max() <= 6
    np.testing.assert_allclose(outputs[:, 0], 200 - (x * x + y - 11)**2 - (x + y * y - 7)**2)


@pytest.mark.parametrize("simulator, words", [
    ("backend = 'plugni'", 'did you mean "plugin"'),
    ("backend = 'plugin'\nlibrary = 'sim.toml'\noutputs = ['f']", "cannot load the plugin"),
    ("backend = 'plugin'\nlibrary = '{build}/tests/unit/backends/libstrict_fmu.so'\n"
     "outputs = ['f']", "exports no mmopt_sim_evaluate"),
    ("backend = 'builtin'\nfunction = 'camel'\noutputs = ['f']", "takes 2 parameters, not 1"),
    ("backend = 'plugin'\nlibrary = 'sim.toml'\noutputs = ['f', 'g', 'f']", "listed twice"),
    ("backend = 'plugin'\nlibrary = 'sim.toml'\noutputs = ['f', '']", "1 to 200 bytes"),
    ("backend = 'formula'\noutputs = ['f']", "give each output's formula"),
    ("backend = 'formula'\noutputs.f = 'g'\noutputs.g = 'x'", "simulator.outputs.f"),
])
def test_mistakes_are_refused_before_any_simulation(programs, simulator, words):
    assert words in refusal(programs, simulator.format(build=programs.build))


def test_a_formula_has_no_files_to_keep(programs):
    write_config(programs, "backend = 'formula'", objective="x")
    assert "no files" in programs.tool("eval", "sim.toml", "--keep", "kept", expect=2).stderr


@pytest.mark.parametrize("entry", ["'1450'", "'pi/2'", "{ choices = ['1,5', '2,5'] }"])
def test_text_never_reaches_a_plugin_in_place_of_a_number(programs, entry):
    plugin = SUMS_OF_SQUARES["plugin"].format(build=programs.build)
    message = refusal(programs, plugin, f"x = {{ min = 0, max = 1 }}\nmass = {entry}")
    assert "parameters.mass: mass is the text" in message


def test_a_plugin_keeps_names_that_the_c_library_also_has(programs):
    if "libasan" in programs.call(["ldd", programs.mmopt]).stdout or not shutil.which("cc"):
        pytest.skip("needs a compiler and the C library's own allocator")
    programs.write("own.c", """
        #include <mmopt/simulator.h>
        #include <stdio.h>
        #include <unistd.h>
        #pragma GCC visibility push(default)
        double y1 = 2;
        double gamma(double x) { return 3 * x; }
        double step(double x) { return x + 1; }
        #pragma GCC visibility pop
        int mmopt_sim_open(const char *options, void **state) {
            char *words[] = {"sim", "-a", "7", 0};
            puts("opened");
            optind = 1;
            return getopt(3, words, "a:") != 'a' || *optarg != '7';
        }
        int mmopt_sim_evaluate(void *state, size_t n, const double *x, size_t m, double *f) {
            *f = gamma(*x) + step(y1);
            return 0;
        }""")
    programs.call(["cc", "-shared", "-fPIC", "-fno-builtin", "-fvisibility=hidden",
                   "-I", programs.root / "include", "own.c", "-o", "own.so"])
    values, outputs, _ = samples(programs, "backend = 'plugin'\nlibrary = 'own.so'\noutputs = 'f'")
    np.testing.assert_allclose(outputs, 3 * values + 3, rtol=1e-15)
    shown = programs.tool("check", "sim.toml").stdout
    assert "= 3.75" in shown and shown.count("| opened") == 1
