/* The subcommands. Each has a file of its name, and resume and report have a second. */
#pragma once

#include "cli/command_line.h"
#include "model/findings/findings.h"
#include "model/observed/observations.h"

extern const Subcommand bisect_command;
extern const Subcommand calibrate_command;
extern const Subcommand clean_command;
extern const Subcommand compare_command;
extern const Subcommand diff_command;
extern const Subcommand doctor_command;
extern const Subcommand manual_command;
extern const Subcommand record_command;
extern const Subcommand report_command;
extern const Subcommand resume_command;
extern const Subcommand review_command;
extern const Subcommand run_command;
extern const Subcommand slurm_job_command;
extern const Subcommand track_command;

extern const Subcommand *const all_commands[]; /* ends with NULL */

/* Shows all that a stored Spec would build and run, since it may have come by mail, and asks. */
bool resume_confirm(const Spec *spec, GError **error);

/* The options that open two cells or steps of an experiment as a comparison. */
extern const Option pair_options[];
bool pair_options_given(const Arguments *arguments);
/* The findings on the chosen pair, or else on the whole result. The caller frees them. */
Findings *pair_options_analyze(const Arguments *arguments, const Spec *spec,
                               const Observations *observations, GError **error);
