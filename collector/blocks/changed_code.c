#include "collector/blocks/changed_code.h"

#include "collector/blocks/elf_symbols.h"
#include "collector/blocks/preloaded/shared.h"
#include "collector/sampler/symbols/names.h"

#include <string.h>

#define MOST_CALLEES 500
#define MOST_CALLERS 4       /* of each */
#define OWN_SECTION ".text." /* and the function's name */

typedef struct {
    Arena *arena;
    GHashTable *functions;
    /* Of the object file that is being read. */
    Elf *elf;
    const GArray *symbols;
} ObjectReader;

typedef struct {
    GElf_Shdr header;
    const char *name;
    const char *bytes; /* NULL if it has none in the file */
} Section;

static Section section_of(Elf *elf, const ElfSymbol *symbol)
{
    Section found = {.name = ""};
    size_t names = 0;
    Elf_Scn *section =
        symbol->entry.st_shndx == SHN_UNDEF ? NULL : elf_getscn(elf, symbol->entry.st_shndx);
    if (!section || !gelf_getshdr(section, &found.header) || elf_getshdrstrndx(elf, &names) != 0)
        return found;
    const char *name = elf_strptr(elf, names, found.header.sh_name);
    const Elf_Data *data = elf_getdata(section, NULL);
    found.name = name ? name : "";
    found.bytes = data && data->d_size == found.header.sh_size ? data->d_buf : NULL;
    return found;
}

/* The compiler numbers a file's static variables and clones, so a new one renames the others. */
static Key add_unnumbered(Key key, const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, ".", -1);
    for (char **part = parts; *part; part++)
        if (!g_ascii_isdigit(**part))
            key = key_add_text(key, *part);
    return key;
}

/* A constant is known by its value, and anything else by its name. */
static Key add_reference(const ObjectReader *reader, Key key, const ElfSymbol *target,
                         gint64 addend)
{
    Section section = section_of(reader->elf, target);
    bool is_section = GELF_ST_TYPE(target->entry.st_info) == STT_SECTION;
    size_t size = section.header.sh_size;
    if (!section.bytes || !g_str_has_prefix(section.name, ".rodata"))
        return add_unnumbered(key_add_number(key, addend),
                              is_section ? section.name : target->name);
    if (!(section.header.sh_flags & SHF_MERGE))
        return key_add_bytes(key_add_number(key, addend), section.bytes, size);
    size_t offset = MIN(size, is_section ? (size_t)MAX(addend, 0) : target->entry.st_value);
    const char *constant = section.bytes + offset;
    return key_add_bytes(key, constant,
                         section.header.sh_flags & SHF_STRINGS
                             ? strnlen(constant, size - offset)
                             : MIN(section.header.sh_entsize, size - offset));
}

static Key add_references(const ObjectReader *reader, Key key, const ElfSymbol *function,
                          Elf_Data *relocations, GPtrArray *names)
{
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        size_t index = GELF_R_SYM(relocation.r_info);
        if (relocation.r_offset - function->entry.st_value >= function->entry.st_size ||
            index >= reader->symbols->len)
            continue;
        const ElfSymbol *target = &g_array_index(reader->symbols, ElfSymbol, index);
        key = add_reference(reader, key, target, relocation.r_addend);
        const char *section = section_of(reader->elf, target).name;
        if (!elf_symbol_is_local(target)) {
            g_ptr_array_add(names, (char *)g_intern_string(target->name));
        } else if (g_str_has_prefix(section, OWN_SECTION)) {
            g_autofree char *name = name_of_function(section + strlen(OWN_SECTION));
            g_ptr_array_add(names, (char *)g_intern_string(name));
        }
    }
    return key;
}

static CompiledFunction *function_for(const ObjectReader *reader, const ElfSymbol *symbol)
{
    g_autofree char *name = name_of_function(symbol->name);
    g_autofree char *key = g_strconcat(symbol->file, ":", name, NULL);
    CompiledFunction *function = g_hash_table_lookup(reader->functions, key);
    if (!function) {
        function = arena_make(reader->arena, CompiledFunction);
        *function = (CompiledFunction){.name = arena_string(reader->arena, name),
                                       .file = g_intern_string(symbol->file),
                                       .is_static = true,
                                       .names = arena_list(reader->arena)};
        g_hash_table_insert(reader->functions, (char *)arena_string(reader->arena, key), function);
    }
    function->is_static &= elf_symbol_is_local(symbol);
    return function;
}

static void read_object(Elf *elf, void *context)
{
    g_autoptr(Arena) scratch = arena_new();
    ObjectReader reader = *(ObjectReader *)context;
    reader.elf = elf;
    reader.symbols = elf_symbols(scratch, elf);
    GHashTable *relocations = arena_table(scratch, NULL, NULL, NULL); /* by their section's index */
    GElf_Ehdr kind;
    GElf_Shdr header;
    if (!gelf_getehdr(elf, &kind) || kind.e_type != ET_REL)
        return;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
            g_hash_table_insert(relocations, GUINT_TO_POINTER(header.sh_info),
                                elf_getdata(section, NULL));
    foreach_item (const ElfSymbol, symbol, reader.symbols) {
        Section code = section_of(elf, symbol);
        /* The only weak function is our own hook, which every file has. */
        if (!elf_symbol_is_function(symbol) || GELF_ST_BIND(symbol->entry.st_info) == STB_WEAK ||
            !code.bytes || symbol->entry.st_value + symbol->entry.st_size > code.header.sh_size)
            continue;
        CompiledFunction *function = function_for(&reader, symbol);
        Key part = add_references(
            &reader, key_add_bytes(0, code.bytes + symbol->entry.st_value, symbol->entry.st_size),
            symbol, g_hash_table_lookup(relocations, GUINT_TO_POINTER(symbol->entry.st_shndx)),
            function->names);
        /* A sum, since its clones and cold parts may come in any order. */
        function->code = (Key)((guint64)function->code + (guint64)part);
    }
}

static void read_directory(ObjectReader *reader, const char *directory)
{
    g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        if (g_str_has_suffix(name, ".o") || g_str_has_suffix(name, ".a"))
            elf_visit_file(path, read_object, reader);
        else if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            read_directory(reader, path);
    }
}

GHashTable *compiled_functions_read(Arena *arena, const char *directory)
{
    ObjectReader reader = {.arena = arena,
                           .functions = arena_table(arena, g_str_hash, g_str_equal, NULL)};
    read_directory(&reader, directory);
    return reader.functions;
}

GPtrArray *compiled_functions_changed(Arena *arena, GHashTable *base, GHashTable *new)
{
    GPtrArray *changed = arena_list(arena);
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(new), (GCompareFunc)g_strcmp0);
    for (const GList *key = keys; key; key = key->next) {
        const CompiledFunction *before = g_hash_table_lookup(base, key->data);
        CompiledFunction *after = g_hash_table_lookup(new, key->data);
        if (!before || before->code != after->code)
            g_ptr_array_add(changed, after);
    }
    return changed;
}

static bool calls(const CompiledFunction *caller, const CompiledFunction *callee)
{
    return (!callee->is_static || caller->file == callee->file) &&
           g_ptr_array_find(caller->names, g_intern_string(callee->name), NULL);
}

GArray *compiled_functions_add_callers(Arena *arena, GHashTable *all, GPtrArray *functions)
{
    GArray *found = arena_array(arena, sizeof(Call));
    guint count = functions->len;
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(all), (GCompareFunc)g_strcmp0);
    for (guint callee = 0; callee < MIN(count, MOST_CALLEES); callee++) {
        guint most = found->len + MOST_CALLERS;
        for (const GList *key = keys; key && found->len < most; key = key->next) {
            CompiledFunction *caller = g_hash_table_lookup(all, key->data);
            Call call = {functions->len, callee};
            if (!calls(caller, functions->pdata[callee]))
                continue;
            if (!g_ptr_array_find(functions, caller, &call.caller))
                g_ptr_array_add(functions, caller);
            g_array_append_val(found, call);
        }
    }
    return found;
}

static gboolean is_from_file(void *key G_GNUC_UNUSED, void *function, void *file)
{
    return g_str_equal(((const CompiledFunction *)function)->file, file);
}

bool compiled_functions_have_file(GHashTable *functions, const char *path)
{
    g_autofree char *file = g_path_get_basename(path);
    return g_hash_table_find(functions, is_from_file, file) != NULL;
}

typedef struct {
    GHashTable *positions; /* "FILE:NAME" of a static function, or ":NAME" -> its position + 1 */
    GArray *ranges;
    const char *object;
} Locator;

static void locate_in_binary(Elf *elf, void *context)
{
    const Locator *locator = context;
    g_autoptr(Arena) scratch = arena_new();
    const GArray *symbols = elf_symbols(scratch, elf);
    foreach_item (const ElfSymbol, symbol, symbols) {
        if (!elf_symbol_is_function(symbol))
            continue;
        g_autofree char *name = name_of_function(symbol->name);
        g_autofree char *key = g_strconcat(symbol->file, ":", name, NULL);
        void *found = g_hash_table_lookup(locator->positions, key);
        if (!found || !elf_symbol_is_local(symbol))
            found = g_hash_table_lookup(locator->positions, key + strlen(symbol->file));
        if (!found || locator->ranges->len == MOST_WATCHED_RANGES)
            continue;
        WatchedRange range = {.start = symbol->entry.st_value,
                              .size = symbol->entry.st_size,
                              .function = GPOINTER_TO_UINT(found) - 1};
        g_strlcpy(range.object, locator->object, sizeof range.object);
        g_array_append_val(locator->ranges, range);
    }
}

GArray *compiled_functions_locate(Arena *arena, const GPtrArray *functions, const Install *install)
{
    g_autoptr(Arena) scratch = arena_new();
    Locator locator = {arena_table(scratch, g_str_hash, g_str_equal, NULL),
                       arena_array(arena, sizeof(WatchedRange)), ""};
    foreach_ptr (const CompiledFunction, function, functions)
        if (foreach_index(function) < MOST_WATCHED_RANGES)
            g_hash_table_insert(locator.positions,
                                (char *)arena_printf(scratch, "%s:%s",
                                                     function->is_static ? function->file : "",
                                                     function->name),
                                GUINT_TO_POINTER(foreach_index(function) + 1));
    elf_visit_file(install->server, locate_in_binary, &locator);
    g_autoptr(GDir) libraries = g_dir_open(install->pkglibdir, 0, NULL);
    while (libraries && (locator.object = g_dir_read_name(libraries)))
        if (g_str_has_suffix(locator.object, ".so"))
            elf_visit_file(arena_printf(scratch, "%s/%s", install->pkglibdir, locator.object),
                           locate_in_binary, &locator);
    return locator.ranges;
}
