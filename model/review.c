#include "model/review.h"

const char *const review_aim_names[] = {"more work", "more memory", "changed code", "less work",
                                        NULL};

Review *review_new(Arena *arena, Cell *base, Cell *new)
{
    Review *review = arena_make(arena, Review);
    *review = (Review){.base = base,
                       .new = new,

                       .changed = arena_list(arena),
                       .unbuilt = arena_list(arena),
                       .differing = arena_list(arena),
                       .failing = arena_list(arena),
                       .tried = arena_list(arena),
                       .incidents = arena_list(arena),
                       .workloads = arena_list(arena)};
    return review;
}

bool review_has_more_to_search(const Review *review)
{
    return !review->is_exhausted && review->seconds_spent < review->max_seconds;
}

guint review_count_reached(const Review *review)
{
    guint count = 0;
    foreach_ptr (const ChangedFunction, function, review->changed)
        count += function->statements > 0;
    return count;
}

const Blob *review_workload_init(const ReviewWorkload *workload)
{
    return list_at(const InitFile, workload->cell->workload.data.init, 0)->content;
}

const Blob *review_workload_query(const ReviewWorkload *workload)
{
    return list_at(const ScriptSpec, workload->cell->workload.scripts, 0)->file;
}
