#include "master/planning/agenda.h"

#include "common/base/memory.h"

#include <math.h>
#include <string.h>

struct agenda agenda_make(const struct config *config) {
    return (struct agenda){.config = config, .booked = NEW(size_t, config->space.n_contexts)};
}

void agenda_free(struct agenda *agenda) {
    for (struct trial *trial = agenda->newest_trial, *older; trial; trial = older) {
        older = trial->older;
        agenda_cancel(agenda, trial);
    }
    free(agenda->booked);
    free(agenda->slots);
    free(agenda->free_slots);
}

struct trial *agenda_add_trial(struct agenda *agenda, size_t context, uint32_t number,
                               struct proposal proposal, const double *point) {
    const struct space *space = &agenda->config->space;
    size_t count = space_runs_per_point(space), size = space->dim * sizeof *point;
    struct trial *trial = memory_new(1, sizeof *trial + size + count * sizeof(bool));
    *trial = (struct trial){.older = agenda->newest_trial,
                            .serial = agenda->next_serial++,
                            .number = number,
                            .context = (int32_t)context,
                            .proposal = proposal,
                            .point = memcpy(trial + 1, point, size),
                            .n_due = count};
    trial->due = memset(trial->point + space->dim, true, count * sizeof(bool));
    *(trial->older ? &trial->older->newer : &agenda->oldest_trial) = trial;
    agenda->newest_trial = trial;
    agenda->n_checks += proposal.stage == STAGE_CHECK;
    agenda->n_due += count;
    agenda->booked[context] += count;
    return trial;
}

/* Jobs go to the oldest first, so the search is short from the newest end. */
struct trial *agenda_due_trial(const struct agenda *agenda) {
    struct trial *trial = agenda->n_due ? agenda->newest_trial : NULL;
    for (size_t unseen = agenda->n_due; trial && trial->n_due < unseen; trial = trial->older)
        unseen -= trial->n_due;
    return trial;
}

void agenda_drop_case(struct agenda *agenda, struct trial *trial, size_t case_index) {
    if (!trial->due[case_index])
        return;
    trial->due[case_index] = false;
    trial->n_due--;
    agenda->n_due--;
    agenda->booked[trial->context]--;
}

static void remove_if_done(struct agenda *agenda, struct trial *trial) {
    if (!trial->settled || trial->n_jobs > 0)
        return;
    *(trial->older ? &trial->older->newer : &agenda->oldest_trial) = trial->newer;
    *(trial->newer ? &trial->newer->older : &agenda->newest_trial) = trial->older;
    agenda->n_checks -= trial->proposal.stage == STAGE_CHECK;
    free(trial);
}

void agenda_settle(struct agenda *agenda, struct trial *trial) {
    for (size_t k = 0; trial->n_due > 0; k++)
        agenda_drop_case(agenda, trial, k);
    trial->settled = true;
    remove_if_done(agenda, trial);
}

void agenda_cancel(struct agenda *agenda, struct trial *trial) {
    trial->settled = false;
    for (struct job *job = agenda->newest, *older; trial->n_jobs > 0; job = older) {
        older = job->older;
        if (job->trial == trial)
            agenda_close_job(agenda, job);
    }
    agenda_settle(agenda, trial);
}

struct job *agenda_job(const struct agenda *agenda, uint32_t slot) {
    return slot < agenda->n_slots ? agenda->slots[slot] : NULL;
}

static void release_slot(struct agenda *agenda, uint32_t slot) {
    agenda->slots[slot] = NULL;
    RESERVE(agenda->free_slots, agenda->free_slots_capacity, agenda->n_free_slots + 1);
    agenda->free_slots[agenda->n_free_slots++] = slot;
}

/* A slot stays on the stack while it is taken, until it comes to the top. */
uint32_t agenda_free_slot(struct agenda *agenda) {
    for (; agenda->n_free_slots > 0; agenda->n_free_slots--)
        if (!agenda->slots[agenda->free_slots[agenda->n_free_slots - 1]])
            return agenda->free_slots[agenda->n_free_slots - 1];
    return (uint32_t)agenda->n_slots;
}

static void take_slot(struct agenda *agenda, struct job *job) {
    RESERVE(agenda->slots, agenda->slots_capacity, (size_t)job->slot + 1);
    while (agenda->n_slots <= job->slot)
        release_slot(agenda, (uint32_t)agenda->n_slots++);
    agenda->slots[job->slot] = job;
    agenda_free_slot(agenda);
}

static void move_between(const struct agenda *agenda, size_t context, double *values) {
    const struct space *space = &agenda->config->space;
    const double *place = agenda->between + context * space->n_values;
    for (size_t i = 0; i < space->n_values; i++)
        values[i] = isnan(place[i]) ? values[i] : place[i];
    space_derive(space, values);
}

struct job *agenda_open_job(struct agenda *agenda, struct trial *trial, size_t case_index,
                            uint32_t slot) {
    const struct space *space = &agenda->config->space;
    struct job *job = job_create(agenda->config);
    job->trial = trial;
    job->slot = slot;
    job->case_index = (int32_t)case_index;
    job->scenario = space_scenario(space, (size_t)trial->context, case_index);
    space_expand(space, job->scenario, trial->point, job->values);
    if (trial->proposal.stage == STAGE_CHECK && agenda->between)
        move_between(agenda, (size_t)trial->context, job->values);
    take_slot(agenda, job);
    job->older = agenda->newest;
    *(job->older ? &job->older->newer : &agenda->oldest) = job;
    agenda->newest = job;
    agenda_drop_case(agenda, trial, case_index);
    trial->n_jobs++;
    agenda->n_jobs++;
    agenda->booked[trial->context]++;
    return job;
}

void agenda_close_job(struct agenda *agenda, struct job *job) {
    struct trial *trial = job->trial;
    *(job->older ? &job->older->newer : &agenda->oldest) = job->newer;
    *(job->newer ? &job->newer->older : &agenda->newest) = job->older;
    release_slot(agenda, job->slot);
    free(job);
    trial->n_jobs--;
    agenda->n_jobs--;
    agenda->booked[trial->context]--;
    remove_if_done(agenda, trial);
}
