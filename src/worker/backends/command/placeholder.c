#include "worker/backends/command/placeholder.h"

#include "common/base/memory.h"
#include "common/text/number.h"
#include "worker/backends/backend.h"

#include <math.h>
#include <string.h>

static const char BLANKS[] = " \t\n";

static bool holds_only_numbers(const char *text) {
    double ignored = 0;
    for (size_t length; *(text += strspn(text, BLANKS)); text += length)
        if (!number_parse(text, length = strcspn(text, BLANKS), '.', &ignored) || isnan(ignored))
            return false;
    return true;
}

bool placeholder_is_matrix_row(const char *text) {
    bool listed = false, quoted = false;
    for (const char *at = text; *at; at++) {
        quoted ^= *at == '"';
        if (!quoted && !strchr("0123456789.eE+-*/^,;\" \t\n", *at))
            return false;
        listed |= !quoted && (*at == ',' || *at == ';');
    }
    /* "1 -2" could as well be a difference, but nobody needs a placeholder for that. */
    return listed || holds_only_numbers(text);
}

static char *trim(char *text) {
    for (size_t length = strlen(text); length > 0 && strchr(BLANKS, text[length - 1]);)
        text[--length] = '\0';
    return text + strspn(text, BLANKS);
}

static bool name_parameter(struct placeholder *placeholder, const struct space *space,
                           const char *name) {
    size_t index = space_find(space, name);
    if (index < space->n_values)
        placeholder->parameter = &space->parameters[index];
    return index < space->n_values;
}

/* The colon before a format: the last one, unless it belongs to a `?` or to a name's brackets. */
static char *format_colon(char *text) {
    char *colon = NULL;
    for (int questions = 0, depth = 0; *text; text++) {
        depth += (*text == '[') - (*text == ']');
        questions += *text == '?';
        if (*text == ':' && depth == 0 && questions-- <= 0)
            colon = text;
    }
    return colon;
}

static bool is_whole(const struct formula *formula, const struct space *space) {
    bool *whole = NEW(bool, space->n_values);
    for (size_t i = 0; i < space->n_values; i++)
        whole[i] = !parameter_is_real(&space->parameters[i]) && !space->parameters[i].pointed;
    bool result = formula_is_whole(formula, whole);
    free(whole);
    return result;
}

static bool compile(struct placeholder *placeholder, const char *text, const struct scope *scope,
                    struct error *error) {
    placeholder->formula = scope_compile(scope, text, error);
    if (!placeholder->formula && !strpbrk(text, "+-*/^(<>=,\" "))
        return error_set(error, ERROR_USAGE, "{{%.200s}} is not a parameter; %s", text,
                         space_suggest(scope->space, text).text);
    if (!placeholder->formula)
        return error_prefix(error,
                            "{{%.200s}} is neither a parameter nor a formula (for two plain "
                            "braces, write {{\"{{\"}})",
                            text);
    struct parameter *own = NEW(struct parameter, 1);
    own->name = memory_printf("%s", text);
    own->pointed = !is_whole(placeholder->formula, scope->space);
    placeholder->parameter = own;
    return true;
}

bool placeholder_parse(struct placeholder *placeholder, const char *text, const struct scope *scope,
                       struct error *error) {
    char *copy = memory_printf("%s", text), *value = trim(copy);
    *placeholder = (struct placeholder){0};
    char *colon = space_find(scope->space, value) < scope->n_names ? NULL : format_colon(value);
    if (colon)
        *colon = '\0';
    bool ok = name_parameter(placeholder, scope->space, trim(value)) ||
              compile(placeholder, value, scope, error);
    if (ok && colon)
        ok = field_parse(&placeholder->field, trim(colon + 1), placeholder->parameter, error);
    free(copy);
    return ok;
}

void placeholder_free(struct placeholder *placeholder) {
    if (!placeholder->formula)
        return;
    formula_free(placeholder->formula);
    free(placeholder->parameter->name);
    free((void *)placeholder->parameter);
}

bool placeholder_uses(const struct placeholder *placeholder, const struct space *space,
                      size_t first, size_t end) {
    if (placeholder->formula)
        return formula_uses(placeholder->formula, first, end);
    return placeholder->parameter && placeholder->parameter >= space->parameters + first &&
           placeholder->parameter < space->parameters + end;
}

bool placeholder_write(const struct placeholder *placeholder, const struct space *space,
                       const double *values, FILE *stream, struct error *error) {
    const struct parameter *parameter = placeholder->parameter;
    double value = placeholder->formula
                       ? formula_evaluate(placeholder->formula, values) + 0.0 /* never -0 */
                       : values[parameter - space->parameters];
    if (!isfinite(value))
        return error_set(error, ERROR_RUNTIME, "{{%.200s}} gives %s", parameter->name,
                         number_format(value).text);
    return field_write(&placeholder->field, parameter, value, stream, error);
}
