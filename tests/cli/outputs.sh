#!/usr/bin/env bash
# shellcheck disable=SC2016
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

test_a_result_reports_the_same_again() {
    compare "$postgres" -S "${brief[@]}" -o r.tpsdiff
    holds '$all.format == 1' '.rounds == 2' '.tps.base > 0' '.quality.samples > 0' \
        '([.budget[]] | add) - .tps.change_pct | fabs < 1e-5'
    mv out first.json
    expect 0 report r.tpsdiff --format json
    cmp out first.json || fail "the stored result differs"
    expect 0 report r.tpsdiff --html again.html
    cmp r.html again.html || fail "the pages differ"
    says "lost samples"
}

test_nothing_is_overwritten_unasked() {
    echo mine >r.tpsdiff
    echo mine >page.html
    expect 2 compare "$postgres" -S -o r.tpsdiff
    expect 2 compare "$postgres" -S --html page.html
    echo 'SELECT nothing' >bad.sql
    expect 1 compare "$postgres" -f bad.sql -o r.tpsdiff --force
    says 'column "nothing" does not exist'
    [ "$(cat r.tpsdiff page.html)" = $'mine\nmine' ] || fail "a file was lost"

    compare "$postgres" -S "${few[@]}" --rounds 1 -o r.tpsdiff --html page.html --force
    expect 2 report r.tpsdiff --html r.tpsdiff --force
    expect 0 report r.tpsdiff
}

test_a_result_is_not_lost_to_its_page_through_a_link() {
    ln -s . here
    expect 2 compare "$postgres" -S "${few[@]}" --rounds 1 -o r.tpsdiff --html here/r.tpsdiff --force
    expect 0 report r.tpsdiff
}

test_default_names_never_collide() {
    # Each run also takes the names that the pages were to have.
    local command='for result in *.tpsdiff; do echo mine >"${result%.*}.html"; done'
    local run=(compare "$postgres" --command "$command" "${few[@]}" --rounds 1 --force)
    "$TPSDIFF" "${run[@]}" >first.out 2>&1 &
    local first=$!
    expect 0 "${run[@]}"
    wait "$first" || fail "the first run failed: $(cat first.out)"
    local results=(*.tpsdiff)
    [ ${#results[@]} = 2 ] || fail "expected two results, not ${results[*]}"
    for result in "${results[@]}"; do
        [ "$(cat "${result%.*}.html")" = mine ] || fail "a file was overwritten"
    done
    [ "$(cat out first.out | grep -o '^report: [^ ]*' | sort -u | wc -l)" = 2 ] || fail "a page is lost"
}

test_resume_asks_and_adds_rounds() {
    compare "$postgres" --command "touch ran" "${few[@]}" -o r.tpsdiff
    rm ran
    expect 1 resume r.tpsdiff --rounds 4 </dev/null
    says "shell command touch ran"
    [ ! -e ran ] || fail "it ran without consent"
    expect 2 resume r.tpsdiff --rounds 2 --yes
    expect 0 resume r.tpsdiff --rounds 4 --format json <<<y
    holds '.rounds == 4' '$all.notes | any(contains("Rounds were added"))'
}

test_the_users_environment_does_not_redirect_us() {
    PGHOST=$PWD PGPORT=1 PGDATABASE=theirs PGSERVICE=none PGOPTIONS='-c nonsense=1' \
        compare "$postgres" -S "${few[@]}" --rounds 1
}

test_stacks_that_will_not_fit_in_memory_are_refused() {
    seq 1000000 | awk '{ print "main;a" $1 % 1000 ";b" int($1 / 1000), 1 }' >many.folded
    (ulimit -v 400000 && expect 1 diff many.folded --vs many.folded)
    says "MB of memory that are free"
}

run_tests
