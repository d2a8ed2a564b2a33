#!/usr/bin/env bash
# Another client as the workload.
# shellcheck source=tests/cli/lib.sh disable=SC2016
. "$(dirname "$0")/lib.sh"

test_a_command_is_timed_and_profiled() {
    echo "SELECT format('CREATE TABLE t%s (a int)', generate_series(1, :tables)) \\gexec" >init.sql
    compare "$postgres" --init init.sql -D tables=100 --init-command "psql -c 'CREATE TABLE last ()'" \
        --command 'pg_dump >dump.sql' --set fsync=off --rounds 2 -T 0.5
    holds '.metric.name == "seconds"' '.per == "run"' '.budget == null' \
        '.functions | any(.object == "pg_dump") and any(.object == "postgres")'
    [ "$(grep -c '^CREATE TABLE' dump.sql)" = 101 ] || fail "the dump lacks tables"

    expect 1 compare "$postgres" --command 'echo oops >&2; exit 7'
    says "status 7"
    says oops
    expect 1 compare "$postgres" --command 'printf "\0" >&2; echo "SELECT nothing" | psql' \
        "${brief[@]}"
    says 'column "nothing" does not exist'
}

test_a_client_that_runs_for_a_fixed_time_is_judged_by_its_own_figure() {
    cat >client <<'SH'
sleep 0.02
count=$(psql -XAtc "SELECT current_setting('my.count')")
cat <<END
SQL statistics:
    transactions:                        $count   ($((count / 2)).00 per sec.)

General statistics:
    total time:                          2.0000s
    total number of events:              $count

Latency (ms):
         avg:                                    $((2000 / count)).00
END
SH
    compare "$postgres" --base-set my.count=1000 --new-set my.count=400 --command 'sh client' "${few[@]}"
    holds '.metric | .name == "tps" and .base == 500 and .new == 200' '.per == "transaction"' \
        '.different_work == []' '.verdict == "slower"' '$all.notes | any(contains("own figures"))'
    compare "$postgres" -s 1 --command 'pgbench -nS -t 5' "${few[@]}"
    holds '.metric.name == "seconds" and .per == "run"'
}

run_tests
