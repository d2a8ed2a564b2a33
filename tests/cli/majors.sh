#!/usr/bin/env bash
# What we assume of the server, in every major release: its counters, waits, titles and memory.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

IFS=: read -ra majors <<<"${TPSDIFF_TEST_MAJORS:-$postgres}"

test_each_major_is_counted_and_sampled() {
    printf '%s\n' "UPDATE pgbench_tellers SET tbalance = tbalance + 1 WHERE tid = 1;" \
        "SELECT pg_sleep(0.01);" >work.sql
    local major
    for major in "${majors[@]}"; do
        echo "$major"
        compare "$major" -f work.sql -s 1 "${cold[@]}" --rounds 1 -t 30
        holds '.counters.updates.base == 1' '.counters.rows_changed.base == 1' \
            '.counters.wal_bytes.base | . > 50 and . < 2000' '.counters.buffer_hits.base > 1' \
            '.waits[0].name == "Timeout:PgSleep"' '.blocked[0].name == "pg_sleep"' \
            '.memory.peak_kb.base > 500'
    done
}

run_tests
