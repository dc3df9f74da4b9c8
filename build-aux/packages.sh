# shellcheck shell=sh disable=SC2034 # the scripts that source this use the lists
# The Debian packages that each job needs, and a function that installs them.

build_packages='gcc libc6-dev make autoconf automake pkg-config libxml2-dev zlib1g-dev libyajl-dev
    libpcre2-dev libiberty-dev libxxhash-dev libprotobuf-c-dev protobuf-c-compiler libelf-dev libdw-dev
    libmd-dev libzstd-dev'
static_packages="$build_packages liblzma-dev libbz2-dev libtool dpkg-dev"
demo_packages="$build_packages g++"
check_packages="$demo_packages libcriterion-dev python3-pytest python3-pytest-xdist git gdb strace
    time python3-yaml"
check_all_packages="$check_packages python3-selenium python3-jsonschema chromium
    chromium-driver firefox-esr clang llvm llvm-19 libclang-rt-dev clang-22 llvm-22
    libclang-rt-22-dev lcov linux-perf libxml2-utils parallel meson ninja-build cmake libtool
    autoconf-archive man-db zsh fish libgtest-dev catch2 doctest-dev"
lint_packages='clang-format clang-tidy shellcheck flake8 mypy'
bench_packages="$demo_packages python3 time lcov grcov clang llvm libclang-rt-dev linux-perf git
    llvm-19 llvm-22 cmake meson libtool libgtest-dev dpkg-dev googletest binutils-source
    librust-semver-dev xz-utils bison flex m4"
install_test_packages="$check_all_packages build-essential debhelper fakeroot"

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Takes lists of names. Where it cannot install, it says what is needed and lets the caller go on:
# the software may be there by other means, and configure names whatever is not.
install_packages() {
    # shellcheck disable=SC2048,SC2086 # the lists are split into names
    set -- $*
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian. Install your system's counterparts of: $*" >&2
        return
    fi
    missing=
    for package; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    if [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; then
        echo "There is no sudo. As root, run: apt-get install$missing" >&2
        return
    fi

    echo "Installing:$missing" >&2
    as_root apt-get -qq update || echo "Going on with the package lists that apt has." >&2
    set --
    for package in $missing; do
        if apt-cache show "$package" 2>/dev/null | grep -q '^Package:'; then
            set -- "$@" "$package"
        else
            echo "This system has no package $package; install its counterpart." >&2
        fi
    done
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -y --no-install-recommends -o DPkg::Lock::Timeout=300 install "$@"
}

# Puts in a folder the test tools that Debian 12 lacks: axe-core from npm, and from conda-forge
# Firefox's driver, actionlint and a Rust that can measure coverage. Tests that miss one are skipped.
install_test_tools() {
    command -v npm >/dev/null || install_packages npm
    programs=
    for program in geckodriver actionlint cargo; do
        command -v $program >/dev/null || [ -x "$1/conda/bin/$program" ] ||
            programs="$programs $(echo $program | sed s/cargo/rust/)"
    done
    if [ -n "$programs" ]; then
        if [ -d "$1/conda/conda-meta" ]; then verb=install; else verb=create; fi
        # shellcheck disable=SC2086 # the list is split into names
        micromamba $verb --quiet -y -p "$1/conda" -c conda-forge $programs ||
            echo "Some tests need micromamba, or else these on your PATH:$programs" >&2
    fi
    [ -d "$1/node_modules/axe-core" ] ||
        npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$1" axe-core@4.10.2 ||
        echo "The accessibility tests need npm's axe-core in $1" >&2
}
