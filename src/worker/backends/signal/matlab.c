#include "worker/backends/signal/matlab.h"

#include "common/base/memory.h"
#include "common/text/suggest.h"

#include <stdio.h>
#include <string.h>

enum { ALL = 0 };

/* What stands in parentheses after a name. Indices count from 1, and ALL is a colon. */
struct subscript {
    size_t count;
    size_t indices[2];
};

/* Returns the text after the subscript, if there is one, or NULL if it is malformed. */
static const char *read_subscript(const char *text, struct subscript *subscript) {
    *subscript = (struct subscript){0};
    if (*text != '(')
        return text;
    do {
        char *end = NULL;
        text += 1 + strspn(text + 1, " ");
        size_t index = strtoul(text, &end, 10);
        if (subscript->count == LENGTH(subscript->indices) || (index == 0 && *text != ':'))
            return NULL;
        subscript->indices[subscript->count++] = index;
        text = index ? end : text + 1;
        text += strspn(text, " ");
    } while (*text == ',');
    return *text == ')' ? text + 1 : NULL;
}

static bool refuse_name(const char *name, size_t count, char *const *names, struct error *error) {
    size_t known = 0;
    const char **list = NEW(const char *, count);
    for (size_t i = 0; names && i < count; i++)
        if (names[i])
            list[known++] = names[i];
    error_set(error, ERROR_USAGE, "there is no variable \"%s\"; %s", name,
              suggest(name, known, list).text);
    free(list);
    return false;
}

/* Loads the variable into *root if `parent` is NULL, else finds that field. NULL on error. */
static matvar_t *step(mat_t *file, matvar_t **root, matvar_t *parent, struct subscript subscript,
                      const char *name, struct error *error) {
    if (!parent) {
        size_t count = 0;
        if (matrix_load(file, name, root, error) && !*root) {
            char **names = Mat_GetDir(file, &count);
            refuse_name(name, count, names, error);
        }
        return *root;
    }
    size_t size = parent->rank == 2 ? parent->dims[0] * parent->dims[1] : 0;
    size_t index = subscript.count == 1 ? subscript.indices[0] : size == 1 && !subscript.count;
    if (parent->class_type != MAT_C_STRUCT || !parent->data || index == 0 || index > size) {
        error_set(error, ERROR_USAGE, "what stands before \".%s\" is not one struct", name);
        return NULL;
    }
    /* In a damaged file, matio's own search by name would follow null pointers. */
    char *const *names = Mat_VarGetStructFieldnames(parent);
    size_t count = Mat_VarGetNumberOfFields(parent), k = 0;
    while (names && k < count && !(names[k] && strcmp(names[k], name) == 0))
        k++;
    matvar_t *field =
        names && k < count ? Mat_VarGetStructFieldByIndex(parent, k, index - 1) : NULL;
    if (!field)
        refuse_name(name, count, names, error);
    return field;
}

/* Returns a row, a column or one number, or NULL. */
static double *cut(const matvar_t *matrix, struct subscript subscript, size_t *count,
                   struct error *error) {
    if (!matrix_is_plain(matrix) || matrix->class_type == MAT_C_CHAR || !matrix->nbytes) {
        error_set(error, ERROR_USAGE, "it is %s, not a matrix of real numbers",
                  matrix->class_type == MAT_C_STRUCT ? "a struct"
                  : matrix->class_type == MAT_C_CHAR ? "text"
                  : matrix->isComplex                ? "complex"
                                                     : "empty, or a cell, object or the like");
        return NULL;
    }
    size_t n_rows = matrix->dims[0], n_columns = matrix->dims[1];
    size_t row = subscript.indices[0], column = subscript.indices[1];
    if (subscript.count == 1 && row != ALL) {
        column = (row - 1) / n_rows + 1;
        row = (row - 1) % n_rows + 1;
    }
    size_t height = row == ALL ? n_rows : 1, width = column == ALL ? n_columns : 1;
    if (row > n_rows || column > n_columns || (height > 1 && width > 1)) {
        error_set(error, ERROR_USAGE,
                  "the matrix is %zu by %zu; choose a column or row of it, as in y(:,2)", n_rows,
                  n_columns);
        return NULL;
    }
    *count = height * width;
    double *values = NEW(double, *count);
    for (size_t i = 0; i < *count; i++)
        values[i] = matrix_at(matrix, row == ALL ? i % height : row - 1,
                              column == ALL ? i % width : column - 1);
    return values;
}

/* NULL on error. */
static double *read_vector(mat_t *file, const char *path, size_t *count, struct error *error) {
    matvar_t *root = NULL, *node = NULL;
    struct subscript subscript = {0};
    const char *rest = path;
    do {
        rest += node != NULL;
        char *name = memory_printf("%.*s", (int)strcspn(rest, ".("), rest);
        node = step(file, &root, node, subscript, name, error);
        rest = read_subscript(rest + strlen(name), &subscript);
        free(name);
    } while (node && rest && *rest == '.');
    double *values = NULL;
    if (node && (!rest || *rest))
        error_set(error, ERROR_USAGE, "\"%s\" is not a name such as v, out.v or y(:,2)", path);
    else if (node && !(values = cut(node, subscript, count, error)))
        error_prefix(error, "%s", path);
    Mat_VarFree(root);
    return values;
}

/* Takes the path, and the vector there as the trace's times if it is as long as the signal. */
static bool try_time(mat_t *file, char *path, struct trace *trace, struct error *error) {
    size_t count = 0;
    double *times = read_vector(file, path, &count, error);
    if (times && count == trace->signal.count)
        trace->signal.time = times;
    else if (times)
        error_set(error, ERROR_USAGE, "%s has %zu values, but the signal has %zu", path, count,
                  trace->signal.count);
    if (!trace->signal.time)
        free(times);
    snprintf(trace->time_name, sizeof trace->time_name, "%s", path);
    free(path);
    return trace->signal.time != NULL;
}

static bool find_time(mat_t *file, const char *signal, struct trace *trace, struct error *error) {
    static const char *const names[] = {"time", "Time", "t", "tout"};
    for (int prefix = (int)strlen(signal); prefix >= 0; prefix--)
        for (size_t i = 0; (prefix == 0 || signal[prefix - 1] == '.') && i < LENGTH(names); i++)
            if (try_time(file, memory_printf("%.*s%s", prefix, signal, names[i]), trace, error))
                return true;
    const char *open = strrchr(signal, '(');
    struct subscript subscript = {0};
    bool sliced = open && read_subscript(open, &subscript) && subscript.count == 2 &&
                  subscript.indices[0] + subscript.indices[1] > 1;
    return (sliced && try_time(file,
                               memory_printf("%.*s%s", (int)(open - signal), signal,
                                             subscript.indices[0] == ALL ? "(:,1)" : "(1,:)"),
                               trace, error)) ||
           error_set(error, ERROR_USAGE,
                     "no variable time, t or tout is as long as %s; name its times with `time`",
                     signal);
}

bool matlab_read(mat_t *file, const struct selection *selection, struct trace *trace,
                 struct error *error) {
    struct signal *signal = &trace->signal;
    const char *time = selection->time.heading;
    signal->value = read_vector(file, selection->signal.heading, &signal->count, error);
    if (!signal->value || selection->use == TRACE_IN_ORDER)
        return signal->value != NULL;
    if (time && try_time(file, memory_printf("%s", time), trace, error))
        return true;
    return (!time || selection->time_optional) &&
           find_time(file, selection->signal.heading, trace, error);
}
