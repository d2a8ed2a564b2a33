#!/usr/bin/env bash
# shellcheck source=tests/track/lib.sh
. "$(dirname "$0")/../track/lib.sh"

test_a_step_is_found_and_a_broken_commit_skipped() {
    begin_branch
    touch repo/broken && commit a
    rm repo/broken && commit b
    server -c enable_indexscan=off -c enable_bitmapscan=off && commit c
    commit d
    quick=(--repo repo -S -s 1 "${cold[@]}" -T 0.05 --layouts fixed)
    track start..master --rounds 2
    measured "start b c d"
    is '[.track.skipped[].commit]' "[\"$(hash_of a)\"]"
    is '[.change_points[] | select(.change_pct < -80) | [.commit, .confirmed]]' \
        "[[\"$(hash_of c)\",true]]"
    is '.comparisons[.change_points[0].comparison].plans[0].changed' true
    grep -q 'href="#step1"' history.html || fail "the page does not lead to the step"

    cp out first
    track start..master --rounds 2
    says "nothing new"
    cmp -s first out || fail "the answer changed"
    [ "$(echo history*)" = "history.html history.tpsdiff" ] || fail "there are more files"
    expect 0 report history.tpsdiff
    says "1 slowdown"
    tr -s ' \n' ' ' <out | grep -q 'fresh rounds, at .* tps. The plan changed.* The settings enable_' ||
        fail "the step has no levels, plan or settings"
    expect 0 report history.tpsdiff --format csv
    grep -q "^change_point,$(hash_of c)," out || fail "the CSV has no step"
}

run_tests
