#include "common/policy/filling.h"

#include "common/base/memory.h"

size_t policy_fill(struct policy *policy, const struct archive *archive, int branch) {
    const struct archive_findings *findings = &archive->findings;
    const struct space *space = &policy->config->space;
    double *point = NEW(double, space->dim);
    size_t count = 0;
    for (size_t i = 0; i < findings->n_optima; i++) {
        const struct archive_optimum *optimum = &findings->optima[i];
        if (optimum->branch < 1 || (branch && optimum->branch != branch))
            continue;
        space_reduce(space, samples_at(&archive->samples, optimum->sample).values, point);
        policy_set(policy, (size_t)optimum->context, optimum->branch, point, optimum->objective,
                   optimum->tolerance);
        count++;
    }
    free(point);
    for (size_t i = 0; i < findings->n_checks; i++) {
        const struct archive_check *check = &findings->checks[i];
        if (isinf(policy_check_error(archive, check)))
            policy_add_breach(policy, check->branch,
                              samples_at(&archive->samples, check->sample).values);
    }
    return count;
}

double policy_check_error(const struct archive *archive, const struct archive_check *check) {
    double rise = check->objective - check->expected;
    return isnan(rise) || !check->feasible
               ? INFINITY
               : fmax(archive->problem.maximize ? -rise : rise, 0) + 0.0;
}
