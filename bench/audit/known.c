#include "known.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_DIM = 10 };

bool is_audited(const struct published *source) {
    return source->dim <= LARGEST_DIM;
}

bool has_own_best(const struct published *source, enum variant variant) {
    return variant == VARIANT_PLAIN || variant == VARIANT_WIDE || variant == VARIANT_RIM ||
           variant == VARIANT_STEPS || variant == VARIANT_GRID ||
           (variant == VARIANT_NOISE && source->n_constraints);
}

/* A row has a problem, a variant, the best objective and its point. */
static void read_row(struct known *known, const struct published *source, char *line) {
    const char *name = strsep(&line, "\t"), *variant_name = strsep(&line, "\t");
    if (!line || strcmp(name, source->name) != 0)
        return;
    for (enum variant variant = 0; variant < VARIANT_COUNT; variant++) {
        if (strcmp(variant_name, variant_names[variant]) != 0)
            continue;
        known->best[variant] = strtod(line, &line);
        for (size_t i = 0; i < source->dim; i++)
            known->points[variant][i] = strtod(line, &line);
    }
}

bool known_read(struct known *known, const struct published *source, struct error *error) {
    char line[1024];
    FILE *file = fopen(BEST_TABLE, "r");
    if (!file)
        return error_set(error, ERROR_RUNTIME, "cannot read %s: %s", BEST_TABLE, strerror(errno));
    for (enum variant variant = 0; variant < VARIANT_COUNT; variant++)
        known->best[variant] = NAN;
    while (fgets(line, sizeof line, file))
        read_row(known, source, line);
    fclose(file);
    return true;
}

bool known_pose(const struct known *known, const struct published *source, enum form form,
                enum variant variant, struct posed *posed, double *best) {
    bool exact_screens = variant == VARIANT_NOISE && form == FORM_SCREENS;
    *best = known->best[has_own_best(source, variant) && !exact_screens ? variant : VARIANT_PLAIN];
    return !isnan(*best) && posed_make(posed, source, form, variant, known->points[VARIANT_PLAIN]);
}
