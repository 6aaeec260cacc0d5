#!/bin/sh
# stage.sh PACKAGE FOLDER: copies the package into the build's python/ folder.
set -eu
cd "$2"
rm -rf mmopt
cp -R "$1" .
mkdir mmopt/native
ln -s ../../../src/library/libmmopt.so ../../../src/tool/mmopt mmopt/native
touch package.stamp
