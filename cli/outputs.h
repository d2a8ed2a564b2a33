/* Where the answer goes: standard output, the page, the result. Nothing is overwritten unasked. */
#pragma once

#include "reports/report.h"
#include "spec/options/arguments.h"
#include "store/store.h"

extern const Option output_options[];

typedef struct {
    Format format;
    bool force;
    const char *page;     /* NULL for none */
    const char *result;   /* NULL if none is written */
    bool page_is_default; /* the user did not name it, so its name may get a number */
    bool result_is_default;
    Arena *arena; /* owns the default names */
} Outputs;

/* The names point into `arguments`. Fails at once if a named file could not be written later. */
bool outputs_read(const Arguments *arguments, Outputs *outputs, GError **error);
/* Two of the checks of outputs_read, for a result that gets its name afterwards. */
bool outputs_check_result(const Outputs *outputs, GError **error);
bool outputs_are_apart(const Outputs *outputs, GError **error);

/* The absolute paths of those that the user named. */
GPtrArray *outputs_paths(Arena *arena, const Outputs *outputs);

/* The last patch's name without its suffix, or else the label of the last build. */
const char *outputs_default_stem(const Arguments *arguments, const Cell *last);
/* A result's name without its suffix. */
const char *outputs_stem(Arena *arena, const char *result);

/* The name that a result's page gets unless it is taken. */
const char *outputs_page_beside(Arena *arena, const char *result);

/* Gives default names to the files that the user did not name. */
void outputs_name(Arena *arena, Outputs *outputs, const char *stem);

/* Whether the result is to take the place of a file. */
bool outputs_replace_result(const Outputs *outputs);

/* Settles the result's name, and with it a page's default name. The caller closes the store. */
Store *outputs_create_result(Outputs *outputs, const Spec *spec, GError **error);

/* Writes the page, and the report on standard output. */
bool outputs_write(const Outputs *outputs, const Findings *findings, GError **error);
