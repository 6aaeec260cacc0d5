/* mmopt policy: the parameters for any operating point, and the look-up table. */
#include "common/base/memory.h"
#include "common/display/text.h"
#include "tool/policy/answer.h"
#include "tool/policy/c_header.h"
#include "tool/policy/overview.h"
#include "tool/policy/records.h"

static bool has_place(const struct arguments *arguments) {
    return arguments->n_operands > 1 || arguments_flag(arguments, "context");
}

static bool check_combination(const struct arguments *arguments, struct error *error) {
    static const char *const of_whole_table[] = {"c", "all", "checks", "gaps"};
    const char *chosen = has_place(arguments) ? "an operating point" : NULL, *dashes = "";
    for (size_t i = 0; i < LENGTH(of_whole_table); i++) {
        if (!arguments_flag(arguments, of_whole_table[i]))
            continue;
        if (chosen)
            return error_set(error, ERROR_USAGE, "choose one of %s%s and --%s", dashes, chosen,
                             of_whole_table[i]);
        chosen = of_whole_table[i];
        dashes = "--";
    }
    bool header = arguments_flag(arguments, "c");
    if (header && (arguments_flag(arguments, "csv") || arguments_flag(arguments, "json")))
        return error_set(error, ERROR_USAGE, "choose one of --c, --csv and --json");
    if (!header && arguments_flag(arguments, "name"))
        return error_set(error, ERROR_USAGE, "--name is for the header that --c writes");
    return !arguments_flag(arguments, "extrapolate") || arguments->n_operands > 1 ||
           error_set(error, ERROR_USAGE, "--extrapolate needs an operating point%s",
                     header ? "; the header's function has an argument for it" : "");
}

static bool respond(const struct stored_policy *stored, const struct arguments *arguments,
                    enum format format, struct error *error) {
    const char *prefix = arguments_text(arguments, "name");
    bool all = arguments_flag(arguments, "all");
    enum format listed = format == FORMAT_TEXT ? FORMAT_TABLE : format;
    if (arguments_flag(arguments, "c"))
        return c_header_print(stored, prefix ? prefix : "policy", error);
    if (arguments_flag(arguments, "checks"))
        records_write_checks(stored, listed);
    else if (arguments_flag(arguments, "gaps"))
        records_write_gaps(stored, listed);
    else if (has_place(arguments) || (stored->space->n_contexts == 1 && !all))
        return answer_query(stored, arguments, format, error);
    else if (format != FORMAT_TEXT || all || stored->policy->obstacle)
        records_write_table(stored, listed, all);
    else
        overview_print(stored);
    return true;
}

static bool run_policy(const struct arguments *arguments, struct error *error) {
    enum format format = FORMAT_TEXT;
    size_t branch = 0;
    if (!format_choose(arguments, &format, error) || !check_combination(arguments, error) ||
        !arguments_count(arguments, "branch", &branch, error))
        return false;
    struct stored_policy stored;
    bool done = stored_policy_open(&stored, arguments->operands[0], branch, error) &&
                respond(&stored, arguments, format, error);
    fflush(stdout);
    if (done && stored.archive->run.stop_reason == STOP_RUNNING)
        text_print(stderr, "The run %s, so this is the table of its latest checkpoint.\n",
                   stored.archive->live ? "is still going" : "was killed");
    stored_policy_close(&stored);
    return done;
}

static const struct command_option options[] = {
    {"branch", "K", "this branch, and not the best at each place", false},
    {"context", "NAME", "the operating point of this context", false},
    {"extrapolate", NULL, "go on in a straight line beyond the contexts, or a branch's end", false},
    {"csv", NULL, "CSV at full precision; without an operating point, the look-up table", false},
    {"json", NULL, "the same as JSON", false},
    {"all", NULL, "the table of every branch", false},
    {"checks", NULL, "the simulations between the contexts, with their errors", false},
    {"gaps", NULL, "the centres of the grid's cells that no branch serves", false},
    {"c", NULL, "a C header that holds the table and interpolates it", false},
    {"name", "PREFIX", "begin the header's names with this, and not with \"policy\"", false},
    {0},
};

const struct command policy_command = {
    "policy",
    "ARCHIVE [NAME=VALUE]...",
    "Give the parameters for any operating point, or their table",
    1,
    SIZE_MAX,
    options,
    run_policy};
