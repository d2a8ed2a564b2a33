/* The options that hold for all cells: when to stop, how and where to measure, and how to judge. */
#pragma once

#include "spec/options/arguments.h"

#define DEFAULT_MARGIN_PCT 1

#define METRIC_NAMES                                                                               \
    "tps, cpu, memory, instructions, p50, p95, p99, p99.9, a function, a wait such as "            \
    "IO:WALSync, or a counter "                                                                    \
    "such as wal_bytes"

extern const Option metric_options[];
extern const Option count_options[];
extern const Option limit_options[];
extern const Option method_options[];
extern const Option slurm_options[];
extern const Option verdict_options[];
extern const Option follow_options[]; /* for a search or a history */
extern const Option gate_options[];

/* What a study does where the options say nothing. */
typedef struct {
    guint group_size;             /* the cells that share a round */
    const Limits *limits;         /* used unless any limit is given; NULL for those of compare */
    double longest_round_seconds; /* 0 for that of compare */
} MethodDefaults;

/* Reads all these tables of options into the Spec. */
bool method_options_read(const Arguments *arguments, Spec *spec, MethodDefaults defaults,
                         GError **error);

/* The rest read one table each, to change a Spec that was stored. */
bool limit_options_given(const Arguments *arguments);
bool limit_options_read(const Arguments *arguments, Limits *limits, GError **error);

/* Replaces `spec->slurm` if an option changes it, and keeps what was not given. */
bool slurm_options_read(const Arguments *arguments, Spec *spec, GError **error);

/* What the Spec allows already stays allowed. */
void verdict_options_read(const Arguments *arguments, Spec *spec);
