/* A comparison's profile as JSON for the page's script, cut down until it fits. */
#include "reports/writers/html/packer.h"

#include "reports/documents/wording.h"
#include "reports/writers/html/html.h"
#include "reports/writers/json/json.h"

#include <math.h>
#include <string.h>

/* The limits for a page with room to spare. A fuller one gets the same fraction of each. */
enum { MOST_ROWS = 4000, MOST_DETAILS = 800, MOST_NODES = 10000, MOST_SOURCE_BYTES = 300000 };
enum { MOST_ATTEMPTS = 8, SHARE_DECIMALS = 2 };

int packer_number(ProfilePacker *packer, IndexedFunction *entry)
{
    void *number = NULL;
    if (!g_hash_table_lookup_extended(packer->numbers, entry, NULL, &number)) {
        number = GUINT_TO_POINTER(packer->mentioned->len);
        g_hash_table_insert(packer->numbers, entry, number);
        g_ptr_array_add(packer->mentioned, entry);
    }
    return GPOINTER_TO_INT(number);
}

json_t *packer_text(const char *text)
{
    g_autofree char *plain = document_plain(text);
    return json_string(plain);
}

/* A single-run report's profile has no base, so its changes are its costs. */
bool packer_is_single_run(const ProfilePacker *packer)
{
    return !packer->comparison->labels.base && !packer->comparison->labels.per;
}

static const char *share_cost(const ProfilePacker *packer, Estimate pct)
{
    return packer->whole_us > 0 ? figure_share_cost(packer->arena, pct, packer->whole_us,
                                                    time_unit_for_shares(packer->whole_us))
                                : "";
}

/* Text to show, and then the numbers to sort and plot. `position` is in the analyzer's order. */
static json_t *cost_json(const ProfilePacker *packer, const CostRow *row, guint position,
                         const char *points)
{
    Arena *arena = packer->arena;
    Estimate delta = unit_convert(packer->unit, row->delta_us);
    double new = row->new_us / packer->unit.size;
    DifferenceText text =
        packer_is_single_run(packer)
            ? (DifferenceText){share_cost(packer, delta), figure_share(arena, delta)}
            : figure_difference(arena, row->base_us / packer->unit.size, new, delta);
    return json_pack("[sssiioooo]", text.levels, text.change, points, row->significant,
                     (int)position, json_figure(new), json_figure(delta.value),
                     json_figure(delta.low), json_figure(delta.high));
}

static json_t *own_cost_json(const ProfilePacker *packer, const CostRow *row, guint position)
{
    if (!row)
        return json_null();
    const char *points =
        packer->comparison->budget.known ? figure_points(packer->arena, row->tps_pct) : "";
    return cost_json(packer, row, position, points);
}

static json_t *total_cost_json(const ProfilePacker *packer, const CostRow *row)
{
    CostRow total = cost_row_total(row);
    return isfinite(total.delta_us.value) ? cost_json(packer, &total, 0, "") : json_null();
}

static json_t *listed_json(ProfilePacker *packer, const IndexedFunction *entry, bool with_detail)
{
    return json_pack("[oooo]", own_cost_json(packer, entry->self, entry->self_position),
                     own_cost_json(packer, entry->charged, entry->charged_position),
                     total_cost_json(packer, entry->identity),
                     with_detail ? packer_detail(packer, entry) : json_null());
}

static json_t *rest_json(const ProfilePacker *packer, guint from, bool charged)
{
    int count = 0;
    Change sum = {0, 0, estimate_unknown()};
    for (guint i = from; i < packer->index->ranked->len; i++) {
        const IndexedFunction *entry = packer->index->ranked->pdata[i];
        const CostRow *row = charged ? entry->charged : entry->self;
        if (row) {
            count++;
            sum.base += row->base_us;
            sum.new += row->new_us;
        }
    }
    return json_pack("[is]", count,
                     packer_is_single_run(packer)
                         ? arena_printf(packer->arena, "%s%%",
                                        figure_number(packer->arena, sum.new, SHARE_DECIMALS))
                         : figure_change_levels(packer->arena, sum, packer->unit.size));
}

static json_t *named_costs_json(const ProfilePacker *packer, const GPtrArray *rows)
{
    json_t *costs = json_array();
    foreach_ptr (const CostRow, row, rows)
        json_array_append_new(costs, json_pack("[oo]", packer_text(row->name),
                                               own_cost_json(packer, row, foreach_index(row))));
    return costs;
}

/* Objects, files, subsystems and roles repeat, so functions refer to them by number. */
static int string_index(json_t *strings, GHashTable *numbers, const char *string)
{
    string = string ? string : "";
    if (!g_hash_table_contains(numbers, string)) {
        g_hash_table_insert(numbers, (char *)string, GSIZE_TO_POINTER(json_array_size(strings)));
        json_array_append_new(strings, packer_text(string));
    }
    return GPOINTER_TO_INT(g_hash_table_lookup(numbers, string));
}

static void add_names(const ProfilePacker *packer, json_t *profile)
{
    json_t *names = json_array();
    json_t *strings = json_array();
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    foreach_ptr (const IndexedFunction, entry, packer->mentioned) {
        const CostRow *row = entry->identity;
        const char *attributes[] = {row->object, row->file, row->subsystem, row->role,
                                    wording_marks(packer->arena, row)};
        json_t *name = json_pack("[o]", packer_text(row->name));
        for (size_t j = 0; j < G_N_ELEMENTS(attributes); j++)
            json_array_append_new(name,
                                  json_integer(string_index(strings, numbers, attributes[j])));
        json_array_append_new(names, name);
    }
    json_extend(profile, {"names", names}, {"strings", strings});
}

/* The root of the flame graph is the server's CPU time, which has a test of its own. */
static json_t *cpu_json(const ProfilePacker *packer)
{
    Arena *arena = packer->arena;
    Change cpu = comparison_cpu(packer->comparison);
    if (packer->comparison->labels.cost_unit || !isfinite(cpu.base) || !isfinite(cpu.pct.value))
        return json_null();
    DisplayUnit unit = time_unit_for(fmax(cpu.base, cpu.new));
    return packer_text(arena_printf(arena, "%s %s, %s", figure_change_levels(arena, cpu, unit.size),
                                    wording_measure(arena, packer->comparison, unit),
                                    figure_ratio(arena, cpu.pct)));
}

static json_t *profile_json(const Block *block, FunctionIndex *index, double fraction)
{
    const Comparison *comparison = block->profile;
    g_autoptr(Arena) arena = arena_new();
    ProfilePacker packer = {.arena = arena,
                            .comparison = comparison,
                            .index = index,
                            .unit = wording_unit(comparison),
                            .whole_us = block->whole_us,
                            .mentioned = arena_list(arena),
                            .numbers = arena_table(arena, NULL, NULL, NULL),
                            .source_bytes = (gssize)(MOST_SOURCE_BYTES * fraction)};
    guint listed = MIN(index->ranked->len, (guint)(MOST_ROWS * fraction));
    guint nodes = (guint)(MOST_NODES * fraction);
    for (guint i = 0; i < listed; i++)
        packer_number(&packer, index->ranked->pdata[i]);
    json_t *rows = json_array();
    for (guint i = 0; i < listed; i++)
        json_array_append_new(
            rows, listed_json(&packer, index->ranked->pdata[i], i < MOST_DETAILS * fraction));

    const char *share_unit =
        block->whole_us > 0
            ? arena_printf(arena, "%s/tx", time_unit_for_shares(block->whole_us).name)
            : "";
    json_t *profile =
        json_object_of({"unit", packer_text(wording_cost_unit(arena, comparison, packer.unit))},
                       {"singleRun", json_boolean(packer_is_single_run(&packer))},
                       {"shareUnit", json_string(share_unit)},
                       {"hasBudget", json_boolean(comparison->budget.known)}, {"rows", rows},
                       {"rest", json_object_of({"self", rest_json(&packer, listed, false)},
                                               {"charged", rest_json(&packer, listed, true)})},
                       {"subsystems", named_costs_json(&packer, comparison->profile.subsystems)},
                       {"roles", named_costs_json(&packer, comparison->profile.roles)});
    /* Packing a tree numbers the functions in it, so the trees must come before add_names(). */
    json_object_set_new(profile, "cpu", cpu_json(&packer));
    json_object_set_new(profile, "onCpu", packer_trees(&packer, comparison->profile.on_cpu, nodes));
    json_object_set_new(profile, "offCpu",
                        packer_trees(&packer, comparison->profile.off_cpu, nodes / 4));
    add_names(&packer, profile);
    return profile;
}

GString *profile_pack(const Block *block, size_t most_bytes, double *fraction)
{
    g_autoptr(Arena) arena = arena_new();
    FunctionIndex *index = function_index_new(arena, block->profile);
    for (int attempt = 1;; attempt++) {
        g_autoptr(GString) json = g_string_new(NULL);
        json_append_to(json, profile_json(block, index, *fraction), JSON_COMPACT);
        g_auto(GStrv) pieces = g_strsplit(json->str, "<", -1);
        g_autofree char *safe = g_strjoinv("\\u003c", pieces);
        size_t size = strlen(safe);
        *fraction = MIN(*fraction * 0.9 * (double)most_bytes / (double)size, 1);
        if (size <= most_bytes || attempt == MOST_ATTEMPTS)
            return g_string_new(safe);
    }
}
