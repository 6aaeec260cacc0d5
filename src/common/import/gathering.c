#include "common/import/gathering.h"

#include "common/base/memory.h"

struct gathering gathering_make(const struct space *space, size_t n_outputs) {
    struct gathering gathering = {.space = space};
    samples_init(&gathering.results, space->n_values, n_outputs);
    return gathering;
}

void gathering_free(struct gathering *gathering) {
    samples_free(&gathering->results);
    free(gathering->cases);
}

void gathering_add(struct gathering *gathering, struct sample sample) {
    size_t row = gathering->results.count;
    RESERVE(gathering->cases, gathering->capacity, row + 1);
    gathering->cases[row] = (size_t)sample.case_index;
    sample.case_index = 0;
    sample.trial = 0;
    samples_add(&gathering->results, &sample);
}

struct sample gathering_at(const struct gathering *gathering, size_t row) {
    struct sample sample = samples_at(&gathering->results, row);
    sample.case_index = (int32_t)gathering->cases[row];
    return sample;
}

static int compare_points(const struct gathering *gathering, size_t row, size_t other) {
    struct sample first = gathering_at(gathering, row), second = gathering_at(gathering, other);
    for (size_t i = 0; i < gathering->space->n_values; i++)
        if (gathering->space->parameters[i].free && first.values[i] != second.values[i])
            return first.values[i] < second.values[i] ? -1 : 1;
    return first.context - second.context;
}

static int compare_rows(const void *left, const void *right, void *gathering) {
    size_t row = *(const size_t *)left, other = *(const size_t *)right;
    int order = compare_points(gathering, row, other);
    return order ? order : (row > other) - (row < other);
}

/* For each result, the first result of its trial. */
static size_t *find_leaders(const struct gathering *gathering) {
    size_t count = gathering->results.count, width = space_runs_per_point(gathering->space);
    size_t *order = NEW(size_t, count), *leaders = NEW(size_t, count);
    size_t *rounds = NEW(size_t, count), *seen = NEW(size_t, width);
    for (size_t row = 0; row < count; row++)
        order[row] = row;
    qsort_r(order, count, sizeof *order, compare_rows, (void *)gathering);
    for (size_t i = 0, first = 0, n_rounds = 0; i < count; i++) {
        if (compare_points(gathering, order[first], order[i]) != 0)
            for (n_rounds = 0; first < i; first++)
                seen[gathering->cases[order[first]]] = 0;
        size_t round = seen[gathering->cases[order[i]]]++;
        if (round == n_rounds)
            rounds[n_rounds++] = order[i];
        leaders[order[i]] = rounds[round];
    }
    free(order);
    free(rounds);
    free(seen);
    return leaders;
}

size_t gathering_sort(const struct gathering *gathering, size_t **rows) {
    size_t width = space_runs_per_point(gathering->space), count = 0, capacity = 0;
    size_t *places = find_leaders(gathering); /* each in turn becomes the index of its trial */
    *rows = NULL;
    for (size_t row = 0; row < gathering->results.count; row++) {
        bool leads = places[row] == row;
        places[row] = leads ? count++ : places[places[row]];
        RESERVE(*rows, capacity, count * width);
        for (size_t k = 0; leads && k < width; k++)
            (*rows)[places[row] * width + k] = NO_SAMPLE;
        (*rows)[places[row] * width + gathering->cases[row]] = row;
    }
    free(places);
    return count;
}
