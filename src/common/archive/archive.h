/* A run's archive in memory. docs/archive.md gives the layout of its file. */
#pragma once

#include "common/archive/samples.h"
#include "common/base/error.h"
#include "common/config/secrets.h"

#define ARCHIVE_FORMAT_VERSION 2

/* Archives store the names, not the values. */
enum stop_reason {
    STOP_RUNNING, /* or killed, if the archive is not live */
    STOP_MAX_EVALUATIONS,
    STOP_EXHAUSTED, /* every allowed point has been simulated */
    STOP_CONVERGED, /* the method ended by its own rule */
    STOP_MAX_TIME,
    STOP_SIGNAL,
    STOP_REQUESTED,
    STOP_ERROR,
    STOP_MERGED, /* `mmopt merge` wrote the archive */
    STOP_SETTLED,
    STOP_RULE, /* run.stop_when held before the run had settled */
    STOP_REASON_COUNT,
};
/* "running", "max_evaluations" and so on. Ends with NULL. */
extern const char *const stop_reason_names[];

struct archive_lock; /* see lock.h */

struct texts {
    size_t count;
    char **items;
};

/* Copies the text. */
void texts_add(struct texts *texts, const char *text);
/* Its index, or the count. */
size_t texts_find(const struct texts *texts, const char *text);
/* For the caller to free. */
char *texts_join(const struct texts *texts, const char *separator);
void texts_free(struct texts *texts);

/* What was optimised. */
struct archive_problem {
    struct space space;
    struct texts output_names, output_units;
    struct trace_fits fits; /* only those that the samples have terms of */
    bool maximize;
    enum over_cases over_cases;
    char *objective; /* the formula; "" with targets */
    struct texts constraints;
    struct texts target_names; /* of all contexts together: outputs, or formulas */
    double *targets, *weights; /* scenarios x target_names.count; NaN where there is none */
    char *description;         /* see config/description.h */
    /* The simulator's files, and the size and checksum of each. */
    struct texts files, file_checksums;
};

struct archive_run {
    struct config_source source; /* of the latest launch */
    char *version;               /* of the program that wrote the archive */
    char *method;
    double within, tolerance; /* NaN and 0 for their defaults */
    uint64_t seed, max_evaluations;
    uint64_t in_flight, workers; /* of the latest launch */
    double created, updated;     /* Unix time */
    double elapsed;              /* seconds, over all launches */
    bool may_end_early;          /* it has a stop_when, so max_evaluations is only a cap */
    enum stop_reason stop_reason;
    char *stop_message; /* what went wrong, for STOP_ERROR; otherwise "" */
};

struct archive_optimum {
    size_t sample;
    double objective;      /* with the user's sign; the mean of the repeats if noisy */
    double standard_error; /* 0 without noise */
    double tolerance;      /* a difference in objective that does not matter here; 0 if unknown */
    size_t repeats;
    int32_t context, cluster;
    int32_t branch; /* from 1 within its map, and the same in all its contexts; 0 if unknown */
    bool converged, flat;
    bool on_rim;    /* of a failing zone, or of a penalty's cliff */
    bool confirmed; /* its repeats meet the constraints in the mean, with 97.5% confidence */
};

/* A simulation of one branch's table between its contexts. */
struct archive_check {
    size_t sample;    /* its values hold the operating point, and its context names the map */
    double objective; /* with the contexts' own targets interpolated; NaN if it failed */
    double expected;  /* the interpolated objectives of the entries around it */
    int32_t branch;
    bool feasible;
    bool coarse; /* the contexts are too far apart here */
};

/* Ids count within a context. Means and covariances cover the free parameters. */
struct archive_cluster {
    int32_t context, id;
    uint8_t state;      /* enum cluster_state */
    size_t best_sample; /* or NO_SAMPLE */
    size_t evaluations;
};

struct archive_event {
    int32_t context, cluster;
    uint8_t state;  /* enum cluster_state */
    size_t samples; /* rows of the sample table by then */
    double objective, spread;
};

/* Whether more evaluations are worth it in one context; see struct search_outlook. */
struct archive_outlook {
    size_t last_gain, last_new; /* samples, or NO_SAMPLE */
    double chance;
    bool settled, settling;
};

/* What the searches had found when the file was written. */
struct archive_findings {
    size_t n_optima, n_clusters, n_events, n_checks;
    struct archive_optimum *optima; /* by context, then best first */
    struct archive_cluster *clusters;
    double *means;       /* n_clusters x dim, in the user's units */
    double *covariances; /* n_clusters x dim x dim, in the unit cube */
    struct archive_event *events;
    struct archive_check *checks;
    struct archive_outlook *outlooks; /* by context; NULL if they are not known */
    bool *idle; /* n_contexts x n_values: it had no effect at the optima; NULL if none is known */
};

struct archive_bytes {
    size_t size;
    unsigned char *data;
};

/* Only the master uses it. All zero is valid: the searches then restart from the samples. */
struct archive_checkpoint {
    uint64_t journal_id, journal_offset; /* where the journal goes on from this file */
    struct archive_bytes waiting;        /* journal records of results that have no row yet */
    struct archive_bytes state;
    /* The last rows, if they were added after the state was saved. They include the waiting results
     * and all of the journal's. */
    uint64_t later_rows;
};

/* Owns all that it points to, each from malloc. */
struct archive {
    struct archive_problem problem;
    struct archive_run run;
    struct sample_table samples;
    struct archive_findings findings;
    struct archive_checkpoint checkpoint;
    size_t checkpointed;   /* rows that `findings` knew of; later ones came from the journal */
    size_t *stored_starts; /* the reader's: by context, if it left the values out */
    bool live;             /* a run held the archive when it was read */
};

/* Each level reads what the one before does, and more. */
enum archive_detail {
    /* All but the clusters. Values and outputs are filled in only for the rows of optima and
     * checks, and those that archive_start_sample and archive_best_sample name; the rest are zero.
     * A run is read in full if outputs.h needs that: it is noisy, or its outputs have not varied.
     * So is one with cases. */
    ARCHIVE_SUMMARY,
    ARCHIVE_OUTPUTS, /* every row's outputs */
    ARCHIVE_FULL,    /* every row's values, checked for damage, and the clusters */
};

/* Reads a finished, killed or live run, with the results that only its journal has yet. It takes
 * no lock and writes nothing. Returns NULL on error; release with archive_free. */
struct archive *archive_read(const char *path, enum archive_detail detail, struct error *error);
/* Replaces the file in one step, once the new one is safely on disk. */
bool archive_write(const struct archive *archive, const char *path, struct error *error);
/* The same for the job that runs on it, which writes nothing once it has lost the lock. */
bool archive_write_locked(const struct archive *archive, const char *path,
                          struct archive_lock *lock, struct error *error);
/* Masks what mmopt 0.1 stored of the simulator's environment, and returns those values for the
 * caller to free. */
struct secrets archive_mask_secrets(struct archive *archive);
void archive_free(struct archive *archive);
void archive_problem_free(struct archive_problem *problem);
/* Frees the bytes and keeps the place in the journal. */
void archive_checkpoint_free(struct archive_checkpoint *checkpoint);
void archive_findings_free(struct archive_findings *findings);

/* Adds the time since the last update to the time run. */
void archive_run_update(struct archive_run *run);
/* Copies the message. */
void archive_run_stop(struct archive_run *run, enum stop_reason reason, const char *message);

/* Makes the empty table for its problem. */
void archive_init_samples(struct archive *archive);
/* Replaces the problem by one with the same columns, and takes it over. */
void archive_set_problem(struct archive *archive, struct archive_problem *problem);

/* See space.h. */
size_t archive_scenario(const struct archive *archive, size_t row);
/* Rows that count against the budget: all but the imported ones. */
size_t archive_evaluations(const struct archive *archive);
/* The row that stands for the first trial of the user's start point, or NO_SAMPLE. */
size_t archive_start_sample(const struct archive *archive, size_t context);
/* The best feasible row, else the nearest miss, else NO_SAMPLE. */
size_t archive_best_sample(const struct archive *archive, size_t context);

/* Asks the run that holds the archive to stop. Fails if none does. */
bool archive_request_stop(const char *path, struct error *error);
/* Takes a few seconds if the run was killed on another machine. */
bool archive_is_live(const char *path);
