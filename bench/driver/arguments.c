#include "arguments.h"

#include "common/base/memory.h"

#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

static const char common_usage[] =
    "  --list           print the chosen problems, and run nothing\n"
    "  --seeds A[-B]    default 1\n"
    "  --in-flight N    proposals kept open; results are told in proposal order\n"
    "  --share S        this share of each budget\n"
    "  --dump FILE      write every sample of the runs\n"
    "  --ablation MASK  components of `auto` to switch off\n"
    "  --KEY VALUE      any key of [search]\n";

bool read_real(const char *text, double min, double max, double *value) {
    char *end;
    *value = strtod(text, &end);
    return end != text && !*end && *value >= min && *value <= max;
}

bool read_count(const char *text, double min, double max, size_t *count) {
    double value;
    if (!read_real(text, min, fmin(max, 0x1p53), &value) || value != floor(value))
        return false;
    *count = (size_t)value;
    return true;
}

static bool read_seeds(char *text, struct arguments *arguments) {
    const char *first = strsep(&text, "-");
    return read_count(first, 0, INFINITY, &arguments->first_seed) &&
           read_count(text ? text : first, (double)arguments->first_seed, INFINITY,
                      &arguments->last_seed);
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

static bool read_common_option(const char *key, char *text, struct arguments *arguments) {
    size_t mask = 0;
    if (strcmp(key, "seeds") == 0)
        return read_seeds(text, arguments);
    if (strcmp(key, "in-flight") == 0)
        return read_count(text, 1, 1e6, &arguments->in_flight);
    if (strcmp(key, "share") == 0)
        return read_real(text, 1e-6, 100, &arguments->share);
    if (strcmp(key, "dump") == 0 && !arguments->dump) {
        arguments->dump = fopen(text, "w");
        return arguments->dump != NULL;
    }
    if (strcmp(key, "ablation") == 0 && read_count(text, 0, UINT32_MAX, &mask)) {
        arguments->search.ablation = (unsigned)mask;
        return true;
    }
    for (const struct option_spec *spec = search_option_specs; spec->name; spec++)
        if (strcmp(spec->name, key) == 0)
            return read_search_option(spec, text, (char *)&arguments->search + spec->offset);
    return false;
}

static bool read_words(const struct program *program, struct arguments *arguments, void *context,
                       char **words, struct error *error) {
    for (; *words; words++) {
        if (strncmp(*words, "--", 2) != 0) {
            arguments->patterns[arguments->n_patterns++] = *words;
            continue;
        }
        const char *key = *words + 2;
        if (strcmp(key, "list") == 0)
            arguments->list = true;
        else if (program->read_flag && program->read_flag(key, context))
            continue;
        else if (words[1] &&
                 (read_common_option(key, words[1], arguments) ||
                  (program->read_option && program->read_option(key, words[1], context))))
            words++;
        else
            return error_set(error, ERROR_USAGE, "cannot use %s %s; try --help", *words,
                             words[1] ? words[1] : "alone");
    }
    return true;
}

struct arguments arguments_default(void) {
    return (struct arguments){search_options_default(), .first_seed = 1, .last_seed = 1,
                              .in_flight = 1, .share = 1};
}

int program_main(const struct program *program, struct arguments *arguments, void *context,
                 char **argv) {
    size_t count = 0;
    for (; argv[count]; count++)
        if (strcmp(argv[count], "--help") == 0)
            return printf("%s%s", program->usage, common_usage) < 0;
    struct error error;
    arguments->patterns = NEW(const char *, count);
    bool ok = read_words(program, arguments, context, argv + 1, &error) &&
              program->run(arguments, context, &error);
    if (arguments->dump && fclose(arguments->dump) != 0 && ok)
        ok = error_set(&error, ERROR_RUNTIME, "cannot write the dump: %s", strerror(errno));
    free(arguments->patterns);
    fflush(stdout);
    if (!ok)
        fprintf(stderr, "%s: %s\n", program->name, error.message);
    return ok ? 0 : (int)error.kind;
}

bool arguments_choose(const struct arguments *arguments, const char *name) {
    for (size_t i = 0; i < arguments->n_patterns; i++)
        if (fnmatch(arguments->patterns[i], name, 0) == 0)
            return true;
    return arguments->n_patterns == 0;
}

size_t arguments_budget(const struct arguments *arguments, size_t whole) {
    return (size_t)ceil(arguments->share * (double)whole);
}
