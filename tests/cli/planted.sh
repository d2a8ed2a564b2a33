#!/usr/bin/env bash
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# Builds take minutes, so their cache outlives the test.
export TPSDIFF_CACHE=${TPSDIFF_TEST_CACHE:?run this through scripts/test}
source=${TPSDIFF_TEST_SOURCE:?}

planted() {
    local patch=$1
    shift
    compare "$source" --patch "$tests/planted/$patch.patch" -c 2 -M prepared --set fsync=off \
        --rounds 6 -T 0.3 "$@"
}

test_a_new_function_is_named_under_its_caller() {
    planted commit-scan -S --set shared_buffers=512MB --layouts fixed
    holds '.verdict == "slower"' '.functions[0].name == "CountDirtyBuffers"' \
        '.summary | tostring | contains("AtEOXact_Buffers")'
    mv ./*.html page.html
    TPSDIFF_TEST_PAGE=$PWD/page.html node "$tests/reports/browser.test.js" >out || fail "the page"
}

test_a_sleep_is_named_with_its_function() {
    planted flush-sleep -b tpcb-like -s 3 --start cold --layouts fixed
    holds '.verdict == "slower"' '.waits[0].name == "IO:WALSync"' '.blocked[0].name == "XLogFlush"'
}

test_a_patch_that_changes_no_code_passes_a_gate_at_once() {
    printf '%s\n' '--- /dev/null' '+++ b/NOTES' '@@ -0,0 +1 @@' '+A note.' >note.patch
    expect 0 compare "$source" --patch note.patch -S -T 0.1 --fail-if-slower 0.01
    says "GATE PASSED: the two sources build the same code"
    says " 1 round,"
}

test_a_patch_that_does_not_apply_builds_nothing() {
    sed s/num_held_lwlocks/no_such_variable/ "$tests/planted/lwlock-5.patch" >stale.patch
    ! "$TPSDIFF" compare "$source" --patch stale.patch >out 2>err || fail "it was accepted"
    says lwlock.c
    ! grep -q Building err || fail "something was built"
}

run_tests
