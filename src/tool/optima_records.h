/* The optima, and what is known about each, as records for other programs. */
#pragma once

#include "tool/analysis/explain.h"
#include "tool/uncertainty/uncertainty.h"
#include "tool/writer.h"

struct optima_answer {
    const struct archive *archive;
    bool *wanted;                        /* for each optimum */
    struct explanation *explanations;    /* NULL unless asked for */
    struct uncertainties *uncertainties; /* likewise */
    bool refined;                        /* the search refined them for this very objective */
};

void optima_write(const struct optima_answer *answer, enum format format);
