#include "driver.h"

#include "common/base/clock.h"
#include "common/base/memory.h"

#include <cblas.h>
#include <math.h>

const char *const driver_stage_names[] = {"start",      "imported", "explore", "policy",
                                          "model",      "probe",    "repeat",  "hop",
                                          "population", "follow",   "check"};
_Static_assert(LENGTH(driver_stage_names) == STAGE_COUNT, "a stage has no name");

void driver_open(struct driver *driver, const struct search_problem *problem) {
    openblas_set_num_threads(1);
    *driver = (struct driver){.axes = problem->axes,
                              .dim = problem->dim,
                              .n_constraints = problem->n_constraints,
                              .budget = problem->budget,
                              .in_flight = problem->in_flight,
                              .points = NEW(double, problem->budget * problem->dim),
                              .proposals = NEW(struct proposal, problem->budget),
                              .rounds = NEW(size_t, problem->budget),
                              .cpu_start = clock_read(CLOCK_PROCESS_CPUTIME_ID),
                              .wall_start = clock_now()};
    driver->search = search_create(problem);
}

void driver_close(struct driver *driver) {
    search_destroy(driver->search);
    free(driver->points);
    free(driver->proposals);
    free(driver->rounds);
}

const double *driver_next(struct driver *driver) {
    size_t now = driver->told ? driver->rounds[driver->told - 1] : 0;
    while (driver->asked < driver->budget && driver->asked - driver->told < driver->in_flight &&
           search_ask(driver->search, &driver->proposals[driver->asked],
                      driver->points + driver->asked * driver->dim) == ASK_POINT)
        driver->rounds[driver->asked++] = now + 1;
    driver->handed_out = clock_now();
    return driver->told < driver->asked ? driver_point(driver, driver->told) : NULL;
}

void driver_tell(struct driver *driver, double reward, const double *residuals,
                 const double *constraints) {
    size_t row = driver->told++;
    driver->simulating += clock_now() - driver->handed_out;
    search_tell(driver->search, &(struct search_result){.ticket = driver->proposals[row].ticket,
                                                        .stage = driver->proposals[row].stage,
                                                        .point = driver_point(driver, row),
                                                        .reward = reward,
                                                        .residuals = residuals,
                                                        .constraints = constraints});
}

void driver_dump(const struct driver *driver, FILE *file, double objective,
                 const double *constraints) {
    if (!file)
        return;
    const struct proposal *proposal = &driver->proposals[driver->told];
    double violation = 0;
    for (size_t k = 0; k < driver->n_constraints; k++)
        violation += fmax(constraints[k], 0);
    fprintf(file, "sample\t%zu\t%s\t%d\t%.12g\t%.3g", driver->told,
            driver_stage_names[proposal->stage], proposal->cluster, objective, violation);
    driver_dump_place(driver, file, driver->told);
}

void driver_dump_place(const struct driver *driver, FILE *file, size_t row) {
    for (size_t i = 0; i < driver->dim; i++)
        fprintf(file, "\t%.9g", axis_to_unit(&driver->axes[i], driver_point(driver, row)[i]));
    fputc('\n', file);
}

const double *driver_point(const struct driver *driver, size_t row) {
    return driver->points + row * driver->dim;
}

double driver_search_seconds(const struct driver *driver) {
    /* The CPU clock is too slow to read at each evaluation, so wall time gives the split. */
    double share = 1 - driver->simulating / (clock_now() - driver->wall_start);
    return share * (clock_read(CLOCK_PROCESS_CPUTIME_ID) - driver->cpu_start);
}
