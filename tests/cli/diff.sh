#!/usr/bin/env bash
# Comparing and showing files that other tools made.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# runs CLIENTS TPS...: what pgbench would have printed.
runs() {
    local clients=$1 tps
    shift
    for tps in "$@"; do
        printf '%s\n' "transaction type: <builtin: TPC-B (sort of)>" "scaling factor: 10" \
            "query mode: simple" "number of clients: $clients" "number of threads: 1" \
            "number of transactions per client: 600" \
            "number of transactions actually processed: $((600 * clients))/$((600 * clients))" \
            "tps = $tps (without initial connection time)"
    done
}

# samples EVENT FUNCTION=COUNT...: what perf script would have printed, at 1 ms a sample.
samples() {
    local event=$1 function i
    shift
    for function in "$@"; do
        for ((i = 0; i < ${function#*=}; i++)); do
            printf 'postgres 7 100.000000: 1000000 %s:\n\t1a %s+0x1 (/bin/postgres)\n' \
                "$event" "${function%=*}"
            printf '\t2b main+0x2 (/bin/postgres)\n\n'
        done
    done
}

profiles() {
    local run
    for run in 1 2 3; do
        samples cpu-clock "scan=$((298 + run))" "lock=$((28 + run))" >"old-$run.perf"
        samples cpu-clock "scan=$((298 + run))" "lock=$((298 + run))" >"new-$run.perf"
    done
}

diff_json() { expect 0 diff --format json "$@"; }

test_pgbench_output_gets_a_verdict_with_an_interval() {
    runs 5 736.87 715.04 723.63 >generic
    runs 5 849.07 832.01 835.30 | gzip >native.gz
    diff_json generic --vs native.gz
    holds '.verdict == "faster"' '.tps.change_pct * 10 | round == 157' \
        '.tps.ci_pct | .[0] > 12 and .[0] < 13 and .[1] > 18 and .[1] < 20' \
        '.base_runs == 3 and .budget == null and .cell.clients == "5"'
    expect 0 diff <(cat generic) --vs - <native.gz
    says "FASTER  +15.7% tps"
    diff_json generic --vs native.gz --margin 25
    holds '.verdict == "same"'
}

test_sysbench_and_psql_get_verdicts_of_their_own() {
    printf 'Number of threads: 8\n transactions: %d0 (%d.00 per sec.)\n' 990 990 1000 1000 1010 1010 >old
    printf 'Number of threads: 8\n transactions: %d0 (%d.00 per sec.)\n' 790 790 800 800 810 810 >new
    diff_json old --vs new
    holds '.verdict == "slower" and (.tps.change_pct | round) == -20'
    runs 8 790 800 810 >pgbench
    expect 1 diff old --vs pgbench
    says "no like runs"

    printf 'db=# select 1;\nTime: %s ms\ndb=# select 2;\nTime: %s ms\n' 9.9 500.1 10.0 500.2 10.1 500.3 >old
    printf 'db=# select 2;\nTime: %s ms\ndb=# select 1;\nTime: %s ms\n' 500.3 14.9 500.1 15.0 500.2 15.1 >new
    diff_json old --vs new
    holds "[\$all.comparisons[] | [.cell.script, .verdict]] == [[\"select 1\", \"slower\"], [\"select 2\", \"same\"]]"
    expect 0 diff old --vs new
    says "+50.0% latency"
    expect 0 report old
    says "time, ms"
    ! grep -w tps out || fail "a statement's time is shown as a rate"
}

test_runs_under_different_labels_are_no_repeats() {
    printf '%s\n' '| build | tps |' '|-|-|' '| a | 99 |' '| a | 101 |' '| b | 399 |' '| b | 401 |' >table
    diff_json table --vs table
    holds "[\$all.comparisons[].tps.base | round] == [100, 400]"
}

test_one_run_a_side_gets_no_verdict() {
    runs 5 700 >old
    runs 5 1400 >new
    diff_json old --vs new
    holds '.verdict == "undecided" and .tps.ci_pct == null and (.tps.change_pct | round) == 100'
    says "only sampling error is known"
}

test_files_with_several_runs_stay_apart_unless_pooled() {
    runs 8 990 1010 >a
    runs 8 3960 4040 >b
    diff_json a b --vs a b
    holds "[\$all.comparisons[].tps.base | round] == [1000, 4000]"
    diff_json --pool a b --vs a b
    holds "\$all.comparisons | length == 1" '.rounds == 4'
}

test_unlike_and_aborted_runs_are_kept_out() {
    runs 5 700 710 >five
    runs 10 900 910 >ten
    expect 1 diff five --vs ten
    says "clients=10"
    samples cycles work=5 >one
    samples instructions work=5 >other
    expect 1 diff one --vs other
    says "event=instructions"
    { runs 5 700 710 3 && echo "pgbench: error: Run was aborted; the above results are incomplete."; } >broken
    diff_json five --vs broken
    holds '.new_runs == 2 and .quality.discarded_rounds == 1'
    says "set aside"
}

test_a_share_is_never_called_a_time() {
    profiles
    diff_json old-?.perf --vs new-?.perf
    holds '.per == null and .cost_unit == "%" and .verdict == "undecided"' \
        '[.functions[] | select(.name == "lock")][0] | .new_pct == 50 and .new_cost == 50' \
        '[.. | objects | to_entries[] | select(.key | endswith("_us")) | .value | numbers] == []'
    for format in text markdown csv html folded pprof; do
        expect 0 diff old-?.perf --vs new-?.perf --format "$format"
        says "their shares"
        ! gzip -cdf out | grep -aE '\b[um]s(/| per)|CPU time (in|by|per)|[ /]\(null\)' ||
            fail "$format speaks of time"
    done
}

test_pgbench_output_beside_a_profile_gives_its_cost() {
    profiles
    runs 5 1000 1010 990 >old.txt
    runs 5 500 505 495 >new.txt
    diff_json old-?.perf old.txt --vs new.txt new-?.perf
    holds '.per == "transaction" and .verdict == "slower"' \
        '.functions[0] | .name == "lock" and .significant and ([.base_us, .new_us] | map(round)) == [10, 100]' \
        '[.functions[] | select(.significant)] | length == 1'
}

test_formats_meet_by_name_and_a_cut_off_function_is_not_zero() {
    printf 'main;scan 600\nmain;lock 400\n' >folded
    printf '%s\n' "# Samples: 1K of event 'cpu-clock'" "# Event count (approx.): 1000000000" \
        "# Overhead  Command   Shared Object  Symbol" "#" \
        "    80.00%  postgres  postgres       [.] scan" \
        "     2.00%  postgres  postgres       [.] sort" >listing
    diff_json listing --vs folded
    holds '.functions[0] | .name == "lock" and .below_cutoff and .base_pct == null' \
        '.functions[1] | .name == "scan" and .base_pct == 80 and .new_pct == 60'
    expect 0 diff listing --vs folded
    says "lock (below the cut-off)"
}

test_each_cell_of_a_result_meets_its_like() {
    diff_json "$tests/released/format-1.tpsdiff" --vs "$tests/released/format-1.tpsdiff"
    holds "\$all.comparisons | length == 2 and all(.base == .new and .tps.change_pct == 0)" \
        '.per == "transaction" and (.functions | length > 0 and all(.significant | not))'
}

test_report_shows_another_tools_file() {
    runs 5 700 710 >old
    expect 0 report - --format json --html page.html <old
    holds "[\$all.runs[].tps] == [700, 710]"
    grep -q 710 page.html || fail "the page lacks the runs"
    expect 2 report old old
    expect 2 report old -o union.tpsdiff
    expect 2 report old --html old --force
}

test_wrong_usage_is_refused() {
    runs 5 700 >a
    expect 2 diff a a
    expect 2 diff a --vs
    expect 2 diff --vs a
    expect 2 diff a --vs a --vs a
    expect 2 diff a ./a --vs a
    expect 2 diff - --vs - <a
    expect 2 diff a --vs a --html a --force
    expect 1 diff a --vs missing
    says missing
}

run_tests
