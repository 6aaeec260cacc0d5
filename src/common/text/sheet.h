/* A table of named columns as people and simulators save it: separated by commas, semicolons, tabs
 * or blanks, with or without a byte-order mark, CRLF, decimal commas, title rows above the header,
 * a row of units below it, comments and empty rows. */
#pragma once

#include "common/text/table_choice.h"

#include <stddef.h>

#define SHEET_NO_COLUMN ((size_t)-1)

struct sheet;

/* The header is the row that holds the most of the `expected` names, or with none the most words.
 * Every row below it is data. `name` is for messages. Returns NULL with a usage error. */
struct sheet *sheet_parse(const char *name, const char *text, size_t size, size_t n_expected,
                          const char *const *expected, struct error *error);
/* The same for a file of at most `limit` bytes. */
struct sheet *sheet_read(const char *path, size_t limit, size_t n_expected,
                         const char *const *expected, struct error *error);
/* A table of numbers, with or without a header, among lines of other text; see tables.h. */
struct sheet *sheet_search(const char *name, const char *text, size_t size,
                           const struct table_query *query, struct error *error);
/* Whether the text that sheet_search was given holds no other table. */
bool sheet_is_alone(const struct sheet *sheet);
void sheet_free(struct sheet *sheet);

size_t sheet_rows(const struct sheet *sheet);
size_t sheet_columns(const struct sheet *sheet);
/* "" without a header. */
const char *sheet_heading(const struct sheet *sheet, size_t column);
/* The cell between the heading and the data; "" if there is none. */
const char *sheet_subheading(const struct sheet *sheet, size_t column);
/* Finds `speed` under the heading "speed", else "Speed" or "speed [rpm]". An absent column gives
 * SHEET_NO_COLUMN if `optional`, else an error with a suggestion. Two that match are an error. */
bool sheet_find(const struct sheet *sheet, const char *name, bool optional, size_t *column,
                struct error *error);
/* Fails if the column that sheet_find gave for `name` states a unit other than this one. */
bool sheet_check_unit(const struct sheet *sheet, size_t column, const char *name, const char *unit,
                      struct error *error);

size_t sheet_line(const struct sheet *sheet, size_t row);
/* Without the blanks around it; "" if empty. */
const char *sheet_text(const struct sheet *sheet, size_t row, size_t column);
/* Puts the file, line and column before an error's message. Returns false. */
bool sheet_blame(const struct sheet *sheet, size_t row, size_t column, struct error *error);
/* The error names the file, line, column and text. */
bool sheet_number(const struct sheet *sheet, size_t row, size_t column, double *value,
                  struct error *error);
