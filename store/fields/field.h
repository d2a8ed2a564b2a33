/*
 * The structs of a Spec as JSON. One table of fields for each struct drives both the encoding and
 * the checked decoding. The files beside this one hold the tables.
 */
#pragma once

#include "model/study.h"
#include "store/database.h"

#include <jansson.h>

typedef enum {
    FIELD_BOOL,
    FIELD_INT,
    FIELD_INT64,
    FIELD_DOUBLE,
    FIELD_ENUM,    /* stored as its name */
    FIELD_TEXT,    /* const char * */
    FIELD_BLOB,    /* const Blob *, stored as its name and its SHA-256 */
    FIELD_DICT,    /* Dict * */
    FIELD_STRUCT,  /* a struct that is held in place */
    FIELD_POINTER, /* a pointer to a struct */
    FIELD_CELL,    /* a pointer to one of the Spec's cells, stored as its index */
    FIELD_STUDY,   /* const Study *, stored as its name */
    FIELD_LIST,    /* GPtrArray * of any of the types that are pointers */
} FieldType;

typedef struct StoredStruct StoredStruct;

typedef struct StoredField {
    const char *key; /* stored in results, so it never changes; NULL ends a table */
    size_t offset;
    FieldType type;
    bool optional;               /* a pointer that may be NULL, or a struct that may be left out */
    double low, high;            /* the range of a number */
    const char *const *names;    /* of an enum's values */
    const StoredStruct *members; /* of a struct, or of one that is pointed to */
    const struct StoredField *item; /* of a list */
} StoredField;

#define KEY(name, Type, member) .key = (name), .offset = offsetof(Type, member)

struct StoredStruct {
    size_t size;
    const StoredField *fields;
    /* Says what is wrong with a decoded struct, or returns NULL. It may itself be NULL. */
    const char *(*validate)(const void *object);
};

extern const StoredStruct stored_spec; /* without its id and its cells, which are rows */
extern const StoredStruct stored_cell; /* without its label and levels, which are rows */

extern const StoredStruct stored_experiment;
extern const StoredStruct stored_history;
extern const StoredStruct stored_review;
extern const StoredStruct stored_tracking;

/* Items of lists. */
extern const StoredField text_item;
extern const StoredField cell_item;

/* Each says how that part of a Spec contradicts the Spec's cells, or returns NULL. */
const char *experiment_problem(const Spec *spec);
const char *history_problem(const Spec *spec);

/* Also stores the blobs that it meets, unless `db` is NULL. The caller frees the text. */
char *field_encode(Database *db, const StoredStruct *stored, const void *object);

typedef struct {
    Database *db;                /* takes the failure */
    Spec *spec;                  /* its arena holds all that is decoded */
    const Study *const *studies; /* those that a result may name */
    GHashTable *blobs;           /* SHA-256 -> Blob */
    const char *unknown;         /* out: a key that this release does not know */
} SpecDecoder;

/* A field whose key is missing keeps the value that it has. */
void field_decode(SpecDecoder *decoder, const StoredStruct *stored, const char *text, void *object);
