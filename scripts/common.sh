# shellcheck shell=bash
# What the other scripts share: the packages, the build, and settings for mpirun.
# Sourcing it changes to the project's top folder.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# The Debian and Ubuntu packages for one purpose.
packages_for() {
    case $1 in
    build)
        echo build-essential meson ninja-build pkg-config python3 libopenmpi-dev openmpi-bin \
            libopenblas-dev liblapacke-dev libhdf5-dev librandom123-dev libtomlplusplus-dev \
            libmuparser-dev libcsv-dev libjansson-dev libpcre2-dev libxml2-dev libzip-dev \
            zlib1g-dev libsundials-dev libmatio-dev libmagic-dev
        ;;
    report) echo python3-h5py python3-jinja2 python3-matplotlib python3-pandas ;;
    test)
        echo libcmocka-dev python3-pytest python3-pytest-xdist python3-scipy \
            python3-sklearn python3-nlopt gfortran hdf5-tools iproute2 libnlopt-dev ngspice \
            procps strace
        # Ubuntu has Chromium only as a snap. The tests that need it skip there.
        if grep -qx ID=debian /etc/os-release; then
            echo chromium chromium-driver chromium-sandbox poppler-utils python3-selenium
        fi
        ;;
    install-test) echo ccache git patchelf python3-mesonpy python3-pip python3-venv xz-utils ;;
    lint) echo clang-format clang-tidy flake8 git mypy shellcheck ;;
    esac
}

# Installs what is missing for these purposes. Where it cannot, it says what is missing and goes
# on, as modules or a conda environment may provide it.
install_packages() {
    if [[ -n ${MMOPT_NO_APT:-} ]] || ! command -v apt-get >/dev/null; then
        return
    fi
    local missing=() purpose package
    for purpose in "$@"; do
        for package in $(packages_for "$purpose"); do
            [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) == \
                installed* ]] || missing+=("$package")
        done
    done
    ((${#missing[@]})) || return 0

    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=120)
    echo "Missing packages: ${missing[*]}" >&2
    if ((EUID != 0)); then
        if ! { sudo -n true || sudo -v; } 2>/dev/null; then
            echo "Without sudo they cannot be installed. Going on; if the build fails, ask an" \
                "administrator for them, or see docs/install.md for ways without root." >&2
            return
        fi
        apt=(sudo "${apt[@]}")
    fi
    "${apt[@]}" update >&2
    "${apt[@]}" install --no-install-recommends "${missing[@]}" >&2
}

# configure FOLDER [MESON OPTION]...
configure() {
    local folder=$1
    shift
    if [[ -f $folder/build.ninja ]]; then
        # Packages may have come since the folder was set up.
        meson setup --reconfigure "$folder" "$@" >"$folder/setup.log" || {
            cat "$folder/setup.log"
            return 1
        }
    else
        meson setup "$folder" "$@"
    fi >&2
}

# Debian's modules belong to Debian's Python, which may not be the first on PATH.
test_python() {
    if python3 -c 'import h5py, pytest, xdist' 2>/dev/null; then
        echo python3
    else
        echo /usr/bin/python3
    fi
}

# run_pytest BUILD_FOLDER [PYTEST ARGUMENT]...
# Many tests mostly wait, so there are two at a time for each core.
run_pytest() {
    MMOPT_BUILD=$1 "$(test_python)" -m pytest -q -ra -n $((2 * $(nproc))) --maxprocesses 8 \
        -p no:cacheprovider "${@:2}"
}

# Open MPI otherwise refuses root, and more ranks than cores. The last is for version 5.
allow_mpirun() {
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_rmaps_base_oversubscribe=1
    export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
}
