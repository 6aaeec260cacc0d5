#include "tool/single_run.h"

#include "common/archive/problem.h"
#include "common/archive/trials.h"
#include "common/base/memory.h"
#include "common/display/table.h"
#include "common/display/text.h"
#include "common/summary/case_table.h"
#include "common/text/number.h"
#include "worker/backends/simulator.h"

#include <math.h>

bool single_run_open(struct single_run *run, const struct arguments *arguments,
                     struct error *error) {
    struct argument_values overrides = arguments_all(arguments, "set");
    *run = (struct single_run){.keep_folder = arguments_text(arguments, "keep"),
                               .only_case = SIZE_MAX};
    run->config = config_open(arguments->operands[0], overrides.count, overrides.values,
                              &simulator_schema, error);
    if (!run->config)
        return false;
    const struct space *space = &run->config->space;
    const char *context = arguments_text(arguments, "context");
    if (context && !space_find_context(space, context, &run->context, error))
        return false;
    const char *name = arguments_text(arguments, "case");
    if (name && !space_find_case(space, name, &run->only_case, error))
        return false;
    if (!name && space->n_cases && run->keep_folder)
        return error_set(error, ERROR_USAGE,
                         "--keep keeps one simulation; choose it, as in --case \"%s\"",
                         space->case_names[0]);
    run->given = NEW(bool, space->n_values);
    double *point = NEW(double, space->dim);
    run->values = NEW(double, space->n_values);
    space_start(space, point);
    space_expand(space, run->context, point, run->values);
    free(point);
    return true;
}

void single_run_close(struct single_run *run) {
    config_free(run->config);
    free(run->values);
    free(run->given);
}

static struct table start_section(const char *title, const char *alignment) {
    printf("%s\n", title);
    struct table table = table_make(alignment);
    table.indent = 2;
    return table;
}

static void end_section(struct table *table) {
    table_print(table, stdout);
    putchar('\n');
}

static void add_value(struct table *table, const char *name, const char *value, const char *unit) {
    table_row(table);
    table_text(table, name);
    table_format(table, "= %s", value);
    table_text(table, unit);
}

/* One simulation of the run. */
struct single_case {
    const struct config *config;
    size_t scenario;
    double *values, *outputs;
    struct simulation result;
};

static void print_values(const struct single_case *run) {
    const struct space *space = &run->config->space;
    const char *context = space->context_names[run->scenario % space->n_contexts];
    if (*context)
        text_print(stdout, "Context %s\n\n", context);
    if (space->n_cases)
        text_print(stdout, "Case %s\n\n", space->case_names[run->scenario / space->n_contexts]);
    struct table table = start_section("Parameters", "l");
    for (size_t i = 0; i < space->n_values; i++) {
        const struct parameter *parameter = &space->parameters[i];
        struct number_text number = number_format(run->values[i]);
        const char *label = parameter_label(parameter, run->values[i]);
        add_value(&table, parameter->name, label ? label : number.text, parameter->unit);
        table_text(&table, parameter->free ? "" : parameter->derived ? "(derived)" : "(fixed)");
    }
    end_section(&table);
}

static void print_outputs(const struct simulator_config *simulator, const double *outputs) {
    if (simulator->n_outputs == 0)
        return;
    struct table table = start_section("Outputs", "l");
    for (size_t j = 0; j < simulator->n_outputs; j++)
        add_value(&table, simulator->outputs[j], number_format(outputs[j]).text,
                  simulator->output_units[j]);
    end_section(&table);
}

static void add_target(struct table *table, const struct target *target, double measure) {
    table_row(table);
    table_text(table, target->name);
    if (!isnan(target->value))
        table_format(table, "target %g", target->value);
    else if (isnan(target->min))
        table_format(table, "at most %g", target->max);
    else if (isnan(target->max))
        table_format(table, "at least %g", target->min);
    else
        table_format(table, "from %g to %g", target->min, target->max);
    if (isnan(target->sigma))
        table_format(table, "weight %g", target->weight);
    else
        table_format(table, "sigma %g", target->sigma);
    table_format(table, "adds %g", target_cost(target, measure));
}

static void print_targets(const struct single_case *run, const double *outputs) {
    struct objective *objective = run->config->objective;
    size_t count = objective_shape(objective, run->scenario).n_targets;
    if (count == 0)
        return;
    struct table table = start_section("Targets", "l");
    for (size_t i = 0; i < count; i++)
        add_target(&table, objective_target(objective, run->scenario, i),
                   objective_measure(objective, run->scenario, i, run->values, outputs));
    end_section(&table);
}

static void add_constraint(struct table *table, const char *text, double excess) {
    table_row(table);
    table_text(table, text);
    table_text(table, excess <= 0 ? "holds" : excess > 0 ? "BROKEN" : "cannot be computed");
}

static void print_constraints(const struct single_case *run, const double *outputs) {
    struct objective *objective = run->config->objective;
    if (!objective_constraint(objective, run->scenario, 0))
        return;
    struct table table = start_section("Constraints", "l");
    const struct constraint *each;
    for (size_t i = 0; (each = objective_constraint(objective, run->scenario, i)); i++)
        add_constraint(&table, each->text, objective_excess(objective, each, run->values, outputs));
    end_section(&table);
}

static bool print_score(const struct single_case *run, const double *outputs, double seconds,
                        struct error *error) {
    struct objective *objective = run->config->objective;
    struct objective_shape shape = objective_shape(objective, run->scenario);
    struct score score = {0};
    bool finite = objective_score(objective, run->scenario, run->values, outputs, &score);
    print_outputs(&run->config->simulator, outputs);
    print_targets(run, outputs);
    print_constraints(run, outputs);
    printf("objective%s = %s  (%s is better%s; simulated in %s)\n",
           run->config->space.n_cases ? " of this case" : "", number_format(score.objective).text,
           shape.maximize ? "higher" : "lower", score.feasible ? "" : "; infeasible",
           text_duration(seconds).text);
    return finite || error_set(error, ERROR_RUNTIME,
                               "the result is invalid: the objective or a constraint is not a "
                               "finite number at this point");
}

/* The nearest of a few tries that gives another allowed value. */
static double nudge(const struct axis *axis, double value) {
    static const double shares[] = {0.01, 0.1, 1};
    double unit = axis_to_unit(axis, value), other = value;
    for (size_t i = 0; i < LENGTH(shares) && other == value; i++)
        other = axis_from_unit(axis,
                               unit < 0.5 ? fmin(unit + shares[i], 1) : fmax(unit - shares[i], 0));
    return other;
}

/* The start point is often the model's own defaults, which a model that ignores it holds too. */
static bool read_back_nearby(const struct single_case *run, struct simulator *simulator,
                             struct error *error) {
    const struct space *space = &run->config->space;
    double *point = NEW(double, space->dim);
    double *values = NEW(double, space->n_values);
    space_reduce(space, run->values, point);
    for (size_t d = 0; d < space->dim; d++)
        point[d] = nudge(&space->axes[d], point[d]);
    space_expand(space, run->scenario, point, values);
    puts("At a point nearby, without simulating:");
    bool kept = simulator_keeps_values(simulator, run->scenario, values, error);
    putchar('\n');
    free(point);
    free(values);
    return kept;
}

static struct single_case case_of(const struct single_run *run, size_t k) {
    const struct space *space = &run->config->space;
    struct single_case one = {run->config,
                              space_scenario(space, run->context, k),
                              NEW(double, space->n_values),
                              NEW(double, simulator_width(&run->config->simulator)),
                              {0}};
    space_restate(space, one.scenario, run->values, one.values);
    for (size_t i = 0; i < space->n_values; i++)
        one.values[i] = run->given[i] ? run->values[i] : one.values[i];
    space_derive(space, one.values);
    return one;
}

static void case_free(struct single_case *one) {
    free(one->values);
    free(one->outputs);
}

static bool simulate(struct single_case *one, struct simulator *simulator, struct error *error) {
    double timeout = one->config->simulator.timeout;
    struct simulator_batch batch = {.count = 1,
                                    .scenarios = &one->scenario,
                                    .values = one->values,
                                    .outputs = one->outputs,
                                    .results = &one->result,
                                    .timeout = timeout > 0 ? timeout : INFINITY};
    if (simulator_run(simulator, &batch) == 1)
        return true;
    return simulator_usable(simulator, error) &&
           error_set(error, ERROR_RUNTIME, "the simulation was cut short");
}

static bool show_case(struct single_case *one, const char *keep_folder, bool trace,
                      struct error *error) {
    print_values(one);
    fflush(stdout);
    struct simulator_options options = {.trace = trace ? stdout : NULL, .keep_folder = keep_folder};
    struct simulator *simulator = simulator_open(one->config, &options, error);
    bool done = simulator && simulate(one, simulator, error);
    if (done && trace && one->result.status == SAMPLE_OK && simulator_reads_back(simulator))
        done = read_back_nearby(one, simulator, error);
    simulator_close(simulator);
    if (done && one->result.status != SAMPLE_OK)
        done = error_set(error, ERROR_RUNTIME, "the simulation ended with status %s: %s",
                         sample_status_names[one->result.status], one->result.message);
    return done && print_score(one, one->outputs, one->result.seconds, error);
}

static void add_row(struct archive *archive, const struct single_case *one) {
    size_t n_contexts = one->config->space.n_contexts;
    struct sample sample = {.values = one->values,
                            .outputs = one->outputs,
                            .message = one->result.message,
                            .context = (int32_t)(one->scenario % n_contexts),
                            .status = (uint8_t)one->result.status,
                            .case_index = (int32_t)(one->scenario / n_contexts),
                            .trial = 1};
    struct scorer scorer = scorer_make(one->config);
    scorer_score(&scorer, &sample);
    scorer_free(&scorer);
    samples_add(&archive->samples, &sample);
}

static bool print_trial(const struct archive *archive, struct error *error) {
    const struct sample_table *samples = &archive->samples;
    size_t worst = trials_worst(samples, 0);
    puts("\nIn each case:\n");
    case_table_print(archive, &(struct archive_optimum){.sample = worst}, stdout);
    if (samples->status[worst] != SAMPLE_OK)
        return error_set(error, ERROR_RUNTIME, "case %s ended with status %s: %s",
                         case_name(archive, worst), sample_status_names[samples->status[worst]],
                         samples_at(samples, worst).message);
    printf("\nobjective = %s  (the %s of the cases; %s is better%s)\n",
           number_format(samples->objective[worst]).text,
           over_cases_names[archive->problem.over_cases],
           archive->problem.maximize ? "higher" : "lower",
           samples->feasible[worst] ? "" : "; infeasible");
    return true;
}

/* The rows go into an archive in memory, so that they combine as a run's do. */
static bool show_other_cases(const struct single_run *run, const struct single_case *first,
                             struct error *error) {
    struct archive *archive = NEW(struct archive, 1);
    problem_describe(&archive->problem, run->config);
    archive_init_samples(archive);
    add_row(archive, first);
    fflush(stdout);
    struct simulator *simulator = simulator_open(run->config, NULL, error);
    bool done = simulator != NULL;
    for (size_t k = 1; done && k < run->config->space.n_cases; k++) {
        struct single_case one = case_of(run, k);
        done = simulate(&one, simulator, error);
        add_row(archive, &one);
        case_free(&one);
    }
    simulator_close(simulator);
    done = done && print_trial(archive, error);
    archive_free(archive);
    return done;
}

bool single_run_show(const struct single_run *run, bool trace, struct error *error) {
    bool all = run->only_case == SIZE_MAX;
    struct single_case first = case_of(run, all ? 0 : run->only_case);
    bool done = show_case(&first, run->keep_folder, trace, error) &&
                (!all || run->config->space.n_cases == 0 || show_other_cases(run, &first, error));
    case_free(&first);
    return done;
}
