#!/usr/bin/env bash
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

# Without --yes, a result that can be resumed gets as far as the question.
test_old_rounds_are_added_to_only_where_the_method_cannot_matter() {
    local more=(resume old.tpsdiff --rounds 1000 --max-time 100000) kind
    for kind in -bisect -track ""; do
        cp "$tests/released/format-1$kind.tpsdiff" old.tpsdiff
        expect 2 "${more[@]}" </dev/null
        says "measured in another way"
    done
    expect 0 resume old.tpsdiff

    cp old.tpsdiff two-builds.tpsdiff
    sqlite3 old.tpsdiff "UPDATE round SET discarded = 'spoilt'"
    expect 1 "${more[@]}" </dev/null
    says "nothing was run"

    cp two-builds.tpsdiff old.tpsdiff
    sqlite3 old.tpsdiff "UPDATE cell SET particulars = json_set(particulars, '$.build.patches', json('[]'))"
    expect 1 "${more[@]}" </dev/null
    says "nothing was run"
}

run_tests
