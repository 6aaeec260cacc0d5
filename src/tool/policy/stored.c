#include "tool/policy/stored.h"

#include "common/base/memory.h"
#include "common/display/text.h"
#include "common/policy/lookup/query.h"
#include "common/policy/rules.h"
#include "common/summary/findings.h"
#include "tool/analysis/rescore.h"

static bool interpolates(const struct policy *policy) {
    return !policy->obstacle && policy->table.n_maps < policy->table.n_contexts;
}

/* Where nothing is interpolated, the ranks serve as branches. */
static bool require_branches(struct stored_policy *stored, const char *path, struct error *error) {
    struct archive_findings *findings = &stored->archive->findings;
    if (!findings->n_optima)
        return error_set(error, ERROR_USAGE, "%s lists no optimum%s; `mmopt status` says why", path,
                         stored->archive->run.stop_reason == STOP_RUNNING ? " yet" : "");
    for (size_t i = 0; i < findings->n_optima; i++) {
        struct archive_optimum *optimum = &findings->optima[i];
        if (!optimum->branch && !interpolates(stored->policy))
            optimum->branch = (int32_t)optima_rank(findings, i);
        if (optimum->branch > stored->n_branches)
            stored->n_branches = optimum->branch;
    }
    return stored->n_branches ||
           error_set(
               error, ERROR_USAGE,
               "the optima in %s are not linked into branches, as after a merge or a run of "
               "mmopt 0.1, so a blend of them could lie anywhere. Go on with the run, under a "
               "higher run.max_evaluations, to link them. `mmopt optima --csv` lists them",
               path);
}

bool stored_policy_open(struct stored_policy *stored, const char *path, size_t branch,
                        struct error *error) {
    *stored = (struct stored_policy){.archive = archive_read(path, ARCHIVE_SUMMARY, error)};
    if (!stored->archive ||
        !(stored->config = rescore_config(stored->archive, &(struct goal_change){0}, error)))
        return false;
    stored->space = &stored->config->space;
    stored->policy = policy_create(stored->config);
    stored->same_in_all_cases = rules_same_in_all_cases(stored->space);
    if (!require_branches(stored, path, error))
        return false;
    stored->branch = (int)fmin((double)branch, stored->n_branches + 1.0);
    return policy_fill(stored->policy, stored->archive, stored->branch) > 0 ||
           error_set(error, ERROR_USAGE, "there is no branch %zu; the last is %d", branch,
                     stored->n_branches);
}

void stored_policy_close(struct stored_policy *stored) {
    policy_destroy(stored->policy);
    if (stored->config)
        config_free(stored->config);
    archive_free(stored->archive);
    free(stored->same_in_all_cases);
}

bool stored_is_result(const struct stored_policy *stored, size_t value) {
    return isnan(stored->space->fixed[value]) && stored->same_in_all_cases[value];
}

const struct archive_optimum *stored_entry(const struct stored_policy *stored, size_t context,
                                           int branch) {
    const struct archive_findings *findings = &stored->archive->findings;
    const struct lookup_context *slot = &stored->policy->slots[stored->policy->slot_of[context]];
    branch = branch ? branch : lookup_best_at(slot);
    if (!lookup_find_entry(slot, branch))
        return NULL;
    const struct archive_optimum *optimum =
        &findings->optima[optima_of_context(findings, context).first];
    while (optimum->branch != branch)
        optimum++;
    return optimum;
}

const double *stored_values(const struct stored_policy *stored, size_t sample) {
    return samples_at(&stored->archive->samples, sample).values;
}

bool stored_has_check(const struct stored_policy *stored, const struct archive_check *check) {
    return !stored->policy->obstacle && (!stored->branch || check->branch == stored->branch);
}

bool stored_check_is_worse(const struct stored_policy *stored, const struct archive_check *check,
                           const struct archive_check *other) {
    return check->coarse != other->coarse ? check->coarse
                                          : policy_check_error(stored->archive, check) >
                                                policy_check_error(stored->archive, other);
}

char *stored_check_text(const struct stored_policy *stored, const struct archive_check *check) {
    char *place = stored_place_text(stored, stored_values(stored, check->sample), INTERPOLATED);
    char *text =
        isnan(check->objective)
            ? memory_printf("%s: the simulation failed", place)
            : memory_printf("%s: objective %s against %s%s", place,
                            text_number(check->objective).text, text_number(check->expected).text,
                            check->feasible ? "" : ", and a constraint is broken");
    free(place);
    return text;
}

size_t stored_context(const struct stored_policy *stored, const struct lookup_map *map,
                      size_t index) {
    return stored->policy->context_of[map->contexts + index - stored->policy->slots];
}

/* Frees the text of the value. */
static void add_phrase(struct texts *phrases, const struct parameter *variable, const char *link,
                       char *value) {
    char *phrase = memory_printf("%s%s%s%s%s", variable->name, link, value,
                                 *variable->unit ? " " : "", variable->unit);
    texts_add(phrases, phrase);
    free(phrase);
    free(value);
}

static char *join_phrases(struct texts *phrases) {
    char *text = texts_join(phrases, ", ");
    texts_free(phrases);
    return text;
}

char *stored_place_text(const struct stored_policy *stored, const double *values,
                        enum variable_kinds kinds) {
    const struct lookup_table *table = &stored->policy->table;
    struct texts phrases = {0};
    for (size_t k = 0; k < table->n_variables; k++) {
        size_t i = table->variables[k].value;
        const struct parameter *variable = &stored->space->parameters[i];
        if (kinds & (variable->separates ? SEPARATING : INTERPOLATED))
            add_phrase(&phrases, variable, " = ", optima_value_text(variable, values[i]));
    }
    return join_phrases(&phrases);
}

char *stored_extent_text(const struct stored_policy *stored, const struct lookup_map *map,
                         int best) {
    const struct lookup_table *table = &stored->policy->table;
    struct texts phrases = {0};
    for (size_t k = 0; k < table->n_variables; k++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < map->n_contexts; i++)
            if (!best || lookup_best_at(&map->contexts[i]) == best) {
                low = fmin(low, map->contexts[i].place[k]);
                high = fmax(high, map->contexts[i].place[k]);
            }
        if (!table->variables[k].separates && low <= high)
            add_phrase(&phrases, &stored->space->parameters[table->variables[k].value], " ",
                       low < high ? memory_printf("%s to %s", text_number(low).text,
                                                  text_number(high).text)
                                  : memory_printf("%s", text_number(low).text));
    }
    return join_phrases(&phrases);
}
