#!/usr/bin/env bash
# Signals at random moments, from the build to the report. KILLS says how many, and SEED which.
# shellcheck source=tests/faults/lib.sh
. "$(dirname "$0")/lib.sh"

rounds=3
signals=(KILL INT KILL TERM KILL HUP)
run=(compare start --repo repo -b tpcb-like "${cold[@]}" --rounds "$rounds" -T 0.05 -o r.tpsdiff)

now_ms() { date +%s%3N; }

time_a_run() {
    local began
    began=$(now_ms)
    expect 0 "${run[@]}" --force
    echo $(($(now_ms) - began))
}

# A round is announced only once the one before it is stored.
check_result() {
    local begun
    begun=$(grep -c '^  round ' err || true)
    if [ -e r.tpsdiff ]; then
        expect 0 report r.tpsdiff --format json
        holds ".rounds >= $begun - 1"
        expect 0 resume r.tpsdiff --yes --format json
    else
        [ "$begun" = 0 ] || fail "there is no result"
        expect 0 "${run[@]}" --format json
    fi
    holds ".rounds == $rounds"
    nothing_is_left
}

test_no_round_is_lost_and_nothing_is_left() {
    local cold_ms warm_ms longest_ms ms signal struck=0
    begin_branch
    cold_ms=$(time_a_run)
    warm_ms=$(time_a_run)
    RANDOM=${SEED:-1}
    while ((struck < ${KILLS:-6})); do
        rm -f r.tpsdiff ./*.html
        longest_ms=$warm_ms
        if ((RANDOM % 3 == 0)); then
            rm -rf "$TPSDIFF_CACHE"
            longest_ms=$cold_ms
        fi
        ms=$((RANDOM * longest_ms / 32768))
        signal=${signals[struck % ${#signals[@]}]}
        launch "${run[@]}"
        sleep "${ms}e-3"
        kill "-$signal" "$running" 2>/dev/null || true
        finish
        [ "$status" != 0 ] || continue # it had finished
        echo "$((++struck)): SIG$signal after $ms ms, at: $(grep -v '^tpsdiff: \|^The result\|^report' err | tail -n 1)"
        [ "$status" = $((128 + $(kill -l "$signal"))) ] || fail "it exited with status $status"
        nothing_is_left
        check_result
    done
}

run_tests
