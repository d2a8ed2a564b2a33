#!/usr/bin/env bash
# Signals at random moments, from the build to the report. KILLS says how many, and SEED which.
# OPTIONS are added to the run.
# shellcheck source=tests/faults/lib.sh
. "$(dirname "$0")/lib.sh"

rounds=3
signals=(KILL INT KILL TERM KILL HUP)
run=(compare start --repo repo -b tpcb-like "${cold[@]}" --rounds "$rounds" -T 0.05 -o r.tpsdiff)
read -ra options <<<"${OPTIONS:-}"
run+=("${options[@]}")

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
    while ((struck < ${KILLS:-4})); do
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

test_a_kill_while_a_replica_is_paused_leaves_nothing() {
    echo 'CREATE TABLE t (n int)' >t.sql
    echo 'INSERT INTO t SELECT 1 FROM pg_sleep(0.2)' >slow.sql
    launch compare "$postgres" --with standby --transport tcp --init t.sql -f slow.sql "${cold[@]}" --rounds 9 -t 2
    await is_paused
    kill -KILL "$running"
    ends_with 137
}

is_paused() {
    local pid
    for pid in $(pgrep -r T -f '^postgres: startup'); do
        [[ $(readlink "/proc/$pid/cwd") != "$TPSDIFF_CACHE"/* ]] || return 0
    done
    return 1
}

run_tests
