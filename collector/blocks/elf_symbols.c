#include "collector/blocks/elf_symbols.h"

#include "collector/process/files.h"

#include <fcntl.h>

GArray *elf_symbols(Arena *arena, Elf *elf)
{
    GArray *symbols = arena_array(arena, sizeof(ElfSymbol));
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        ElfSymbol symbol = {.file = ""};
        for (int i = 0; gelf_getsym(data, i, &symbol.entry); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.entry.st_name);
            symbol.name = name ? name : "";
            if (GELF_ST_TYPE(symbol.entry.st_info) == STT_FILE)
                symbol.file =
                    strrchr(symbol.name, '/') ? strrchr(symbol.name, '/') + 1 : symbol.name;
            g_array_append_val(symbols, symbol);
        }
    }
    return symbols;
}

bool elf_symbol_is_function(const ElfSymbol *symbol)
{
    return GELF_ST_TYPE(symbol->entry.st_info) == STT_FUNC && symbol->entry.st_size > 0 &&
           symbol->entry.st_shndx != SHN_UNDEF;
}

bool elf_symbol_is_local(const ElfSymbol *symbol)
{
    return GELF_ST_BIND(symbol->entry.st_info) == STB_LOCAL;
}

void elf_visit_file(const char *path, void (*visit)(Elf *elf, void *context), void *context)
{
    elf_version(EV_CURRENT);
    g_auto(Descriptor) fd = open(path, O_RDONLY | O_CLOEXEC);
    Elf *file = fd >= 0 ? elf_begin(fd, ELF_C_READ_MMAP, NULL) : NULL;
    if (elf_kind(file) == ELF_K_ELF)
        visit(file, context);
    for (Elf_Cmd next = ELF_C_READ_MMAP; elf_kind(file) == ELF_K_AR && next != ELF_C_NULL;) {
        Elf *member = elf_begin(fd, next, file);
        if (elf_kind(member) == ELF_K_ELF)
            visit(member, context);
        next = elf_next(member);
        elf_end(member);
    }
    elf_end(file);
}
