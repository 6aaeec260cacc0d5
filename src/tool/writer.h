/* Writes records to standard output as CSV, JSON or one aligned table, from one description. */
#pragma once

#include "common/archive/archive.h"
#include "tool/command.h"

enum format { FORMAT_TEXT, FORMAT_TABLE, FORMAT_CSV, FORMAT_JSON };

/* Reads --table, --csv and --json, whichever of them the command has. Leaves *format alone if
 * none is given. */
bool format_choose(const struct arguments *arguments, enum format *format, struct error *error);

struct writer;

#define HEADING SIZE_MAX
/* Gives the fields of one record. Outside JSON, all records have the same fields, and the first
 * call has the index HEADING and only the names and units are used. */
typedef void record_function(struct writer *writer, const void *data, size_t index);

/* JSON is an array of objects. A table that is too wide is split, and each part repeats the
 * first `label_columns`. */
void writer_list(enum format format, record_function *record, const void *data, size_t count,
                 size_t label_columns);
/* One JSON object. */
void writer_object(record_function *record, const void *data);

enum format writer_format(const struct writer *writer);
/* At full precision except in a table. NaN is an empty cell; in JSON, what is not finite is null.
 */
void writer_number(struct writer *writer, const char *name, const char *unit, double value);
/* An empty cell or null for SIZE_MAX, and so for -1. */
void writer_index(struct writer *writer, const char *name, size_t value);
/* An empty cell or null for NULL. */
void writer_text(struct writer *writer, const char *name, const char *text);
void writer_flag(struct writer *writer, const char *name, bool value);
/* A number, or the text of a choice. */
void writer_value(struct writer *writer, const char *name, const struct parameter *parameter,
                  double value);
/* The objects `parameters` and `outputs`, or a column for each. NO_SAMPLE gives empty ones. */
void writer_sample(struct writer *writer, const struct archive *archive, size_t row);
/* The same for these numbers. NULL gives empty ones. */
void writer_point(struct writer *writer, const struct archive *archive, const double *values,
                  const double *outputs);
/* An array in JSON, and otherwise one text with a blank between the items. */
void writer_texts(struct writer *writer, const char *name, const struct texts *texts);

/* A nested object. Its columns are called "name.field", unless the name is "" or the group is
 * bare. In an array, which only JSON has, names are not used. */
enum group { GROUP_OBJECT, GROUP_BARE, GROUP_ARRAY };
void writer_open(struct writer *writer, const char *name, enum group group);
void writer_close(struct writer *writer);
