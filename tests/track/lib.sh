# shellcheck shell=bash
# What the end-to-end tests of track share.
# shellcheck source=tests/cli/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../cli/lib.sh"
# shellcheck source=tests/track/stand_in.sh
. "$tests/track/stand_in.sh"

quick=(--repo repo -S -s 1 "${cold[@]}" -t 3 --rounds 1 --layouts fixed)
track() { expect 0 track "$1" "${quick[@]}" "${@:2}" --format json; }

# is EXPRESSION VALUE: of the whole of out.
is() {
    local found
    found=$(jq -c "$1" out)
    [ "$found" = "$2" ] || { rm out && fail "$1 is $found, not $2"; }
}

measured() { is '[.history[].subject[4:]] | join(" ")' "\"$1\""; }
