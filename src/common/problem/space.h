/* The parameters as the user wrote them.
 *
 * `values` is what a simulator gets and the archive stores: every parameter in the order written,
 * fixed and derived ones too, then the contexts' variables. A `point` is what a search sees: one
 * coordinate for each free parameter, which for a list of choices is the index of the choice.
 *
 * A scenario is one case in one context, and decides the fixed values and the targets. The first
 * case's scenarios come first, so a context's index also names its first or only scenario. */
#pragma once

#include "common/base/axis.h"
#include "common/base/error.h"
#include "common/base/rng.h"
#include "common/text/suggest.h"

#include <stddef.h>

struct config_node;
struct formula;

struct parameter {
    char *name;
    char *unit; /* "" if none */
    bool free;
    bool derived;   /* known only to a config; in an archive it is neither free nor fixed */
    bool separates; /* a variable that is never interpolated: each of its values has its own map */
    struct axis axis; /* if free */
    double start;     /* NaN if none; the value of a fixed parameter */
    size_t n_choices;
    double *choices; /* each choice's value; its index if the choices are text */
    char **labels;   /* each choice's text; NULL if the choices are numbers */
    bool pointed; /* a fixed value or choice was written with a point or an exponent, or a derived
                     one may be a fraction */
    const struct config_node *place; /* to blame, while its config lasts */
};

/* How one value follows from the others. */
struct derivation {
    size_t value;
    struct formula *formula;
};

struct space {
    size_t n_values, dim;
    struct parameter *parameters; /* n_values */
    struct axis *axes;            /* dim */
    size_t n_contexts;            /* at least 1 */
    char **context_names;         /* "" for the only context of a config without any */
    size_t n_cases;               /* 0 for a config without any */
    char **case_names;
    double *fixed;                  /* scenarios x n_values; NaN where free or derived */
    size_t n_derivations;           /* 0 in an archive, where derived values come out as NaN */
    struct derivation *derivations; /* each after those that it uses */
};

static inline size_t space_runs_per_point(const struct space *space) {
    return space->n_cases ? space->n_cases : 1;
}

static inline size_t space_scenarios(const struct space *space) {
    return space->n_contexts * space_runs_per_point(space);
}

static inline size_t space_scenario(const struct space *space, size_t context, size_t case_index) {
    return case_index * space->n_contexts + context;
}

void space_free(struct space *space);

void space_expand(const struct space *space, size_t scenario, const double *point, double *values);
/* The same point in another scenario. The two arrays may be one. */
void space_restate(const struct space *space, size_t scenario, const double *values,
                   double *restated);
/* Computes the derived values from the others. */
void space_derive(const struct space *space, double *values);
/* The values at a random point. */
void space_draw(const struct space *space, size_t scenario, struct rng *rng, double *values);
/* The exact inverse of space_expand. False if a free value is not one that the space allows. */
bool space_reduce(const struct space *space, const double *values, double *point);
/* The user's start point, with the middle of the range where a parameter gives none.
 * Returns whether any parameter gave one. */
bool space_start(const struct space *space, double *point);
/* Whether the fixed values among these are the context's, and the derived ones what their
 * formulas give. NaN matches any. */
bool space_in_context(const struct space *space, size_t context, const double *values);
/* Whether a table is interpolated along this value: it differs between contexts, and does not
 * separate maps. */
bool space_is_coordinate(const struct space *space, size_t value);
/* Whether two contexts agree in every variable that separates maps. */
bool space_same_map(const struct space *space, size_t context, size_t other);
bool space_find_context(const struct space *space, const char *name, size_t *context,
                        struct error *error);
bool space_find_case(const struct space *space, const char *name, size_t *index,
                     struct error *error);
/* The index of the value with this name, or n_values. */
size_t space_find(const struct space *space, const char *name);
/* Help with a name that space_find did not find. */
struct suggestion space_suggest(const struct space *space, const char *name);

/* Reads a value as the user types it: a number, or a choice's text. */
bool parameter_parse(const struct parameter *parameter, const char *text, double *value,
                     struct error *error);
/* Fails, saying what would do, unless a free parameter allows the value. Rounding error on an
 * axis with steps is taken out. */
bool parameter_admit(const struct parameter *parameter, double *value, struct error *error);
/* Fails for text whose index is surely not the number that the user meant: a single text, or a
 * number in quotes. For whatever gets only numbers. */
bool parameter_check_numeric(const struct parameter *parameter, struct error *error);
/* Whether it may take a value that is not a whole number, fixed values and choices aside. */
bool parameter_is_real(const struct parameter *parameter);
/* The text of this value if the parameter's choices are text, else NULL. */
const char *parameter_label(const struct parameter *parameter, double value);
