/* Text with {{name}}, {{formula}} or {{either:format}} where a value goes. */
#pragma once

#include "common/base/error.h"
#include "common/problem/space.h"

#include <stdio.h>

#define TEMPLATE_MAX_BYTES ((size_t)256 << 20)

struct template;

/* The text and the space must outlive the template. `file` is for messages, and may be NULL.
 * Returns NULL with a usage error. */
struct template *template_parse(const char *file, const char *text, const struct space *space,
                                struct error *error);
void template_free(struct template *template);

/* Whether it depends on any of the space's values from `first` up to, but not including, `end`. */
bool template_uses(const struct template *template, size_t first, size_t end);

/* Returns the text for the caller to free, or NULL. */
char *template_render(const struct template *template, const double *values, struct error *error);
/* Shows a rendered text; of a long one, only the lines that differ from the template. */
void template_show(const struct template *template, const char *rendered, FILE *stream);
