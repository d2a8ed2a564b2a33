/* The formats that can be imported, each with its reader. recognize.c lists them in order. */
#pragma once

#include "collector/import/sample_sink.h"

typedef enum {
    FORMAT_BINARY,  /* known by how it begins */
    FORMAT_PASTED,  /* may stand amid other text */
    FORMAT_LINES,   /* fills the file */
    FORMAT_GENERIC, /* fills the file, and a line or two of any text may look like it */
} FormatKind;

typedef struct {
    const char *name;
    FormatKind kind;
    const char *signature; /* a pattern for lines that no earlier format has */
    void (*read)(ImportInput *input);
} ImportFormat;

extern const ImportFormat import_folded;
extern const ImportFormat import_opreport;
extern const ImportFormat import_perf_data;
extern const ImportFormat import_perf_report;
extern const ImportFormat import_perf_script;
extern const ImportFormat import_pgbench_log;
extern const ImportFormat import_pgbench_output;
extern const ImportFormat import_pprof;
extern const ImportFormat import_psql_timing;
extern const ImportFormat import_result_table;
extern const ImportFormat import_saved_mail;
extern const ImportFormat import_sysbench;

/* Whether it is a mail that must be taken apart before its format can be told. */
bool import_is_saved_mail(const Stream *stream);

/* The format of any other input, or NULL with the stream's error set. It may add warnings. */
const ImportFormat *import_recognize(Stream *stream, Imported *imported);

/* Fails the stream for lines such as "run1 50100". */
void import_refuse_labelled_numbers(Stream *stream);

#define import_warn(imported, ...)                                                                 \
    g_ptr_array_add((imported)->warnings, (char *)arena_printf((imported)->arena, __VA_ARGS__))
