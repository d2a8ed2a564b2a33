/*
 * Adds up a file's samples into the profiles of an Imported, within the limits of bounds.h. A call
 * that fails has set the stream's error. Frames belong to the Symbols, and profiles to the
 * Imported.
 */
#pragma once

#include "collector/import/hash_index.h"
#include "collector/import/spelling.h"
#include "model/observed/imported.h"

#define CHARS(text) ((Chars){(text), strlen(text)})

/* What a format's reader reads from and adds to. */
typedef struct {
    Stream *stream; /* a reader reports its errors here */
    Imported *imported;
    Symbols *symbols;

    /* The other members are private to sample_sink.c. */
    HashIndex frames;
    HashIndex stacks;
    HashIndex targets;
    GHashTable *nodes; /* every Stack made, callers too, to count them */
    gint64 costs;      /* entries in the profiles' tables of stacks */
    gint64 name_bytes;
    double room_bytes; /* of memory, for all files and their report */
} ImportInput;

ImportInput import_input_new(Stream *stream, Imported *imported, Symbols *symbols);
void import_input_clear(ImportInput *input);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ImportInput, import_input_clear)

/* Where the samples of one event and one command are added. */
typedef struct {
    ImportedProfile *profile;
    Profile *command;
} CommandProfile;

/* Finds or adds a frame. It takes both names as the other tool spells them. */
const Frame *sink_frame(ImportInput *input, Chars symbol, Chars object, bool inlined);

/* A new profile, even if there is one of that event already. The event may be NULL. */
ImportedProfile *sink_add_profile(ImportInput *input, const char *event);

/* Finds or adds the part of `profile` for a command, such as "postgres". */
const CommandProfile *sink_command_profile(ImportInput *input, ImportedProfile *profile,
                                           Chars command);

/* The frames are innermost first, and none means an unknown function. Adds to the total too. */
bool sink_add_sample(ImportInput *input, const CommandProfile *target, const Frame *const *frames,
                     guint depth, SampledCost cost);

/* Whether one more frame fits on a stack of this depth. */
bool sink_has_room(ImportInput *input, guint depth);

/* What the periods of one of perf's events count. */
WeightUnit weight_unit_of_perf_event(const char *event);
