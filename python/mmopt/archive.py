"""A run's archive as DataFrames."""
import io
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

from .program import Record, output_of, records_of, snapshot

USERS_GROUPS = ("parameters", "outputs")
REAL_FIELDS = {"objective", "gain_over_start", "standard_error", "tolerance"}  # even where whole


@dataclass(eq=False)
class Archive:
    """A run as it was when opened. The columns are those of `mmopt export` and `mmopt optima`."""
    path: Path
    samples: pd.DataFrame = field(repr=False)
    optima: pd.DataFrame = field(repr=False)
    status: Record = field(repr=False)  # as `mmopt status --json` gives it
    parameters: list[str]
    outputs: list[str]
    units: dict[str, str] = field(repr=False)


def _own_name(name: str, users: dict[str, Any]) -> str:
    """A user's name is kept, and mmopt's own column gives way."""
    return _own_name(f"{name}_", users) if name in users else name


def _frame(before: Record, users: Record, after: Record) -> pd.DataFrame:
    before, after = ({_own_name(name, users): column for name, column in each.items()}
                     for each in (before, after))
    return pd.DataFrame({**before, **users, **after})


def _texts(codes: Any, texts: Any) -> pd.Categorical:
    """A code of -1 is missing. Texts may repeat."""
    indices, distinct = pd.factorize(np.array(list(texts), dtype=object))
    return pd.Categorical.from_codes(np.append(indices, -1)[codes.astype(np.int64)], distinct)


def _column(dataset: h5py.Dataset) -> Any:
    if codes := h5py.check_enum_dtype(dataset.dtype):
        return _texts(dataset[:], sorted(codes, key=codes.get))
    return dataset[:]


def _users_columns(file: h5py.File) -> Record:
    columns: Record = {}
    for group in USERS_GROUPS:
        columns.update(zip(file["samples"][group].attrs["names"], file["samples"][group][:].T))
    names = file["samples/parameters"].attrs["names"]
    for index, choices in file["problem/parameters"].get("choices", {}).items():
        if "labels" in choices.attrs:
            name = names[int(index)]
            columns[name] = _texts(columns[name], choices.attrs["labels"])
    return columns


def _read_samples(file: h5py.File, users: Record) -> pd.DataFrame:
    samples = file["samples"]
    before = {"sample": np.arange(len(samples["objective"]))}
    contexts = file["contexts/names"].asstr(errors="replace")[:]
    if contexts[0]:
        before["context"] = _texts(samples["context"][:], contexts)
    own: tuple[str, ...] = ()
    if "cases" in file:
        before["case"] = _texts(samples["case"][:], file["cases/names"].asstr(errors="replace")[:])
        before["trial"] = samples["trial"][:]
        own = ("case_objective", "case_violation")
    after = {name: _column(samples[name]) for name in (
        *own, "objective", "status", "feasible", "violation", "stage", "cluster", "worker",
        "started", "seconds")}
    after["feasible"] = after["feasible"].astype(bool)
    for name in ("cluster", "worker"):
        after[name] = np.where(after[name] < 0, np.nan, after[name])
    after["message"] = _texts(samples["message"][:], samples["messages"].asstr(errors="replace")[:])
    return _frame(before, users, after)


def _case_columns(record: Record) -> Record:
    """With a column such as hot.gain for each result of a case, in place of the list."""
    cases = record.pop("cases", [])
    return record | {f"{case['name']}.{name}": np.nan if value is None else float(value)
                     for case in cases
                     for name, value in {"objective": case["objective"], **case["outputs"]}.items()}


def _read_optima(source: Path, users: Record) -> pd.DataFrame:
    records = [_case_columns(each) for each in records_of("optima", source)]
    if not records:
        return pd.read_csv(io.StringIO(output_of("optima", source, "--csv")))
    names = list(records[0])
    split = names.index(USERS_GROUPS[0])
    before, after = ({name: [np.nan if each[name] is None else each[name] for each in records]
                      for name in part if name not in USERS_GROUPS}
                     for part in (names[:split], names[split:]))
    for columns in (before, after):
        for name in columns.keys() & REAL_FIELDS:
            columns[name] = list(map(float, columns[name]))
    values = pd.DataFrame([{**each["parameters"], **each["outputs"]} for each in records])
    return _frame(before, {name: values[name].astype(column.dtype)
                           for name, column in users.items()}, after)


def open(path: str | os.PathLike[str]) -> Archive:
    """Reads a finished, killed or live run with all its results so far, and changes nothing."""
    with snapshot(Path(path)) as (source, file, status):
        users = _users_columns(file)
        labels = [file["samples"][group].attrs for group in USERS_GROUPS]
        parameters, outputs = (list(each["names"]) for each in labels)
        units = {name: unit for each in labels for name, unit in zip(each["names"], each["units"])}
        return Archive(Path(path), _read_samples(file, users), _read_optima(source, users), status,
                       parameters, outputs, units)
