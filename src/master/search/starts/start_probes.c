#include "master/search/starts/start_probes.h"

#include "common/base/linalg.h"
#include "master/search/local/model/model_plan.h"

enum { PROBE_TAG = 1 };
/* A simulation that hangs holds up the search for no more than this many rounds of samples. */
enum { MOST_ROUNDS_WAITED = 5 };

bool start_probes_offer(struct start_context *context, double radius, struct candidate *sample) {
    struct search_core *core = context->core;
    uint64_t *sent = &context->seeds.now.start_probes;
    const double *start = *sent && row_succeeded(&core->history, core->start_row)
                              ? history_point(&core->history, core->start_row)
                              : core->open_start;
    struct batch probe = {.dim = core->problem.dim};
    while (start && !probe.count && *sent < probe.dim && *sent < MODEL_MOST_BORROWED - 1)
        model_plan_first_probe(core, start, (*sent)++, radius, &probe);
    bool found = probe.count > 0;
    if (found) {
        vector_copy(probe.dim, sample->point, probe.points);
        sample->stage = STAGE_PROBE;
        sample->tag = PROBE_TAG;
        context->seeds.now.open_probes++;
    }
    batch_free(&probe);
    return found;
}

bool start_probes_take(struct start_context *context, const struct outcome *outcome) {
    context->seeds.now.open_probes -= outcome->tag == PROBE_TAG;
    return outcome->tag == PROBE_TAG;
}

bool start_probes_are_awaited(const struct start_context *context) {
    return (context->core->open_start || context->seeds.now.open_probes) &&
           context->seeds.now.drawn < MOST_ROUNDS_WAITED * context->core->problem.in_flight;
}
