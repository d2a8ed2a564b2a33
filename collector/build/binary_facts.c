#include "collector/build/binary_facts.h"

#include "collector/process/files.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dwarf, dwarf_end)

bool binary_add_code(GChecksum *digest, const char *path)
{
    g_auto(Descriptor) file = open(path, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    g_autoptr(Elf) elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    if (elf_kind(elf) != ELF_K_ELF)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC) ||
            header.sh_type == SHT_NOTE)
            continue;
        g_checksum_update(digest, (const guchar *)&header.sh_size, sizeof header.sh_size);
        const Elf_Data *data = elf_rawdata(section, NULL);
        if (data && data->d_buf)
            g_checksum_update(digest, data->d_buf, (gssize)data->d_size);
    }
    return true;
}

char *flags_optimization(const char *flags)
{
    g_auto(GStrv) words = g_strsplit(flags, " ", -1);
    const char *level = "-O0";
    for (char **word = words; *word; word++)
        if (g_str_has_prefix(*word, "-O"))
            level = *word;
    return g_strdup(level);
}

char *binary_optimization(const char *path)
{
    g_auto(Descriptor) file = open(path, O_RDONLY | O_CLOEXEC);
    g_autoptr(Dwarf) dwarf = dwarf_begin(file, DWARF_C_READ);
    Dwarf_Die source;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &source, NULL) == 0;) {
        Dwarf_Attribute attribute;
        const char *producer = dwarf_formstring(dwarf_attr(&source, DW_AT_producer, &attribute));
        const char *name = dwarf_diename(&source);
        /* GCC lists its flags there. Clang does so only on request. */
        if (name && g_str_has_suffix(name, "main.c") && producer && strstr(producer, " -g"))
            return flags_optimization(producer);
    }
    return NULL;
}
