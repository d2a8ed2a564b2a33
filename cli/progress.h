/* Shows the running estimate and the time left while rounds are measured. */
#pragma once

#include "analyzer/round_request.h"

/* Starts as all zeros. */
typedef struct {
    gint64 since_us;    /* when the first round was announced */
    int rounds;         /* announced so far */
    guint heading_hash; /* of the last heading, which is not repeated */
} Progress;

void progress_announce(Progress *progress, const Spec *spec, const RoundRequest *request);

/* What a study of groups should take. It is all zeros if its work decides that, and not the clock.
 */
typedef struct {
    double clock_seconds;
    double load_seconds;
} TimeForecast;

TimeForecast progress_forecast(const Spec *spec);
