/* The life of a handle, and the way that every call takes into it. */
#include "library/handle.h"

#include "library/blas.h"

#include <stdlib.h>

struct job {
    struct mmopt_search *handle;
    handle_action *action;
    const void *arguments;
    int status;
};

static void do_job(void *data) {
    struct job *job = data;
    job->status = job->action(job->handle, job->arguments);
}

int handle_call(struct mmopt_search *handle, handle_action *action, const void *arguments) {
    if (!handle || handle->out_of_memory)
        return MMOPT_ERROR;
    if (handle->busy)
        return handle_status(
            error_set(&handle->error, ERROR_USAGE, "a screen may not call its own search"));
    struct job job = {handle, action, arguments, MMOPT_ERROR};
    handle->busy = true;
    blas_threads_lower();
    handle->out_of_memory = !arena_run(&handle->arena, do_job, &job);
    blas_threads_restore();
    handle->busy = false;
    if (handle->out_of_memory) {
        arena_release(&handle->arena);
        error_set(&handle->error, ERROR_RUNTIME, "out of memory; this search cannot go on");
    }
    return job.status;
}

const char *mmopt_version(void) {
    return MMOPT_VERSION;
}

struct mmopt_search *mmopt_search_create(void) {
    struct mmopt_search *search = system_calloc(1, sizeof *search);
    if (search)
        search->problem =
            (struct search_problem){.seed = 1, .in_flight = 1, .options = search_options_default()};
    return search;
}

static int end_search(struct mmopt_search *handle, const void *arguments) {
    (void)arguments;
    search_destroy(handle->search);
    return MMOPT_OK;
}

void mmopt_search_destroy(struct mmopt_search *search) {
    if (!search)
        return;
    handle_call(search, end_search, NULL);
    arena_release(&search->arena);
    free(search);
}

const char *mmopt_search_error(const struct mmopt_search *search) {
    return search ? search->error.message : "the search is NULL";
}

int mmopt_search_out_of_memory(const struct mmopt_search *search) {
    return !search || search->out_of_memory;
}
