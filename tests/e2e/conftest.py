"""Fixtures for tests that run the built programs as a user would."""
import os
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("browsing")
from browsing import browser  # noqa: E402, F401

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MMOPT_BUILD", ROOT / "build")).resolve()


class Programs:
    """Runs mmopt's programs in a test's own folder."""

    root = ROOT
    build = BUILD
    mmopt = BUILD / "src/tool/mmopt"
    mmopt_mpi = BUILD / "src/master/mmopt-mpi"
    env = {
        **os.environ,
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    }

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text):
        path = self.folder / name
        path.write_text(text)
        return path

    def call(self, command, expect=0, timeout=300):
        done = subprocess.run(
            [str(word) for word in command], cwd=self.folder, env=self.env, text=True,
            stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout)
        assert done.returncode == expect, done.stderr
        return done

    def tool(self, *arguments, **options):
        return self.call([self.mmopt, *arguments], **options)

    def run_command(self, *arguments, ranks=None):
        launcher = ["mpirun", "-np", str(ranks)] if ranks else []
        return [*launcher, self.mmopt_mpi, *arguments]

    def run(self, *arguments, ranks=None, **options):
        return self.call(self.run_command(*arguments, ranks=ranks), **options)


@pytest.fixture
def programs(tmp_path):
    return Programs(tmp_path)


@pytest.fixture
def cec_data():
    if "MMOPT_CEC_DATA" not in os.environ:
        pytest.skip("needs the folder of the CEC 2013 data in $MMOPT_CEC_DATA")
    return Path(os.environ["MMOPT_CEC_DATA"]).resolve()
