#!/usr/bin/env bash
# Other runs, other programs and other users; and less than the usual permissions.
# shellcheck disable=SC2016
# shellcheck source=tests/faults/lib.sh
. "$(dirname "$0")/lib.sh"

as_user() { setpriv --reuid "$1" --regid "$(id -g "$1")" --clear-groups "${@:2}"; }

test_two_runs_share_a_cache_and_take_turns_on_a_cpu() {
    export TPSDIFF_CACHE=$PWD/cache
    local cpu first
    cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    begin_branch
    # Whichever measures first goes on only once the other has noticed it.
    local command='until grep -q "which is measuring" first err; do sleep 0.05; done'
    local run=(compare start --repo repo --command "$command" "${few[@]}" --server-cpus "$cpu")
    touch first err
    timeout "$patience" "$TPSDIFF" "${run[@]}" -o first.tpsdiff >/dev/null 2>first &
    first=$!
    expect 0 "${run[@]}" -o second.tpsdiff
    wait "$first" || fail "the first run failed: $(cat first)"
    for work in Building "Running initdb"; do
        [ "$(cat first err | grep -c "^$work")" = 1 ] || fail "this was not done just once: $work"
    done
    nothing_is_left
}

test_a_busy_machine_is_reported() {
    local hogs=()
    for ((i = 0; i < 2 * $(getconf _NPROCESSORS_ONLN); i++)); do
        timeout 120 sh -c 'while :; do :; done' &
        hogs+=($!)
    done
    launch compare "$postgres" -S "${cold[@]}" --rounds 1 -T 0.2 --format json
    finish
    kill "${hogs[@]}"
    holds '$all.warnings | any(contains("The machine was busy"))'
}

test_another_user_reaches_nothing() {
    is_root || skip "acting as another user needs root"
    cat >intrude <<'EOF'
umask 0
! psql -c 'SELECT 1' && ! ls "$PGDATA" && ! touch "$PGHOST/planted" &&
    [ -z "$(find "$TPSDIFF_CACHE" -writable ! -type l)" ]
EOF
    umask 0
    export TPSDIFF_CACHE=$PWD/cache
    compare "$postgres" --rounds 1 -t 1 "${cold[@]}" \
        --command "psql -c 'SELECT 1' && setpriv --reuid daemon --regid daemon --clear-groups sh intrude 2>/dev/null"
}

test_without_perf_events_the_rest_is_compared() {
    "$WITHOUT_PERF" "$TPSDIFF" compare "$postgres" -f - "${brief[@]}" --format json >out 2>err \
        <<<'SELECT pg_sleep(0.002), count(*) FROM pg_class' || fail "it failed"
    holds '.tps.base > 0' '.functions == []' '.waits | any(.name == "Timeout:PgSleep")' \
        '.counters.buffer_hits.base > 0' '$all.warnings | any(contains("perf_event_paranoid=0"))'
}

test_odd_paths_in_odd_locales() {
    local odd locale
    odd=$PWD/$(printf 'un été "long", %.0s' {1..12})/$(printf "l'hiver \$HOME \xe9%.0s" {1..12})
    mkdir -p "$odd"/{data,wal}
    echo 'CREATE TABLE t AS SELECT 0.5 AS n' >"$odd/é init.sql"
    printf '\\set x 0.25\nSELECT n * :x FROM t\n' >"$odd/a query.sql"
    mkdir locales
    localedef -i tr_TR -f ISO-8859-9 locales/tr_TR # with a decimal comma, and two kinds of i
    echo leak:argz_add_sep >known-leaks # glibc's newlocale never frees its copy of LOCPATH
    for locale in C tr_TR; do
        LSAN_OPTIONS=suppressions=$PWD/known-leaks:print_suppressions=0 LOCPATH=$PWD/locales \
            LC_ALL=$locale TPSDIFF_CACHE=$odd/cache compare "$postgres" --init "$odd/é init.sql" \
            -f "$odd/a query.sql" --data-dir "$odd/data" --wal-dir "$odd/wal" "${cold[@]}" \
            --rounds 1 -t 3 -o "$odd/$locale.tpsdiff"
        holds '.tps.base > 0'
    done 2>/dev/null
    expect 0 resume "$odd/C.tpsdiff" --rounds 2 --yes --format json
    holds '.rounds == 2'
}

test_an_ordinary_user_runs_a_copy() {
    is_root || skip "acting as another user needs root"
    cp "$TPSDIFF" tpsdiff
    chown daemon .
    as_user daemon env -u TPSDIFF_CACHE -u XDG_CACHE_HOME HOME="$PWD" ./tpsdiff compare "$postgres" -S \
        "${few[@]}" --format json >out 2>err || fail "it failed"
    holds '.rounds == 2'
    [ -d .cache/tpsdiff ] || fail "the cache is not in the user's home"
}

run_tests
