/* What counted rounds say, by themselves and beside the timed ones. */
#pragma once

#include "analyzer/remarks.h"
#include "analyzer/stats/pairing.h"

/* Fills in what only a counted comparison has: its calls, and the instructions that are set aside.
 */
void counts_find(Arena *arena, const Pairing *counted, Comparison *comparison);

/* Gives a timed comparison its counts, and each of its functions the row that was counted. */
void counts_attach(const Comparison *counts, Comparison *timed);

/* Says why a comparison that was to be counted has no counts. */
void counts_explain_absence(const Pairing *counted, Remarks *remarks);
