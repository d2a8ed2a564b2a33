# shellcheck shell=bash
# Gets PostgreSQL for the demo, the tests and the benchmarks. Source it after common.sh.
# shellcheck disable=SC2154

clone_postgres() {
    local url=https://git.postgresql.org/git/postgresql.git
    GIT_TERMINAL_PROMPT=0 timeout 15 git ls-remote "$url" "$2" >/dev/null 2>&1 &&
        git -c advice.detachedHead=false clone -q --depth 1 --branch "$2" "$url" "$1"
}

# unpack_source_package DIRECTORY PACKAGE RELEASE: all of Debian's releases share one archive.
unpack_source_package() {
    local into=$1 work=$1.apt
    mkdir -p "$into"
    command -v apt-get >/dev/null &&
        private_apt "$work" "$(main_archive deb-src "$3")" source --download-only "$2" &&
        tar -xf "$work/$2"_*.orig.tar.* -C "$into" --strip-components=1 --no-same-owner
}

# postgres_source MAJOR: prints the directory that holds the source of PostgreSQL 15, to which all
# of tests/planted applies, or of 18.
postgres_source() {
    local major=$1 work
    local source=$downloads/postgresql-$major
    local -A tags=([15]=REL_15_18 [18]=REL_18_6) debian=([15]=bookworm [18]=forky)
    if [ ! -d "$source" ]; then
        say "Fetching the source of PostgreSQL $major"
        mkdir -p "$downloads"
        work=$(mktemp -d "$downloads/fetch.XXXXXX")
        if ! clone_postgres "$work/source" "${tags[$major]}" &&
            ! unpack_source_package "$work/source" "postgresql-$major" "${debian[$major]}"; then
            rm -rf "$work"
            die "Neither git nor apt could fetch PostgreSQL $major. Unpack its source as $source."
        fi
        mv "$work/source" "$source"
        rm -rf "$work"
    fi
    echo "$source"
}

# For what the servers' user must reach, who cannot enter root's home.
if [ "$(id -u)" = 0 ]; then
    test_area=/var/cache/tpsdiff-tests
else
    test_area=$downloads/tests
fi

# postgres_releases MAJOR...: prints install prefixes, separated by colons: the distribution's,
# and then conda-forge's for these.
postgres_releases() {
    local prefixes major
    prefixes=$(printf '%s\n' /usr/lib/postgresql/* | sort -V | tail -n 1)
    if ! command -v micromamba >/dev/null; then
        [ -z "${CI:-}" ] || die "CI needs micromamba, to test with PostgreSQL $*."
        say "Without micromamba, only $prefixes is tested."
    else
        for major in "$@"; do
            if [ ! -e "$test_area/$major/complete" ]; then
                say "Installing PostgreSQL $major"
                rm -rf "${test_area:?}/$major"
                micromamba create -qy -p "$test_area/$major" -c conda-forge "postgresql=$major" >&2 ||
                    die "Could not install PostgreSQL $major."
                touch "$test_area/$major/complete"
            fi
            prefixes+=:$test_area/$major
        done
    fi
    echo "$prefixes"
}
