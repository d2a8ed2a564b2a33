#!/usr/bin/env bash
# shellcheck source=tests/track/lib.sh
. "$(dirname "$0")/../track/lib.sh"

test_a_history_follows_its_branch_and_its_conditions() {
    begin_branch
    commit a 02 && commit b 02 && commit c 03
    track master --daily
    measured "start b c"

    git -C repo reset -q --hard b
    commit d 04 && commit e 04 && commit f 04
    track e..master --every 2 --reference b --force
    measured "start b b e f"
    is '.track | [.rewritten, .commits, [.eras[].rescaled], [.eras[1].changes[].name]]' \
        '[1,6,[true,false],["reference"]]'

    track e..master -M prepared
    is '[.track.eras[2].changes[].name]' '["workload"]'
    expect 2 track start..b "${quick[@]}"
    says "measured in an earlier segment"
    track e..master
    says "nothing new"
    is '.track.eras | length' 2
}

test_another_environment_begins_a_segment_and_no_secret_is_kept() {
    begin_branch
    commit a
    track master --env API_TOKEN=sesame
    track master --env API_TOKEN=sesame
    says "nothing new"
    track master --env API_TOKEN=sesame --env MALLOC_ARENA_MAX=1
    is '[.track.eras[1].changes[].name]' '["server settings"]'
    ! grep -a sesame history.* out || fail "the secret is kept"
}

test_a_script_is_compared_past_its_first_nul() {
    begin_branch
    commit a
    for number in 1 2; do
        echo "SELECT $number" | iconv -t UTF-16 >script.sql
        track master -f script.sql
    done
    is '[.track.eras[1].changes[].name]' '["workload"]'
}

test_a_history_keeps_its_metric() {
    begin_branch
    server -c enable_indexscan=off -c enable_bitmapscan=off && commit a
    track master --metric buffer_hits --rounds 2
    is '[.track.eras[0].metric, .history[1].change_pct > 100]' '["buffer_hits",true]'
    commit b
    track master --rounds 2
    is '[.track.eras[].metric]' '["buffer_hits"]'
    expect 2 track master "${quick[@]}" --metric cpu
    says "this history is about buffer_hits"
}

test_a_second_run_at_once_is_refused() {
    begin_branch
    commit a
    "$TPSDIFF" track master "${quick[@]}" --rounds 100000 >first.out 2>first.err &
    local first=$!
    until [ -e history.tpsdiff ]; do
        kill -0 "$first" || fail "the first run ended"
        sleep 0.1
    done
    expect 1 track master "${quick[@]}" --force
    says "another"
    kill -INT "$first"
    ! wait "$first" || fail "it was not interrupted"
    track master
    measured "start a"
}

test_nonsense_is_refused() {
    begin_branch
    commit a
    for words in "" "a..start" "start...a" "start..nowhere" "master --every 0" \
        "master --every 2 --daily" "master --reference nowhere"; do
        # shellcheck disable=SC2086
        expect 2 track $words "${quick[@]}"
    done
    expect 2 track master "${quick[@]}" --configure --prefix=/opt
    echo precious >history.tpsdiff
    expect 2 track master "${quick[@]}"
    [ "$(cat history.tpsdiff)" = precious ] || fail "a file was overwritten"
}

run_tests
