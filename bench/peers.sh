# shellcheck shell=bash
# Servers run by hand, for measuring what people do without tpsdiff. Source it after lib.sh.
# shellcheck disable=SC2154
bindir=$(cached_bindir)
export PATH=$bindir:$PATH LD_LIBRARY_PATH=$bindir/../lib PGUSER=postgres PGDATABASE=postgres
cpu=$(($(nproc) - 1))

peers=$(mktemp -d)
as_server=(taskset -c "$cpu")
if [ "$(id -u)" = 0 ]; then
    server_user=${TPSDIFF_USER:-${SUDO_USER:-nobody}}
    chown "$server_user" "$peers"
    as_server+=(setpriv --reuid "$server_user" --regid "$(id -g "$server_user")" --clear-groups)
fi
export PGHOST=$peers

# signal_server SIGNAL PORT: sends it to all of that server's processes.
signal_server() {
    local postmaster
    postmaster=$(head -n 1 "$peers/$2/postmaster.pid")
    kill "-$1" "$postmaster"
    pkill "-$1" -P "$postmaster"
}

stop_servers() {
    local data
    for data in "$peers"/*/; do
        [ -e "$data/postmaster.pid" ] || continue
        signal_server CONT "$(basename "$data")"
        env -C / "${as_server[@]}" pg_ctl -s -D "$data" -m immediate stop
    done
    rm -rf "${peers:?}"/*
}
trap 'stop_servers; rmdir "$peers"' EXIT

# start_empty_server PORT [SETTING...], of the build that is first on the PATH.
start_empty_server() {
    env -C / "${as_server[@]}" pg_ctl -s init -D "$peers/$1" -o '-U postgres -A trust -N'
    printf '%s\n' "listen_addresses=''" fsync=off "${@:2}" >>"$peers/$1/postgresql.conf"
    env -C / "${as_server[@]}" pg_ctl -s start -D "$peers/$1" -l "$peers/$1.log" -o "-p $1 -k $peers"
}

# start_server PORT: loads it at scale 5, and warms it up.
start_server() {
    start_empty_server "$1"
    pgbench -p "$1" -iq -s 5 2>/dev/null
    pgbench_tps "$1" 2 >/dev/null
}

# pgbench_tps PORT SECONDS, on the server's CPU as with tpsdiff on a small machine.
pgbench_tps() {
    taskset -c "$cpu" pgbench -p "$1" -nS -M prepared -c 2 -T "$2" | awk '/^tps/ { print $3 }'
}

# Reads 15 lines of two tps, and prints the change and the half-width of its interval in percent.
paired_change() {
    awk '{ d = log($2 / $1); sum += d; squares += d * d }
        END { m = sum / NR; half = 2.145 * sqrt((squares - sum * m) / (NR - 1) / NR)
              printf "%.2f %.2f\n", 100 * (exp(m) - 1), 50 * (exp(m + half) - exp(m - half)) }'
}
