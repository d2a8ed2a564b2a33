/* The short answer as plain text, narrow enough for mail. */
#include "reports/writers/terminal.h"
#include "reports/writers/writers.h"

static void put_prose(const Terminal *terminal, Emphasis emphasis, const char *prefix,
                      const char *text)
{
    g_autofree char *plain = document_plain(text);
    terminal_wrap(terminal, emphasis, prefix, *prefix ? 2 : 0, plain);
}

static void put_banner(const Terminal *terminal, const VerdictBanner *banner)
{
    const char *parts[] = {banner->change, banner->bounds, banner->levels, banner->effort};
    int tightest = terminal_width(banner->word);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *part = document_plain(parts[i]);
        tightest += 2 + terminal_width(part);
    }

    terminal_put(terminal, banner->emphasis == EMPHASIS_NONE ? EMPHASIS_STRONG : banner->emphasis,
                 banner->word);
    int used = terminal_width(banner->word);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *part = document_plain(parts[i]);
        if (!*part)
            continue;
        int gap = i >= 2 && tightest + 4 <= TERMINAL_COLUMNS ? 4 : 2;
        if (used + gap + terminal_width(part) > TERMINAL_COLUMNS) {
            terminal_end_line(terminal);
            used = 0;
        }
        terminal_pad(terminal, gap);
        terminal_put(terminal, EMPHASIS_NONE, part);
        used += gap + terminal_width(part);
    }
    terminal_end_line(terminal);
    if (banner->meaning)
        put_prose(terminal, EMPHASIS_NONE, "  ", banner->meaning);
}

static void put_panes(const Terminal *terminal, const Block *block)
{
    if (block->text)
        put_prose(terminal, EMPHASIS_STRONG, "", block->text);
    for (size_t i = 0; i < G_N_ELEMENTS(block->panes) && block->panes[i].text; i++) {
        if (block->panes[i].title)
            put_prose(terminal, EMPHASIS_MUTED, "  ", block->panes[i].title);
        g_auto(GStrv) lines = document_lines(block->panes[i].text);
        for (GStrv line = lines; *line; line++)
            if (block->is_verbatim)
                g_string_append_printf(terminal->out, "%s\n", *line);
            else
                terminal_wrap(terminal, EMPHASIS_NONE, "    ", 8, *line);
    }
}

static void put_heading(const Terminal *terminal, const char *text)
{
    g_autofree char *rule = g_strnfill(TERMINAL_COLUMNS, '-');
    if (terminal->out->len > 0)
        put_prose(terminal, EMPHASIS_MUTED, "", rule);
    put_prose(terminal, EMPHASIS_STRONG, "", text);
}

static void put_block(const Terminal *terminal, const Block *block)
{
    switch (block->kind) {
    case BLOCK_HEADING:
        put_heading(terminal, block->text);
        break;
    case BLOCK_BANNER:
        put_banner(terminal, &block->banner);
        break;
    case BLOCK_LEAD:
    case BLOCK_PARAGRAPH:
        put_prose(terminal, EMPHASIS_NONE, "", block->text);
        break;
    case BLOCK_NOTE:
        put_prose(terminal, EMPHASIS_NONE, "Note: ", block->text);
        break;
    case BLOCK_WARNING:
        put_prose(terminal, EMPHASIS_STRONG, "Warning: ", block->text);
        break;
    case BLOCK_TABLE:
    case BLOCK_FUNCTIONS:
        terminal_table(terminal, block->table);
        break;
    case BLOCK_PREFORMATTED:
        put_panes(terminal, block);
        break;
    case BLOCK_CHART:
    case BLOCK_FLAME:
        break;
    }
}

static bool is_remark(const Block *block)
{
    return block->kind == BLOCK_PARAGRAPH || block->kind == BLOCK_NOTE ||
           block->kind == BLOCK_WARNING;
}

void text_write(GString *out, const Document *document, bool colour)
{
    Terminal terminal = {out, colour};
    const Block *previous = NULL;
    foreach_ptr (const Block, block, document->blocks) {
        if (!block_is_shown(block, IN_SHORT))
            continue;
        if (previous && !(is_remark(block) && previous->kind == block->kind))
            terminal_end_line(&terminal);
        put_block(&terminal, block);
        previous = block;
    }
}
