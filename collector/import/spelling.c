#include "collector/import/spelling.h"

#include "model/observed/symbols.h"

#include <string.h>

/* Where the number that ends at `end` begins, or `end`. Without 0x it begins with a digit. */
static const char *start_of_number(const char *start, const char *end)
{
    const char *at = end;
    while (at > start && g_ascii_isxdigit(at[-1]))
        at--;
    if (at < end && at - start >= 2 && at[-1] == 'x' && at[-2] == '0')
        return at - 2;
    return at < end && g_ascii_isdigit(*at) ? at : end;
}

Chars spelling_without_offset(Chars name)
{
    const char *start = name.text, *end = start + name.length;
    const char *number = start_of_number(start, end);
    if (number < end && number > start && number[-1] == '/') {
        end = number - 1;
        number = start_of_number(start, end);
    }
    size_t length = number - start;
    if (number < end && length > 1 && number[-1] == '+')
        name.length = length - 1;
    else if (number < end && length > 3 && memcmp(number - 3, " + ", 3) == 0)
        name.length = length - 3;
    return name;
}

/* The kernel puts a [module] after the offset, and bpftrace a (binary). */
static char *copy_without_offset(const char *symbol)
{
    Chars whole = {symbol, strlen(symbol)};
    for (const char *space = strchr(symbol, ' '); space; space = strchr(space + 1, ' ')) {
        Chars before = {symbol, space - symbol};
        if (space[1] && strchr("[(", space[1]) && strchr("])", symbol[whole.length - 1]) &&
            spelling_without_offset(before).length < before.length)
            return g_strndup(symbol, spelling_without_offset(before).length);
    }
    return g_strndup(symbol, spelling_without_offset(whole).length);
}

static bool is_address(const char *symbol)
{
    bool marked = g_str_has_prefix(symbol, "0x");
    const char *digits = marked ? symbol + 2 : symbol;
    size_t count = strspn(digits, "0123456789abcdef");
    return !digits[count] && (marked || count >= 12 || g_ascii_isdigit(*digits));
}

/* Other languages have dots in their names, so only known compiler suffixes count. */
static bool is_compiler_suffix(const char *dot)
{
    static const char *const words[] = {".cold",       ".constprop", ".isra", ".llvm",
                                        ".localalias", ".lto_priv",  ".part"};
    size_t length = 1 + strcspn(dot + 1, ".");
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (strlen(words[i]) == length && g_str_has_prefix(dot, words[i]))
            return true;
    return false;
}

char *spelling_of_function(const char *printed)
{
    g_autofree char *symbol = copy_without_offset(printed);
    if (!*symbol || is_address(symbol) || g_str_equal(symbol, "(no symbols)"))
        return g_strdup(SPELLING_UNKNOWN);
    size_t length = strspn(symbol, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    const char *rest = symbol + length;
    bool has_suffix = (*rest == '.' && is_compiler_suffix(rest)) || g_str_has_prefix(rest, "@@") ||
                      g_str_has_prefix(rest, "@GLIBC");
    return length > 0 && has_suffix ? g_strndup(symbol, length) : g_strdup(symbol);
}

static bool is_kernel(const char *name)
{
    return g_str_has_prefix(name, "[kernel") || strstr(name, "vmlinux") ||
           g_str_equal(name, "kallsyms") || g_str_has_suffix(name, ".ko") || strstr(name, ".ko.");
}

/* These names hold a process id, and so differ in every run. */
static bool is_jit(const char *name)
{
    return g_str_has_prefix(name, "[JIT]") || g_pattern_match_simple("perf-*.map", name) ||
           g_pattern_match_simple("jitted-*.so", name);
}

char *spelling_of_object(const char *path)
{
    const char *slash = strrchr(path, '/');
    g_autofree char *name = g_strdup(slash ? slash + 1 : path);
    char *remark = strstr(name, " (");
    if (remark)
        *remark = '\0';
    if (is_kernel(name))
        return g_strdup(OBJECT_KERNEL);
    if (is_jit(name))
        return g_strdup("jit");
    if (g_str_equal(name, SPELLING_UNKNOWN) || g_str_equal(name, "unknown"))
        return g_strdup("");
    const char *version = strstr(name, ".so.");
    const char *minor = version ? strchr(version + strlen(".so."), '.') : NULL;
    return g_strndup(name, minor ? (size_t)(minor - name) : strlen(name));
}
