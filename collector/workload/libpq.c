#include "collector/workload/libpq.h"

#include "collector/process/files.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gelf.h>
#include <libpq-fe.h>

static char *own_path(const Install *install)
{
    g_autofree char *path =
        install->libdir ? g_build_filename(install->libdir, LIBPQ_FILE, NULL) : NULL;
    return path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

char *libpq_path(const Install *install)
{
    char *path = own_path(install);
    return path ? path : g_strdup(libpq_loaded_path());
}

/* The text that it returns lies in the library, while a function's address may be our own stub's.
 */
const char *libpq_loaded_path(void)
{
    Dl_info place = {0};
    dladdr(PQresStatus(PGRES_COMMAND_OK), &place);
    return place.dli_fname;
}

/* Relocations hold the tables of pointers. */
static bool is_code_or_data(const GElf_Shdr *section)
{
    return (section->sh_flags & SHF_ALLOC) &&
           (section->sh_type == SHT_PROGBITS || section->sh_type == SHT_RELA);
}

char *libpq_digest(const char *path)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    g_auto(Descriptor) file = open(path, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        bool wanted = gelf_getshdr(section, &header) && is_code_or_data(&header);
        const Elf_Data *data = wanted ? elf_rawdata(section, NULL) : NULL;
        if (data && data->d_buf)
            g_checksum_update(digest, data->d_buf, (gssize)data->d_size);
    }
    elf_end(elf);
    return g_strdup(g_checksum_get_string(digest));
}

char *libpq_describe_loaded(void)
{
    return g_strdup_printf("the system's libpq %d.%d", PQlibVersion() / 10000,
                           PQlibVersion() % 10000);
}

char *libpq_describe(const Install *install)
{
    g_autofree char *path = own_path(install);
    if (!path)
        return libpq_describe_loaded();
    g_autofree char *digest = libpq_digest(path);
    return g_strdup_printf("its own libpq %d, code %.8s", install->major, digest);
}
