#include "drive.h"

#include "common/base/memory.h"

#include <string.h>

static void apply_screen(void *context, const double *point, double *excesses) {
    const struct drive *drive = context;
    excesses[0] = drive->landscape->screen(point);
}

void drive_start(struct drive *drive, const struct landscape *landscape,
                 struct search_options options, size_t in_flight, uint64_t seed) {
    *drive = (struct drive){.landscape = landscape,
                            .problem = {.dim = landscape->dim,
                                        .axes = drive->axes,
                                        .n_constraints = landscape->constraint != NULL,
                                        .n_screens = landscape->screen != NULL,
                                        .screen = apply_screen,
                                        .screen_context = drive,
                                        .seed = seed,
                                        .budget = landscape->budget,
                                        .in_flight = in_flight,
                                        .options = options},
                            .rng = rng_make(seed, 99),
                            .open = NEW(struct record, in_flight)};
    for (size_t i = 0; i < landscape->dim; i++)
        drive->axes[i] = landscape->axes ? landscape->axes[i] : (struct axis){.max = 1};
    drive->search = search_create(&drive->problem);
}

void drive_end(struct drive *drive) {
    search_destroy(drive->search);
    for (size_t i = 0; i < drive->n_open; i++)
        free(drive->open[i].point);
    for (size_t i = 0; i < drive->n_told; i++)
        free(drive->told[i].point);
    free(drive->open);
    free(drive->told);
}

static struct search_result result_of(const struct record *record) {
    return (struct search_result){record->proposal.ticket, record->proposal.stage, record->point,
                                  record->reward, .constraints = &record->excess};
}

static void simulate(struct drive *drive, struct record record) {
    const struct landscape *landscape = drive->landscape;
    double normal;
    rng_normals(&drive->rng, 1, &normal);
    record.reward = landscape->reward(landscape->dim, record.point) + landscape->noise * normal;
    record.excess = landscape->constraint ? landscape->constraint(record.point) : 0;
    RESERVE(drive->told, drive->told_capacity, drive->n_told + 1);
    drive->told[drive->n_told++] = record;
    struct search_result result = result_of(&record);
    search_tell(drive->search, &result);
}

void drive_import(struct drive *drive, const double *point) {
    drive->n_imported++;
    simulate(drive,
             (struct record){{NO_TICKET, STAGE_IMPORTED, NO_CLUSTER},
                             .point = memory_clone(point, drive->problem.dim, sizeof *point)});
}

static void check_allowed(const struct drive *drive, const double *point) {
    for (size_t i = 0; i < drive->problem.dim; i++) {
        const struct axis *axis = &drive->axes[i];
        assert_true(point[i] >= axis->min && point[i] <= axis->max);
        if (axis->step > 0)
            assert_near(remainder(point[i] - axis->min, axis->step), 0, 1e-9);
    }
    assert_true(!drive->landscape->screen || drive->landscape->screen(point) <= 0);
}

bool drive_step(struct drive *drive) {
    enum ask_status status = ASK_POINT;
    while (status == ASK_POINT && drive->n_open < drive->problem.in_flight) {
        struct record record = {.point = NEW(double, drive->problem.dim)};
        status = search_ask(drive->search, &record.proposal, record.point);
        if (status == ASK_POINT) {
            check_allowed(drive, record.point);
            drive->open[drive->n_open++] = record;
        } else {
            free(record.point);
        }
    }
    assert_int_equal(search_open_count(drive->search), drive->n_open);
    assert_in_range(drive->n_told + drive->n_open - drive->n_imported, 0, drive->problem.budget);
    if (!drive->n_open) {
        assert_int_equal(status, ASK_DONE);
        return false;
    }
    struct record *chosen = &drive->open[rng_below(&drive->rng, drive->n_open)], record = *chosen;
    *chosen = drive->open[--drive->n_open];
    simulate(drive, record);
    return true;
}

static int compare_points(const void *left, const void *right, void *size) {
    const struct record *first = left, *second = right;
    return memcmp(first->point, second->point, *(size_t *)size);
}

static void check_no_repeats(const struct drive *drive) {
    struct record *sorted = NEW(struct record, drive->n_told);
    size_t count = 0, size = drive->problem.dim * sizeof(double);
    for (size_t i = 0; i < drive->n_told; i++)
        if (drive->told[i].proposal.stage != STAGE_REPEAT)
            sorted[count++] = drive->told[i];
    qsort_r(sorted, count, sizeof *sorted, compare_points, &size);
    for (size_t i = 1; i < count; i++)
        assert_memory_not_equal(sorted[i - 1].point, sorted[i].point, size);
    free(sorted);
}

static void check_clusters(const struct drive *drive) {
    size_t dim = drive->problem.dim;
    double *room = memory_new(dim * (dim + 1), sizeof *room);
    for (size_t k = 0; k < search_cluster_count(drive->search); k++) {
        struct cluster_view view = {.mean = room, .covariance = room + dim};
        search_cluster_at(drive->search, k, &view);
        assert_true(view.best_row == NO_ROW || view.best_row < drive->n_told);
        assert_in_range(view.evaluations, 0, drive->n_told);
        for (size_t i = 0; i < dim * (dim + 1); i++)
            assert_true(isfinite(room[i]));
    }
    free(room);
}

/* Squared, in the unit cube. NaN without a start. */
static double distance_from_start(const struct drive *drive, size_t row) {
    for (const struct record *start = drive->told; start < drive->told + drive->n_told; start++) {
        if (start->proposal.stage != STAGE_START)
            continue;
        double sum = 0;
        for (size_t i = 0; i < drive->landscape->dim; i++)
            sum += pow((drive->told[row].point[i] - start->point[i]) /
                           (drive->axes[i].max - drive->axes[i].min),
                       2);
        return sum;
    }
    return NAN;
}

size_t drive_finish(struct drive *drive, struct optimum **optima) {
    while (drive_step(drive))
        continue;
    check_no_repeats(drive);
    check_clusters(drive);
    size_t count = search_optima(drive->search, optima);
    for (size_t k = 0; k < count; k++) {
        const struct optimum *optimum = &(*optima)[k];
        assert_in_range(optimum->row, 0, drive->n_told - 1);
        const struct record *record = &drive->told[optimum->row];
        assert_true(isfinite(record->reward) && record->excess <= 0);
        if (drive->landscape->noise == 0)
            assert_near(optimum->reward, record->reward, 1e-12 * fabs(record->reward));
        /* Under noise the first place goes to a much surer mean that is not clearly beaten. */
        bool surer = k == 1 && 3 * optimum[-1].standard_error < optimum->standard_error &&
                     optimum->reward - optimum[-1].reward < 2.5 * optimum->standard_error;
        /* Of two that tie, it goes to the converged one, or the one nearer to the start. */
        surer |= k == 1 && optimum[-1].converged && !optimum->converged &&
                 optimum->reward - optimum[-1].reward <= optimum[-1].tolerance;
        surer |=
            k == 1 && optimum[-1].converged &&
            optimum->reward - optimum[-1].reward <= optimum[-1].tolerance &&
            distance_from_start(drive, optimum[-1].row) < distance_from_start(drive, optimum->row);
        if (k > 0)
            assert_true((optimum[-1].reward >= optimum->reward || surer) &&
                        optimum[-1].row != optimum->row);
    }
    return count;
}

struct codec drive_save(struct drive *drive) {
    struct codec codec = codec_saver();
    assert_true(search_transfer(drive->search, &codec));
    return codec;
}

bool drive_load(struct drive *drive, const void *bytes, size_t size) {
    search_destroy(drive->search);
    drive->search = search_create(&drive->problem);
    for (size_t i = 0; i < drive->n_told; i++) {
        struct search_result result = result_of(&drive->told[i]);
        search_recall(drive->search, &result);
    }
    struct codec codec = codec_loader(bytes, size);
    return search_transfer(drive->search, &codec);
}
