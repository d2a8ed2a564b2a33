# shellcheck shell=bash
# A git repository, ./repo, that builds in no time: it installs scripts that run a real server.
# Source it after tests/cli/lib.sh.
# shellcheck disable=SC2154

bindir=$(dirname "$(find -L "${postgres/#system//usr/lib/postgresql}" -name initdb | sort -V | tail -n 1)")
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null
export GIT_AUTHOR_NAME=tpsdiff GIT_AUTHOR_EMAIL=tpsdiff@example.invalid
export GIT_COMMITTER_NAME=$GIT_AUTHOR_NAME GIT_COMMITTER_EMAIL=$GIT_AUTHOR_EMAIL

# server ARGUMENT...: what the next commit's server is started with.
# shellcheck disable=SC2120
server() { printf '#!/bin/sh\nexec %s "$@" %s\n' "$bindir/postgres" "$*" >repo/src/backend/postgres; }

# commit TAG [DAY]
commit() {
    git -C repo add -A
    GIT_COMMITTER_DATE="2026-01-${2:-01}T12:00:00Z" git -C repo commit -q --allow-empty -m "Add $1"
    git -C repo tag "$1"
}

begin_branch() {
    git init -q -b master repo
    mkdir -p repo/src/backend
    printf '#!/bin/sh\ntouch config.status\n' >repo/configure
    chmod +x repo/configure
    # shellcheck disable=SC2016
    printf '%s\n' 'top = $(DESTDIR)/tpsdiff/pgsql' 'all: ; test ! -e broken' \
        'install: ; install -D -t $(top)/bin src/backend/postgres initdb pg_config psql' >repo/Makefile
    for program in initdb pg_config psql; do
        printf '#!/bin/sh\nexec %s "$@"\n' "$bindir/$program" >"repo/$program"
    done
    server
    commit start
}

hash_of() { git -C repo rev-parse "$1"; }
