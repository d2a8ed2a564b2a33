/* Functions, frames and stacks, owned by a Symbols that interns them: equal means one pointer. */
#pragma once

#include "model/util/key.h"

#include <glib.h>
#include <stdbool.h>

#define OBJECT_SERVER "postgres"
#define OBJECT_KERNEL "[kernel]"

typedef struct {
    Key key;
    const char *object; /* a binary's file name, without its directory */
    const char *file;   /* relative to the top of its source tree; NULL if unknown */
    const char *name;   /* without the compiler's suffixes */
    /* For code with no symbol, which is named by its address: the build id of the one binary in
     * which that address means something. Otherwise NULL. */
    const char *image;
} Function;

typedef struct {
    Key key;
    const Function *function;
    int line;     /* 0 if unknown */
    bool inlined; /* it was inlined into its caller, which counts as the function that ran */
} Frame;

typedef struct Stack {
    Key key;
    const Frame *frame;         /* the innermost */
    const struct Stack *caller; /* NULL at the root */
} Stack;

/* Not safe for two threads at once. */
typedef struct Symbols Symbols;

Symbols *symbols_new(void);
void symbols_free(Symbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Symbols, symbols_free)

/* The `key` of the argument is ignored, and its strings are copied. */
const Function *symbols_function(Symbols *symbols, Function function);
const Frame *symbols_frame(Symbols *symbols, Frame frame);
const Stack *symbols_stack(Symbols *symbols, const Stack *caller, const Frame *frame);

guint symbols_stack_count(const Symbols *symbols); /* with those of their callers */

/* Skips inlined frames: the part of the stack that begins at the function that was running. */
const Stack *stack_physical(const Stack *stack);

/* Whether a function of that name is anywhere on it, inlined or not. */
bool stack_has_function(const Stack *stack, const char *name);

bool function_is_in_kernel(const Function *function);

/* Whether it is in the kernel, a system library or a stub. Their time is charged to callers. */
bool function_is_system(const Function *function);
