/* Takes apart the lines that perf prints. The parts point into the line. */
#pragma once

#include "collector/import/stream.h"
#include "model/util/dict.h"

/* ADDRESS SYMBOL+OFFSET (OBJECT) */
typedef struct {
    guint64 address; /* its last digits as characters, not as a number: only for comparing */
    Chars symbol;
    Chars object; /* with no text if it was not printed */
    bool inlined; /* printed in place of the object */
} FrameLine;

/* COMMAND PID/TID [CPU] TIME: PERIOD EVENT: and then a frame. `perf script -F` may omit any. */
typedef struct {
    Chars command;
    Chars event;
    gint64 period; /* -1 if it was not printed */
    bool has_time;
    double time;  /* seconds */
    bool certain; /* if not, it may be any text, and is a header only if frames follow */
    bool has_frame;
    FrameLine frame;
} HeaderLine;

/* `line` ends in a NUL, and in no white space. */
bool perf_lines_frame(Chars line, FrameLine *frame);
HeaderLine perf_lines_header(Chars line);

/* Whether it begins with an address that is padded as in a sample with no call graph. */
bool perf_lines_is_flat_frame(const char *line);

/* Notes what a comment of `--header` says of the machine. */
void perf_lines_fact(const char *line, Dict *facts);
