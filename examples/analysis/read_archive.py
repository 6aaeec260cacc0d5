#!/usr/bin/env python3
"""Reads an archive into pandas: python3 read_archive.py run.h5"""
import sys

import h5py
import pandas as pd


def read_table(group: h5py.Group) -> pd.DataFrame:
    """/samples or /optima, with a column for each parameter, output and other dataset."""
    parts = [pd.DataFrame(group[name][:], columns=list(group[name].attrs["names"]))
             for name in ("parameters", "outputs")]
    others = {}
    for name, dataset in group.items():
        if codes := h5py.check_enum_dtype(dataset.dtype):
            others[name] = pd.Series(dataset[:]).map({code: text for text, code in codes.items()})
        elif dataset.ndim == 1 and name != "messages":
            others[name] = pd.Series(dataset[:])
    return pd.concat(parts, axis=1).join(pd.DataFrame(others), rsuffix="_")


if __name__ == "__main__":
    with h5py.File(sys.argv[1]) as archive:
        samples, optima = read_table(archive["samples"]), read_table(archive["optima"])
    print(samples["status"].value_counts().to_string())
    print(optima.to_string())
