#include "cli/commands/commands.h"
#include "cli/console.h"
#include "cli/exit_status.h"
#include "collector/workload/driver/driver_process.h"
#include "model/util/nearest.h"

#include <errno.h>
#include <stdio.h>

const Subcommand *const all_commands[] = {
    &compare_command, &review_command, &bisect_command, &run_command,       &track_command,
    &record_command,  &diff_command,   &report_command, &resume_command,    &calibrate_command,
    &doctor_command,  &clean_command,  &manual_command, &slurm_job_command, NULL};

static void print_help(FILE *stream)
{
    fputs("tpsdiff tells whether a PostgreSQL build is slower than another, and why.\n\n"
          "Usage: tpsdiff COMMAND [OPTION...]\n\n",
          stream);
    for (const Subcommand *const *command = all_commands; *command; command++)
        if ((*command)->summary)
            fprintf(stream, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\nIn a PostgreSQL checkout, try:\n"
          "  tpsdiff compare HEAD --patch v3-0001.patch -b select-only\n\n"
          "tpsdiff COMMAND --help lists a command's options.\n",
          stream);
}

static bool flush_output(GError **error)
{
    return fflush(stdout) == 0 || errno == EPIPE || fail_errno(error, "could not write the output");
}

static int run(const Subcommand *command, int argc, char **argv)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    const Arguments *arguments = command_line_parse(arena, command, argc, argv, &error);
    if (arguments && command->run(arguments, &error) && flush_output(&error))
        return STATUS_DONE;
    console_error(error);
    return exit_status_of(error);
}

static int refuse(const char *word)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const Subcommand *const *command = all_commands; *command; command++)
        if ((*command)->summary)
            g_ptr_array_add(names, (void *)(*command)->name);
    g_autoptr(GError) error = NULL;
    fail_usage(&error, "there is no command \"%s\"", word);
    with_nearest(&error, word, list_terminate(names));
    console_error(error);
    return STATUS_USAGE;
}

int main(int argc, char **argv)
{
    if (argc == 3 && g_str_equal(argv[1], DRIVER_PROCESS_COMMAND))
        return driver_process_main(argv[2]);
    console_open();
    if (argc < 2) {
        print_help(stderr);
        return STATUS_USAGE;
    }
    if (g_strv_contains((const char *const[]){"--help", "-h", "-?", "help", NULL}, argv[1])) {
        print_help(stdout);
        return STATUS_DONE;
    }
    if (g_str_equal(argv[1], "--version") || g_str_equal(argv[1], "-V")) {
        puts("tpsdiff " TPSDIFF_VERSION);
        return STATUS_DONE;
    }
    for (const Subcommand *const *command = all_commands; *command; command++)
        if (g_str_equal(argv[1], (*command)->name))
            return run(*command, argc - 1, argv + 1);
    return refuse(argv[1]);
}
