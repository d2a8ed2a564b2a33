#!/usr/bin/env bash
# Full disks are small file systems, in a mount namespace of this test's own.
# shellcheck source=tests/faults/lib.sh
. "$(dirname "$0")/lib.sh"

[ -n "${OWN_NAMESPACES:-}" ] || skip "it mounts file systems, so it needs tests/support/isolate"

mount_disk() {
    mkdir disk
    mount -t tmpfs -o "size=$1,mode=755" tmpfs disk
    trap 'umount -l disk' EXIT
}

fill="cat /dev/zero >disk/filler 2>/dev/null; true"

test_too_little_room_is_refused_at_once() {
    mount_disk 20M
    expect 1 compare "$postgres" -S --data-dir disk
    says "not enough room"
    TPSDIFF_CACHE=$PWD/disk/cache expect 1 compare "$postgres" -S
    says "not enough room"
}

# fills_in_round_2 OPTION...: the disk is full from the second round on, and later has room again.
fills_in_round_2() {
    launch compare "$postgres" -b tpcb-like "${cold[@]}" --rounds 5 -T 0.2 "$@"
    await grep -q "round 2" err
    # Each round frees what the last one used.
    while kill -0 "$running" 2>/dev/null; do cat /dev/zero >>disk/filler 2>/dev/null || sleep 0.01; done
    ends_with 1
    grep -qiE "no space (is )?left|disk is full" err || fail "the cause is not named"
    rm disk/filler
}

resumes() {
    expect 0 report "$1" --format json
    holds '.rounds >= 1 and .rounds < 5'
    expect 0 resume "$1" --yes --format json
    holds '.rounds == 5'
}

test_under_the_data() {
    mount_disk 500M
    fills_in_round_2 --data-dir disk -o r.tpsdiff
    grep -qiE '^tpsdiff: .*(disk is full|no space left)' err || fail "the first line lacks the cause"
    resumes r.tpsdiff
}

test_under_the_result() {
    mount_disk 20M
    fills_in_round_2 -o disk/r.tpsdiff
    says "The result has $(sqlite3 disk/r.tpsdiff 'SELECT count(*) FROM round') finished"
    resumes disk/r.tpsdiff
}

test_under_the_cache() {
    mount_disk 500M
    export TPSDIFF_CACHE=$PWD/disk/cache
    begin_branch
    echo 'SELECT 1 / (count(*) = 100000)::int FROM loaded' >query.sql
    local load="psql -c 'CREATE TABLE loaded AS SELECT generate_series(1, 100000)'"
    local run=(compare start --repo repo -f query.sql "${few[@]}"
        --init-command "if [ -e doom ]; then $fill; fi; $load")
    sh -c "$fill"
    expect 1 "${run[@]}"
    says "No space left"
    rm -f disk/filler
    touch doom
    expect 1 "${run[@]}"
    says "No space is left"
    nothing_is_left
    rm doom disk/filler
    expect 0 "${run[@]}"
}

run_tests
