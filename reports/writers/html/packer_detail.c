/* What the page shows under a selected function: its rounds, calls, source and patch. */
#include "reports/documents/compare/compare.h"
#include "reports/documents/wording.h"
#include "reports/writers/html/packer.h"
#include "reports/writers/json/json.h"

#include <math.h>
#include <string.h>

enum { MOST_CALLS = 8, CONTEXT_LINES = 3, WHOLE_LISTING_LINES = 30 };

/* The script rounds it for showing. */
static json_t *unrounded_cost(const ProfilePacker *packer, double us)
{
    return json_figure(isfinite(us) ? us / packer->unit.size : 0);
}

/* Rounds are only plotted, for which three digits are enough. */
static json_t *rough_cost(const ProfilePacker *packer, double us)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.3g", isfinite(us) ? us / packer->unit.size : 0);
    return json_real(g_ascii_strtod(digits, NULL));
}

/* Unpaired runs stand one by one, each with null for the other side. */
static json_t *runs_json(const ProfilePacker *packer, const CostRow *row)
{
    json_t *runs = json_array();
    guint bases = row->base_rounds->len;
    for (guint i = 0; i < bases + row->new_rounds->len; i++) {
        double us = i < bases ? g_array_index(row->base_rounds, double, i)
                              : g_array_index(row->new_rounds, double, i - bases);
        if (isfinite(us))
            json_array_append_new(runs,
                                  json_pack(i < bases ? "[on]" : "[no]", rough_cost(packer, us)));
    }
    return runs;
}

static json_t *rounds_json(const ProfilePacker *packer, const CostRow *row)
{
    if (!row)
        return json_null();
    if (packer->comparison->method.unpaired)
        return runs_json(packer, row);
    json_t *rounds = json_array();
    for (guint i = 0; i < MIN(row->base_rounds->len, row->new_rounds->len); i++) {
        double base = g_array_index(row->base_rounds, double, i);
        double new = g_array_index(row->new_rounds, double, i);
        if (isfinite(base) && isfinite(new))
            json_array_append_new(
                rounds, json_pack("[oo]", rough_cost(packer, base), rough_cost(packer, new)));
    }
    return rounds;
}

static json_t *call_json(const ProfilePacker *packer, int function, const CallEdge *call)
{
    return json_pack("[ioo]", function, unrounded_cost(packer, call->base_us),
                     unrounded_cost(packer, call->new_us));
}

static json_t *calls_json(ProfilePacker *packer, const GPtrArray *calls, bool name_callers)
{
    json_t *array = json_array();
    CallEdge rest = {0};
    foreach_ptr (const CallEdge, call, calls) {
        if (foreach_index(call) < MOST_CALLS) {
            int number = packer_number(packer, name_callers ? call->caller : call->callee);
            json_array_append_new(array, call_json(packer, number, call));
        } else {
            rest.base_us += call->base_us;
            rest.new_us += call->new_us;
        }
    }
    if (calls->len > MOST_CALLS)
        json_array_append_new(array, call_json(packer, MOST_CALLS - (int)calls->len, &rest));
    return array;
}

static double line_cost(const SourceListing *listing, int line)
{
    bool is_known = listing->line_us && line >= 0 && (guint)line < listing->line_us->len;
    return is_known ? g_array_index(listing->line_us, double, line) : 0;
}

static bool is_near_cost(const SourceListing *listing, int line)
{
    for (int other = line - CONTEXT_LINES; other <= line + CONTEXT_LINES; other++)
        if (line_cost(listing, other) > 0)
            return true;
    return line < CONTEXT_LINES;
}

static json_t *listing_json(ProfilePacker *packer, const SourceListing *listing)
{
    if (!listing)
        return json_null();
    json_t *array = json_array();
    g_auto(GStrv) lines = document_lines(listing->text);
    bool whole = g_strv_length(lines) <= WHOLE_LISTING_LINES;
    for (int i = 0; lines[i]; i++) {
        if (!whole && !is_near_cost(listing, i))
            continue;
        json_array_append_new(array,
                              json_pack("[ios]", listing->first_line + i,
                                        unrounded_cost(packer, line_cost(listing, i)), lines[i]));
        packer->source_bytes -= (gssize)strlen(lines[i]);
    }
    return array;
}

static json_t *hunks_json(ProfilePacker *packer, const CostRow *row)
{
    json_t *array = json_array();
    for (guint i = 0; i < packer->comparison->evidence.patch->len && packer->source_bytes > 0;
         i++) {
        const PatchHunk *hunk = &g_array_index(packer->comparison->evidence.patch, PatchHunk, i);
        if (g_strcmp0(hunk->function, row->name) != 0 ||
            (row->file && g_strcmp0(hunk->file, row->file) != 0))
            continue;
        g_auto(GStrv) lines = document_lines(hunk->text);
        g_autofree char *text = g_strjoinv("\n", lines);
        json_array_append_new(array, json_string(text));
        packer->source_bytes -= (gssize)strlen(text);
    }
    return array;
}

static void add_remark(Arena *arena, json_t *remarks, const char *opening, const char *rest)
{
    if (rest)
        json_array_append_new(remarks, packer_text(arena_printf(arena, "%s %s.", opening, rest)));
}

static json_t *remarks_json(const ProfilePacker *packer, const IndexedFunction *entry)
{
    Arena *arena = packer->arena;
    const CostRow *row =
        entry->charged && entry->charged->significant ? entry->charged : entry->identity;
    json_t *remarks = json_array();
    const CostRow *counted = comparison_is_counted(packer->comparison) ? row : row->counted;
    add_remark(arena, remarks, "Counted:", counts_detail(arena, counted));
    add_remark(arena, remarks, "The change lies in", wording_inside(arena, row));
    add_remark(arena, remarks, "The change is on calls from",
               wording_shares(arena, row, row->called_from, true));
    add_remark(arena, remarks, "Its main path is", wording_path(arena, row));
    const Move *move = entry->identity->move;
    if (move)
        add_remark(arena, remarks, "Work moved from",
                   arena_printf(arena, "%s to %s, with a net change of %s %s",
                                wording_names(arena, move->from), wording_names(arena, move->to),
                                figure_delta(arena, unit_convert(packer->unit, move->net_us)),
                                packer->unit.name));
    return remarks;
}

json_t *packer_detail(ProfilePacker *packer, const IndexedFunction *entry)
{
    const CostRow *row = entry->identity;
    json_t *detail = json_object();
    json_object_set_new(detail, "remarks", remarks_json(packer, entry));
    json_object_set_new(detail, "self", rounds_json(packer, entry->self));
    if (entry->charged && (!entry->self || entry->charged->new_us != entry->self->new_us ||
                           entry->charged->base_us != entry->self->base_us))
        json_object_set_new(detail, "charged", rounds_json(packer, entry->charged));
    CostRow total = cost_row_total(row);
    json_object_set_new(detail, "total", rounds_json(packer, &total));
    json_object_set_new(detail, "callers", calls_json(packer, entry->callers, true));
    json_object_set_new(detail, "callees", calls_json(packer, entry->callees, false));
    if (!row->base_source && !row->new_source && !row->patched)
        return detail;
    if (packer->source_bytes <= 0) {
        json_object_set_new(detail, "sourcePruned", json_true());
        return detail;
    }
    json_object_set_new(detail, "hunks", hunks_json(packer, row));
    json_object_set_new(detail, "baseSource", listing_json(packer, row->base_source));
    json_object_set_new(detail, "newSource", listing_json(packer, row->new_source));
    return detail;
}
