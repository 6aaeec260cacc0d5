#include "master/search/starts/revisits.h"

#include "master/search/core/domain.h"

/* After this share of the budget, finishing what is known beats starting anew. */
static const double late_share = 0.8;
/* Priors, early and late in a run: for a wanted basin, and for any other. */
static const double wanted_priors[] = {3, 100}, other_priors[] = {0.05, 1};

double revisits_progress(const struct search_core *core) {
    return (double)core->spent / fmin((double)core->problem.budget, domain_size(&core->problem));
}

bool revisits_are_late(const struct search_core *core) {
    return core->mode != MODE_SEARCH || revisits_progress(core) > late_share;
}

double revisits_prior(const struct search_core *core, bool wanted) {
    return (wanted ? wanted_priors : other_priors)[revisits_are_late(core)];
}

void revisits_transfer(void *state, const struct start_context *context, struct codec *codec) {
    struct revisits *revisits = state;
    seed_queue_transfer(&revisits->queue, context->registry, true, codec);
    CODEC_VALUE(codec, revisits->count);
}

void revisits_release(void *state) {
    seed_queue_free(&((struct revisits *)state)->queue);
}
