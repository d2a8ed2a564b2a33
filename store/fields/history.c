/* How a History is stored, and what a stored one must satisfy. */
#include "model/history.h"
#include "store/fields/field.h"

static const StoredField changes_fields[] = {
    {KEY("files", CommitChanges, files), FIELD_LIST, .item = &text_item},
    {KEY("functions", CommitChanges, functions), FIELD_LIST, .item = &text_item},
    {0},
};
static const StoredStruct stored_changes = {sizeof(CommitChanges), changes_fields, NULL};

static const StoredField entry_fields[] = {
    {KEY("subject", HistoryEntry, subject), FIELD_TEXT},
    {KEY("date", HistoryEntry, date), FIELD_TEXT},
    {KEY("parents", HistoryEntry, parents), FIELD_LIST, .item = &cell_item},
    {KEY("unlikely", HistoryEntry, unlikely), FIELD_BOOL},
    {KEY("changes", HistoryEntry, changes), FIELD_POINTER, .members = &stored_changes,
     .optional = true},
    {0},
};
static const StoredStruct stored_entry = {sizeof(HistoryEntry), entry_fields, NULL};
static const StoredField entry_item = {.type = FIELD_POINTER, .members = &stored_entry};

static const StoredField history_fields[] = {
    {KEY("entries", History, entries), FIELD_LIST, .item = &entry_item},
    {KEY("metric", History, metric), FIELD_TEXT, .optional = true},
    {0},
};
const StoredStruct stored_history = {sizeof(History), history_fields, NULL};

const char *history_problem(const Spec *spec)
{
    const GPtrArray *entries = spec->history->entries;
    if (entries->len != spec->cells->len || entries->len < 2)
        return "its commits and its cells do not match";
    foreach_ptr (const HistoryEntry, entry, entries) {
        const GPtrArray *parents = entry->parents;
        if (!list_at(const Cell, spec->cells, foreach_index(entry))->build.source.commit)
            return "a cell of its history has no commit";
        foreach_ptr (const Cell, parent, parents)
            if (parent->index >= foreach_index(entry))
                return "a commit comes before its parent";
    }
    return NULL;
}
