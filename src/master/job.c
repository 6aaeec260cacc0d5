#include "master/job.h"

#include "common/base/memory.h"

#include <math.h>
#include <string.h>

struct job *job_create(const struct config *config) {
    size_t n_values = config->space.n_values, width = simulator_width(&config->simulator);
    struct job *job = memory_new(1, sizeof *job + (n_values + width) * sizeof(double));
    job->values = (double *)(job + 1);
    job->outputs = job->values + n_values;
    job->traces = (struct trace_terms){job->outputs + config->simulator.n_outputs,
                                       config->simulator.fits.n_terms};
    return job;
}

struct sample job_sample(const struct job *job) {
    return (struct sample){
        .values = job->values,
        .outputs = job->outputs,
        .traces = job->traces,
        .message = job->result.message,
        .objective = NAN,
        .violation = NAN,
        .started = job->result.started,
        .seconds = job->result.seconds,
        .context = job->trial->context,
        .cluster = job->trial->proposal.cluster,
        .worker = job->rank,
        .status = (uint8_t)job->result.status,
        .stage = (uint8_t)job->trial->proposal.stage,
        .case_index = job->case_index,
        .trial = job->trial->number,
    };
}

void job_restore_outputs(struct job *job, const struct sample *sample) {
    size_t n_outputs = (size_t)(job->traces.values - job->outputs);
    memcpy(job->outputs, sample->outputs, n_outputs * sizeof(double));
    trace_terms_copy(job->outputs + n_outputs, job->traces.count, sample->traces);
}

void job_encode_result(const struct job *job, const struct journal_header *header,
                       struct codec *out) {
    struct journal_record record = {
        .kind = JOURNAL_RESULT, .slot = job->slot, .sample = job_sample(job)};
    journal_encode(out, header, &record);
}

void queue_push(struct job_queue *queue, struct job *job) {
    job->next = NULL;
    queue_move(queue, &(struct job_queue){job, job, 1});
}

struct job *queue_pop(struct job_queue *queue) {
    struct job *job = queue->first;
    if (job) {
        queue->first = job->next;
        queue->count--;
    }
    return job;
}

void queue_move(struct job_queue *to, struct job_queue *from) {
    if (!from->first)
        return;
    *(to->first ? &to->last->next : &to->first) = from->first;
    to->last = from->last;
    to->count += from->count;
    *from = (struct job_queue){0};
}
