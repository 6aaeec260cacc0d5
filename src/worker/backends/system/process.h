/* Starting, ending and judging child processes. */
#pragma once

#include "common/base/error.h"
#include "common/sample.h"

#include <sys/types.h>

/* Kills and reaps all that this process started, however they hid. It must be a subreaper. */
void process_kill_descendants(void);

bool process_has_children(void);

/* Waits up to `seconds` for a child to end. */
bool process_wait(pid_t pid, double seconds, int *wait_status);

/* Says how a process ended. *signal is the signal that killed it or, going by a shell's exit
 * status, one of its children; else 0. */
enum sample_status process_judge(int wait_status, int *signal, struct error *error);

/* The number of descriptors that a process has open. */
size_t process_count_files(pid_t pid);
/* Closes this process's descriptors from `first` on. */
void process_close_files(int first);
