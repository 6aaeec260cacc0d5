#include "worker/backends/command/results.h"

#include "common/base/memory.h"
#include "common/display/text.h"
#include "common/text/binary.h"
#include "common/text/number.h"
#include "common/text/suggest.h"
#include "worker/backends/command/pairs.h"
#include "worker/backends/command/plain.h"
#include "worker/backends/signal/matrix.h"
#include "worker/backends/signal/recording.h"

#include <string.h>

/* What the pairs give for one source. */
struct finding {
    struct span value;   /* the last */
    struct span certain; /* the last whose name is beyond doubt */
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
    struct finding *pairs; /* for each source */
    json_t *json;
    struct recording *recording;
    double *trace_terms;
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

static void note_value(struct document *document, struct span name, struct span value,
                       bool certain) {
    size_t low = 0;
    for (size_t high = document->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_key(document->by_key[middle]->key, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < document->count && compare_key(document->by_key[low]->key, name) == 0; low++) {
        struct finding *finding = &document->pairs[document->by_key[low] - document->sources];
        *finding = (struct finding){value, certain ? value : finding->certain};
    }
}

static void note_pair(void *context, const struct pair *pair) {
    note_value(context, pair->name, pair->value, !pair->short_name.text);
    if (pair->short_name.text)
        note_value(context, pair->short_name, pair->value, false);
}

static bool is_output_unit(void *context, struct span word) {
    const struct document *document = context;
    for (size_t i = 0; i < document->count; i++)
        if (compare_key(document->sources[i].unit, word) == 0)
            return true;
    return false;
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

static void note_name(void *context, const struct pair *pair) {
    struct span name = pair->name;
    struct names *names = context;
    if (names->count < LENGTH(names->items) && name.length < 100)
        names->items[names->count++] = memory_printf("%.*s", (int)name.length, name.text);
}

static bool fail_missing(const char *text, const char *key, struct error *error) {
    struct names names = {0};
    pairs_visit(text, &(struct pair_visitor){.visit = note_name, .context = &names});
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
    const struct finding *finding = &document->pairs[source - document->sources];
    struct span span = finding->value;
    const char *start = document->text + strspn(document->text, " \t\n");
    if (start[0] == '{' && take_json(document, source, value, error))
        return true;
    if (finding->certain.text && finding->certain.text != span.text)
        return error_set(error, ERROR_RUNTIME,
                         "on line %zu, the word before \"%s\" may be a unit or a part of another "
                         "name; put a comma between the pairs, or use a pattern",
                         plain_line(document->text, span.text), source->key);
    if (span.text)
        return take_span(document, source, span, value, error);
    if (start[0] == '{' || strstr(start, "\n{"))
        return take_json(document, source, value, error);
    if (!start[0])
        return error_set(error, ERROR_RUNTIME, "it is empty");
    return fail_missing(document->text, source->key, error);
}

static bool measure_signal(const struct document *document, const struct source *source,
                           const struct measure *measure, const struct trace *trace, double *value,
                           struct error *error) {
    if (!measure_take_trace(measure, trace, value, document->trace_terms, NULL, error))
        return false;
    if (document->trace) {
        trace_value(document, source, *value);
        measure_take_trace(measure, trace, value, NULL, document->trace, error);
        fputc('\n', document->trace);
    }
    return true;
}

/* In a MAT-file, a plain name gives a number, or the final value of a Modelica variable. */
static bool take_signal(const struct document *document, const struct source *source, double *value,
                        struct error *error) {
    bool plain = source->kind == SOURCE_PAIR;
    struct measure measure = plain ? measure_default() : source->measure;
    struct selection selection = source->selection;
    selection.signal.heading = plain ? source->key : selection.signal.heading;
    measure_select(&measure, &selection);
    struct trace trace;
    bool ok = recording_read(document->recording, &selection, &trace, error);
    if (ok && plain && trace.signal.count > 1 &&
        recording_kind(document->recording) == RECORDING_MATLAB)
        ok = error_set(error, ERROR_RUNTIME, "%s has %zu values; give the output a measure",
                       source->key, trace.signal.count);
    ok = ok && measure_signal(document, source, &measure, &trace, value, error);
    trace_free(&trace);
    return ok;
}

static bool take(struct document *document, const struct source *source, double *value,
                 struct error *error) {
    bool text = recording_kind(document->recording) == RECORDING_TEXT;
    if (source->kind == SOURCE_SIGNAL || (source->kind == SOURCE_PAIR && !text))
        return take_signal(document, source, value, error);
    if (!text)
        return error_set(error, ERROR_RUNTIME,
                         "it is a MAT-file; name its variable with key or signal");
    if (source->kind == SOURCE_PAIR)
        return take_pair(document, source, value, error);
    if (source->kind == SOURCE_JSON)
        return take_json(document, source, value, error);
    struct span span;
    return reading_pattern(source->pattern, document->text, document->size, &span, error) &&
           take_span(document, source, span, value, error);
}

static bool blame(const struct source *source, const char *origin, struct error *error) {
    bool placed = strncmp(error->message, origin, strlen(origin)) == 0 &&
                  error->message[strlen(origin)] == ':';
    return error_prefix(error, "output \"%s\"%s%s", source->name, placed ? "" : " in ",
                        placed ? "" : origin);
}

static bool take_all(struct document *document, double *outputs, struct error *error) {
    document->pairs = NEW(struct finding, document->count);
    /* Those without a key come first. */
    if (document->by_key[document->count - 1]->key[0])
        pairs_visit(document->text, &(struct pair_visitor){note_pair, is_output_unit, document});
    bool ok = true;
    for (size_t i = 0; i < document->count && ok; i++) {
        const struct source *source = &document->sources[i];
        ok = take(document, source, &outputs[source->output], error) ||
             blame(source, document->origin, error);
    }
    free(document->pairs);
    json_decref(document->json);
    return ok;
}

/* A pair or a pattern may still find its number in a binary file's header, but a table may not. */
static bool take_from_binary(struct document *document, const char *bytes, double *outputs,
                             struct error *error) {
    size_t size = document->size;
    char *text = memory_clone(bytes, size + 1, 1);
    document->text = text;
    bool ok = plain_make(text, &document->size, error) && take_all(document, outputs, error);
    free(text);
    return ok || binary_refuse(document->origin, bytes, size, error);
}

bool results_extract(const struct results *results, size_t first, const char *origin, char *text,
                     size_t size, double *outputs, FILE *trace, struct error *error) {
    bool binary = matrix_file_is_likely(text, size) || binary_is_likely(text, size);
    if (!binary && !plain_make(text, &size, error))
        return error_prefix(error, "%s", origin);
    if (!binary)
        plain_drop_colours(text, &size);
    struct document document = {.origin = origin,
                                .text = binary ? "" : text,
                                .size = size,
                                .decimal = results->decimal,
                                .count = results_next_file(results, first) - first,
                                .sources = results->sources + first,
                                .by_key = results->by_key + first,
                                .recording = recording_open(origin, text, size, error),
                                .trace_terms = outputs + results->count,
                                .trace = trace};
    if (!document.recording)
        return false;
    bool ok = binary && recording_kind(document.recording) == RECORDING_TEXT
                  ? take_from_binary(&document, text, outputs, error)
                  : take_all(&document, outputs, error);
    recording_close(document.recording);
    static const char octave[] = "# Created by Octave";
    if (!ok && strncmp(text, octave, strlen(octave)) == 0)
        error_set(error, ERROR_RUNTIME, "%s is in Octave's own text format; write it with save -v7",
                  origin);
    return ok;
}
