#include "run.h"

#include "problems/problem.h"

#include <fnmatch.h>
#include <string.h>

static const char usage[] =
    "Usage: quality [OPTION]... PROBLEM...\n"
    "Runs a search on benchmark problems and prints one tab-separated row for each run.\n"
    "A PROBLEM is a name, a pattern such as 'peaks-*', or a group. In the seeded families each\n"
    "seed is another instance. The defaults here are within 0 and tolerance 1e-5.\n"
    "A dump has each sample (row, stage, cluster, reward, point), cluster event (row, state,\n"
    "cluster, reward, spread) and listed optimum.\n"
    "\n"
    "  --cec DIR        the CEC 2013 data files\n"
    "  --budget N       evaluations, in place of the problem's own budget\n"
    "  --stop           end a run once every optimum is hit\n";

static bool read_flag(const char *key, void *context) {
    struct run_settings *settings = context;
    if (strcmp(key, "stop") != 0)
        return false;
    settings->stop = true;
    return true;
}

static bool read_option(const char *key, char *text, void *context) {
    struct run_settings *settings = context;
    if (strcmp(key, "cec") != 0)
        return strcmp(key, "budget") == 0 && read_count(text, 1, 1e8, &settings->budget);
    settings->cec_data = text;
    return true;
}

static bool run_pattern(const struct run_settings *settings, const char *pattern,
                        struct error *error) {
    const struct arguments *arguments = &settings->common;
    bool matched = false;
    for (size_t index = 0; problem_name(index); index++) {
        const char *name = problem_name(index), *group = problem_group(index);
        if (fnmatch(pattern, name, 0) != 0 && strcmp(pattern, group) != 0)
            continue;
        matched = true;
        if (arguments->list)
            printf("%s\t%s\n", name, group);
        for (size_t seed = arguments->first_seed; !arguments->list && seed <= arguments->last_seed;
             seed++)
            if (!run_problem(settings, name, seed, error))
                return false;
    }
    return matched || error_set(error, ERROR_USAGE, "no problem or group matches \"%s\"", pattern);
}

static bool run(const struct arguments *arguments, void *settings, struct error *error) {
    if (!arguments->n_patterns)
        return error_set(error, ERROR_USAGE, "name a problem; try --help");
    if (!arguments->list)
        run_print_header();
    for (size_t i = 0; i < arguments->n_patterns; i++)
        if (!run_pattern(settings, arguments->patterns[i], error))
            return false;
    return true;
}

int main(int argc, char **argv) {
    static const struct program program = {"quality", usage, read_flag, read_option, run};
    struct run_settings settings = {.common = arguments_default()};
    (void)argc;
    settings.common.search.within = 0;
    settings.common.search.tolerance = 1e-5;
    return program_main(&program, &settings.common, &settings, argv);
}
