/*
 * Options: the rows that describe them, the lists in which they were given, and their values. An
 * option is known by its long name, whether it was typed or is a key of an experiment file. All
 * that these functions return lives in the list's arena.
 */
#pragma once

#include "model/spec.h"
#include "spec/experiment/node.h"

typedef enum {
    OPTION_REPEATS = 1 << 0,     /* each use adds a value; for other options the last use wins */
    OPTION_SIDED = 1 << 1,       /* it also exists as --base-NAME and --new-NAME */
    OPTION_COMPILES = 1 << 2,    /* it needs a source, so an installed build cannot take it */
    OPTION_MAY_BE_PATH = 1 << 3, /* its value is a path if such a file exists, and else a name */
} OptionFlags;

typedef enum { FOR_EVERY_SIDE, FOR_BASE, FOR_NEW } OptionScope;

typedef struct GivenOption GivenOption;
typedef struct Arguments Arguments;

/* A row in a table of options. A table ends with {0}. */
typedef struct {
    const char *name; /* NULL if `help` is a heading */
    char letter;
    const char *value; /* what --help calls its value; NULL if it takes none */
    const char *help;  /* NULL to leave it out of --help and of experiment files */
    OptionFlags flags;
    /* Options with the same `choice` settle one thing together, so they are overridden together. */
    const char *choice;
    /* Set if the row is only another name for that option, as given for the sides in `scope`. */
    const char *same_as;
    OptionScope scope;

    /* For the rows of cell_options: puts one value into a cell. */
    bool (*read)(const GivenOption *given, Arena *arena, Cell *cell, GError **error);
    /* Adds a side's own values to its label; NULL for the usual form (see cell_options_label). */
    void (*label)(const Arguments *own, const char *name, GString *label);
} Option;

/* One use of an option. */
struct GivenOption {
    const Option *option;
    const char *spelling; /* its name in messages, such as "new-set" for the option "set" */
    OptionScope scope;
    const char *value;      /* NULL for a flag */
    const YamlNode *origin; /* the file and line that gave it; NULL if it was typed */
    bool turned_off;        /* a flag that a file set to false */
    guint words_before;     /* on the command line */
};

/* The options from one place, such as the command line or a level of a factor, or from several. */
struct Arguments {
    Arena *arena;
    GPtrArray *options; /* GivenOption, in order */
    /* Only the command line has `command_line` and `words`. */
    const char *command_line;
    GPtrArray *words; /* what is neither an option nor an option's value */
};

/* The rows of some tables, headings included. `tables` ends with NULL. */
GPtrArray *option_rows(Arena *arena, const Option *const tables[]);
/* The row that reads the option of this name, which must be among `rows`. It follows `same_as`. */
const Option *option_row(const GPtrArray *rows, const char *name);

Arguments *arguments_new(Arena *arena);
GivenOption *arguments_add(Arguments *arguments, const Option *option, const char *value,
                           const YamlNode *origin);
void arguments_remove(Arguments *arguments, const char *name);

/*
 * Appends the options of `above`, which then win. Those that they replace outright are removed: the
 * earlier options of the same choice, and a flag that is turned off.
 */
void arguments_override(Arguments *arguments, const Arguments *above);

/* What it decides, such as "client" or "set fsync". NULL if it only adds, as a patch does. */
const char *option_subject(Arena *arena, const GivenOption *given);

GPtrArray *option_uses(const Arguments *arguments, const char *name); /* GivenOption, in order */
const GivenOption *option_last(const Arguments *arguments, const char *name); /* or NULL */
bool option_given(const Arguments *arguments, const char *name);
const char *option_text(const Arguments *arguments, const char *name); /* the last value, or NULL */
GPtrArray *option_list(const Arguments *arguments, const char *name);  /* all the values */

/* Each leaves the value alone if the option was not given. Bounds are inclusive. */
bool option_number(const Arguments *arguments, const char *name, double low, double high,
                   double *value, GError **error);
bool option_integer(const Arguments *arguments, const char *name, int low, int high, int *value,
                    GError **error);
bool option_choice(const Arguments *arguments, const char *name, const char *const choices[],
                   int *value, GError **error);

/* The position of its value among `choices`, or -1. It too leaves option_blame to its caller. */
int option_value_among(const GivenOption *given, const char *const choices[], GError **error);

/* Splits a NAME=VALUE. Like the readers in rows, it leaves option_blame to its caller. */
bool option_pair(const GivenOption *given, Arena *arena, DictEntry *pair, GError **error);
/* Sets in `pairs` each NAME=VALUE of the option. */
bool option_dict(const Arguments *arguments, const char *name, Dict *pairs, GError **error);

/* Fails if both were given. */
bool options_exclude(const Arguments *arguments, const char *one, const char *other,
                     GError **error);

/* Puts the option's file and line, if it has them, before the error just set. Returns false. */
bool option_blame(const GivenOption *given, GError **error);
/* Like option_blame, for two options that do not go together. The later one is blamed. */
bool options_blame(const Arguments *arguments, const char *one, const char *other, GError **error);
