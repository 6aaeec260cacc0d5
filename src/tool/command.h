/* One subcommand of `mmopt`. Its description drives both the parser and the help text. */
#pragma once

#include "common/base/error.h"

#include <stddef.h>
#include <stdint.h>

struct command_option {
    const char *name;  /* without the dashes; "output" is also -o */
    const char *value; /* how help names its value; NULL for a flag */
    const char *help;
    bool repeatable;
};

struct argument_values {
    size_t count;
    char **values;
};

struct arguments {
    const struct command *command;
    size_t n_operands;
    char **operands;
    struct argument_values *options; /* one for each of the command's options */
};

struct command {
    const char *name;
    const char *operands; /* as help shows them */
    const char *summary;
    size_t min_operands, max_operands;    /* SIZE_MAX for any number */
    const struct command_option *options; /* ends with a NULL name; may be NULL */
    /* On failure, main prints the message and exits with the error's kind. */
    bool (*run)(const struct arguments *arguments, struct error *error);
};

/* argv[0] is the command's name. Options may follow operands. Free the result even on failure. */
bool arguments_parse(struct arguments *arguments, const struct command *command, int argc,
                     char **argv, struct error *error);
void arguments_free(struct arguments *arguments);

/* An option that the command does not have counts as not given. */
bool arguments_flag(const struct arguments *arguments, const char *name);
/* NULL if the option was not given. */
const char *arguments_text(const struct arguments *arguments, const char *name);
struct argument_values arguments_all(const struct arguments *arguments, const char *name);
/* Both leave *value alone if the option was not given. A count is at least 1. */
bool arguments_count(const struct arguments *arguments, const char *name, size_t *value,
                     struct error *error);
bool arguments_number(const struct arguments *arguments, const char *name, double *value,
                      struct error *error);

void command_print_help(const struct command *command);
