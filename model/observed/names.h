/*
 * The names under which the collector stores totals, series and facts, and the analyzer finds them.
 * They are part of the result format: add names, and never change what one means. A counter's name
 * comes from its row in model/quantity.c.
 */
#pragma once

/*
 * Totals over the timed slices of a span. Where sampling is cheap, every slice after the warm-up is
 * timed. Where it is not, only the unsampled ones are. The span of a settled server that writes is
 * a weighted sum of its phases: see weighting.h.
 */
#define TOTAL_SECONDS "seconds"
#define TOTAL_TRANSACTIONS "transactions" /* that succeeded */
#define TOTAL_FAILED "failed"
#define TOTAL_RETRIED "retried" /* transactions, not tries */
#define TOTAL_SKIPPED "skipped"
#define TOTAL_LATE "late"
#define TOTAL_ROWS_DELIVERED "rows_delivered" /* to the driver's clients, COPY's included */
#define TOTAL_LATENCY "latency_seconds"       /* under a fixed rate, from the scheduled start */

/* The parts of the clients' time, in seconds, each measured on its own. */
#define TOTAL_BACKEND_CPU "backend_cpu_seconds"
#define TOTAL_BACKEND_QUEUE "backend_queue_seconds" /* runnable, and waiting for a CPU */
#define TOTAL_DRIVER_CPU "driver_cpu_seconds"
#define TOTAL_THINK "think_seconds"             /* in a script's sleeps and shell commands */
#define TOTAL_IDLE "idle_seconds"               /* clients with nothing left of their slice */
#define TOTAL_CLIENT_TURN "client_turn_seconds" /* backends asleep on clients, idle ones too */
#define PREFIX_WAIT "wait_seconds/"             /* + IO:WALSync: backends asleep on that */
#define PREFIX_WAIT_SAMPLES "wait_samples/"
#define WAIT_UNNAMED "no wait event"

#define TOTAL_SERVER_CPU "server_cpu_seconds"   /* of all its processes, living or not */
#define TOTAL_WORKER_CPU "worker_cpu_seconds"   /* of parallel workers and I/O workers */
#define TOTAL_HELPER_CPU "helper_cpu_seconds"   /* of those that work for no client */
#define TOTAL_RESTING_CPU "resting_cpu_seconds" /* used during other cells' slices */
#define TOTAL_RESTING_IO "resting_write_bytes"

/* The slices to which profiles belong, and the others, by which the sampling's cost is known. */
#define TOTAL_SAMPLED_SECONDS "sampled_seconds"
#define TOTAL_SAMPLED_TRANSACTIONS "sampled_transactions"
#define TOTAL_UNSAMPLED_SECONDS "unsampled_seconds"
#define TOTAL_UNSAMPLED_TRANSACTIONS "unsampled_transactions"
#define TOTAL_SAMPLING_COST "sampling_cost" /* the share of tps, in a writer's steady phase */
#define TOTAL_LOST_SAMPLES "lost_samples"
#define TOTAL_THROTTLED "throttled"
#define TOTAL_TRUNCATED_STACKS "truncated_stacks"

/* Totals over all load after any settling. A cold start's include its warm-up. */
#define TOTAL_LOAD_SECONDS "load_seconds"
#define TOTAL_LOAD_TRANSACTIONS "load_transactions"
#define TOTAL_LOAD_FAILED "load_failed"
#define TOTAL_LOGGED_ERRORS PREFIX_COUNTER "logged_errors"
#define TOTAL_LOGGED_WARNINGS PREFIX_COUNTER "logged_warnings"
#define TOTAL_UNSTEADY "unsteady"   /* 1 if the rate still rose when the warm-up had to end */
#define PREFIX_COUNTER "counter/"   /* + wal_bytes: how much it grew under that load */
#define PREFIX_GAUGE "gauge/"       /* + peak_memory_bytes: a level, not to be divided */
#define PREFIX_HARDWARE "hardware/" /* + instructions: over the timed slices */

/*
 * A span has this if a command's client, such as sysbench, gave its own figures. Its transactions,
 * seconds and latency are then the client's, and this is how often the command ran.
 */
#define TOTAL_CLIENT_RUNS "client_runs"
/* 1 if it kept to a rate that it was given. */
#define TOTAL_CLIENT_FIXED_RATE PREFIX_GAUGE "client_fixed_rate"

/* A counted span has these in place of all times. Its profiles weigh instructions. */
#define TOTAL_INSTRUCTIONS "instructions" /* the sum of those profiles */
/* Instructions that do not repeat, and so are in no profile. */
#define TOTAL_TIMER_INSTRUCTIONS "timer_instructions"
#define TOTAL_ALIGNMENT_INSTRUCTIONS "alignment_instructions"

/* What came before the measuring of a settled server. */
#define TOTAL_SETTLING_SECONDS "settling_seconds"
#define TOTAL_SETTLING_TRANSACTIONS "settling_transactions"
#define TOTAL_KEPT_DATA "kept_data" /* 1 if aged before its last start or checkpoint */
#define TOTAL_UNSETTLED "unsettled" /* 1 if the counters still fell when settling had to end */

/* + one of phase_names: its share of a long run's transactions, and what was measured of it. */
#define PREFIX_PHASE_WEIGHT "phase_weight/"
#define PREFIX_PHASE_SECONDS "phase_seconds/"
#define PREFIX_PHASE_TRANSACTIONS "phase_transactions/"
#define TOTAL_CYCLE_TRANSACTIONS "cycle_transactions" /* from one checkpoint to the next */

/* In a long round, a plain workload has a second span for the load that follows the first. */
enum { STEP_OLD_AGE = 1 };
/* That load in stretches, in each of which the sides took turns. */
enum { OLD_AGE_STRETCHES = 24 };
#define SERIES_STRETCH_SECONDS "stretch_seconds"
#define SERIES_STRETCH_TRANSACTIONS "stretch_transactions"

/* A replica's lag is measured under live load, and is kept in the span of its backlog. */
#define TOTAL_REPLICA_LAG "replica_lag_seconds" /* from a flush until it is applied, on average */
/* + "WAL sender, IO:WALRead": a process that no client has, asleep on anything but more work. */
#define PREFIX_ROLE_WAIT "role_wait_seconds/"

/* Private memory, in bytes. A peak is that of one process. */
#define TOTAL_PEAK_MEMORY PREFIX_GAUGE "peak_memory_bytes"   /* of a backend */
#define TOTAL_LARGEST_PEAK PREFIX_GAUGE "largest_peak_bytes" /* of any process */
#define PREFIX_ROLE_PEAK PREFIX_GAUGE "role_peak/"
#define PREFIX_CONTEXT_PEAK PREFIX_GAUGE "context_peak/" /* + a memory context, at that peak */
#define TOTAL_CONTEXTS_SEEN PREFIX_GAUGE "contexts_seen" /* 1 if they could be read */
/* Each kind of growth has its own count of transactions, which also says that it was measured. */
#define TOTAL_MEMORY_GROWTH "memory_growth"
#define PREFIX_ROLE_GROWTH "role_growth/"
#define TOTAL_GROWTH_TRANSACTIONS "growth_transactions"
#define TOTAL_CONTEXTS_GROWTH "contexts_growth"
#define PREFIX_CONTEXT_GROWTH "context_growth/"
#define TOTAL_CONTEXT_TRANSACTIONS "context_transactions"
#define PREFIX_ALLOCATED "allocated/" /* + a function: memory that it touched while settling */
#define TOTAL_ALLOCATION_TRANSACTIONS "allocation_transactions"

/* The value of --metric, in a span of a history that has lost what it was worked out from. */
#define TOTAL_METRIC "metric"

/* Totals over a few transactions that follow the timed ones, and are the same on every side. */
#define TOTAL_INSPECTED "inspected_transactions"
#define TOTAL_CAUGHT_ERRORS "caught_errors" /* in subtransactions, unseen by clients */

/* Shares of the CPUs that we may use, during the round: the same in each of its spans. */
#define TOTAL_OTHER_LOAD "other_load_share" /* used by other programs and the kernel's threads */
#define TOTAL_STOLEN "stolen_share"         /* withheld by the hypervisor */

/* + the name of a script, or of a statement as FILE:LINE TEXT. */
#define PREFIX_SCRIPT_COUNT "script_count/"
#define PREFIX_SCRIPT_SECONDS "script_seconds/"
#define PREFIX_STATEMENT_COUNT "statement_count/"
#define PREFIX_STATEMENT_SECONDS "statement_seconds/"

#define SERIES_LATENCY "latency_histogram" /* counts, by the buckets of histogram.h */
#define SERIES_UNSAMPLED_LATENCY "unsampled_latency_histogram" /* of the unsampled slices */
#define TOTAL_LATENCY_MAX "latency_max_seconds"
/* One entry for each stretch of a span's timed load. */
#define SERIES_TICK_SECONDS "tick_seconds"
#define SERIES_TICK_TRANSACTIONS "tick_transactions"
#define SERIES_TICK_LATENCY "tick_latency_seconds"
/* Seconds into the span's timed load at which each checkpoint or autovacuum was first seen. */
#define SERIES_CHECKPOINTS "checkpoints_at"
#define SERIES_AUTOVACUUMS "autovacuums_at"

/* Roles of profiles: PostgreSQL's kinds of process, and then our own. */
#define ROLE_BACKEND "backend"
#define ROLE_PARALLEL_WORKER "parallel worker"
#define ROLE_IO_WORKER "I/O worker"
#define ROLE_POSTMASTER "postmaster"
#define ROLE_AUTOVACUUM "autovacuum"
#define ROLE_CHECKPOINTER "checkpointer"
#define ROLE_BACKGROUND_WRITER "background writer"
#define ROLE_WAL_WRITER "WAL writer"
#define ROLE_WAL_SUMMARIZER "WAL summarizer"
#define ROLE_STATISTICS_COLLECTOR "statistics collector"
#define ROLE_LOGICAL_REPLICATION "logical replication"
#define ROLE_ARCHIVER "archiver"
#define ROLE_LOGGER "logger"
#define ROLE_WAL_SENDER "WAL sender"
#define ROLE_WAL_RECEIVER "WAL receiver"
#define ROLE_RECOVERY "recovery"
#define ROLE_APPLY_WORKER "apply worker"
#define ROLE_BACKGROUND_CLIENT "background client" /* or an idle one */
#define ROLE_VACUUM "vacuum" /* our backend that vacuums in the place of autovacuum */
#define ROLE_OTHER "other"
#define ROLE_COMMAND "command" /* the processes of the user's --command */
#define ROLE_CLIENT "client"   /* the driver, where each side's runs that side's libpq */
#define ROLE_BLOCKED "blocked" /* where backends slept, in nanoseconds; not CPU time */
#define ROLE_CALLS "calls"     /* how often each function was entered, in a counted span */

/* Facts of a round. */
#define FACT_MODE "mode" /* one of mode_names, or MODE_COUNTED */
#define MODE_COUNTED "counted"
#define FACT_MODE_REASON "mode reason"
#define FACT_SAMPLING "sampling" /* one of the SAMPLING_ values */
#define SAMPLING_CPU_WIDE "CPU-wide"
#define SAMPLING_PER_TASK "per task"
#define SAMPLING_USER_ONLY "per task, user mode only"
#define SAMPLING_NONE "none"
#define FACT_SAMPLING_REFUSED "sampling refused"
#define FACT_EVENT "event"
#define FACT_FREQUENCY "frequency"
#define FACT_SERVER_CPUS "server CPUs"
#define FACT_CLIENT_CPUS "client CPUs"
#define FACT_REPLICA_CPUS "replica CPUs" /* under live load; a backlog gets the server CPUs */
#define FACT_SHARED_CPUS "shared CPUs"   /* "yes" if the driver ran on the servers' */
#define FACT_ONE_CPU "one CPU" /* "yes", if the driver and the servers all ran on the same one */
#define FACT_PLACEMENT_REASON "placement reason" /* only if the CPUs were widened */
/* What each side made for itself, having no template in common: "statistics" or "data". */
#define FACT_REDRAWN "redrawn"
#define FACT_CLOCK_SECONDS "clock seconds"     /* that it took in all */
#define FACT_ROUND_SECONDS "round seconds"     /* that each cell was to be measured for */
#define FACT_OLD_AGE_SECONDS "old age seconds" /* and how much longer, in a long round */
#define FACT_DRIVER_THREADS "driver threads"
#define FACT_PURPOSE "purpose" /* the strategy's own word for why it wanted the round */
#define PURPOSE_COUNT "count"  /* of a counted round in a study whose other rounds are timed */
#define PREFIX_INSTALL "install of cell " /* + its index: a digest of its files */
#define FACT_FAILURE_DETAIL "failure detail"
#define FACT_TRANSIENT "transient failure" /* "yes" if the failed cell might not fail again */
#define FACT_FAILED_CELL "failed cell" /* in a discarded round: the index of the cell to blame */
/* The states of the Slurm jobs that were cut short just before it, with spaces between. */
#define FACT_JOBS_CUT_SHORT "jobs cut short"

/* A fact of a machine. */
#define FACT_NODE "Slurm node"

/* Facts of a build. */
#define FACT_BUILD_SYSTEM "build system"
#define FACT_ASSERTIONS "assertions"     /* "on" or "off" */
#define FACT_OPTIMIZATION "optimization" /* the compiler's flag, such as -O2 */

/* Facts of a run. All but the last three describe the set-up, and are shown by these names. */
#define PREFIX_SETTING "setting " /* + its name, for each that is not at its built-in default */
#define FACT_LAYOUT "code layout" /* one of layouts_names */
#define FACT_CLIENT_LIBRARY "client library"
#define FACT_CONNECTION "connection"         /* of the clients, unless by a Unix socket and trust */
#define FACT_REPLICA "replica"               /* its kind */
#define FACT_REPLICA_BUILD "replica's build" /* a BuildRecord's id, unless it is the primary's */
#define PREFIX_REPLICA_SETTING "replica's setting " /* + its name, where the primary's differs */
#define FACT_WRITES "writes"                        /* "yes" if the workload changed the database */
#define FACT_ROWS_DIGEST "rows digest"     /* of what a few read-only transactions returned */
#define FACT_FIRST_WARNING "first warning" /* that the server logged under load */
