#!/usr/bin/env bash
# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=tests/slurm/cluster.sh
. "$tests/slurm/cluster.sh"
# shellcheck source=tests/track/stand_in.sh
. "$tests/track/stand_in.sh"

if ! cluster_is_possible; then
    [ -z "${CI:-}" ] || fail "CI needs Slurm and munge, which scripts/setup installs"
    skip "it needs Slurm and munge"
fi
trap 'cluster_stop; rm -rf "$scratch"' EXIT
cluster_start "$scratch/slurm"
export TMPDIR=$scratch/data
mkdir "$TMPDIR"

slurm=(--on slurm --partition bench --max-jobs 2 --format json)
pair=("$postgres" -S -s 1 "${cold[@]}" --new-set work_mem=8MB -T 0.1)

# Job control keeps the shell from making its background jobs ignore SIGINT.
start() {
    set -m
    "$TPSDIFF" "$@" >out 2>err &
    submitter=$!
    set +m
    trap 'kill "$submitter" 2>/dev/null || true' EXIT
}

ends_with() {
    local status=0
    wait "$submitter" || status=$?
    trap - EXIT
    [ "$status" = "$1" ] || fail "it exited with status $status, not $1"
}

# Sets `job` to the name of one that has begun its second round and has more to do.
finds_job_at_work() {
    local log
    for log in ./*.jobs/*/log; do
        job=$(basename "$(dirname "$log")")
        tail -n 1 "$log" 2>/dev/null | grep -q "^Round 2 of [3-9]" && return
    done
    kill -0 "$submitter" || fail "it ended too soon"
    return 1
}

id_of() { squeue -h -t all --name="$1" -o %i; }
data_is_gone() { [ -z "$(ls -A "$TMPDIR")" ]; }

# is_complete RESULT ROUNDS
is_complete() {
    [ "$(sqlite3 "$1" 'SELECT count(*), count(DISTINCT started), count(discarded) FROM round')" = "$2|$2|0" ] ||
        fail "it does not have $2 different, sound rounds"
    [ ! -e "$1.jobs" ] || fail "the jobs' directory is left"
    eventually "the queue empties" queue_is_empty
    eventually "the data directories go" data_is_gone
}

test_a_matrix_survives_a_killed_job() {
    local awkward="it's 100%j \$(touch owned)"
    mkdir "$awkward" && cd "$awkward"
    start compare "$postgres" -S -s 1 "${cold[@]}" --vary work_mem=4MB,8MB \
        -T 0.05 --rounds 6 "${slurm[@]}" --account team --time-limit 20 -o r.tpsdiff
    eventually "a job is at work" finds_job_at_work
    local victim
    victim=$(id_of "$job")
    scancel --signal=TERM --batch "$victim"
    ends_with 0
    says "job $victim ended early"
    holds '.rounds == 6' "\$all.machines | map(.name) | sort == [\"one\", \"two\"]"
    is_complete r.tpsdiff 6
    expect 0 report r.tpsdiff
    says "1 Slurm job was cut short (FAILED)"
    [ "$(squeue -h -t all -j "$victim" -o '%P %a %l %h')" = "bench team 20:00 NO" ] ||
        fail "the job was not exclusive, or its options were not passed"
}

test_a_requeued_job_goes_on_where_it_was() {
    start compare "${pair[@]}" --rounds 4 "${slurm[@]}" --max-jobs 1 -o r.tpsdiff
    eventually "a job is at work" finds_job_at_work
    ln "r.tpsdiff.jobs/$job/log" log
    scontrol requeue "$(id_of "$job")"
    ends_with 0
    is_complete r.tpsdiff 4
    says "1 Slurm job was cut short (REQUEUED)"
    [ "$(grep -c '^Job' err) $(grep -c '^Round 1 ' log)" = "1 1" ] || fail "work was done twice"
}

test_ctrl_c_cancels_our_jobs_and_no_others() {
    local other
    other=$(sbatch --parsable --job-name=tpsdiff-0123456789abcdef --output=/dev/null --wrap true)
    SCANCEL_STATE=PENDING SQUEUE_PARTITION=closed start compare "${pair[@]}" --rounds 16 "${slurm[@]}" -o r.tpsdiff
    eventually "a job is at work" finds_job_at_work
    kill -INT "$submitter"
    ends_with 130
    says "tpsdiff resume r.tpsdiff"
    [ "$(squeue -h -t pending,running -o %i)" = "$other" ] || fail "the wrong jobs are left"
    scancel "$other"

    local kept
    kept=$(sqlite3 r.tpsdiff 'SELECT count(*) FROM round')
    expect 0 resume r.tpsdiff --yes --on local --rounds $((kept + 1))
    is_complete r.tpsdiff $((kept + 1))
}

test_resume_takes_up_the_jobs_of_a_killed_process() {
    start compare "${pair[@]}" --rounds 4 "${slurm[@]}" --max-jobs 1 -o r.tpsdiff
    eventually "a round is kept" grep -q "1 finished" err
    kill -KILL "$submitter"
    ends_with 137
    expect 2 resume r.tpsdiff --yes --on local
    says "still has jobs"
    expect 1 resume r.tpsdiff </dev/null
    says "partition bench"
    cp -R r.tpsdiff.jobs stale
    expect 0 resume r.tpsdiff --yes
    says "Taking up 1 earlier job"
    ! grep -q '^Job' err || fail "it submitted another"
    is_complete r.tpsdiff 4

    # As if it had been killed after the last round.
    mv stale r.tpsdiff.jobs
    expect 0 resume r.tpsdiff --yes
    is_complete r.tpsdiff 4

    # A node counts as another machine, so this is also a merge by hand.
    compare "${pair[@]}" --rounds 1 -o here.tpsdiff
    expect 0 report r.tpsdiff here.tpsdiff r.tpsdiff -o all.tpsdiff --format json
    holds '.rounds == 5 and .tps.base == null' "[\$all.machines[].comparisons[0].rounds] == [4, 1]"
    expect 0 report all.tpsdiff here.tpsdiff --format csv
    [ "$(grep -c ,machine, out)" = 2 ] || fail "the CSV lacks a row for each machine"
    expect 0 report all.tpsdiff --format markdown
    says "Machine 2"
}

test_a_history_is_built_and_measured_past_a_broken_commit() {
    begin_branch
    touch repo/broken && commit a
    rm repo/broken && commit b
    expect 0 track start..master --repo repo -S -s 1 "${cold[@]}" -T 0.05 --rounds 1 \
        --layouts fixed "${slurm[@]}"
    says "builds $(hash_of b | cut -c 1-7)"
    holds "\$all.history[-1].commit == \"$(hash_of b)\"" \
        "\$all.track.skipped | map(.commit) == [\"$(hash_of a)\"]"
    expect 1 resume history.tpsdiff --rounds 2 </dev/null
    says "the same for up to 3 more"
}

test_failures_come_back_from_the_nodes() {
    expect 1 compare "${pair[@]}" --on slurm --partition absent
    says "nvalid partition"
    expect 2 compare "${pair[@]}" --partition bench
    says "needs --on slurm"

    expect 1 compare "${pair[@]}" "${slurm[@]}" --server-cpus 1000
    says "1000"
    ! compgen -G '*.tpsdiff*' || fail "files are left"
}

cancels_until_it_gives_up() {
    scancel --partition=closed
    ! kill -0 "$submitter" 2>/dev/null
}

test_jobs_that_come_to_nothing_end_the_run() {
    start compare "${pair[@]}" --on slurm
    eventually "it says why it waits" grep -q "PartitionDown" err
    eventually "it gives up" cancels_until_it_gives_up
    ends_with 1
    says "3 jobs in a row came to nothing"
}

test_a_job_gets_secrets_and_piped_sql() {
    # shellcheck disable=SC2016
    expect 0 compare "$postgres" --init - "${cold[@]}" -T 0.05 --rounds 1 "${slurm[@]}" -o r.tpsdiff \
        --command 'export TOKEN=sesame; echo "$TOKEN $(psql -Atc "TABLE t")" >>seen' \
        <<<'CREATE TABLE t AS SELECT 42'
    [ "$(sort -u seen)" = "sesame 42" ] || fail "the command saw $(sort -u seen)"
    ! grep -a sesame r.tpsdiff || fail "the result holds the secret"
}

run_tests
