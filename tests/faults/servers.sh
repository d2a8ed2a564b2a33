#!/usr/bin/env bash
# shellcheck disable=SC2016
# shellcheck source=tests/faults/lib.sh
. "$(dirname "$0")/lib.sh"

# doomed SQL: a result of two sound rounds. In any later one, the new side runs this.
doomed() {
    cat >doomed.sql <<EOF
SELECT current_setting('cluster_name') = 'ill' AND (pg_stat_file('$PWD/doom', true)).size IS NOT NULL AS doomed \\gset
\\if :doomed
$1;
\\endif
EOF
    compare "$postgres" -f doomed.sql --new-set cluster_name=ill "${few[@]}" -o r.tpsdiff
    touch doom
}

breaks_a_round() {
    expect 1 resume r.tpsdiff --yes --rounds 3 --format json
    grep -q '^tpsdiff: .*cluster_name=ill: ' err || fail "the side is not named"
    holds '.rounds == 2' '.quality.discarded_rounds == 1'
    nothing_is_left
}

test_a_crash_shows_the_log_and_a_backtrace() {
    doomed "COPY (SELECT) TO PROGRAM 'kill -SEGV \$PPID; sleep 1'"
    breaks_a_round
    says "signal 11"
    if [[ $(</proc/sys/kernel/core_pattern) = *[/\|@]* ]] || [ "$(ulimit -Hc)" = 0 ]; then
        skip "a crash leaves no core file in the data directory here"
    fi
    says "It crashed in:"
    says "  DoCopy, "
}

# As when memory runs out. A parallel query is running, since old releases have no segment otherwise.
test_a_killed_postmaster_leaves_no_shared_memory() {
    cat >kill.sh <<'SCRIPT'
postmaster=$(head -n 1 "$(psql -Atc 'SHOW data_directory')/postmaster.pid")
psql -c "SELECT set_config(name, 'on', false) FROM pg_settings
         WHERE name IN ('force_parallel_mode', 'debug_parallel_query')" -c 'SELECT pg_sleep(1000)' &
until psql -Atc 'SELECT backend_type FROM pg_stat_activity' | grep -q 'parallel worker'; do sleep 0.1; done
kill -KILL "$postmaster" $(cat "/proc/$postmaster/task/$postmaster/children")
wait
exit 1
SCRIPT
    for release in "${other_releases[@]}"; do
        expect 1 compare "$release" --command "sh $PWD/kill.sh" "${few[@]}"
        says "ended by a signal: Killed"
        nothing_is_left
    done
}

test_a_lost_connection_and_a_timeout_are_named() {
    echo 'SELECT pg_terminate_backend(pg_backend_pid())' >ends.sql
    expect 1 compare "$postgres" -f ends.sql "${few[@]}"
    says "closed a client's connection: terminating connection due to administrator command"
    echo "COPY (SELECT) TO PROGRAM 'kill -KILL \$PPID; sleep 1'" >killed.sql
    expect 1 compare "$postgres" -f killed.sql "${few[@]}"
    says "because one of its processes was killed"
    echo 'steps: [{name: a, sql: SELECT 1, setup: SELECT pg_sleep(9)}]' >e.yaml
    expect 1 run e.yaml --base "$postgres" --set statement_timeout=500 "${cold[@]}"
    says "setup: outside the measured load: canceling statement due to statement timeout"
    grep -qF "The statement was: SELECT pg_sleep(9)" e.html || fail "it is not quoted"
}

# The script has no SQL, so only our own is there to be hit.
test_a_statement_timeout_spares_our_own_sql() {
    echo '\sleep 1 ms' >idle.sql
    compare "$postgres" -f idle.sql --new-set statement_timeout=1 "${few[@]}" --rounds 1
    holds '.setup[] | select(.name == "setting statement_timeout") | .new == "1ms"'
}

test_a_deleted_cache_is_named() {
    export TPSDIFF_CACHE=$PWD/cache
    expect 1 compare "$postgres" --command "rm -rf $PWD/cache; false" "${few[@]}"
    says "was deleted while it was in use"
    nothing_is_left
}

test_a_hang_shows_where() {
    doomed "SELECT pg_sleep(1000)"
    TPSDIFF_PATIENCE=4 breaks_a_round
    says "no transaction had finished"
    says "  pg_sleep, "
    rm doom
    expect 0 resume r.tpsdiff --yes --format json
    holds '.rounds == 3'
}

test_a_command_that_waits_for_a_hung_server_is_given_up() {
    TPSDIFF_PATIENCE=4 expect 1 compare "$postgres" --command 'psql -c "SELECT pg_sleep(1000)"' "${few[@]}"
    says "the command had not ended"
    says "  pg_sleep, "
    nothing_is_left
    TPSDIFF_PATIENCE=soon expect 2 compare "$postgres"
}

test_a_probe_that_gets_no_answer_is_given_up() {
    local ours="SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND datname = current_database() AND client_port = -1"
    TPSDIFF_PATIENCE=4 expect 1 compare "$postgres" "${few[@]}" --command "kill -STOP \$(psql -Atc '$ours')"
    says "the server had not answered"
    nothing_is_left
}

test_a_background_script_may_wait_for_as_long_as_it_likes() {
    echo 'SELECT pg_sleep(1000)' >blocked.sql
    TPSDIFF_PATIENCE=3 compare "$postgres" -S --background blocked.sql "${cold[@]}" --rounds 1 -T 3
}

test_a_server_that_does_not_start() {
    expect 1 compare "$postgres" -S --new-set shared_buffers=1
    says "shared_buffers=1: the server did not start"
    says "outside the valid range"

    begin_branch
    sed -i '2i case "$*" in *=ill*) echo pondering; exec sleep 1000 ;; esac' repo/src/backend/postgres
    commit slow
    TPSDIFF_PATIENCE=5 expect 1 compare slow --repo repo -S --new-set cluster_name=ill
    says "cluster_name=ill: the server was not ready"
    says pondering
    nothing_is_left
}

test_a_backtrace_in_the_log_is_shown() {
    cat >logged <<'EOF'
TRAP: failed Assert("sane"), File: "patched.c", Line: 7, PID: 1
postgres: [local] SELECT(ExceptionalCondition+0x6e)[0x55d0c2a1]
postgres: [local] SELECT(patched_function+0x1f)[0x55d0c3b2]
LOG:  of no interest
EOF
    doomed "COPY (SELECT) TO PROGRAM 'cat $PWD/logged >&2; kill -KILL \$PPID'"
    breaks_a_round
    says "patched_function+0x1f"
    ! grep -q "of no interest" err || fail "too much of the log is shown"
}

run_tests
