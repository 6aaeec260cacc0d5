/* Extends an archive's sample table with the results that only its journal has. */
#pragma once

#include "common/archive/archive.h"
#include "common/archive/journal.h"

struct waiting_result {
    struct sample sample;
    char message[256];
    double numbers[];
};

/* Results that arrived and have no row yet. */
struct tail {
    size_t n_slots, capacity;
    struct waiting_result **slots; /* NULL where none waits */
    uint64_t next_row;             /* that the next USE record should name */
    /* Records were lost, so the new rows are not those that the journal's USE records name.
     * A row whose USE was lost is ok but has no score yet. */
    bool gaps;
};

struct journal_header tail_journal_header(const struct archive *archive);
/* Whether the journal's records fit the archive's columns and contexts. */
bool tail_fits(const struct archive *archive, const struct journal_header *header);
/* Starts from the results that waited at the archive's checkpoint. */
void tail_init(struct tail *tail, const struct archive *archive);
void tail_read(struct tail *tail, struct journal_reader *reader, struct sample_table *samples);
/* Gives each waiting result a row, without a score. */
void tail_flush(struct tail *tail, struct sample_table *samples);
void tail_free(struct tail *tail);
