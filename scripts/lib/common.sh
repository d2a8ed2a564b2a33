# shellcheck shell=bash
# What the scripts share. Source it from the top of the checkout.

# Outside the checkout, so that a fresh clone does not fetch 150 MB again.
# shellcheck disable=SC2034
downloads=${XDG_CACHE_HOME:-$HOME/.cache}/tpsdiff-downloads

# The folders that hold C.
# shellcheck disable=SC2034
code=(analyzer bench cli collector engine model recipes reports spec store studies tests)

say() { printf '%s\n' "$*" >&2; }

die() {
    say "$*"
    exit 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        die "Run this as root, then try again: $*"
    fi
}

# configure DIRECTORY CMAKE_ARGUMENT...
configure() {
    cmake -S . -B "$1" -G Ninja --log-level=WARNING -DLIBPERF_PREFIX="$downloads/libperf" \
        -DCMAKE_C_COMPILER_LAUNCHER="$(command -v ccache || true)" "${@:2}" >/dev/null
}

# compile DIRECTORY TARGET...: ccache is told to share its objects between checkouts.
compile() {
    CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1 \
        cmake --build "$1" --target "${@:2}" -- --quiet >&2
}

release_name() { (. /etc/os-release && echo "${VERSION_CODENAME:-}"); }

# main_archive TYPE [RELEASE]: the distribution's own archive as lines of a sources.list, such as
# deb-src, for this release or another.
main_archive() {
    # shellcheck disable=SC2016
    apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Created-By: Packages' | sort -u |
        awk -v type="$1" -v ours="$(release_name)" -v release="${2:-$(release_name)}" \
            '$2 == ours && $3 == "main" { print type, $1, release, $3 }'
}

# private_apt DIRECTORY SOURCES ARGUMENT...: apt-get in that directory, with those sources and a
# state of its own, so that the system's stay as they are. Signatures are checked. Dates are not,
# since nothing is installed from there, and a mirror's old copy of a source will do.
private_apt() {
    local work=$1
    mkdir -p "$work"/{sources,lists/partial,cache}
    echo "$2" >"$work/sources/ours.list"
    local apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$work/sources"
        -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache"
        -o APT::Sandbox::User="$(id -un)" -o APT::Architectures::=arm64
        -o Acquire::Check-Valid-Until=false)
    # Another source may be broken or unsigned. Only ours must work.
    "${apt[@]}" update >&2 || true
    (cd "$work" && "${apt[@]}" "${@:3}" >&2)
}
