#!/usr/bin/env bash
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# Without its index, select-only is hundreds of times slower.
gated() {
    local status=$1 side=$2
    shift 2
    expect "$status" compare "$postgres" -S "${cold[@]}" -T 0.05 --fail-if-slower 20 \
        "--$side-set" enable_indexscan=off "--$side-set" enable_bitmapscan=off -o r.tpsdiff "$@"
}

test_a_gate_is_undecided_until_it_is_resumed_and_fails() {
    gated 4 new --rounds 2
    says "GATE UNDECIDED"
    says "5 rounds"
    expect 3 resume r.tpsdiff --rounds 30 --yes --format json
    # shellcheck disable=SC2016
    holds '$all.gate == {limit_pct: 20, status: "failed", statuses: ["failed"]}' '.rounds < 30'
    expect 3 resume r.tpsdiff

    for format in text markdown html; do
        expect 0 report r.tpsdiff --format "$format"
        says "GATE FAILED: there is a slowdown of more than 20%"
    done
    expect 0 report r.tpsdiff --format csv
    grep -q ',gate,.*,20,.*,failed$' out || fail "the CSV has no gate"
}

test_a_faster_build_passes() {
    gated 0 base --rounds 6
    says "GATE PASSED"
}

test_a_limit_must_be_a_slowdown() {
    for limit in 0 -1 100 much; do
        expect 2 compare "$postgres" --fail-if-slower "$limit"
    done
}

run_tests
