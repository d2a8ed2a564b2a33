#!/usr/bin/env bash
# Which workloads get more CPUs than one for each client.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

[ "$(nproc)" -ge 2 ] || fail "these tests need two CPUs"
newest=${releases[-1]}
echo 'SELECT count(*) FROM pgbench_accounts' >"$scratch/count.sql"
parallel=(-f "$scratch/count.sql" -s 1 --set parallel_setup_cost=0 --set min_parallel_table_scan_size=0
    "${cold[@]}" -T 0.2)

# rounds_with FACT PATTERN: how many sound rounds of r.tpsdiff have it.
rounds_with() {
    sqlite3 r.tpsdiff "SELECT count(*) FROM round JOIN pair ON list = facts
        JOIN text n ON n.id = name JOIN text v ON v.id = value
        WHERE discarded IS NULL AND n.text = '$1' AND v.text GLOB '$2'"
}

# widened ROUNDS REASON
widened() {
    local counts
    counts="$(rounds_with 'server CPUs' '*[-,]*') $(rounds_with 'placement reason' "*$2*")"
    [ "$counts" = "$1 $1" ] || fail "rounds with several CPUs, and with the reason: $counts, not $1"
}

test_parallel_workers_on_one_side_widen_every_round() {
    compare "$postgres" "${parallel[@]}" --rounds 2 -o r.tpsdiff \
        --base-set max_parallel_workers_per_gather=0
    widened 2 workers
    expect 0 resume r.tpsdiff --yes --rounds 3
    widened 3 workers
    ! grep -q 'more CPUs' err || fail "there was a second trial"
}

test_so_they_do_at_a_fixed_rate_and_with_new_connections() {
    compare "$postgres" "${parallel[@]}" --rounds 1 -R 50 -C -o r.tpsdiff
    widened 1 workers
}

test_the_users_cpus_are_kept() {
    local cpu
    cpu=$(sed -nE 's/^Cpus_allowed_list:\s*([0-9]+).*/\1/p' /proc/self/status)
    compare "$postgres" "${parallel[@]}" --rounds 1 --server-cpus "$cpu" -o r.tpsdiff
    widened 0 ''
}

test_a_command_widens() {
    compare "$postgres" --command 'nproc >cpus' "${cold[@]}" --rounds 1 -t 1 -o r.tpsdiff
    widened 1 command
    [ "$(cat cpus)" -ge 2 ] || fail "the command had one CPU"
}

test_idle_workers_do_not() {
    compare "$newest" -S -s 1 "${cold[@]}" --rounds 1 -T 0.2 -o r.tpsdiff
    widened 0 ''
}

run_tests
