/* The first stage of a search: many statements are rebuilt, and each move is tried on them. */
#pragma once

#include "analyzer/studies/review/climbing.h"

/* Works until the deadline. Adds the origins that it is done with to `tried`, and returns whether
 * any is left. */
bool breadth_search(Leads *leads, const Replays *replays, GPtrArray *tried);
