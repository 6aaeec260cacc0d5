#!/usr/bin/env bash
# Installs the last commit from a `meson dist` tarball and from a clone. With the sources deleted,
# it uses each installation as a user would. Then it does the same with each way of pip.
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

# use_package PYTHON, in a folder with config.h5
use_package() {
    "$1" - <<'END'
import mmopt
assert len(mmopt.least_squares(lambda x: x**2 - 1, [(-2, 2)], max_evaluations=200)) == 2
assert len(mmopt.open("config.h5").optima) == 4
END
}

# pip_install NAME REQUIREMENT, into a new environment that sees the system's modules
pip_install() {
    /usr/bin/python3 -m venv --system-site-packages --without-pip "$scratch/$1"
    "$scratch/$1/bin/python" -m pip install --no-index --no-build-isolation "$2"
}

use_environment() (
    mkdir "$1-work"
    cd "$1-work"
    "$1/bin/mmopt" init
    "$1/bin/mmopt-mpi" config.toml
    "$1/bin/mmopt-report" config.h5
    grep -q Optima config.html
    use_package "$1/bin/python"
)

use_installation() (
    prefix=$1
    export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig
    cp -r "$prefix/share/mmopt/examples" "$prefix-work"
    cd "$prefix-work"
    mmopt init
    mmopt-mpi config.toml
    test "$(mmopt optima config.h5 --csv | wc -l)" -eq 5
    PYTHONPATH=$(echo "$prefix"/lib/python3*/site-packages) \
        use_package "$(sed -n '1s/^#!//p' "$prefix/bin/mmopt-report")"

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

git clone "file://$project" "$scratch/checkout"
pip_install by-checkout "$scratch/checkout"
pip_install by-git "git+file://$scratch/checkout"
/usr/bin/python3 -m pip wheel --no-index --no-build-isolation --no-deps -w "$scratch" \
    "$scratch/checkout"
rm -rf "$scratch/checkout"
pip_install by-wheel "$scratch"/mmopt-*.whl
for way in checkout git wheel; do
    use_environment "$scratch/by-$way"
    echo "pip's installation by $way works" >&3
done
