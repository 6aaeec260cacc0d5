#!/usr/bin/env bash
# Installs the last commit from a `meson dist` tarball and from a clone. With the sources deleted,
# it uses each installation as a user would.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_packages build report install-test
allow_mpirun
project=$PWD
scratch=$(mktemp -d)

# install_and_delete SOURCE PREFIX
install_and_delete() {
    meson setup "$1/build" "$1" --prefix "$2" --libdir lib -Dtests=false -Dwerror=true
    meson install -C "$1/build"
    rm -rf "$1"
}

use_installation() (
    prefix=$1
    export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig
    cp -r "$prefix/share/mmopt/examples" "$prefix-work"
    cd "$prefix-work"
    mmopt init
    mmopt-mpi config.toml
    test "$(mmopt optima config.h5 --csv | wc -l)" -eq 5

    # The installed plugin, then one built against the installed header.
    mmopt check gearshift/contexts.toml
    rm gearshift/libgearshift.so
    cc -O2 -shared -fPIC -I "$prefix/include" gearshift/*.c -lm -o gearshift/libgearshift.so
    mpirun -np 3 mmopt-mpi gearshift/gearshift.toml --set run.max_evaluations=200
    mmopt-report gearshift/gearshift.h5 -o report.html
    grep -q fill_pressure report.html
    mmopt check simulators/pi/pi.toml

    read -ra flags < <(pkg-config --cflags --libs mmopt)
    cc library/himmelblau.c "${flags[@]}" -lm -o himmelblau
    ./himmelblau

    for program in mmopt mmopt-mpi mmopt-report; do
        test -s "$prefix/share/man/man1/$program.1"
        test -s "$prefix/share/bash-completion/completions/$program"
    done
)

# Only a failure's output is shown.
exec 3>&1 >"$scratch/log" 2>&1
trap '(($? == 0)) || tail -n 40 "$scratch/log" >&3; rm -rf "$scratch"' EXIT

git clone "file://$project" "$scratch/clone"
meson setup "$scratch/dist" "$scratch/clone" -Dtests=false
meson dist -C "$scratch/dist" --no-tests
mkdir "$scratch/tarball"
tar -xf "$scratch"/dist/meson-dist/mmopt-*.tar.xz -C "$scratch/tarball" --strip-components 1

for source in clone tarball; do
    install_and_delete "$scratch/$source" "$scratch/from-$source"
    use_installation "$scratch/from-$source"
    echo "The installation from a $source works" >&3
done
