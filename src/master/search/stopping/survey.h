/* Measures the leeway of the best optima, by the probes that common/leeway.h asks for. Each side
 * of each parameter has one probe open at a time. */
#pragma once

#include "master/search/core/candidate.h"

struct survey_side {
    uint8_t probes, open, done;
};

/* All zeros is a survey of nothing. */
struct survey {
    size_t count;
    struct optimum optima[LEEWAY_OPTIMA];
    double drop;
    struct survey_side *sides; /* count x 2 x dim */
};

void survey_free(struct survey *survey);
void survey_transfer(struct survey *survey, const struct history *history, struct codec *codec);

/* Starts afresh on the first of these optima, unless they are those that it has. No probe may be
 * open. */
void survey_choose(struct survey *survey, const struct search_core *core, size_t count,
                   const struct optimum *optima);
/* False if every side is done or open. The tag is below 2^32. */
bool survey_ask(struct survey *survey, const struct search_core *core, struct candidate *candidate);
void survey_tell(struct survey *survey, const struct search_core *core, uint32_t tag);
