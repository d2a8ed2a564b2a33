#include "studies/table.h"

#include "analyzer/stats/verdict_count.h"
#include "analyzer/studies/bisect/search.h"
#include "analyzer/studies/calibrate/calibration.h"
#include "analyzer/studies/compare/groups.h"
#include "analyzer/studies/matrix/matrix.h"
#include "analyzer/studies/record/single_run.h"
#include "analyzer/studies/review/answer.h"
#include "analyzer/studies/track/track.h"
#include "reports/documents/documents.h"
#include "reports/writers/csv/csv.h"
#include "reports/writers/json/json.h"
#include "reports/writers/stacks.h"

/* Two builds or more, with or without a gate. What diff finds in files is reported as this too. */
const Study study_compare = {
    .name = "compare",
    .strategy = &groups_strategy,
    .find = groups_find,
    .family_size = family_of_groups,
    .document = comparisons_document,
    .write_csv = csv_write_comparisons,
    .has_long_round = true,
    .explains = true,
};

/* One build against itself and against known costs, to check the intervals on this machine. */
const Study study_calibrate = {
    .name = "calibrate",
    .strategy = &groups_strategy,
    .find = calibration_find,
    .document = calibration_document,
    .write_csv = csv_write_comparisons,
    .add_json = json_add_calibration,
    .one_machine = true,
};

/* The commits that changed performance within a range. */
const Study study_bisect = {
    .name = "bisect",
    .parts = SPEC_HISTORY,
    .strategy = &search_strategy,
    .find = bisection_find,
    .document = bisection_document,
    .write_csv = csv_write_comparisons,
    .add_json = json_add_bisection,
    .on_failure = FAILURE_RETRIES_CELL,
    .adaptive = true,
    .outgrows_cache = true,
};

/* Combinations of factors, from --vary or an experiment file. */
const Study study_matrix = {
    .name = "matrix",
    .parts = SPEC_EXPERIMENT,
    .strategy = &groups_strategy,
    .find = matrix_find,
    .family_size = family_of_gated_cells,
    .document = matrix_document,
    .write_csv = csv_write_matrix,
    .add_json = json_add_matrix,
    .on_failure = FAILURE_DROPS_CELL,
    .has_long_round = true,
};

/* A server that is running already. Another tool's file is reported as this too. */
const Study study_record = {
    .name = "record",
    .strategy = &groups_strategy,
    .find = single_run_find,
    .document = single_run_document,
    .write_csv = csv_write_single_run,
    .add_json = json_add_single_run,
    .sole_profile = stacks_of_single_run,
    .one_machine = true,
    .attached = true,
};

/* A branch's commits against one reference build, added to from run to run. */
const Study study_track = {
    .name = "track",
    .parts = SPEC_HISTORY | SPEC_TRACKING,
    .strategy = &tracker_strategy,
    .find = trend_find,
    .document = trend_document,
    .write_csv = csv_write_trend,
    .add_json = json_add_trend,
    .on_failure = FAILURE_RETRIES_CELL,
    .adaptive = true,
    .outgrows_cache = true,
};

/* The workloads that a change affects, found by a search before any round. */
const Study study_review = {
    .name = "review",
    .parts = SPEC_REVIEW,
    .strategy = &groups_strategy,
    .find = review_find,
    .family_size = family_of_groups,
    .document = review_document,
    .write_csv = csv_write_comparisons,
    .add_json = json_add_review,
    .on_failure = FAILURE_DROPS_CELL,
    .one_machine = true,
};

/* The first is the default, for a result that names no study. */
const Study *const all_studies[] = {
    &study_compare, &study_calibrate, &study_bisect, &study_matrix,
    &study_record,  &study_track,     &study_review, NULL,
};
