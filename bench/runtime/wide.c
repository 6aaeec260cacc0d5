/* A discrete-event simulation of a wide run of `auto` in 30 dimensions. It drives the real
 * scheduler and planner, and charges the planning thread the CPU time that each of its calls takes
 * here. Usage: wide WORKERS SECONDS_PER_RUN EVALUATIONS */
#include "wells.h"

#include "common/base/clock.h"
#include "common/base/memory.h"
#include "common/base/rng.h"
#include "master/dispatch/scheduler.h"
#include "master/planning/planner.h"
#include "worker/backends/simulator.h"

#include <cblas.h>

/* Allowed for both messages of a job and the polling at their ends. */
static const double latency = 1e-3;

struct model_run {
    struct planner planner;
    struct scheduler scheduler;
    struct rng rng;
    double mean, now;
    double *ends; /* of each worker's simulation; infinite if it is idle */
    /* The planning thread is busy until then, and may have a job to show for it. */
    double planned;
    struct job *proposed;
    double worked, planning, longest_call;
};

static void start_jobs(struct model_run *run) {
    struct assignment assignment;
    while (scheduler_assign(&run->scheduler, run->now, &assignment)) {
        double normal = 0;
        rng_normals(&run->rng, 1, &normal);
        double seconds = run->mean * run_time_factor(normal);
        scheduler_awaited(&run->scheduler, assignment.worker)->result.seconds = seconds;
        run->ends[assignment.worker] = run->now + latency + seconds;
    }
}

static void end_job(struct model_run *run, size_t worker) {
    struct job *job = scheduler_awaited(&run->scheduler, worker);
    job->outputs[0] = wells(run->planner.config->space.dim, job->values);
    run->worked += job->result.seconds;
    run->ends[worker] = INFINITY;
    scheduler_report(&run->scheduler, worker, run->now);
    planner_receive(&run->planner, queue_pop(&run->scheduler.answered));
}

static void plan(struct model_run *run) {
    double start = clock_read(CLOCK_THREAD_CPUTIME_ID);
    run->proposed = planner_propose(&run->planner, scheduler_appetite(&run->scheduler, false));
    bool acted = run->proposed || planner_use(&run->planner);
    run->planner.log.size = 0;
    double seconds = clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
    run->planned = acted ? run->now + seconds : INFINITY;
    run->planning += seconds;
    run->longest_call = fmax(run->longest_call, seconds);
}

static void take_next_event(struct model_run *run) {
    size_t first = 0;
    for (size_t worker = 1; worker < run->scheduler.n_workers; worker++)
        if (run->ends[worker] < run->ends[first])
            first = worker;
    run->now = fmin(run->ends[first], run->planned);
    if (run->ends[first] < run->planned) {
        end_job(run, first);
        run->planned = isinf(run->planned) ? run->now : run->planned;
    } else {
        struct job_queue jobs = {0};
        if (run->proposed)
            queue_push(&jobs, run->proposed);
        scheduler_submit(&run->scheduler, &jobs);
        plan(run);
    }
    start_jobs(run);
}

/* The share is taken when the last point is proposed: the wait for stragglers is no master's doing.
 */
static void simulate(struct model_run *run) {
    size_t n_workers = run->scheduler.n_workers;
    for (size_t worker = 0; worker < n_workers; worker++) {
        run->ends[worker] = INFINITY;
        scheduler_ready(&run->scheduler, worker, 0);
    }
    while (planner_budget_left(&run->planner) > 0)
        take_next_event(run);
    for (size_t worker = 0; worker < n_workers; worker++)
        if (isfinite(run->ends[worker]))
            run->worked += fmax(scheduler_awaited(&run->scheduler, worker)->result.seconds -
                                    (run->ends[worker] - run->now),
                                0);
    printf("%zu workers at %g s: %.1f%% busy; the master takes %.3f ms an evaluation, %.0f ms at "
           "most\n",
           n_workers, run->mean, 100 * run->worked / (run->now * (double)n_workers),
           1e3 * run->planning / (double)run->planner.evaluations, 1e3 * run->longest_call);
}

int main(int argc, char **argv) {
    size_t n_workers = argc == 4 ? strtoul(argv[1], NULL, 10) : 0;
    if (n_workers == 0 || !(strtod(argv[2], NULL) >= 0.002)) {
        fputs("Usage: wide WORKERS SECONDS_PER_RUN EVALUATIONS, with runs of 2 ms or more\n",
              stderr);
        return ERROR_USAGE;
    }
    struct config_source source = {.path = "wide.toml",
                                   .folder = "/",
                                   .text = "run.max_evaluations = 1\n"
                                           "parameters.x = { min = -1, max = 1, count = 30 }\n"
                                           "simulator = { backend = 'formula', outputs.f = 'x1' }\n"
                                           "objective.minimize = 'f'\n"};
    openblas_set_num_threads(1);
    struct error error;
    struct config *config = config_load(&source, &simulator_schema, &error);
    if (!config) {
        fprintf(stderr, "%s\n", error.message);
        return error.kind;
    }
    struct archive *archive = NEW(struct archive, 1);
    problem_describe(&archive->problem, config);
    samples_init(&archive->samples, config->space.n_values, 1);
    struct model_run run = {
        .rng = rng_make(1, 0), .mean = strtod(argv[2], NULL), .ends = NEW(double, n_workers)};
    planner_init(&run.planner, config, archive,
                 (struct planner_settings){strtoul(argv[3], NULL, 10), n_workers});
    scheduler_init(&run.scheduler, n_workers, 0);
    simulate(&run);
    scheduler_free(&run.scheduler);
    planner_free(&run.planner);
    free(run.ends);
    archive_free(archive);
    config_free(config);
    return 0;
}
