/* No simulator. Optional outputs are formulas of the parameters and of the outputs above them. */
#include "common/problem/formula.h"
#include "common/base/memory.h"
#include "worker/backends/backend.h"

#include <string.h>

struct formulas {
    size_t n_values, count;
    struct formula **formulas;
    double *row; /* the values, then the outputs */
};

static bool formulas_read(void *settings, struct config_node *table, struct config *config,
                          struct error *error) {
    (void)settings;
    struct config_node *outputs = node_find(table, "outputs");
    if (!outputs || (outputs->kind == NODE_ARRAY && outputs->count == 0))
        return true;
    if (outputs->kind != NODE_TABLE)
        return node_fail(outputs, error,
                         "give each output's formula, as in outputs = { area = \"x * y\" }, or "
                         "leave outputs out and use the parameters in [objective]");
    if (outputs->count > CONFIG_MAX_OUTPUTS)
        return node_fail(outputs, error, "has more than %d names", CONFIG_MAX_OUTPUTS);
    for (size_t i = 0; i < outputs->count; i++)
        if (!backend_add_output(config, outputs->items[i]->key, "", outputs->items[i], error))
            return false;
    return true;
}

static bool formulas_bind(void *settings, struct config_node *table, struct config *config,
                          struct error *error) {
    struct formulas *all = settings;
    all->n_values = config->space.n_values;
    all->count = config->simulator.n_outputs;
    all->formulas = NEW(struct formula *, all->count);
    all->row = NEW(double, all->n_values + all->count);
    const char **names = NEW(const char *, all->n_values + all->count);
    for (size_t i = 0; i < all->n_values; i++)
        names[i] = config->space.parameters[i].name;
    bool ok = true;
    for (size_t i = 0; i < all->count && ok; i++) {
        struct config_node *node = backend_output_node(table, i);
        const char *text = NULL;
        ok = node_text(node, NULL, &text, error);
        if (ok) {
            all->formulas[i] =
                formula_compile_over(&config->space, text, all->n_values + i, names, error);
            ok = all->formulas[i] || node_blame(node, error);
        }
        names[all->n_values + i] = node->key;
    }
    free(names);
    return ok;
}

static enum value_use formulas_use(const void *settings, size_t value) {
    const struct formulas *all = settings;
    for (size_t i = 0; i < all->count; i++)
        if (formula_uses(all->formulas[i], value, value + 1))
            return USE_CERTAIN;
    return USE_NONE;
}

static void formulas_release(void *settings) {
    struct formulas *all = settings;
    for (size_t i = 0; i < all->count; i++)
        formula_free(all->formulas[i]);
    free(all->formulas);
    free(all->row);
}

static enum sample_status formulas_evaluate(void *state, struct evaluation *evaluation) {
    struct formulas *all = state;
    memcpy(all->row, evaluation->values, all->n_values * sizeof *all->row);
    for (size_t i = 0; i < all->count; i++) {
        evaluation->outputs[i] = formula_evaluate(all->formulas[i], all->row);
        all->row[all->n_values + i] = evaluation->outputs[i];
    }
    return SAMPLE_OK;
}

const struct backend formula_backend = {
    .name = "formula",
    .takes_text = true,
    .settings_size = sizeof(struct formulas),
    .read = formulas_read,
    .bind = formulas_bind,
    .release = formulas_release,
    .uses = formulas_use,
    .evaluate = formulas_evaluate,
};
