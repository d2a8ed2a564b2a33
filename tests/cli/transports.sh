#!/usr/bin/env bash
# TCP, TLS and SCRAM: that clients use what was asked for, and that nobody else gets in.
# shellcheck source=tests/cli/lib.sh disable=SC2016
. "$(dirname "$0")/lib.sh"

# It divides by zero unless the connection is of the kind that the setting my.kind names.
check_kind() {
    cat >kind.sql <<'SQL'
SELECT 1 / (CASE WHEN ssl THEN 'tls' WHEN inet_client_addr() = '127.0.0.1' THEN 'tcp' ELSE 'unix' END
            = current_setting('my.kind'))::int FROM pg_stat_ssl WHERE pid = pg_backend_pid()
SQL
}

test_each_side_connects_as_it_was_told() {
    check_kind
    local release
    for release in "${other_releases[@]}"; do
        compare "$release" --base-transport tcp --base-set my.kind=tcp --new-transport tls \
            --new-set my.kind=tls -f kind.sql --idle 1 "${cold[@]}" --rounds 1 -t 3
        holds '.setup | any(.name == "connection" and .base == "tcp, scram" and .new == "tls, scram")' \
            '$all.warnings | all(contains("did not ask") | not)'
    done
}

test_a_password_costs_each_new_connection() {
    check_kind
    compare "$postgres" --new-auth scram --set my.kind=unix -f kind.sql -C "${cold[@]}" --rounds 2 -t 5
    holds '.quality.failed_transactions == 0' '.setup | any(.name == "connection" and .new == "unix, scram")'
}

test_only_the_password_of_the_run_lets_anyone_in() {
    echo "ALTER ROLE postgres PASSWORD 'known'; CREATE ROLE app SUPERUSER LOGIN PASSWORD 'known'" >roles.sql
    cat >try <<'SH'
set -e
psql -Xwc 'SELECT 1'
cut -d : -f 5 "$PGPASSFILE" >>passwords
stat -c %a "$PGPASSFILE" "${PGPASSFILE%/*}" | xargs >modes
ss -Hltn "sport = $PGPORT" | awk '{ print $4 }' | cut -d : -f 1 >addresses
cp "$PGDATA.log" "log-$PGPORT"
export PGPASSFILE=/nonexistent
psql -Xwc 'SELECT 1' 2>>refusals && exit 1
PGPASSWORD=known psql -Xwc 'SELECT 1' 2>>refusals && exit 1
PGPASSWORD=known psql -Xwc 'SELECT 1' -U app 2>>refusals && exit 1
PGSSLMODE=disable psql -Xwc 'SELECT 1' 2>>refusals && exit 1
exit 0
SH
    compare "$postgres" --transport tls --init roles.sql --command 'sh try' --set log_statement=all \
        --set log_transaction_sample_rate=1 \
        "${cold[@]}" --rounds 1 -t 1 -o r.tpsdiff
    [ "$(cat modes)" = '600 700' ] || fail "the password's file and directory have modes $(cat modes)"
    [ "$(cat addresses)" = 127.0.0.1 ] || fail "it listened on $(cat addresses)"
    [ "$(sort -u passwords | wc -l)" = 2 ] || fail "the servers shared a password"
    grep -q 'no password supplied' refusals || fail "it was not a password that was missing"
    grep -q 'password authentication failed' refusals || fail "it was not the password that was wrong"
    grep -q 'no pg_hba.conf entry.*"app"' refusals || fail "another role was not turned away"
    ! grep -qFf passwords r.tpsdiff out err log-* || fail "a password was kept"
}

test_trust_is_refused_on_a_port() {
    expect 2 compare "$postgres" --new-transport tcp --auth trust
    says 'trust cannot go with tcp'
    expect 2 compare "$postgres" --set listen_addresses='*'
    says '--transport'
}

run_tests
