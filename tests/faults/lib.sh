# shellcheck shell=bash
# For runs that are disturbed from outside. These tests look for what is left in shared memory and
# /tmp, so they must run alone or through tests/support/isolate.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../cli/lib.sh"
# shellcheck source=tests/track/stand_in.sh
. "$tests/track/stand_in.sh"

shared_memory() {
    awk 'NR > 1 { print $2 }' /proc/sysvipc/shm
    find /dev/shm /tmp -maxdepth 1 \( -name 'PostgreSQL.*' -o -name 'tpsdiff-????????' \)
}
shared_before=$(shared_memory)

# launch ARGUMENT...: starts tpsdiff as $running. Job control keeps it from ignoring SIGINT.
launch() {
    rm -f said
    mkfifo said
    : >err
    cat said >>err &
    listener=$!
    set -m
    # Under nohup it would rightly ignore the SIGHUP that a test sends.
    LAUNCHED_IN=$scratch env --default-signal=HUP "$TPSDIFF" "$@" >out 2>said &
    running=$!
    set +m
}

# await COMMAND...: until it succeeds, which it must while tpsdiff runs.
await() {
    until "$@" 2>/dev/null; do
        kill -0 "$running" 2>/dev/null || fail "it ended before: $*"
        sleep 0.02
    done
}

# Sets $status. The guardian keeps standard error open until it has tidied up.
finish() {
    status=0
    wait "$running" 2>/dev/null || status=$?
    wait "$listener"
}

ends_with() {
    finish
    [ "$status" = "$1" ] || fail "it exited with status $status, not $1"
    nothing_is_left
}

nothing_is_left() {
    local left
    left=$(
        find /proc/[0-9]*/cwd -maxdepth 0 \( -lname "$TPSDIFF_CACHE/*" -o -lname '*/tpsdiff-????????/*' \) 2>/dev/null |
            while read -r cwd; do [[ ! ${cwd%cwd}ns/mnt -ef /proc/self/ns/mnt ]] || echo "$cwd"; done
        grep -lszxF "LAUNCHED_IN=$scratch" /proc/[0-9]*/environ
        find "$scratch" -type d -name 'tpsdiff-????????'
        shared_memory | grep -vxF -- "$shared_before" || true
    ) || true
    [ -z "$left" ] || fail "this is left: $left"
}
