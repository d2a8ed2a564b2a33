#!/usr/bin/env bash
# Another client as the workload.
# shellcheck source=tests/cli/lib.sh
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

test_a_command_that_runs_for_a_fixed_time_is_doubted() {
    local command
    for command in 'pgbench -S -T 10' 'pgbench -nT10' 'pgbench --time=10' 'sysbench oltp run' \
        'sysbench --time=5 --events=0 oltp run'; do
        expect 2 compare no-such-build --command "$command"
        says "fixed time"
    done
    for command in 'pgbench -S -t 10' 'pg_dump -T pgbench_history' 'sysbench --events=9 oltp run' \
        'pgbench -i; pg_dump -T t' 'sysbench oltp prepare'; do
        expect 2 compare no-such-build --command "$command"
        ! grep -q "fixed time" err || fail "$command was doubted"
    done
}

run_tests
