#include "common/problem/scope.h"

#include "common/base/memory.h"

struct scope scope_make(const struct space *space, size_t n_outputs, char *const *outputs) {
    size_t n_values = space->n_values, n_names = n_values + n_outputs;
    struct scope scope = {space, n_names, NEW(const char *, n_names)};
    for (size_t i = 0; i < n_names; i++)
        scope.names[i] = i < n_values ? space->parameters[i].name : outputs[i - n_values];
    return scope;
}

struct formula *scope_compile(const struct scope *scope, const char *text, struct error *error) {
    return formula_compile_over(scope->space, text, scope->n_names, scope->names, error);
}

bool scope_needs_outputs(const struct scope *scope, const struct formula *formula) {
    return formula_uses(formula, scope->space->n_values, scope->n_names);
}
