/* Writes a Document as one HTML file that holds its own style, script and data. */
#include "reports/report.h"
#include "reports/writers/html/html.h"
#include "reports/writers/writers.h"

#include <string.h>

/* The profiles share whatever the rest of the page leaves of PAGE_BYTES. */
enum { PAGE_BYTES = 1800 * 1000, SMALLEST_PROFILE_BYTES = 60 * 1000 };

extern const char page_base_css[], page_figures_css[], page_explorer_css[];
extern const char page_dom_js[], page_figures_js[], page_profile_js[], page_state_js[],
    page_detail_js[], page_plot_js[], page_functions_js[], page_frames_js[], page_search_js[],
    page_flame_js[], page_main_js[];

/* The modules become one, each after those that it imports, so the import lines can go. */
static GString *joined_script(void)
{
    const char *modules[] = {page_dom_js,    page_figures_js, page_profile_js,   page_state_js,
                             page_detail_js, page_plot_js,    page_functions_js, page_frames_js,
                             page_search_js, page_flame_js,   page_main_js};
    GString *script = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(modules); i++) {
        g_auto(GStrv) lines = g_strsplit(modules[i], "\n", -1);
        for (GStrv line = lines; *line; line++)
            if (!g_str_has_prefix(*line, "import "))
                g_string_append_printf(script, "%s\n", *line);
    }
    return script;
}

static char *policy_hash(const char *text)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

static void put_head(GString *out, const Document *document, const char *script)
{
    g_autofree char *style = g_strconcat(page_base_css, page_figures_css, page_explorer_css, NULL);
    g_autofree char *style_hash = policy_hash(style);
    g_autofree char *script_hash = policy_hash(script);
    g_string_append_printf(
        out,
        PAGE_SIGNATURE "\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                       "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                       "style-src 'sha256-%s'; script-src 'sha256-%s'; base-uri 'none'; "
                       "form-action 'none'; require-trusted-types-for 'script'\">\n"
                       "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                       "<title>",
        style_hash, script_hash);
    markup_plain(out, document->title);
    g_string_append_printf(out, " · tpsdiff</title>\n<style>%s</style></head>\n", style);
}

/* Links to the sections of the heading at `position`. */
static GString *section_links(const Document *document, guint position)
{
    const Block *parent = document->blocks->pdata[position];
    GString *links = g_string_new(NULL);
    for (guint i = position + 1; i < document->blocks->len; i++) {
        const Block *block = document->blocks->pdata[i];
        if (block->kind == BLOCK_HEADING && g_str_has_prefix(block->anchor, parent->anchor) &&
            block->anchor[strlen(parent->anchor)] == '-') {
            g_string_append_printf(links, "<a href=\"#%s\">", block->anchor);
            markup_plain(links, block->text);
            g_string_append(links, "</a>");
        }
    }
    return links;
}

static void put_heading(GString *out, const Document *document, guint position)
{
    const Block *block = document->blocks->pdata[position];
    g_autoptr(GString) links = section_links(document, position);
    bool is_section = block->level > 1 && block->shown_in == IN_PAGE && links->len == 0;
    g_string_append_printf(out, "<div class=\"%s\" id=\"%s\"><h%d>",
                           is_section ? "section" : "title", block->anchor, block->level);
    markup_prose(out, block->text);
    g_string_append_printf(out, "</h%d>", block->level);
    if (links->len > 0)
        g_string_append_printf(out, "<nav aria-label=\"Sections of %s\">%s</nav>", block->anchor,
                               links->str);
    g_string_append(out, "</div>");
}

static void put_pane(GString *out, const Preformatted *pane)
{
    g_string_append(out, "<div>");
    markup_element(out, "p", "side", pane->title);
    g_string_append(out, "<pre tabindex=\"0\">");
    g_auto(GStrv) lines = document_lines(pane->text);
    for (GStrv line = lines; *line; line++) {
        const char *class = **line == '+' ? "added" : **line == '-' ? "removed" : "kept";
        markup_element(out, "span", pane->is_diff ? class : "kept", *line);
    }
    g_string_append(out, "</pre></div>");
}

static gboolean have_same_profile(const void *a, const void *b)
{
    return ((const Block *)a)->profile == ((const Block *)b)->profile;
}

/* `profiles` has the first block of each. The script knows them by their position, from 1. */
static guint profile_number(GPtrArray *profiles, const Block *block)
{
    guint position = 0;
    if (!g_ptr_array_find_with_equal_func(profiles, block, have_same_profile, &position)) {
        position = profiles->len;
        g_ptr_array_add(profiles, (Block *)block);
    }
    return position + 1;
}

static void put_figure(GString *out, const Block *block, guint profile)
{
    bool is_narrow = block->chart && block->chart->is_narrow;
    g_string_append(out, is_narrow ? "<figure class=\"narrow\"" : "<figure");
    if (profile)
        g_string_append_printf(out, " data-profile=\"%u\"", profile);
    g_string_append(out, ">");
    markup_element(out, "figcaption", "label", block->text);
    if (block->chart) {
        chart_draw(out, block->chart, block->text);
    } else if (block->table) {
        table_draw(out, block->table);
    } else {
        g_string_append(out, "<div class=\"panes\">");
        for (size_t i = 0; i < G_N_ELEMENTS(block->panes) && block->panes[i].text; i++)
            put_pane(out, &block->panes[i]);
        g_string_append(out, "</div>");
    }
    markup_element(out, "p", "caption", block->caption);
    g_string_append(out, "</figure>");
}

static void put_block(GString *out, const Document *document, guint position, GPtrArray *profiles)
{
    const Block *block = document->blocks->pdata[position];
    guint profile = block->profile ? profile_number(profiles, block) : 0;
    switch (block->kind) {
    case BLOCK_HEADING:
        put_heading(out, document, position);
        break;
    case BLOCK_BANNER:
        banner_draw(out, &block->banner);
        break;
    case BLOCK_LEAD:
        markup_element(out, "p", "lead", block->text);
        break;
    case BLOCK_PARAGRAPH:
    case BLOCK_NOTE:
        markup_element(out, "p", "prose", block->text);
        break;
    case BLOCK_WARNING:
        g_string_append(out, "<p class=\"warning\"><strong>Warning</strong> ");
        markup_prose(out, block->text);
        g_string_append(out, "</p>");
        break;
    case BLOCK_TABLE:
    case BLOCK_PREFORMATTED:
    case BLOCK_CHART:
        put_figure(out, block, profile);
        break;
    case BLOCK_FUNCTIONS:
        g_string_append_printf(out, "<div class=\"functions\" id=\"functions%u\">", profile);
        table_draw(out, block->table);
        g_string_append(out, "</div>");
        break;
    case BLOCK_FLAME:
        g_string_append_printf(out,
                               "<div class=\"flame\" id=\"flame%u\"><p class=\"caption\">The flame "
                               "graph needs JavaScript.</p></div>",
                               profile);
        break;
    }
    g_string_append_c(out, '\n');
}

void page_write(GString *out, const Document *document)
{
    g_autoptr(GString) script = joined_script();
    g_autoptr(GPtrArray) profiles = g_ptr_array_new();
    put_head(out, document, script->str);
    g_string_append(out, "<body><main>\n");
    foreach_ptr (const Block, block, document->blocks)
        if (block_is_shown(block, IN_PAGE))
            put_block(out, document, foreach_index(block), profiles);
    g_string_append(out, "</main><footer>Made by tpsdiff " TPSDIFF_VERSION ". A change is new "
                         "against base; ± and brackets are 95% intervals.</footer>\n");

    double fraction = 1;
    foreach_ptr (const Block, profile, profiles) {
        gssize left = PAGE_BYTES - (gssize)(out->len + script->len);
        gssize share =
            MAX(left / (gssize)(profiles->len - foreach_index(profile)), SMALLEST_PROFILE_BYTES);
        g_autoptr(GString) data = profile_pack(profile, share, &fraction);
        g_string_append_printf(out, "<script type=\"application/json\">%s</script>\n", data->str);
    }
    g_string_append_printf(out, "<script type=\"module\">%s</script></body></html>\n", script->str);
}
