#include "worker/backends/command/results.h"

#include "common/base/memory.h"
#include "common/display/text.h"
#include "common/text/number.h"
#include "common/text/suggest.h"
#include "worker/backends/command/plain.h"

#include <string.h>

/* Its numbers, once they have been read as times or as values. */
struct column {
    double *times, *values;
};

/* One file's text, parsed in each way at most once. */
struct document {
    const char *origin;
    const char *text;
    size_t size;
    char decimal;
    size_t count;
    const struct source *sources;
    const struct source *const *by_key;
    struct span *pairs; /* each source's last value */
    json_t *json;
    struct sheet *sheet;
    struct column *columns; /* the sheet's */
    FILE *trace;
};

size_t results_next_file(const struct results *results, size_t first) {
    size_t next = first;
    while (next < results->count &&
           strcmp(results->sources[next].file, results->sources[first].file) == 0)
        next++;
    return next;
}

static int compare_key(const char *key, struct span name) {
    int order = strncmp(key, name.text, name.length);
    return order ? order : key[name.length] != '\0';
}

static void note_pair(void *context, struct span name, struct span value) {
    struct document *document = context;
    size_t low = 0;
    for (size_t high = document->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_key(document->by_key[middle]->key, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < document->count && compare_key(document->by_key[low]->key, name) == 0; low++)
        document->pairs[document->by_key[low] - document->sources] = value;
}

static void trace_value(const struct document *document, const struct source *source,
                        double value) {
    fprintf(document->trace, "Read %s = %s from %s, ", source->name, number_format(value).text,
            document->origin);
}

static bool take_span(const struct document *document, const struct source *source,
                      struct span span, double *value, struct error *error) {
    if (!reading_number(span, source->unit, document->decimal, value, error))
        return false;
    if (document->trace) {
        const char *line = span.text;
        while (line > document->text && line[-1] != '\n' && span.text - line < 100)
            line--;
        size_t length = strcspn(line, "\n");
        trace_value(document, source, *value);
        fprintf(document->trace, "line %zu: %.*s\n", plain_line(document->text, span.text),
                length > 200 ? 200 : (int)length, line);
    }
    return true;
}

static bool take_json(struct document *document, const struct source *source, double *value,
                      struct error *error) {
    if (!document->json)
        document->json = reading_json_parse(document->text, error);
    if (!document->json || !reading_json(document->json, source->key, value, error))
        return false;
    if (document->trace) {
        trace_value(document, source, *value);
        fprintf(document->trace, "JSON key %s\n", source->key);
    }
    return true;
}

struct names {
    size_t count;
    char *items[200];
};

static void note_name(void *context, struct span name, struct span value) {
    (void)value;
    struct names *names = context;
    if (names->count < LENGTH(names->items) && name.length < 100)
        names->items[names->count++] = memory_printf("%.*s", (int)name.length, name.text);
}

static bool fail_missing(const char *text, const char *key, struct error *error) {
    struct names names = {0};
    reading_pairs(text, note_name, &names);
    const char *nearest = suggest_nearest(key, names.count, (const char *const *)names.items);
    error_set(error, ERROR_RUNTIME, "no line reads \"%s = ...\"%s%s", key,
              nearest ? "; the nearest name is " : "", nearest ? nearest : "");
    for (size_t i = 0; i < names.count; i++)
        free(names.items[i]);
    return false;
}

/* A plain name is looked for in JSON too, so that JSON needs no setting. */
static bool take_pair(struct document *document, const struct source *source, double *value,
                      struct error *error) {
    struct span span = document->pairs[source - document->sources];
    const char *start = document->text + strspn(document->text, " \t\n");
    if (start[0] == '{' && take_json(document, source, value, error))
        return true;
    if (span.text)
        return take_span(document, source, span, value, error);
    if (start[0] == '{' || strstr(start, "\n{"))
        return take_json(document, source, value, error);
    if (!start[0])
        return error_set(error, ERROR_RUNTIME, "it is empty");
    return fail_missing(document->text, source->key, error);
}

static bool parse_sheet(struct document *document, struct error *error) {
    const char **headings = NEW(const char *, document->count);
    size_t count = 0;
    for (size_t i = 0; i < document->count; i++)
        if (document->sources[i].signal.heading)
            headings[count++] = document->sources[i].signal.heading;
    document->sheet =
        sheet_parse(document->origin, document->text, document->size, count, headings, error);
    free(headings);
    if (document->sheet)
        document->columns = NEW(struct column, sheet_columns(document->sheet));
    return document->sheet != NULL;
}

static bool find_column(const struct sheet *sheet, struct column_choice choice, size_t *column,
                        struct error *error) {
    if (choice.heading)
        return sheet_find(sheet, choice.heading, false, column, error);
    *column = choice.number ? choice.number - 1 : signal_time_column(sheet);
    return *column < sheet_columns(sheet) ||
           error_set(error, ERROR_RUNTIME, "the table has no column %zu", *column + 1);
}

static bool take_signal(struct document *document, const struct source *source, double *value,
                        struct error *error) {
    size_t time = 0;
    size_t column = 0;
    if ((!document->sheet && !parse_sheet(document, error)) ||
        !find_column(document->sheet, source->time, &time, error) ||
        !find_column(document->sheet, source->signal, &column, error))
        return false;
    struct column *columns = document->columns;
    if (!columns[time].times)
        columns[time].times = signal_read_times(document->sheet, time, error);
    if (columns[time].times && !columns[column].values)
        columns[column].values = signal_read_values(document->sheet, column, error);
    struct signal signal = {sheet_rows(document->sheet), columns[time].times,
                            columns[column].values};
    bool ok = signal.time && signal.value && measure_take(&source->measure, &signal, value, error);
    if (ok && document->trace) {
        char *name =
            memory_printf("column %zu (%s)", column + 1, sheet_heading(document->sheet, column));
        trace_value(document, source, *value);
        measure_explain(&source->measure, name, &signal, document->trace);
        fprintf(document->trace, " in column %zu, %zu rows\n", time + 1, signal.count);
        free(name);
    }
    return ok;
}

static bool take(struct document *document, const struct source *source, double *value,
                 struct error *error) {
    struct span span;
    switch (source->kind) {
    case SOURCE_PAIR:
        return take_pair(document, source, value, error);
    case SOURCE_JSON:
        return take_json(document, source, value, error);
    case SOURCE_PATTERN:
        return reading_pattern(source->pattern, document->text, document->size, &span, error) &&
               take_span(document, source, span, value, error);
    default:
        return take_signal(document, source, value, error);
    }
}

static bool blame(const struct source *source, const char *origin, struct error *error) {
    bool placed = strncmp(error->message, origin, strlen(origin)) == 0 &&
                  error->message[strlen(origin)] == ':';
    return error_prefix(error, "output \"%s\"%s%s", source->name, placed ? "" : " in ",
                        placed ? "" : origin);
}

bool results_extract(const struct results *results, size_t first, const char *origin, char *text,
                     size_t size, double *outputs, FILE *trace, struct error *error) {
    if (!plain_make(text, &size, error))
        return error_prefix(error, "%s", origin);
    struct document document = {.origin = origin,
                                .text = text,
                                .size = size,
                                .decimal = results->decimal,
                                .count = results_next_file(results, first) - first,
                                .sources = results->sources + first,
                                .by_key = results->by_key + first,
                                .trace = trace};
    document.pairs = NEW(struct span, document.count);
    if (document.by_key[document.count - 1]->key[0]) /* those without a key come first */
        reading_pairs(text, note_pair, &document);
    bool ok = true;
    for (size_t i = 0; i < document.count && ok; i++) {
        const struct source *source = &document.sources[i];
        ok = take(&document, source, &outputs[source->output], error) ||
             blame(source, origin, error);
    }
    for (size_t i = 0; document.columns && i < sheet_columns(document.sheet); i++) {
        free(document.columns[i].times);
        free(document.columns[i].values);
    }
    free(document.columns);
    free(document.pairs);
    json_decref(document.json);
    sheet_free(document.sheet);
    return ok;
}
