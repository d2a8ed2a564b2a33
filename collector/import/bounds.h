/* What an imported file may hold. docs/importing.md lists the same figures. */
#pragma once

#include <glib.h>

#define IMPORT_MAX_BYTES ((gint64)64 << 30) /* before and after decompression */

enum {
    IMPORT_MAX_RATIO = 400,              /* of decompressed to compressed bytes... */
    IMPORT_RATIO_FREE_BYTES = 64 << 20,  /* ...once there are more than this */
    IMPORT_MAX_WHOLE_BYTES = 256 << 20,  /* of pprof or mail, which are not streamed */
    IMPORT_MAX_UNPACKED_BYTES = 1 << 30, /* of memory for pprof's messages */
    IMPORT_MAX_LINE = 1 << 20,
    IMPORT_MAX_DEPTH = 4096,
    IMPORT_MAX_STACKS = 20 * 1000 * 1000, /* distinct ones, with those of their callers */
    IMPORT_MAX_FUNCTIONS = 2 * 1000 * 1000,
    IMPORT_MAX_NAME_BYTES = 512 << 20,
    IMPORT_MAX_EVENTS = 1000,
    IMPORT_MAX_COMMANDS = 100 * 1000,
    IMPORT_MAX_RUNS = 100 * 1000,
    IMPORT_MAX_CLIENTS = 100 * 1000,
    IMPORT_MAX_LOG_DAYS = 100,
};
