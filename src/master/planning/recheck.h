/* Tests whether stored results still come from this simulator, before a launch builds on them.
 * No list of files shows every change, so stored points are simulated again: in each of a few
 * contexts and cases, one of the run's own and one from each file that is newly imported. These
 * simulations are no samples. */
#pragma once

#include "master/job.h"

#include "common/archive/archive.h"

struct recheck;

/* The config and the samples must stay as they are until the verdict. */
struct recheck *recheck_create(const struct config *config, const struct sample_table *samples);
/* Accepts NULL. */
void recheck_free(struct recheck *recheck);

/* Adds points of the run's own rows, before `end`. With `fixed_values_changed`, each context whose
 * rows have other fixed values than the config gets one. Fails if the objective itself depends on
 * such a value. */
bool recheck_add_stored(struct recheck *recheck, size_t end, bool fixed_values_changed,
                        struct error *error);
/* Adds points of these rows, if there are any. The path must outlive the recheck. */
void recheck_add_imported(struct recheck *recheck, size_t first, size_t end, const char *path);

/* The first simulation of each point. The jobs stay the recheck's. */
struct job_queue recheck_jobs(struct recheck *recheck);
/* Takes its own jobs out of `answered`, and puts those that must run once more into `again`.
 * Fails, with the ways on, if the simulator has changed. */
bool recheck_take(struct recheck *recheck, struct job_queue *answered, struct job_queue *again,
                  struct error *error);
bool recheck_passed(const struct recheck *recheck);
