#include "watch.h"

#include <string.h>

static const char usage[] =
    "Usage: stopping [OPTION]... [PROBLEM]...\n"
    "Runs the search as a config without a budget does, leeway included, and then goes on to see\n"
    "what the stop has cost and how good the estimate was. A PROBLEM is a name, a pattern or a\n"
    "group of the seeded families. Its ratio is the evaluations over those at the last find.\n"
    "The problem random-wells, which runs alone, is a new landscape for each seed.\n"
    "\n"
    "  --published N    one in N of the audit's runs, in place of the families\n";

static bool read_option(const char *key, char *text, void *one_in) {
    return strcmp(key, "published") == 0 && read_count(text, 1, 1e6, one_in);
}

static bool run(const struct arguments *arguments, void *context, struct error *error) {
    size_t one_in = *(const size_t *)context;
    struct scores scores = {0};
    if (arguments->n_patterns == 1 && strcmp(arguments->patterns[0], "random-wells") == 0)
        wells_run(arguments, &scores);
    else if (!(one_in ? published_run(arguments, one_in, &scores, error)
                      : families_run(arguments, &scores, error)))
        return false;
    scores_print(&scores);
    return true;
}

int main(int argc, char **argv) {
    static const struct program program = {"stopping", usage, NULL, read_option, run};
    struct arguments arguments = arguments_default();
    size_t one_in = 0;
    (void)argc;
    return program_main(&program, &arguments, &one_in, argv);
}
