# shellcheck shell=bash
# Gets PostgreSQL for the demo, the tests and the benchmarks. Source it after common.sh.
# shellcheck disable=SC2154

clone_postgres() {
    local url=https://git.postgresql.org/git/postgresql.git
    GIT_TERMINAL_PROMPT=0 timeout 15 git ls-remote "$url" REL_15_18 >/dev/null 2>&1 &&
        git -c advice.detachedHead=false clone -q --depth 1 --branch REL_15_18 "$url" "$1"
}

# Debian 12 has PostgreSQL 15, and later releases share its archive.
unpack_source_package() {
    local into=$1 work=$1.apt
    mkdir -p "$into"
    command -v apt-get >/dev/null &&
        private_apt "$work" "$(main_archive deb-src bookworm)" source --download-only postgresql-15 &&
        tar -xf "$work"/postgresql-15_*.orig.tar.* -C "$into" --strip-components=1 --no-same-owner
}

# Prints the directory that holds PostgreSQL 15's source, to which tests/planted applies.
postgres_source() {
    local source=$downloads/postgresql-15 work
    if [ ! -d "$source" ]; then
        say "Fetching PostgreSQL's source"
        mkdir -p "$downloads"
        work=$(mktemp -d "$downloads/fetch.XXXXXX")
        if ! clone_postgres "$work/source" && ! unpack_source_package "$work/source"; then
            rm -rf "$work"
            die "Neither git nor apt could fetch PostgreSQL 15. Unpack its source as $source."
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

# Prints install prefixes, separated by colons: the oldest release that we support, the
# distribution's and the newest.
postgres_releases() {
    local prefixes major
    prefixes=$(printf '%s\n' /usr/lib/postgresql/* | sort -V | tail -n 1)
    if ! command -v micromamba >/dev/null; then
        [ -z "${CI:-}" ] || die "CI needs micromamba, to test with PostgreSQL 12 and 18."
        say "Without micromamba, only $prefixes is tested."
    else
        for major in 12 18; do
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
