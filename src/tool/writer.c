#include "tool/writer.h"

#include "common/base/memory.h"
#include "common/display/table.h"
#include "common/display/text.h"
#include "common/text/number.h"

#include <csv.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

enum { MAX_DEPTH = 8 };

struct level {
    const char *name;
    enum group group;
    bool filled;
};

struct column {
    char *name;
    const char *unit;
    bool users; /* named by the user, not by mmopt */
};

struct writer {
    enum format format;
    bool heading;
    size_t depth;
    struct level levels[MAX_DEPTH];
    struct column *columns;
    size_t n_columns, columns_capacity;
    struct table table;
};

bool format_choose(const struct arguments *arguments, enum format *format, struct error *error) {
    static const char *const flags[] = {
        [FORMAT_TABLE] = "table", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json"};
    const char *chosen = NULL;
    for (size_t i = FORMAT_TABLE; i < LENGTH(flags); i++) {
        if (!arguments_flag(arguments, flags[i]))
            continue;
        if (chosen)
            return error_set(error, ERROR_USAGE, "choose one of --%s and --%s", chosen, flags[i]);
        chosen = flags[i];
        *format = (enum format)i;
    }
    return true;
}

enum format writer_format(const struct writer *writer) {
    return writer->format;
}

static void put(const char *text) {
    fputs_unlocked(text, stdout);
}

/* Such text needs no escape in any format, and nearly all of a large export is such. */
static bool is_plain(const char *text) {
    for (; *text; text++)
        if (*text < ' ' || *text > '~' || *text == '"' || *text == '\\')
            return false;
    return true;
}

static void put_json_text(const char *text) {
    if (is_plain(text)) {
        putc_unlocked('"', stdout);
        put(text);
        putc_unlocked('"', stdout);
        return;
    }
    json_t *string = json_string(text);
    if (!string) { /* not UTF-8 */
        char *line = text_line(text);
        string = json_string(line);
        free(line);
    }
    json_dumpf(string, stdout, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(string);
}

static void put_csv_text(const char *text) {
    char *line = is_plain(text) ? NULL : text_line(text);
    text = line ? line : text;
    /* A spreadsheet would run these as formulas. The apostrophe marks them as text. */
    char first = text[strspn(text, " ")];
    char *marked = first && strchr("=+-@", first) ? memory_printf("'%s", text) : NULL;
    text = marked ? marked : text;
    if (strpbrk(text, ",;\"") || *text == ' ')
        csv_fwrite(stdout, text, strlen(text));
    else
        put(text);
    free(marked);
    free(line);
}

static void add_column(struct writer *writer, const char *name, const char *unit) {
    struct column column = {memory_printf("%s", name), unit, false};
    for (size_t depth = writer->depth; depth > 0; depth--) {
        const struct level *level = &writer->levels[depth];
        if (level->group == GROUP_BARE) {
            column.users = depth == writer->depth;
            continue;
        }
        char *inner = column.name;
        column.name = memory_printf("%s.%s", level->name, inner);
        free(inner);
    }
    RESERVE(writer->columns, writer->columns_capacity, writer->n_columns + 1);
    writer->columns[writer->n_columns++] = column;
}

/* Returns whether the value is wanted. */
static bool begin_field(struct writer *writer, const char *name, const char *unit) {
    if (writer->heading) {
        add_column(writer, name, unit);
        return false;
    }
    struct level *level = &writer->levels[writer->format == FORMAT_JSON ? writer->depth : 0];
    if (level->filled && writer->format != FORMAT_TABLE)
        putc_unlocked(',', stdout);
    level->filled = true;
    if (writer->format == FORMAT_JSON && level->group != GROUP_ARRAY) {
        put_json_text(name);
        putc_unlocked(':', stdout);
    }
    return true;
}

void writer_number(struct writer *writer, const char *name, const char *unit, double value) {
    if (!begin_field(writer, name, unit))
        return;
    if (writer->format == FORMAT_TABLE)
        table_text(&writer->table, isnan(value) ? "" : text_number(value).text);
    else if (writer->format == FORMAT_JSON && !isfinite(value))
        put("null");
    else if (!isnan(value))
        put(number_format(value).text);
}

void writer_index(struct writer *writer, const char *name, size_t value) {
    if (value == SIZE_MAX || writer->format == FORMAT_TABLE)
        writer_number(writer, name, "", value == SIZE_MAX ? NAN : (double)value);
    else if (begin_field(writer, name, ""))
        printf("%zu", value);
}

void writer_text(struct writer *writer, const char *name, const char *text) {
    if (!text)
        writer_number(writer, name, "", NAN);
    else if (!begin_field(writer, name, ""))
        return;
    else if (writer->format == FORMAT_TABLE)
        table_text(&writer->table, text);
    else if (writer->format == FORMAT_JSON)
        put_json_text(text);
    else
        put_csv_text(text);
}

void writer_flag(struct writer *writer, const char *name, bool value) {
    if (writer->format == FORMAT_TABLE)
        writer_text(writer, name, value ? "yes" : "no");
    else if (writer->format == FORMAT_CSV)
        writer_index(writer, name, value);
    else if (begin_field(writer, name, ""))
        put(value ? "true" : "false");
}

void writer_value(struct writer *writer, const char *name, const struct parameter *parameter,
                  double value) {
    const char *label = isnan(value) ? NULL : parameter_label(parameter, value);
    if (label)
        writer_text(writer, name, label);
    else
        writer_number(writer, name, parameter->unit, value);
}

void writer_texts(struct writer *writer, const char *name, const struct texts *texts) {
    if (writer->format != FORMAT_JSON) {
        char *joined = texts_join(texts, " ");
        writer_text(writer, name, joined);
        free(joined);
        return;
    }
    writer_open(writer, name, GROUP_ARRAY);
    for (size_t i = 0; i < texts->count; i++)
        writer_text(writer, "", texts->items[i]);
    writer_close(writer);
}

void writer_sample(struct writer *writer, const struct archive *archive, size_t row) {
    struct sample sample =
        row == NO_SAMPLE ? (struct sample){0} : samples_at(&archive->samples, row);
    writer_point(writer, archive, sample.values, sample.outputs);
}

void writer_point(struct writer *writer, const struct archive *archive, const double *values,
                  const double *outputs) {
    const struct archive_problem *problem = &archive->problem;
    const struct sample_table *samples = &archive->samples;
    writer_open(writer, "parameters", GROUP_BARE);
    for (size_t i = 0; i < samples->n_values; i++)
        writer_value(writer, problem->space.parameters[i].name, &problem->space.parameters[i],
                     values ? values[i] : NAN);
    writer_close(writer);
    writer_open(writer, "outputs", GROUP_BARE);
    for (size_t i = 0; i < samples->n_outputs; i++)
        writer_number(writer, problem->output_names.items[i], problem->output_units.items[i],
                      outputs ? outputs[i] : NAN);
    writer_close(writer);
}

void writer_open(struct writer *writer, const char *name, enum group group) {
    if (writer->format == FORMAT_JSON && begin_field(writer, name, ""))
        put(group == GROUP_ARRAY ? "[" : "{");
    writer->levels[++writer->depth] = (struct level){name, group, false};
}

void writer_close(struct writer *writer) {
    if (writer->format == FORMAT_JSON)
        put(writer->levels[writer->depth].group == GROUP_ARRAY ? "]" : "}");
    writer->depth--;
}

static bool is_users_name(const struct writer *writer, const char *name) {
    for (size_t i = 0; i < writer->n_columns; i++)
        if (writer->columns[i].users && strcmp(writer->columns[i].name, name) == 0)
            return true;
    return false;
}

/* An output called "seconds" keeps its name, and mmopt's own column becomes "seconds_". */
static void separate_names(struct writer *writer) {
    for (struct column *column = writer->columns; column < writer->columns + writer->n_columns;
         column++)
        while (!column->users && is_users_name(writer, column->name)) {
            char *taken = column->name;
            column->name = memory_printf("%s_", taken);
            free(taken);
        }
}

static void begin_record(struct writer *writer) {
    writer->levels[0].filled = false;
    if (writer->format == FORMAT_TABLE)
        table_row(&writer->table);
}

static void write_heading(struct writer *writer, record_function *record, const void *data) {
    writer->heading = true;
    record(writer, data, HEADING);
    writer->heading = false;
    separate_names(writer);
    bool units = false;
    begin_record(writer);
    for (size_t i = 0; i < writer->n_columns; i++) {
        writer_text(writer, "", writer->columns[i].name);
        units |= *writer->columns[i].unit != '\0';
        free(writer->columns[i].name);
    }
    if (writer->format == FORMAT_CSV) {
        put("\n");
    } else if (units) {
        begin_record(writer);
        for (size_t i = 0; i < writer->n_columns; i++)
            writer_text(writer, "", writer->columns[i].unit);
    }
    free(writer->columns);
}

void writer_list(enum format format, record_function *record, const void *data, size_t count,
                 size_t label_columns) {
    struct writer writer = {.format = format, .table = table_make("r")};
    bool json = format == FORMAT_JSON;
    if (json)
        put("[");
    else
        write_heading(&writer, record, data);
    for (size_t i = 0; i < count && !ferror_unlocked(stdout); i++) {
        begin_record(&writer);
        if (json)
            put(i ? ",\n{" : "\n{");
        record(&writer, data, i);
        if (format != FORMAT_TABLE)
            put(json ? "}" : "\n");
    }
    if (json)
        put(count ? "\n]\n" : "]\n");
    if (format == FORMAT_TABLE) {
        writer.table.label_columns = label_columns;
        table_print(&writer.table, stdout);
    }
}

void writer_object(record_function *record, const void *data) {
    put("{");
    record(&(struct writer){.format = FORMAT_JSON}, data, 0);
    put("}\n");
}
