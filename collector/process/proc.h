/* Reads /proc and /sys, where any file may vanish. The caller frees returned text and arrays. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

/* The file's text without the white space around it; NULL if it cannot be read. */
char *proc_read(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The value on the line "NAME: value", or NULL. `text` may be NULL. */
char *proc_field(const char *text, const char *name);
double proc_number(const char *text, const char *name); /* or NAN */

/* A numeric field of /proc/PID/stat, counted from 1 as in proc(5); NAN if there is none. */
double proc_stat_field(const char *stat, int number);

/* Its state, such as R or S, as in proc(5); 0 if it is gone. */
char proc_state(pid_t pid);

/* The pid_t of each child of a process that has one thread. */
GArray *proc_children(pid_t parent);

/* The CPU time of the children that it has waited for, to a clock tick; 0 if it is gone. */
double proc_reaped_seconds(pid_t pid);

/* All the machine's physical memory. */
double proc_machine_bytes(void);

/* The most that this process could hold: by its limits, its control group's, and what is free. */
double proc_room_bytes(void);

/* Resident memory that is neither shared nor a file's: now, and at its peak. 0 if it is gone. */
double proc_private_bytes(pid_t pid);
double proc_peak_private_bytes(pid_t pid);

/* For a process's files that are read again and again: as much as fits, from the start. */
int proc_open(pid_t pid, const char *name);
bool proc_reread(int fd, char *text, size_t size);
