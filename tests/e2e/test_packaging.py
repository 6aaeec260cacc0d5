"""Man pages and completion keep up with the programs. scripts/test-install.sh tests installing."""
import re

import pytest

COMPLETE = """
source "$1"; shift
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_mmopt
printf '%s\\n' "${COMPREPLY[@]}"
"""


def options(text):
    return set(re.findall(r"--[a-z][a-z-]*", text)) - {"--help", "--version"}


def man_page(programs, name):
    return (programs.root / "packaging" / f"{name}.1").read_text().replace("\\-", "-")


def test_the_man_page_has_every_command_and_option(programs):
    page = man_page(programs, "mmopt")
    commands = re.findall(r"^  ([a-z]+) ", programs.tool("--help").stdout, re.M)
    assert commands == re.findall(r"^\.SS mmopt (\w+)", page, re.M)
    assert options(page) == options("".join(programs.tool(c, "--help").stdout for c in commands))


@pytest.mark.parametrize("path", ["src/master/mmopt-mpi", "src/tool/mmopt-report"])
def test_the_other_man_pages_have_every_option(programs, path):
    program = programs.build / path
    described = programs.call([program, "--help"]).stdout
    assert options(man_page(programs, program.name)) == options(described)


def test_completion_offers_commands_options_and_fitting_files(programs):
    def complete(*words):
        script = programs.root / "packaging/completion.bash"
        return sorted(programs.call(["bash", "-c", COMPLETE, "-", script, *words]).stdout.split())

    programs.write("run.toml", "")
    programs.write("run.h5", "")
    assert complete(programs.mmopt, "e") == ["eval", "export"]
    assert complete(programs.mmopt, "eval", "--o") == ["--optimum"]
    assert complete(programs.mmopt, "check", "r") == ["run.toml"]
    assert complete(programs.mmopt, "optima", "r") == ["run.h5"]
    assert complete(programs.mmopt_mpi, "") == ["run.toml"]
    assert complete(programs.mmopt_mpi, "--a") == ["--accept-changes"]
    (programs.folder / "runs").mkdir()
    assert complete(programs.mmopt_mpi, "runs") == ["runs"]


def test_the_tool_needs_no_mpi(programs):
    libraries = programs.call(["ldd", programs.mmopt]).stdout
    assert "libhdf5" in libraries and "libmpi" not in libraries
