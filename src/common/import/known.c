#include "common/import/known.h"

#include "common/base/memory.h"
#include "common/text/sheet.h"

#include <math.h>
#include <string.h>

#define MAX_FILE_BYTES ((size_t)1 << 30)
#define MAX_NUMBERS ((size_t)1 << 27) /* after rows are copied for each context */

enum { N_OWN_NAMES = 4 };

struct reader {
    const struct config *config;
    const char *path;
    struct sheet *sheet;
    size_t n_values, n_outputs;
    const char **names; /* values, outputs, "context", "status", "case" */
    size_t *columns;    /* of each name */
    double *row;        /* values, then outputs; NaN where absent */
    double *point;
    size_t capacity;
    struct known_points *points;
};

bool known_is_archive(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && (strcasecmp(dot, ".h5") == 0 || strcasecmp(dot, ".hdf5") == 0);
}

static bool find_columns(struct reader *reader, struct error *error) {
    const struct space *space = &reader->config->space;
    size_t n_numbers = reader->n_values + reader->n_outputs;
    size_t *columns = reader->columns;
    bool any_output = false;
    for (size_t i = 0; i < n_numbers + N_OWN_NAMES; i++) {
        bool needed = i < reader->n_values && space->parameters[i].free;
        if (!sheet_find(reader->sheet, reader->names[i], !needed, &columns[i], error))
            return false;
        /* A parameter or output keeps its column from a name that only resembles its own. */
        for (size_t other = 0; other < i && columns[i] != SHEET_NO_COLUMN; other++) {
            if (columns[other] != columns[i])
                continue;
            bool exact = strcmp(sheet_heading(reader->sheet, columns[i]), reader->names[i]) == 0;
            if (needed || (exact && i < n_numbers))
                return error_set(error, ERROR_USAGE, "%s: \"%s\" and \"%s\" each need a column",
                                 reader->path, reader->names[other], reader->names[i]);
            columns[i] = SHEET_NO_COLUMN;
        }
        any_output |= i >= reader->n_values && i < n_numbers && columns[i] != SHEET_NO_COLUMN;
    }
    /* Some results without the others are more likely a misspelt heading than meant. */
    for (size_t i = reader->n_values; any_output && i < n_numbers; i++) {
        if (!sheet_find(reader->sheet, reader->names[i], false, &columns[i], error))
            return error_prefix(error, "give all of the outputs or none");
    }
    return true;
}

static bool check_units(const struct reader *reader, struct error *error) {
    const struct config *config = reader->config;
    for (size_t i = 0; i < reader->n_values + reader->n_outputs; i++) {
        const char *unit = i < reader->n_values
                               ? config->space.parameters[i].unit
                               : config->simulator.output_units[i - reader->n_values];
        if (reader->columns[i] != SHEET_NO_COLUMN &&
            !sheet_check_unit(reader->sheet, reader->columns[i], reader->names[i], unit, error))
            return false;
    }
    return true;
}

static const char *cell(const struct reader *reader, size_t row, size_t name) {
    size_t column = reader->columns[name];
    const char *text = column == SHEET_NO_COLUMN ? "" : sheet_text(reader->sheet, row, column);
    /* `mmopt export` marks text that a spreadsheet would take for a formula. */
    return text + (text[0] == '\'' && text[1] && strchr("=+-@", text[1]));
}

static bool blame(const struct reader *reader, size_t row, size_t name, struct error *error) {
    return error_prefix(error, "%s:%zu: %s", reader->path, sheet_line(reader->sheet, row),
                        reader->names[name]);
}

static bool read_cells(struct reader *reader, size_t row, struct error *error) {
    const struct parameter *parameters = reader->config->space.parameters;
    for (size_t i = 0; i < reader->n_values + reader->n_outputs; i++) {
        const struct parameter *parameter = i < reader->n_values ? &parameters[i] : NULL;
        const char *text = cell(reader, row, i);
        reader->row[i] = NAN;
        if (!*text && !(parameter && parameter->free))
            continue;
        if (parameter && parameter->labels) {
            if (!parameter_parse(parameter, text, &reader->row[i], error))
                return blame(reader, row, i, error);
        } else if (!sheet_number(reader->sheet, row, reader->columns[i], &reader->row[i], error)) {
            return false;
        } else if (parameter && !isfinite(reader->row[i])) {
            error_set(error, ERROR_USAGE, "a parameter must be a finite number, not %s", text);
            return blame(reader, row, i, error);
        }
    }
    return true;
}

static bool add_point(struct reader *reader, size_t context, size_t k, bool simulated,
                      struct error *error) {
    const struct space *space = &reader->config->space;
    struct known_points *points = reader->points;
    size_t n = points->count++;
    if (n * (reader->n_values + reader->n_outputs) > MAX_NUMBERS)
        return error_set(error, ERROR_USAGE, "%s gives more than the limit of %zu numbers",
                         reader->path, MAX_NUMBERS);
    if (n == reader->capacity) {
        size_t room = reader->capacity = 2 * n + 16;
        points->contexts = memory_resize(points->contexts, room, sizeof(size_t));
        points->cases = memory_resize(points->cases, room, sizeof(size_t));
        points->simulated = memory_resize(points->simulated, room, sizeof(bool));
        points->values = memory_resize(points->values, room * reader->n_values, sizeof(double));
        points->outputs = memory_resize(points->outputs, room * reader->n_outputs, sizeof(double));
    }
    points->contexts[n] = context;
    points->cases[n] = k;
    points->simulated[n] = simulated;
    space_expand(space, space_scenario(space, context, k), reader->point,
                 points->values + n * reader->n_values);
    for (size_t j = 0; j < reader->n_outputs; j++)
        points->outputs[n * reader->n_outputs + j] =
            simulated ? reader->row[reader->n_values + j] : NAN;
    return true;
}

/* Why a row without results does not belong to the space. */
static bool refuse_row(struct reader *reader, size_t row, struct error *error) {
    const struct space *space = &reader->config->space;
    for (size_t i = 0; i < space->n_values; i++)
        if (!parameter_admit(&space->parameters[i], &reader->row[i], error))
            return blame(reader, row, i, error);
    return error_set(error, ERROR_USAGE,
                     "%s:%zu: its fixed parameters differ from the config's; correct them or "
                     "delete their columns",
                     reader->path, sheet_line(reader->sheet, row));
}

/* A result belongs only to scenarios that give the simulator the same values and files. */
static bool check_same_simulation(const struct reader *reader, size_t row, size_t scenario,
                                  size_t earlier, struct error *error) {
    const struct space *space = &reader->config->space;
    size_t context = reader->points->contexts[earlier];
    size_t other = space_scenario(space, context, reader->points->cases[earlier]);
    const char *kind = scenario % space->n_contexts == context ? "case" : "context";
    return (!reader->config->simulator.varies &&
            space_in_context(space, scenario, space->fixed + other * space->n_values)) ||
           error_set(error, ERROR_USAGE, "%s:%zu: a result needs its %s; add a \"%s\" column",
                     reader->path, sheet_line(reader->sheet, row), kind, kind);
}

/* The contexts or cases that a row may belong to. */
struct span {
    size_t first, end;
};

typedef bool name_finder(const struct space *, const char *, size_t *, struct error *);

static bool narrow(const struct reader *reader, size_t row, size_t name, name_finder *find,
                   struct span *span, struct error *error) {
    if (!*cell(reader, row, name))
        return true;
    if (!find(&reader->config->space, cell(reader, row, name), &span->first, error))
        return blame(reader, row, name, error);
    span->end = span->first + 1;
    return true;
}

/* A point without a result is tried in every case anyway, so its first will do. */
static bool add_to_scenarios(struct reader *reader, size_t row, struct span contexts,
                             struct span cases, bool simulated, struct error *error) {
    const struct space *space = &reader->config->space;
    size_t before = reader->points->count;
    for (size_t c = contexts.first; c < contexts.end; c++)
        for (size_t k = cases.first; k < cases.end; k++) {
            size_t scenario = space_scenario(space, c, k);
            if (!space_in_context(space, scenario, reader->row))
                continue;
            if ((simulated && reader->points->count > before &&
                 !check_same_simulation(reader, row, scenario, before, error)) ||
                !add_point(reader, c, k, simulated, error))
                return false;
            if (!simulated)
                break;
        }
    return true;
}

static bool is_failure(const char *status) {
    static const char *const failures[] = {"failed", "crashed", "timeout", "invalid"};
    for (size_t i = 0; i < LENGTH(failures); i++)
        if (strcasecmp(status, failures[i]) == 0)
            return true;
    return false;
}

static bool read_row(struct reader *reader, size_t row, struct error *error) {
    const struct space *space = &reader->config->space;
    size_t context_name = reader->n_values + reader->n_outputs;
    const char *status = cell(reader, row, context_name + 1);
    if (strcmp(cell(reader, row, context_name + 3), "check") == 0) /* it lies between contexts */
        return true;
    if (is_failure(status)) {
        reader->points->skipped++;
        return true;
    }
    struct span contexts = {0, space->n_contexts}, cases = {0, space_runs_per_point(space)};
    if ((*space->context_names[0] &&
         !narrow(reader, row, context_name, space_find_context, &contexts, error)) ||
        (space->n_cases &&
         !narrow(reader, row, context_name + 2, space_find_case, &cases, error)) ||
        !read_cells(reader, row, error))
        return false;
    bool simulated = reader->n_outputs > 0;
    for (size_t i = reader->n_values; i < context_name; i++)
        simulated &= isfinite(reader->row[i]) != 0;

    size_t before = reader->points->count;
    if (space_reduce(space, reader->row, reader->point) &&
        !add_to_scenarios(reader, row, contexts, cases, simulated, error))
        return false;
    if (reader->points->count == before && !simulated)
        return refuse_row(reader, row, error);
    reader->points->skipped += reader->points->count == before;
    return true;
}

bool known_read(const struct config *config, const char *path, struct known_points *points,
                struct error *error) {
    const struct space *space = &config->space;
    size_t n_numbers = space->n_values + config->simulator.n_outputs;
    *points = (struct known_points){0};
    struct reader reader = {.config = config,
                            .path = path,
                            .n_values = space->n_values,
                            .n_outputs = config->simulator.n_outputs,
                            .names = NEW(const char *, n_numbers + N_OWN_NAMES),
                            .columns = NEW(size_t, n_numbers + N_OWN_NAMES),
                            .row = NEW(double, n_numbers),
                            .point = NEW(double, space->dim),
                            .points = points};
    for (size_t i = 0; i < n_numbers; i++)
        reader.names[i] = config_name(config, i);
    reader.names[n_numbers] = "context";
    reader.names[n_numbers + 1] = "status";
    reader.names[n_numbers + 2] = "case";
    reader.names[n_numbers + 3] = "stage";

    reader.sheet = sheet_read(path, MAX_FILE_BYTES, n_numbers, reader.names, error);
    bool done = reader.sheet && find_columns(&reader, error) && check_units(&reader, error);
    if (done && sheet_rows(reader.sheet) == 0)
        done = error_set(error, ERROR_USAGE, "%s has no rows under its header", path);
    for (size_t row = 0; done && row < sheet_rows(reader.sheet); row++)
        done = read_row(&reader, row, error);
    if (!done)
        known_free(points);
    sheet_free(reader.sheet);
    free(reader.names);
    free(reader.columns);
    free(reader.row);
    free(reader.point);
    return done;
}

void known_free(struct known_points *points) {
    free(points->contexts);
    free(points->cases);
    free(points->values);
    free(points->simulated);
    free(points->outputs);
    *points = (struct known_points){0};
}
