/* Hill climbing on a statement's sizes and settings, for all aims at once. */
#pragma once

#include "analyzer/studies/review/trials.h"

/* For each aim, the best Lead so far of each statement. Every trial may add to any of the lists. */
typedef struct {
    Trials *trials;
    GPtrArray *best[AIMS];
} Leads;

Leads leads_new(Trials *trials);

/* Tries each move by itself. */
void leads_explore(Leads *leads, const Lead *rebuilt);

/* Tries each move on top of those that helped the lead's aim, for as long as the score rises. */
void leads_climb(Leads *leads, Lead *lead);

/* That aim's list, with the highest score first. */
const GPtrArray *leads_ranked(Leads *leads, ReviewAim aim);
