"""Asks the `mmopt` program about an archive. Only it reads journals and checks for damage."""
import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py

Record = dict[str, Any]


class ArchiveError(Exception):
    """An archive cannot be read, or does not have what was asked for."""

    def __init__(self, message: str, exit_code: int = 2):
        super().__init__(message)
        self.exit_code = exit_code


def output_of(*arguments: str | Path) -> str:
    done = subprocess.run([Path(__file__).with_name("native") / "mmopt", *arguments], check=False,
                          capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise ArchiveError(done.stderr.strip().removeprefix("mmopt: "), max(done.returncode, 1))
    return done.stdout


def records_of(*arguments: str | Path) -> Any:
    return json.loads(output_of(*arguments, "--json"))


@contextmanager
def snapshot(path: Path) -> Iterator[tuple[Path, h5py.File, Record]]:
    """An archive that holds still and has every result: its path, the file, and the status."""
    source = path.absolute()
    status = records_of("status", source)
    with tempfile.TemporaryDirectory() as folder:
        if status["stop_reason"] == "running":
            source = Path(folder) / "copy.h5"
            output_of("merge", path.absolute(), "-o", source)
        # Given a stream, HDF5 takes no lock, which a cluster's file system may not offer.
        with source.open("rb") as stream, h5py.File(stream) as file:
            yield source, file, status
