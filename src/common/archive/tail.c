#include "common/archive/tail.h"

#include "common/archive/problem.h"
#include "common/base/memory.h"

#include <string.h>

struct journal_header tail_journal_header(const struct archive *archive) {
    return (struct journal_header){
        .id = archive->checkpoint.journal_id,
        .first_row = archive->samples.count,
        .n_values = (uint32_t)archive->samples.n_values,
        .n_outputs = (uint32_t)archive->samples.n_outputs,
        .n_contexts = (uint32_t)archive->problem.space.n_contexts,
        .problem = problem_checksum(&archive->problem),
    };
}

bool tail_fits(const struct archive *archive, const struct journal_header *header) {
    struct journal_header own = tail_journal_header(archive);
    return header->n_values == own.n_values && header->n_outputs == own.n_outputs &&
           header->n_contexts == own.n_contexts;
}

static void hold(struct tail *tail, const struct journal_header *header,
                 const struct journal_record *record) {
    RESERVE(tail->slots, tail->capacity, (size_t)record->slot + 1);
    while (tail->n_slots <= record->slot)
        tail->slots[tail->n_slots++] = NULL;
    size_t size =
        (record->sample.traces.count + header->n_values + header->n_outputs) * sizeof(double);
    struct waiting_result *result =
        memory_resize(tail->slots[record->slot], 1, sizeof *result + size);
    memcpy(result->numbers, record->sample.values, size); /* the outputs and trace terms follow */
    memcpy(result->message, record->sample.message, strlen(record->sample.message) + 1);
    result->sample = record->sample;
    result->sample.values = result->numbers;
    result->sample.outputs = result->numbers + header->n_values;
    result->sample.traces.values = result->sample.outputs + header->n_outputs;
    result->sample.message = result->message;
    tail->slots[record->slot] = result;
}

static void release(struct tail *tail, size_t slot, struct sample_table *samples) {
    if (samples && samples_fits(samples, &tail->slots[slot]->sample))
        samples_add(samples, &tail->slots[slot]->sample);
    free(tail->slots[slot]);
    tail->slots[slot] = NULL;
}

static void use(struct tail *tail, const struct journal_record *record,
                struct sample_table *samples) {
    struct waiting_result *result = record->slot < tail->n_slots ? tail->slots[record->slot] : NULL;
    tail->gaps |= !result || record->row != tail->next_row++;
    if (!result)
        return;
    /* After a gap, the score may be that of a later result in the same slot. */
    if (!tail->gaps) {
        result->sample.status = record->sample.status;
        result->sample.objective = record->sample.objective;
        result->sample.violation = record->sample.violation;
    }
    release(tail, record->slot, samples);
}

void tail_read(struct tail *tail, struct journal_reader *reader, struct sample_table *samples) {
    struct journal_record record;
    while (journal_next(reader, &record)) {
        tail->gaps |= reader->damaged_at != 0;
        if (record.kind == JOURNAL_USE)
            use(tail, &record, samples);
        if (record.kind != JOURNAL_RESULT)
            continue;
        if (record.slot < tail->n_slots && tail->slots[record.slot]) {
            tail->gaps = true;
            release(tail, record.slot, samples);
        }
        hold(tail, &reader->header, &record);
    }
}

void tail_init(struct tail *tail, const struct archive *archive) {
    *tail = (struct tail){.next_row = archive->samples.count};
    const struct archive_bytes *waiting = &archive->checkpoint.waiting;
    struct journal_header header = tail_journal_header(archive);
    if (waiting->size == 0 || header.n_values > CONFIG_MAX_VALUES ||
        header.n_outputs > CONFIG_MAX_OUTPUTS)
        return;
    struct journal_reader reader;
    journal_open_records(&reader, &header, fmemopen(waiting->data, waiting->size, "rb"));
    tail_read(tail, &reader, NULL);
    tail->gaps |= !reader.file || reader.torn_bytes > 0;
    journal_close(&reader);
}

void tail_flush(struct tail *tail, struct sample_table *samples) {
    for (size_t slot = 0; slot < tail->n_slots; slot++)
        if (tail->slots[slot])
            release(tail, slot, samples);
}

void tail_free(struct tail *tail) {
    tail_flush(tail, NULL);
    free(tail->slots);
    *tail = (struct tail){0};
}
