#!/usr/bin/env bash
# Tries every tpsdiff command of the README and the manual. The shell evaluates each as it is
# written, and the function tpsdiff decides how far to run it. An example that names a new
# revision or file needs it added to prepare_checkout or prepare_files.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/track/stand_in.sh
. "$tests/track/stand_in.sh"

top=$(dirname "$tests")
tiny=(--rounds 1 -T 0.05 --layouts fixed --force)
small=(-s 1 "${cold[@]}")
socket=$scratch/server
unset "${!PG@}" DEBUGINFOD_URLS
export PGHOST=$scratch/nowhere HOME=$scratch/home PATH=$scratch/bin:$bindir:$PATH

as_owner() {
    if [ "$(id -u)" = 0 ]; then
        setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@"
    else
        "$@"
    fi
}

stop_server() {
    [ ! -e "$socket/data/postmaster.pid" ] || as_owner pg_ctl -s -D "$socket/data" -m immediate stop
}
trap 'cd /; stop_server; rm -rf "$scratch"' EXIT

start_server() {
    mkdir "$socket"
    [ "$(id -u)" != 0 ] || chown nobody "$socket"
    as_owner initdb -D "$socket/data" -U postgres -A trust -N >/dev/null
    as_owner pg_ctl -s -D "$socket/data" -l "$socket/log" start \
        -o "-c listen_addresses= -k $socket -p 5439 -F"
    local login=(-h "$socket" -p 5439 -U postgres) me
    "$bindir/pgbench" -iq "${login[@]}" postgres 2>/dev/null
    me=$(id -un) # a client's default role and database
    [ "$me" = postgres ] || { createuser -s "${login[@]}" "$me" && createdb -T postgres "${login[@]}" "$me"; }
}

# Its commits all install the same files, so a bisect ends at once. Leaves us inside it.
prepare_checkout() {
    begin_branch
    mkdir -p repo/src/backend/utils/misc
    "$bindir/postgres" --describe-config | awk '{ print "{\"" $1 "\", PGC_" }' \
        >repo/src/backend/utils/misc/guc.c
    commit REL_17_BETA1
    commit mybranch 02
    git -C repo update-ref refs/remotes/origin/master master
    git -C repo checkout -qb topic
    commit ahead 03
    git clone -q repo "$HOME/postgresql"
    cd repo
    ln -s "$HOME/postgresql" postgres
    mkdir -p build/src
    printf '%s\n' "abs_top_srcdir = $PWD" 'CC = cc' >build/src/Makefile.global
    touch build/config.status
}

program() { printf '#!/bin/sh\n%s\n' "$2" >"$scratch/bin/$1" && chmod +x "$scratch/bin/$1"; }

copy() {
    local name
    for name in "${@:2}"; do cp "$1" "$name"; done
}

prepare_files() {
    mkdir -p "$scratch/bin" "$HOME/perf" tests/planted root/mnt/wal root/var/lib/postgresql/15
    program pgbench "exec $bindir/pgbench \"\$@\" -T 1 -h $socket -p 5439"
    program clang 'exec cc "$@"'

    local name
    printf '%s\n' '--- /dev/null' '+++ b/src/note' '@@ -0,0 +1 @@' '+patched' >p.patch
    copy p.patch v3.patch v3-0001.patch revert-suspect.patch
    for name in "$tests"/planted/*.patch; do copy p.patch {.,tests/planted}/"${name##*/}"; done

    echo 'SELECT 1;' >report.sql
    copy report.sql slow-query.sql dump.sql
    echo 'CREATE TABLE orders AS SELECT generate_series(1, :parts) AS id;' >orders.sql
    echo 'CREATE TABLE orders (id int);' >schema.sql
    # shellcheck disable=SC2016
    sed -n '/^```yaml/,/^```$/ { /^```$/q; /^```/d; s/schema.sql/orders.sql/; p }' \
        "$top/docs/experiments.md" >mine.yaml
    copy mine.yaml NAME

    start_server
    for name in DATADIR old new root/var/lib/postgresql/15/main; do ln -s "$socket/data" "$name"; done
    "$bindir/pgbench" -nS -h "$socket" -p 5439 >mail.txt
    copy mail.txt FILE master.txt patched.txt {old,new}-1.txt
    copy "$tests/import/samples/perf_script/graphs.txt" {old,new}-1.perf
}

prepare_results() {
    expect 0 compare HEAD --patch v3.patch -S "${small[@]}" "${tiny[@]}" -o RESULT
    copy RESULT OLD {run,v3,v3-0001,alpha,beta,gamma,old-1,new-1}.tpsdiff
    cat >steps.yaml <<'END'
vary: {fsync: [on, off], clients: [8, 64]}
steps:
  - {name: create index, file: report.sql}
  - {name: fresh count, sql: SELECT 1}
  - {name: count after update, sql: SELECT 1}
END
    expect 0 run steps.yaml --rounds 1 --layouts fixed -o r.tpsdiff
}

say() { echo "  $place: $1, after $SECONDS s" >&3; }

is_first() { mkdir "tried-${options[0]}" 2>/dev/null; }

# try HOW ARGUMENT...: runs the example with these after its options.
try() {
    say "$1"
    expect 0 "${options[@]}" "${@:2}" "${client[@]}" >&3
}

# Whether the example can reach only our server: by -D, with no client but our pgbench.
is_private() {
    [ "${options[1]}" = -D ] && [ "${options[2]}" -ef "$socket/data" ] &&
        [ "${client[1]:-pgbench}" = pgbench ] &&
        ! [[ " ${options[*]:3}" =~ \ (-[Ddhp]|--(da|db|de|ho|pi|po)) ]]
}

# A command's bare name, or its synopsis.
is_mention() { [[ ${options[*]} =~ ^[a-z]+($|\ \[) && ! ${options[0]} =~ ^(doctor|clean)$ ]]; }

# Sets options, and client to the words from "--" on. Absolute paths are moved under ./root.
split_words() {
    local word
    for word in "$@"; do
        [[ $word != /* || $word = "$scratch"/* ]] || word=$PWD/root$word
        if [[ $word = -- || ${#client[@]} != 0 ]]; then client+=("$word"); else options+=("$word"); fi
    done
}

tpsdiff() {
    local options=() client=()
    split_words "$@"
    # Every option is parsed before --help ends it. The second is in case one lacks its value.
    expect 0 "${options[@]}" --help --help >&3
    if is_mention; then return; fi

    case "${options[*]} " in
    *" --help "* | *" --on slurm "*) say "options only" ;;
    *" --dry-run "* | "run "*"--list "* | "run "*"--print "* | "doctor "*) try "as written" ;;
    "run mine.yaml "*) try run "${tiny[@]}" --vary parts=10 ;;
    "compare "* | "run "* | "review "*)
        try "dry run" --dry-run
        if [ "$1" = compare ] && is_first; then try run "${small[@]}" "${tiny[@]}"; fi
        ;;
    "bisect "* | "track "*)
        rm -f history.tpsdiff
        try run "${small[@]}" "${tiny[@]}"
        ;;
    "calibrate "*) try run --trials 1 --max-time 0.1 -T 0.05 ;;
    "resume "*) if is_first; then try run --yes --rounds 2; else say "options only"; fi ;;
    "report "* | "diff "*) try "as written" --force <old-1.perf ;;
    "clean "*) TPSDIFF_CACHE=$scratch/spare try "as written" ;;
    "record "*)
        if ! is_private; then
            say "options only"
        elif [ "${#client[@]}" = 0 ]; then
            try run --rounds 1 --force -T 0.2
        else
            try run --rounds 1 --force
        fi
        ;;
    *) fail "this test does not know how to try: tpsdiff $*" >&3 ;;
    esac
    cat out
}

# An example may redirect or pipe its output, so ours goes to descriptor 3.
try_pages() {
    local place example failed=()
    awk -f "$tests/cli/documented.awk" "$@" >examples
    [ -s examples ] || fail "there are no examples"
    while IFS=$'\t' read -r -u 4 place example; do
        place=${place#"$top"/}
        (eval "$example") 3>&1 >/dev/null </dev/null || failed+=("$place")
    done 4<examples
    rm -f out err
    [ "${#failed[@]}" = 0 ] || fail "the examples at ${failed[*]}"
}

test_every_example_works() {
    local pages
    mapfile -t pages < <(find "$top/docs" -name '*.md' | sort)
    prepare_checkout
    prepare_files
    prepare_results
    try_pages "$top/README.md" "${pages[@]}"
}

# caught MESSAGE LINE...: a page of these lines fails, with this message.
caught() {
    printf '%s\n' "${@:2}" >page.md
    ! (try_pages page.md) >log || fail "this passed: ${*:2}"
    grep -qF -- "$1" log || fail "it did not say: $1"
}

# shellcheck disable=SC2016,SC1003
test_a_wrong_example_is_caught() {
    caught "no option --pach" '```sh' 'tpsdiff compare HEAD \' '  --pach p | cat' '```'
    caught "no option --queue" 'Try `tpsdiff compare HEAD --on slurm' '--queue bench`.'
    caught "invalid option" '```' 'sudo tpsdiff record -Z >log || true' '```'
    caught "simple, extended, prepared" '`tpsdiff compare system -M quick`'
    caught "no command" '`tpsdiff comprae`'
    caught "does not know how" '`tpsdiff --version`'
}

run_tests
