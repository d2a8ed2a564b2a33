/*
 * A file that callgrind wrote for one process, with the options of callgrind.c. Valgrind's manual
 * has the format, under "Callgrind Format Specification".
 */
#pragma once

#include "model/util/arena.h"
#include "model/util/error.h"

#include <sys/types.h>

/* One function, as called by one chain of functions. */
typedef struct {
    guint index;          /* in its dump's list */
    const char *symbol;   /* callgrind's name for the function; NULL if the file gave none */
    const char *object;   /* a binary's path; NULL for stubs and generated code */
    GArray *instructions; /* DumpInstruction */
    GArray *calls;        /* DumpCall */
} DumpContext;

/* Addresses are those that the linker gave, within the context's object. */
typedef struct {
    guint64 address;
    guint64 count;
} DumpInstruction;

typedef struct {
    guint64 address; /* of the call */
    const DumpContext *callee;
    guint64 count;        /* 0 for a call that began before the counting did */
    guint64 instructions; /* in the callee, and in all that it called */
} DumpCall;

typedef struct {
    pid_t pid;
    GPtrArray *contexts; /* DumpContext */
    bool is_whole;       /* otherwise its process is still writing it, or has not begun to */
} Dump;

/* The result lives in `arena`. The text is changed. */
const Dump *dump_parse(Arena *arena, char *text, GError **error);
