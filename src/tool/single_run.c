#include "tool/single_run.h"

#include "common/archive/samples.h"
#include "common/base/memory.h"
#include "common/display/table.h"
#include "common/display/text.h"
#include "common/text/number.h"
#include "worker/backends/simulator.h"

#include <math.h>

bool single_run_open(struct single_run *run, const struct arguments *arguments,
                     struct error *error) {
    struct argument_values overrides = arguments_all(arguments, "set");
    *run = (struct single_run){.keep_folder = arguments_text(arguments, "keep")};
    run->config = config_open(arguments->operands[0], overrides.count, overrides.values,
                              &simulator_schema, error);
    if (!run->config)
        return false;
    const struct space *space = &run->config->space;
    const char *context = arguments_text(arguments, "context");
    if (context && !space_find_context(space, context, &run->context, error))
        return false;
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

static void print_values(const struct single_run *run) {
    const struct space *space = &run->config->space;
    if (*space->context_names[run->context])
        text_print(stdout, "Context %s\n\n", space->context_names[run->context]);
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

static void print_targets(const struct single_run *run, const double *outputs) {
    struct objective *objective = run->config->objective;
    size_t count = objective_shape(objective, run->context).n_targets;
    if (count == 0)
        return;
    struct table table = start_section("Targets", "l");
    for (size_t i = 0; i < count; i++)
        add_target(&table, objective_target(objective, run->context, i),
                   objective_measure(objective, run->context, i, run->values, outputs));
    end_section(&table);
}

static void add_constraint(struct table *table, const char *text, double excess) {
    table_row(table);
    table_text(table, text);
    table_text(table, excess <= 0 ? "holds" : excess > 0 ? "BROKEN" : "cannot be computed");
}

static void print_constraints(const struct single_run *run, const double *outputs) {
    struct objective *objective = run->config->objective;
    if (!objective_constraint(objective, run->context, 0))
        return;
    struct table table = start_section("Constraints", "l");
    const struct constraint *each;
    for (size_t i = 0; (each = objective_constraint(objective, run->context, i)); i++)
        add_constraint(&table, each->text, objective_excess(objective, each, run->values, outputs));
    end_section(&table);
}

static bool print_score(const struct single_run *run, const double *outputs, double seconds,
                        struct error *error) {
    struct objective *objective = run->config->objective;
    struct objective_shape shape = objective_shape(objective, run->context);
    struct score score = {0};
    bool finite = objective_score(objective, run->context, run->values, outputs, &score);
    print_outputs(&run->config->simulator, outputs);
    print_targets(run, outputs);
    print_constraints(run, outputs);
    printf("objective = %s  (%s is better%s; simulated in %s)\n",
           number_format(score.objective).text, shape.maximize ? "higher" : "lower",
           score.feasible ? "" : "; infeasible", text_duration(seconds).text);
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
static bool read_back_nearby(const struct single_run *run, struct simulator *simulator,
                             struct error *error) {
    const struct space *space = &run->config->space;
    double *point = NEW(double, space->dim);
    double *values = NEW(double, space->n_values);
    space_reduce(space, run->values, point);
    for (size_t d = 0; d < space->dim; d++)
        point[d] = nudge(&space->axes[d], point[d]);
    space_expand(space, run->context, point, values);
    puts("At a point nearby, without simulating:");
    bool kept = simulator_keeps_values(simulator, values, error);
    putchar('\n');
    free(point);
    free(values);
    return kept;
}

bool single_run_show(const struct single_run *run, bool trace, struct error *error) {
    const struct simulator_config *settings = &run->config->simulator;
    print_values(run);
    fflush(stdout);
    struct simulator_options options = {.trace = trace ? stdout : NULL,
                                        .keep_folder = run->keep_folder};
    struct simulator *simulator = simulator_open(run->config, &options, error);
    if (!simulator)
        return false;
    struct simulation result = {0};
    struct simulator_batch batch = {.count = 1,
                                    .values = run->values,
                                    .outputs = NEW(double, settings->n_outputs),
                                    .results = &result,
                                    .timeout =
                                        settings->timeout > 0 ? settings->timeout : INFINITY};
    bool done = simulator_run(simulator, &batch) == 1;
    if (!done && simulator_usable(simulator, error))
        error_set(error, ERROR_RUNTIME, "the simulation was cut short");
    if (done && trace && result.status == SAMPLE_OK && simulator_reads_back(simulator))
        done = read_back_nearby(run, simulator, error);
    simulator_close(simulator);
    if (done && result.status != SAMPLE_OK)
        done = error_set(error, ERROR_RUNTIME, "the simulation ended with status %s: %s",
                         sample_status_names[result.status], result.message);
    done = done && print_score(run, batch.outputs, result.seconds, error);
    free(batch.outputs);
    return done;
}
