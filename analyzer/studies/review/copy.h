/* Rewrites COPY statements, since pgbench has no STDIN or STDOUT for them and mail has no tabs. */
#pragma once

#include "analyzer/studies/review/growth/draft.h"

/*
 * If the query is a COPY FROM STDIN, the init ends by moving that table's rows to a file in the
 * data directory, from which the query then reads them.
 */
void copy_make_portable(Draft *draft);
