/* Whether a slowdown beyond a limit was ruled out. It lives in the arena of its Findings. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* From best to worst. */
typedef enum { GATE_PASSED, GATE_UNDECIDED, GATE_FAILED } GateStatus;
extern const char *const gate_status_names[];

/* With fewer, a confidence sequence has no bounds. One that shares its 5% needs a round more. */
enum { GATE_LEAST_ROUNDS = 5 };

typedef struct Gate {
    bool fails_on_leak; /* as it does unless the user chose its metric */
    double limit_pct;
    GateStatus status;  /* the worst of `statuses` */
    GArray *statuses;   /* GateStatus, one for each comparison of the Findings */
    guint failed_cells; /* how many could not be measured; with any, it cannot pass */
} Gate;
