#!/usr/bin/env bash
# Workloads that must run. Those whose speed is judged are in workloads.sh.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

test_one_release_against_another() {
    compare "${releases[0]}" "${releases[-1]}" -b tpcb-like -c 2 -t 100 "${cold[@]}" --rounds 2
    holds '.counters.wal_bytes.base > 100 and .counters.wal_bytes.new > 100' \
        '.latency_ms.statements | length == 7'
}

test_a_slow_statement_is_reported_as_time() {
    compare "$postgres" -f - "${few[@]}" -t 1 <<<'SELECT pg_sleep(0.3)'
    holds '.metric.name == "seconds"' '.metric.better == "lower"'
}

test_bystanders_are_there_and_not_counted() {
    echo 'CREATE TABLE log (a int)' >init.sql
    printf 'INSERT INTO log VALUES (1);\n\\sleep 1 ms' >writer.sql
    echo "SELECT 1 / (count(*) > 150)::int FROM pg_stat_activity" >crowd.sql
    compare "$postgres" --init init.sql -f crowd.sql --idle 150 --background writer.sql --age 0.2 \
        "${brief[@]}"
    holds '.mode == "serial"' '.counters.wal_bytes.base > 0' '.latency_ms.scripts | length == 1'
}

test_a_background_script_that_never_waits_for_the_server_ends() {
    printf '%s\n' '\shell sleep 0.01' >chore.sql
    compare "$postgres" -f - --background chore.sql "${cold[@]}" --rounds 1 -t 20 <<<'SELECT 1'
}

test_a_thousand_clients() {
    compare "$postgres" -S -M prepared -c 1000 -j 2 -t 2 "${cold[@]}" --mode serial --rounds 1
    holds '.rounds == 1'
}

run_tests
