/* The symbols of an object file, a library or a program. */
#pragma once

#include "model/util/arena.h"

#include <gelf.h>
#include <stdbool.h>

typedef struct {
    const char *name;
    const char *file; /* the source file whose symbols it follows; "" if there is none */
    GElf_Sym entry;
} ElfSymbol;

/* An array of ElfSymbol, by index, which lasts no longer than `elf`. */
GArray *elf_symbols(Arena *arena, Elf *elf);

bool elf_symbol_is_function(const ElfSymbol *symbol);
bool elf_symbol_is_local(const ElfSymbol *symbol);

/* Calls `visit` for the file, or for each member if it is an archive. Other files are passed over.
 */
void elf_visit_file(const char *path, void (*visit)(Elf *elf, void *context), void *context);
