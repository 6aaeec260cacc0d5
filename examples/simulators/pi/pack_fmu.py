#!/usr/bin/env python3
"""Zips a model description and a shared library into an FMU: DESCRIPTION LIBRARY FMU."""
import platform
import sys
import zipfile
from xml.etree import ElementTree


def pack(description: str, library: str, fmu: str) -> None:
    model = ElementTree.parse(description).getroot()
    identifier = model.findall("CoSimulation")[0].attrib["modelIdentifier"]
    folder = "linux64" if model.get("fmiVersion") == "2.0" else f"{platform.machine()}-linux"
    with zipfile.ZipFile(fmu, "w", zipfile.ZIP_DEFLATED) as package:
        package.write(description, "modelDescription.xml")
        package.write(library, f"binaries/{folder}/{identifier}.so")


if __name__ == "__main__":
    pack(*sys.argv[1:])
