#include "common/policy/summary.h"

#include "common/base/linalg.h"
#include "common/base/memory.h"
#include "common/display/text.h"
#include "common/policy/filling.h"
#include "common/policy/gaps.h"
#include "common/policy/lookup/query.h"

static char *join_variables(const struct policy *policy, bool separating) {
    struct texts names = {0};
    for (size_t k = 0; k < policy->table.n_variables; k++)
        if (policy->table.variables[k].separates == separating)
            texts_add(&names,
                      policy->config->space.parameters[policy->table.variables[k].value].name);
    char *text = names.count ? texts_join(&names, ", ") : memory_printf("none");
    texts_free(&names);
    return text;
}

char *policy_roles_text(const struct config *config) {
    struct policy *policy = policy_create(config);
    char *along = join_variables(policy, false), *apart = join_variables(policy, true);
    char *text = policy->table.n_variables && search_traits(&config->search).follows
                     ? memory_printf("variables that are interpolated: %s; that separate maps: %s",
                                     along, apart)
                     : NULL;
    free(along);
    free(apart);
    policy_destroy(policy);
    return text;
}

static bool is_best_somewhere(const struct lookup_map *map, int branch) {
    for (size_t i = 0; i < map->n_contexts; i++)
        if (lookup_best_at(&map->contexts[i]) == branch)
            return true;
    return false;
}

static void print_checks(const struct policy *policy, const struct archive *archive, FILE *stream) {
    const struct archive_findings *findings = &archive->findings;
    double *errors = NEW(double, findings->n_checks);
    size_t count = 0, n_errors = 0, n_coarse = 0;
    for (size_t i = 0; i < findings->n_checks; i++) {
        const struct archive_check *check = &findings->checks[i];
        size_t map = policy_map_of(policy, (size_t)archive->samples.context[check->sample]);
        if (!is_best_somewhere(&policy->table.maps[map], check->branch))
            continue;
        count++;
        n_coarse += check->coarse;
        errors[n_errors] = policy_check_error(archive, check);
        n_errors += isfinite(errors[n_errors]) != 0;
    }
    if (count)
        fprintf(stream, "\nThe best branches%s were checked between the contexts",
                policy->table.n_maps > 1 ? " of all maps" : "");
    if (n_errors)
        fprintf(stream, ", with a median error of %.3g", values_quantile(n_errors, errors, 0.5));
    if (n_errors < count)
        fprintf(stream, ".\n%zu of the checks failed or broke a constraint", count - n_errors);
    if (count)
        fprintf(stream, ".\n%zu of %zu place%s %s too coarse. `mmopt policy` has the details.\n",
                n_coarse, count, text_plural(count), n_coarse == 1 ? "is" : "are");
    free(errors);
}

static void print_gaps(const struct policy *policy, FILE *stream) {
    double *values = NEW(double, policy->config->space.n_values);
    size_t count = 0;
    for (size_t m = 0; m < policy->table.n_maps; m++)
        for (size_t cursor = 0; gaps_next(policy, &policy->table.maps[m], &cursor, values);)
            count++;
    if (count)
        fprintf(stream, "\nNo branch serves %zu cell%s of the grid; see `mmopt policy --gaps`.\n",
                count, text_plural(count));
    free(values);
}

void policy_print_summary(const struct config *config, const struct archive *archive,
                          FILE *stream) {
    struct policy *policy = policy_create(config);
    if (!policy->obstacle && policy_fill(policy, archive, 0)) {
        print_checks(policy, archive, stream);
        print_gaps(policy, stream);
    }
    policy_destroy(policy);
}
