#include "tool/command.h"

#include "common/base/memory.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* getopt_long's code for the first option, clear of the characters that it returns. */
enum { FIRST_OPTION = 256 };

static size_t option_count(const struct command *command) {
    size_t count = 0;
    while (command->options && command->options[count].name)
        count++;
    return count;
}

/* The count if the command has no such option. */
static size_t option_index(const struct command *command, const char *name) {
    size_t count = option_count(command), index = 0;
    while (index < count && strcmp(command->options[index].name, name) != 0)
        index++;
    return index;
}

static bool reject_option(const struct command *command, int code, const char *word,
                          struct error *error) {
    if (optopt >= FIRST_OPTION) {
        const struct command_option *option = &command->options[optopt - FIRST_OPTION];
        return code == ':' ? error_set(error, ERROR_USAGE, "--%s needs a value: --%s %s",
                                       option->name, option->name, option->value)
                           : error_set(error, ERROR_USAGE, "--%s takes no value", option->name);
    }
    const char letter[] = {'-', (char)optopt, '\0'};
    if (code == ':')
        return error_set(error, ERROR_USAGE, "%s needs a value", letter);
    return error_set(error, ERROR_USAGE, "unknown option %s; `mmopt %s --help` lists the options",
                     optopt ? letter : word, command->name);
}

static bool read_options(struct arguments *arguments, const struct option *specs, int argc,
                         char **argv, struct error *error) {
    const struct command *command = arguments->command;
    size_t output = option_index(command, "output");
    optind = 0;
    /* The leading '-' hands over operands in place, whatever POSIXLY_CORRECT says. */
    const char *letters = output < option_count(command) ? "-:o:" : "-:";
    for (int code; (code = getopt_long(argc, argv, letters, specs, NULL)) != -1;) {
        code = code == 'o' ? FIRST_OPTION + (int)output : code;
        if (code == 1) {
            arguments->operands[arguments->n_operands++] = optarg;
            continue;
        }
        if (code < FIRST_OPTION)
            return reject_option(command, code, argv[optind - 1], error);
        const struct command_option *option = &command->options[code - FIRST_OPTION];
        struct argument_values *given = &arguments->options[code - FIRST_OPTION];
        if (given->count && option->value && !option->repeatable)
            return error_set(error, ERROR_USAGE, "--%s is given twice", option->name);
        given->values[given->count++] = optarg;
    }
    while (optind < argc)
        arguments->operands[arguments->n_operands++] = argv[optind++];
    return true;
}

bool arguments_parse(struct arguments *arguments, const struct command *command, int argc,
                     char **argv, struct error *error) {
    size_t count = option_count(command);
    *arguments = (struct arguments){.command = command,
                                    .operands = NEW(char *, argc),
                                    .options = NEW(struct argument_values, count)};
    struct option *specs = NEW(struct option, count + 1);
    for (size_t i = 0; i < count; i++) {
        const struct command_option *option = &command->options[i];
        specs[i] = (struct option){option->name, option->value ? required_argument : no_argument,
                                   NULL, FIRST_OPTION + (int)i};
        arguments->options[i].values = NEW(char *, argc);
    }
    bool parsed = read_options(arguments, specs, argc, argv, error);
    free(specs);
    if (!parsed)
        return false;
    if (arguments->n_operands < command->min_operands)
        return error_set(error, ERROR_USAGE, "too few arguments; usage: mmopt %s %s", command->name,
                         command->operands);
    if (arguments->n_operands > command->max_operands)
        return error_set(error, ERROR_USAGE, "unexpected argument \"%s\"; usage: mmopt %s %s",
                         arguments->operands[command->max_operands], command->name,
                         command->operands);
    return true;
}

void arguments_free(struct arguments *arguments) {
    for (size_t i = 0; i < option_count(arguments->command); i++)
        free(arguments->options[i].values);
    free(arguments->options);
    free(arguments->operands);
}

struct argument_values arguments_all(const struct arguments *arguments, const char *name) {
    size_t index = option_index(arguments->command, name);
    return index < option_count(arguments->command) ? arguments->options[index]
                                                    : (struct argument_values){0};
}

bool arguments_flag(const struct arguments *arguments, const char *name) {
    return arguments_all(arguments, name).count > 0;
}

const char *arguments_text(const struct arguments *arguments, const char *name) {
    struct argument_values given = arguments_all(arguments, name);
    return given.count ? given.values[0] : NULL;
}

bool arguments_number(const struct arguments *arguments, const char *name, double *value,
                      struct error *error) {
    const char *text = arguments_text(arguments, name);
    if (!text)
        return true;
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end || isnan(number))
        return error_set(error, ERROR_USAGE, "--%s needs a number such as 0.5, not \"%s\"", name,
                         text);
    *value = number;
    return true;
}

bool arguments_count(const struct arguments *arguments, const char *name, size_t *value,
                     struct error *error) {
    const char *text = arguments_text(arguments, name);
    if (!text)
        return true;
    double number = 0;
    if (!arguments_number(arguments, name, &number, error) || number < 1 || number > 1e15 ||
        number != floor(number))
        return error_set(error, ERROR_USAGE, "--%s needs a whole number from 1 up, not \"%s\"",
                         name, text);
    *value = (size_t)number;
    return true;
}

void command_print_help(const struct command *command) {
    size_t count = option_count(command);
    printf("Usage: mmopt %s %s%s\n\n%s.\n", command->name, command->operands,
           count ? " [OPTION]..." : "", command->summary);
    if (count)
        printf("\nOptions:\n");
    for (size_t i = 0; i < count; i++) {
        const struct command_option *option = &command->options[i];
        char *usage = memory_printf("--%s %s", option->name, option->value ? option->value : "");
        printf("  %-22s %s%s\n", usage, option->help, option->repeatable ? " (repeatable)" : "");
        free(usage);
    }
}
