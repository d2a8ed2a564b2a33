#!/usr/bin/env bash
# Each side's clients run that side's libpq, where the libraries differ.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# Builds take minutes, so their cache outlives the test.
export TPSDIFF_CACHE=${TPSDIFF_TEST_CACHE:?run this through scripts/test}
source=${TPSDIFF_TEST_SOURCE:?}
spin=(--patch "$tests/planted/libpq-spin.patch" --layouts fixed)
library='.setup[] | select(.name == "client library")'
own="$library | .base != .new and ([.base, .new] | all(startswith(\"its own\")))"

test_a_slower_library_is_named() {
    echo 'SELECT 1' >one.sql
    compare "$source" "${spin[@]}" -f one.sql -M prepared --rounds 6 -T 0.3
    holds '.verdict == "slower"' "$own" \
        '.functions[0] | .name == "PQsendQueryStart" and .significant and .patched'
}

test_a_patch_to_the_server_keeps_one_library() {
    compare "$source" --patch "$tests/planted/lwlock-5.patch" --layouts fixed -S "${few[@]}" --rounds 1
    holds "$library | .base == .new and (.base | startswith(\"the system\"))"
}

test_scripts_and_commands_find_their_sides_programs() {
    cat >note.sh <<'END'
echo "$(command -v psql) $(ldd "$(command -v psql)" | grep -o '/.*libpq.so.5')" >>"$1"
END
    printf '\\shell sh note.sh shells\nSELECT 1' >shell.sql
    echo 'SELECT pg_sleep(0.01)' >nap.sql
    compare "$source" "${spin[@]}" -f shell.sql -c 2 -j 2 -C -R 100 --background nap.sql "${brief[@]}"
    holds '.rounds == 2' "$own"

    cat >e.yaml <<'END'
steps:
  - {name: sql, setup: SET my.n = 1, sql: "SELECT current_setting('my.n')", times: 20, transaction: one}
  - restart
  - {name: connect, do: connect, times: 5}
  - {name: command, command: sh note.sh commands}
END
    expect 0 run e.yaml --base "$source" "${spin[@]}" "${cold[@]}" --rounds 2 --format json
    holds '.rounds == 2' "$own"
    local notes
    for notes in shells commands; do
        [ "$(sort -u "$notes" | grep -c '^\(.*\)/bin/psql \1/lib/libpq.so.5$')" = 2 ] ||
            fail "the $notes ran: $(sort -u "$notes")"
    done
}

test_failures_are_reported() {
    echo 'SELECT nothing' >wrong.sql
    expect 1 compare "$source" "${spin[@]}" -f wrong.sql "${few[@]}"
    says 'wrong.sql:1: the server refused'
    says 'column "nothing" does not exist'

    echo 'SELECT pg_sleep(600)' >hang.sql
    TPSDIFF_PATIENCE=2 expect 1 compare "$source" "${spin[@]}" -f hang.sql "${few[@]}"
    says 'no transaction had finished'
    says 'set TPSDIFF_PATIENCE'
}

test_an_interrupt_ends_the_clients() {
    printf '\\shell touch begun\nSELECT pg_sleep(600)' >wait.sql
    "$TPSDIFF" compare "$source" "${spin[@]}" -f wait.sql >out 2>err &
    local main=$! status=0 drivers
    until [ -e begun ]; do
        kill -0 "$main" || fail "it ended early"
        sleep 0.05
    done
    drivers=$(pgrep -d, -x tps-driver -P "$(pgrep -P "$main")")
    kill -TERM "$main"
    wait "$main" || status=$?
    [ "$status" = 143 ] || fail "it exited with status $status"
    ! ps -p "$drivers" || fail "the clients live on"
}

run_tests
