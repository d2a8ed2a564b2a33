/* The variables that a program mentions. Each gets a slot, so that running needs no look-up. */
#pragma once

#include "collector/workload/script/script_text.h"
#include "model/sql/lexer.h"

enum { NAMES_MAX = 10000 };

typedef struct {
    const char *text;
    guint slot;
    const char *initial;         /* from -D, or NULL */
    bool assigned;               /* by -D, \set or \setshell, or automatically */
    ScriptPosition first_needed; /* where it first must have a value; zeros if nowhere */
} VariableName;

/* The automatic variables come first. */
enum { SLOT_CLIENT_ID, SLOT_SCALE, SLOT_RANDOM_SEED, SLOT_DEFAULT_SEED };

typedef struct {
    Arena *arena;
    GTree *by_text;
    GPtrArray *by_slot;          /* VariableName */
    GPtrArray *capture_prefixes; /* of every \gset and \aset */
} VariableNames;

bool name_is_valid(const char *text, size_t length);

VariableNames *names_new(Arena *arena);

/* NULL if the program does not mention it. */
const VariableName *names_find(const VariableNames *names, const char *text);

/* Each finds or adds the name. `names_need` is for places where it must have a value. */
VariableName *names_mention(VariableNames *names, const char *text, size_t length);
const VariableName *names_need(VariableNames *names, ScriptPosition colon, size_t length);

/* Fails at a variable that is needed and that nothing could have set. */
bool names_check(const VariableNames *names, GError **error);
