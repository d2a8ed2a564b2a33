/* The exit statuses, and the answers that count as a failure though the measuring went well. */
#pragma once

#include "model/findings/findings.h"
#include "model/observed/observations.h"
#include "model/spec.h"

typedef enum {
    STATUS_DONE,
    STATUS_FAILED,
    STATUS_USAGE,
    STATUS_GATE_FAILED,   /* a slowdown, a worse metric or a leak */
    STATUS_NOT_RULED_OUT, /* the gate ran out of time */
    STATUS_SIGNAL = 128,  /* plus the signal's number */
} ExitStatus;

/* Fails if a gate was not passed, or if so many cells of a matrix failed that it has no answer. */
bool exit_status_check_answer(const Spec *spec, const Observations *observations,
                              const Findings *findings, GError **error);

int exit_status_of(const GError *error);
