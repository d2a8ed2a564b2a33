#!/usr/bin/env bash
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# Builds take minutes, so their cache outlives the test.
export TPSDIFF_CACHE=${TPSDIFF_TEST_CACHE:?run this through scripts/test}
repository=$scratch/history.git
"$tests/history/generate" "$repository" "${TPSDIFF_TEST_SOURCE:?}" line 8 1:readme 4:broken 6:lwlock-5
echo "$lookups" >"$scratch/lookups.sql"
options=(--repo "$repository" -f "$scratch/lookups.sql" -M prepared "${cold[@]}" -T 0.1 --rounds 14
    --layouts fixed)
patience=1100 # with an empty cache, it builds

hash_of() { git -C "$repository" rev-parse "$1"; }
listing() { find "$repository" -type f -printf '%p %s %T@\n' | sort; }

test_a_search_is_interrupted_resumed_and_right() {
    listing >before
    # The path misleads it, to the commit that does not build.
    "$TPSDIFF" bisect start line src/backend/executor/execJunk.c "${options[@]}" -o result >out 2>err &
    until grep -qs 'more step' err; do
        kill -0 $! || fail "it ended before its first step"
        sleep 0.2
    done
    kill -INT $!
    ! wait $! || fail "it was not interrupted"
    says "tpsdiff resume result"

    expect 0 resume result --yes --format json --html page.html
    holds '.setup | all(.name != "purpose")' \
        '.callers[0].name == "LWLockAcquire" and .callers[0].patched' \
        "\$all.bisect | .culprits == [\"$(hash_of line-6)\"] and .culprit == .culprits[0]" \
        "\$all.bisect | .status == \"found\"" \
        "\$all.bisect.causes[0].against == \"$(hash_of line-5)\"" \
        "\$all.bisect.steps | any(.commit == \"$(hash_of line-4)\" and .skipped)" \
        "\$all.bisect | .builds > (.steps | length) and .builds < 9" \
        "\$all.bisect.causes[0].functions | any(. == \"LWLockAcquire\")"
    listing | cmp -s - before || fail "the repository was written to"
    expect 0 report result
    says "Plant lwlock-5"
    says "lwlock.c"
    grep -q "<svg" page.html || fail "the page has no plot"
}

test_commits_with_one_install_are_not_measured() {
    expect 0 bisect start line-1 "${options[@]}"
    says "the very same files"
}

test_a_range_that_makes_no_sense_is_refused() {
    expect 2 bisect line start "${options[@]}"
    says "older commit first"
    expect 2 bisect line line-8 "${options[@]}"
    says "the same commit"
    expect 2 bisect start no-such "${options[@]}"
    expect 2 bisect start line src/no-such "${options[@]}"
    says "touches src/no-such"
    expect 2 bisect start
}

test_an_end_that_does_not_build_is_an_error() {
    expect 1 bisect start line-4 "${options[@]}"
    says "this commit does not build"
}

run_tests
