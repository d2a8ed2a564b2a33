#!/usr/bin/env bash
# PostgreSQL 18, built from source with meson.
# shellcheck disable=SC2016
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# Builds take minutes, so their cache outlives the test. It has a build directory of its own.
export TPSDIFF_CACHE=${TPSDIFF_TEST_CACHE:?run this through scripts/test}-meson
source=${TPSDIFF_TEST_MESON_SOURCE:?}
patience=1000

test_a_patch_is_blamed_by_its_file() {
    echo "$lookups" >lookups.sql
    compare "$source" --patch "$tests/planted/lwlock-5.patch" -f lookups.sql -s 1 -M prepared \
        "${cold[@]}" --rounds 5 -T 0.2
    holds '.verdict == "slower"' '.functions[0].name == "LWLockAcquire"' \
        '.functions[0].file == "src/backend/storage/lmgr/lwlock.c"' '$all.warnings | tostring | test("layout") | not'
}

test_a_command_gets_the_builds_own_clients_and_contrib() {
    echo 'CREATE EXTENSION cube' >init.sql
    compare "$source" --init init.sql --command 'pg_dump >dump.sql' "${cold[@]}" --rounds 1 -t 1
    grep -q 'Dumped by pg_dump version 18' dump.sql || fail "another pg_dump ran"
    grep -q 'CREATE EXTENSION .* cube' dump.sql || fail "the extension is missing"
}

run_tests
