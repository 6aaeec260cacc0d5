#include "run.h"

#include "problems/problem.h"

#include "common/base/memory.h"

#include <cblas.h>
#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <string.h>

static const char usage[] =
    "Usage: quality [OPTION]... PROBLEM...\n"
    "Runs a search on benchmark problems and prints one tab-separated row for each run.\n"
    "A PROBLEM is a name, a pattern such as 'peaks-*', or a group.\n"
    "\n"
    "  --list           print the chosen problems and their groups, and run nothing\n"
    "  --seeds A[-B]    default 1; in the seeded families each seed is another instance\n"
    "  --cec DIR        the CEC 2013 data files\n"
    "  --in-flight N    proposals kept open; results are told in proposal order\n"
    "  --budget N       evaluations, in place of the problem's own budget\n"
    "  --share S        or this share of that budget\n"
    "  --stop           end a run once every optimum is hit\n"
    "  --ablation MASK  devices of `auto` to switch off\n"
    "  --dump FILE      write each sample (row, stage, cluster, reward, point), cluster event\n"
    "                   (row, state, cluster, reward, spread) and listed optimum\n"
    "  --KEY VALUE      any key of [search]; the defaults here are within 0, tolerance 1e-5\n";

struct request {
    struct run_settings settings;
    size_t first_seed, last_seed;
    bool list, help;
    size_t n_patterns;
    const char **patterns;
};

static bool read_real(const char *text, double min, double max, double *value) {
    char *end;
    *value = strtod(text, &end);
    return end != text && !*end && *value >= min && *value <= max;
}

static bool read_count(const char *text, double min, double max, size_t *count) {
    double value;
    if (!read_real(text, min, fmin(max, 0x1p53), &value) || value != floor(value))
        return false;
    *count = (size_t)value;
    return true;
}

static bool read_seeds(char *text, struct request *request) {
    const char *first = strsep(&text, "-");
    return read_count(first, 0, INFINITY, &request->first_seed) &&
           read_count(text ? text : first, (double)request->first_seed, INFINITY,
                      &request->last_seed);
}

static bool read_search_option(const struct option_spec *spec, const char *text, void *field) {
    switch (spec->kind) {
    case OPTION_REAL:
        return read_real(text, spec->min, spec->max, field);
    case OPTION_COUNT:
        return read_count(text, spec->min, spec->max, field);
    case OPTION_FLAG:
        *(bool *)field = strcmp(text, "true") == 0;
        return *(bool *)field || strcmp(text, "false") == 0;
    case OPTION_CHOICE:
        for (int *choice = memset(field, 0, sizeof(int)); spec->choices[*choice]; ++*choice)
            if (strcmp(spec->choices[*choice], text) == 0)
                return true;
    }
    return false;
}

static bool read_option(const char *key, char *text, struct request *request) {
    struct run_settings *settings = &request->settings;
    size_t mask = 0;
    if (strcmp(key, "seeds") == 0)
        return read_seeds(text, request);
    if (strcmp(key, "in-flight") == 0)
        return read_count(text, 1, 1e6, &settings->in_flight);
    if (strcmp(key, "budget") == 0)
        return read_count(text, 1, 1e8, &settings->budget);
    if (strcmp(key, "share") == 0)
        return read_real(text, 1e-6, 100, &settings->share);
    if (strcmp(key, "cec") == 0) {
        settings->cec_data = text;
        return true;
    }
    if (strcmp(key, "dump") == 0 && !settings->dump) {
        settings->dump = fopen(text, "w");
        return settings->dump != NULL;
    }
    if (strcmp(key, "ablation") == 0 && read_count(text, 0, UINT32_MAX, &mask)) {
        settings->search.ablation = (unsigned)mask;
        return true;
    }
    for (const struct option_spec *spec = search_option_specs; spec->name; spec++)
        if (strcmp(spec->name, key) == 0)
            return read_search_option(spec, text, (char *)&settings->search + spec->offset);
    return false;
}

static bool read_request(char **words, struct request *request, struct error *error) {
    for (; *words; words++) {
        if (strncmp(*words, "--", 2) != 0) {
            request->patterns[request->n_patterns++] = *words;
        } else if (strcmp(*words, "--stop") == 0) {
            request->settings.stop = true;
        } else if (strcmp(*words, "--list") == 0) {
            request->list = true;
        } else if (strcmp(*words, "--help") == 0) {
            request->help = true;
        } else if (words[1] && read_option(*words + 2, words[1], request)) {
            words++;
        } else {
            return error_set(error, ERROR_USAGE, "cannot use %s %s\n\n%s", *words,
                             words[1] ? words[1] : "alone", usage);
        }
    }
    return request->help || request->n_patterns ||
           error_set(error, ERROR_USAGE, "name a problem\n\n%s", usage);
}

static bool run_pattern(const struct request *request, const char *pattern, struct error *error) {
    bool matched = false;
    for (size_t index = 0; problem_name(index); index++) {
        const char *name = problem_name(index), *group = problem_group(index);
        if (fnmatch(pattern, name, 0) != 0 && strcmp(pattern, group) != 0)
            continue;
        matched = true;
        if (request->list)
            printf("%s\t%s\n", name, group);
        for (size_t seed = request->first_seed; !request->list && seed <= request->last_seed;
             seed++)
            if (!run_problem(&request->settings, name, seed, error))
                return false;
    }
    return matched || error_set(error, ERROR_USAGE, "no problem or group matches \"%s\"", pattern);
}

int main(int argc, char **argv) {
    struct request request = {.settings = {search_options_default(), .in_flight = 1, .share = 1},
                              .first_seed = 1,
                              .last_seed = 1,
                              .patterns = NEW(const char *, (size_t)argc)};
    struct error error;
    request.settings.search.within = 0;
    request.settings.search.tolerance = 1e-5;
    openblas_set_num_threads(1);

    bool ok = read_request(argv + 1, &request, &error);
    if (ok && request.help) {
        fputs(usage, stdout);
        request.n_patterns = 0;
    } else if (ok && !request.list) {
        run_print_header();
    }
    for (size_t i = 0; ok && i < request.n_patterns; i++)
        ok = run_pattern(&request, request.patterns[i], &error);
    if (request.settings.dump && fclose(request.settings.dump) != 0 && ok)
        ok = error_set(&error, ERROR_RUNTIME, "cannot write the dump: %s", strerror(errno));
    free(request.patterns);
    if (!ok)
        fprintf(stderr, "quality: %s\n", error.message);
    return ok ? 0 : (int)error.kind;
}
