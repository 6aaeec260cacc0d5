#include "rig.h"

#include "common/archive/trials.h"
#include "common/base/memory.h"
#include "worker/backends/simulator.h"

static struct config *make_config(const char *text) {
    struct error error = {0};
    struct config *config = config_load(
        &(struct config_source){"rig.toml", "/", (char *)text, 0, NULL}, &simulator_schema, &error);
    if (!config) {
        fprintf(stderr, "%s\n", error.message);
        abort();
    }
    return config;
}

void rig_init(struct rig *rig, const char *method, bool reproducible, bool cases,
              struct planner_settings settings) {
    char *text =
        memory_printf("run = { max_evaluations = 3, reproducible = %s }\n"
                      "parameters.x = { min = -6, max = 6 }\n"
                      "parameters.y = { min = -6, max = 6 }\n"
                      "simulator.backend = 'formula'\n"
                      "objective.minimize = '(x^2 + y - shift)^2 + (x + y^2 - 7)^2'\n"
                      "search.method = '%s'\n"
                      "contexts = [{ name = 'a', shift = 11 }, { name = 'b', shift = 9 }]\n%s",
                      reproducible ? "true" : "false", method,
                      cases ? "parameters.wear = 0\ncases.wear = [0, 1, 2]" : "");
    rig_load(rig, text, settings);
    free(text);
}

void rig_load(struct rig *rig, const char *text, struct planner_settings settings) {
    *rig = (struct rig){make_config(text), settings, .archive = NEW(struct archive, 1)};
    problem_describe(&rig->archive->problem, rig->config);
    archive_init_samples(rig->archive);
    planner_init(&rig->planner, rig->config, rig->archive, settings);
    rig_checkpoint(rig);
}

void rig_free(struct rig *rig) {
    planner_free(&rig->planner);
    archive_free(rig->archive);
    archive_checkpoint_free(&rig->checkpoint);
    free(rig->journal.output);
    config_free(rig->config);
}

void rig_advance(struct rig *rig) {
    struct planner *planner = &rig->planner;
    do
        while (planner_propose(planner, rig->settings.in_flight))
            continue;
    while (planner_use(planner));
    codec_bytes(&rig->journal, planner->log.output, planner->log.size);
    planner->log.size = 0;
}

size_t rig_running(const struct rig *rig) {
    size_t count = 0;
    for (const struct job *job = rig->planner.agenda.oldest; job; job = job->newer)
        count += !job->answered;
    return count;
}

struct job *rig_answer(struct rig *rig, size_t index) {
    struct job *job = rig->planner.agenda.oldest;
    while (job->answered || index-- > 0)
        job = job->newer;
    job->result = (struct simulation){
        job->values[0] > 5 - job->case_index ? SAMPLE_FAILED : SAMPLE_OK, 0, 1, ""};
    size_t row = rig->archive->samples.count;
    for (const struct job *older = job->older; older; older = older->older)
        row++;
    for (size_t j = 0; j < rig->config->simulator.n_outputs; j++)
        job->outputs[j] = rng_uniform((struct rng[]){rng_make(row, j)});
    job_encode_result(job, &rig->planner.journal, &rig->journal);
    planner_receive(&rig->planner, job);
    return job;
}

void rig_checkpoint(struct rig *rig) {
    archive_checkpoint_free(&rig->checkpoint);
    checkpoint_save(&rig->planner, &rig->checkpoint);
    rig->archive->checkpointed = rig->archive->samples.count;
    rig->journal.size = 0;
}

enum restore_outcome rig_restart(struct rig *rig, struct planner_settings settings) {
    struct archive *archive = rig->archive;
    planner_free(&rig->planner);
    archive->samples.count = archive->checkpointed;
    trials_set_rule(&archive->samples, archive->samples.cases.rule);
    archive->checkpoint = rig->checkpoint;
    struct remains remains = {.archive = archive, .settings = rig->settings};
    struct journal_header header = tail_journal_header(archive);
    journal_open_records(&remains.journal, &header,
                         rig->journal.size ? fmemopen(rig->journal.output, rig->journal.size, "rb")
                                           : NULL);
    tail_init(&remains.tail, archive);
    tail_read(&remains.tail, &remains.journal, &archive->samples);
    remains.replayable = rig->journal.size > 0 && !remains.tail.gaps;
    enum restore_outcome outcome =
        checkpoint_restore(&rig->planner, rig->config, settings, &remains);
    tail_free(&remains.tail);
    journal_close(&remains.journal);
    archive->checkpoint = (struct archive_checkpoint){0};
    rig->settings = settings;
    rig_checkpoint(rig);
    return outcome;
}
