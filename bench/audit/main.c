#include "known.h"
#include "run.h"

#include "common/base/clock.h"
#include "common/base/memory.h"

#include <math.h>
#include <string.h>

#define MOST_FALSE 0.005 /* of the converged entries */
#define LEAST_RIGHT 0.95 /* of the runs */

static const size_t usual_in_flight[] = {1, 31};

static const char usage[] =
    "Usage: audit [OPTION]... [PROBLEM]...\n"
    "Runs the search under default settings, with 1 and with 31 in flight, and checks its lists "
    "of\n"
    "optima. Prints a line for each run with a fault, then a summary. Exits with 1 if it fails.\n"
    "A PROBLEM is a name or a pattern, such as 'hs*', 'bard:fit' or '*:screens'.\n"
    "A dump has each sample (row, stage, cluster, objective, violation, point in the unit cube) "
    "and\n"
    "listed optimum (row, marks, cluster, objective, standard error, point).\n"
    "\n"
    "  --variant A,B    of plain, wide, exp, log1p, penalty, failing, rim, steps, grid, rounded,\n"
    "                   noise and unused\n"
    "  --one-in N       a seeded part of the runs, the same whatever the other options\n"
    "  --show A,B       lines only for these faults, named as in the summary; or none\n";

struct audit {
    unsigned variants, shown; /* sets of bits */
    size_t one_in;
    struct tally by_variant[VARIANT_COUNT], by_form[FORM_COUNT], by_width[2], all;
};

static bool read_names(char *text, const char *const *names, size_t count, unsigned *set) {
    *set = 0;
    for (const char *word; (word = strsep(&text, ","));) {
        size_t index = 0;
        while (index < count && strcmp(word, names[index]) != 0)
            index++;
        if (index == count)
            return strcmp(word, "none") == 0;
        *set |= 1U << index;
    }
    return true;
}

static bool read_option(const char *key, char *text, void *context) {
    struct audit *audit = context;
    if (strcmp(key, "variant") == 0)
        return read_names(text, variant_names, VARIANT_COUNT, &audit->variants);
    if (strcmp(key, "show") == 0)
        return read_names(text, fault_names, FAULT_COUNT, &audit->shown);
    return strcmp(key, "one-in") == 0 && read_count(text, 1, 1e6, &audit->one_in);
}

static void add_tally(struct tally *sum, const struct tally *tally) {
    sum->runs += tally->runs;
    sum->evaluations += tally->evaluations;
    sum->listed += tally->listed;
    sum->converged += tally->converged;
    sum->search_seconds += tally->search_seconds;
    for (enum fault fault = 0; fault < FAULT_COUNT; fault++)
        sum->faults[fault] += tally->faults[fault];
}

static bool is_in_part(const struct audit *audit, const struct posed *posed, size_t index,
                       uint64_t seed, size_t in_flight) {
    struct rng rng =
        rng_make(seed, (index * FORM_COUNT + posed->form) * VARIANT_COUNT + posed->variant);
    rng.counter = in_flight;
    return rng_below(&rng, audit->one_in) == 0;
}

static void run_case(struct audit *audit, const struct arguments *arguments,
                     const struct posed *posed, size_t index, double best) {
    size_t n_widths = arguments->in_flight ? 1 : LENGTH(usual_in_flight);
    for (size_t seed = arguments->first_seed; seed <= arguments->last_seed; seed++)
        for (size_t k = 0; k < n_widths; k++) {
            size_t in_flight = arguments->in_flight ? arguments->in_flight : usual_in_flight[k];
            if (!is_in_part(audit, posed, index, seed, in_flight))
                continue;
            struct tally tally = audit_run(posed, best, arguments, seed, in_flight, audit->shown);
            add_tally(&audit->by_variant[posed->variant], &tally);
            add_tally(&audit->by_form[posed->form], &tally);
            add_tally(&audit->by_width[in_flight > 1], &tally);
            add_tally(&audit->all, &tally);
        }
}

static bool run_problem(struct audit *audit, const struct arguments *arguments, size_t index,
                        struct error *error) {
    const struct published *source = published_at(index);
    struct known known;
    if (!known_read(&known, source, error))
        return false;
    if (isnan(known.best[VARIANT_PLAIN]))
        return error_set(error, ERROR_RUNTIME, "best.tsv lacks %s: run `survey`", source->name);
    for (enum form form = 0; form < FORM_COUNT; form++) {
        char *name = memory_printf("%s%s", source->name, form_suffixes[form]);
        for (enum variant variant = 0; variant < VARIANT_COUNT; variant++) {
            struct posed posed;
            double best;
            if (!arguments_choose(arguments, name) || !(audit->variants >> variant & 1) ||
                !known_pose(&known, source, form, variant, &posed, &best))
                continue;
            if (arguments->list)
                printf("%s\t%s\t%zu\t%.7g\t%s\n", name, variant_names[variant], posed.dim,
                       posed_transform(&posed, best), source->source);
            else
                run_case(audit, arguments, &posed, index, best);
        }
        free(name);
    }
    return true;
}

static double false_share(const struct tally *tally) {
    return (double)tally->faults[FAULT_FALSE] / fmax(1, (double)tally->converged);
}

static double right_share(const struct tally *tally) {
    size_t wrong = tally->faults[FAULT_MISSED] + tally->faults[FAULT_OPEN];
    return (double)(tally->runs - wrong) / (double)tally->runs;
}

static bool passes(const struct tally *tally) {
    const size_t *faults = tally->faults;
    return false_share(tally) <= MOST_FALSE && right_share(tally) >= LEAST_RIGHT &&
           !faults[FAULT_INFEASIBLE] && !faults[FAULT_DUPLICATE] && !faults[FAULT_FLAT] &&
           !faults[FAULT_HIDDEN];
}

static void print_tally(const char *name, const struct tally *tally) {
    if (!tally->runs)
        return;
    printf("%-9s %5zu %6zu %9zu %6.2f %6.1f", name, tally->runs, tally->listed, tally->converged,
           100 * false_share(tally), 100 * right_share(tally));
    for (enum fault fault = 0; fault < FAULT_COUNT; fault++)
        printf(" %*zu", (int)strlen(fault_names[fault]), tally->faults[fault]);
    printf(" %5.0f %s\n", 1e6 * tally->search_seconds / fmax(1, (double)tally->evaluations),
           passes(tally) ? "ok" : "FAIL");
}

static void print_summary(const struct audit *audit) {
    static const char *const form_names[FORM_COUNT] = {"objective", "fit", "screens"};
    printf("\n           runs listed converged false%% right%%");
    for (enum fault fault = 0; fault < FAULT_COUNT; fault++)
        printf(" %s", fault_names[fault]);
    printf("    us\n");
    for (enum variant variant = 0; variant < VARIANT_COUNT; variant++)
        print_tally(variant_names[variant], &audit->by_variant[variant]);
    printf("\n");
    for (enum form form = 0; form < FORM_COUNT; form++)
        print_tally(form_names[form], &audit->by_form[form]);
    print_tally("serial", &audit->by_width[0]);
    print_tally("parallel", &audit->by_width[1]);
    print_tally("all", &audit->all);
    printf("\nTo pass: false%% at most %g, right%% at least %g, and nothing infeasible, duplicate, "
           "flat or hidden.\nCPU: %.1f s, of which the search took %.1f s.\n",
           100 * MOST_FALSE, 100 * LEAST_RIGHT, clock_read(CLOCK_PROCESS_CPUTIME_ID),
           audit->all.search_seconds);
}

static bool run(const struct arguments *arguments, void *context, struct error *error) {
    struct audit *audit = context;
    for (size_t index = 0; published_at(index); index++)
        if (is_audited(published_at(index)) && !run_problem(audit, arguments, index, error))
            return false;
    if (arguments->list)
        return true;
    if (!audit->all.runs)
        return error_set(error, ERROR_USAGE, "no run matches; try --list");
    print_summary(audit);
    return passes(&audit->all) || error_set(error, ERROR_RUNTIME, "the search does not pass");
}

int main(int argc, char **argv) {
    static const struct program program = {"audit", usage, NULL, read_option, run};
    struct audit audit = {.variants = ~0U, .shown = ~0U, .one_in = 1};
    struct arguments arguments = arguments_default();
    (void)argc;
    arguments.in_flight = 0;
    return program_main(&program, &arguments, &audit, argv);
}
