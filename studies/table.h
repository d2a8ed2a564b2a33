/* The studies that this release knows. model/study.h says what a row holds. */
#pragma once

#include "model/study.h"

extern const Study study_compare;
extern const Study study_calibrate;
extern const Study study_bisect;
extern const Study study_matrix;
extern const Study study_record;
extern const Study study_review;
extern const Study study_track;

/* All of them, ended by NULL, for the store to look a name up in. */
extern const Study *const all_studies[];
