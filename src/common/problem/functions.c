#include "common/problem/functions.h"

#include "common/base/memory.h"

#include <math.h>
#include <string.h>

static double sign(double x) {
    return x > 0 ? 1 : x < 0 ? -1 : x;
}

/* The exact remainder, with the sign of y. */
static double modulo(double x, double y) {
    double rest = fmod(x, y);
    return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest + 0.0;
}

static double least(const double *values, int count) {
    double result = values[0];
    for (int i = 1; i < count; i++)
        if (values[i] < result || isnan(values[i]))
            result = values[i];
    return result;
}

static double greatest(const double *values, int count) {
    double result = values[0];
    for (int i = 1; i < count; i++)
        if (values[i] > result || isnan(values[i]))
            result = values[i];
    return result;
}

static double sum(const double *values, int count) {
    double result = 0;
    for (int i = 0; i < count; i++)
        result += values[i];
    return result;
}

static double average(const double *values, int count) {
    return sum(values, count) / count;
}

const struct function functions[] = {
    {"abs", .of_one = fabs, .wholeness = WHOLE_IF_ARGUMENTS_ARE},
    {"sqrt", .of_one = sqrt},
    {"exp", .of_one = exp},
    {"log", .of_one = log},
    {"ln", .of_one = log},
    {"log10", .of_one = log10},
    {"log2", .of_one = log2},
    {"min", .of_many = least, .wholeness = WHOLE_IF_ARGUMENTS_ARE},
    {"max", .of_many = greatest, .wholeness = WHOLE_IF_ARGUMENTS_ARE},
    {"sum", .of_many = sum, .wholeness = WHOLE_IF_ARGUMENTS_ARE},
    {"avg", .of_many = average},
    {"pow", .of_two = pow},
    {"hypot", .of_two = hypot},
    {"sin", .of_one = sin},
    {"cos", .of_one = cos},
    {"tan", .of_one = tan},
    {"asin", .of_one = asin},
    {"acos", .of_one = acos},
    {"atan", .of_one = atan},
    {"atan2", .of_two = atan2},
    {"sinh", .of_one = sinh},
    {"cosh", .of_one = cosh},
    {"tanh", .of_one = tanh},
    {"floor", .of_one = floor, .wholeness = WHOLE_ALWAYS},
    {"ceil", .of_one = ceil, .wholeness = WHOLE_ALWAYS},
    {"round", .of_one = round, .wholeness = WHOLE_ALWAYS},
    {"sign", .of_one = sign, .wholeness = WHOLE_ALWAYS},
    {"mod", .of_two = modulo, .wholeness = WHOLE_IF_ARGUMENTS_ARE},
    {"pi", .constant = M_PI},
    {"e", .constant = M_E},
    {0},
};

const struct function *functions_find(const char *word, size_t length, bool call) {
    for (const struct function *entry = functions; entry->name; entry++)
        if (strncmp(entry->name, word, length) == 0 && !entry->name[length])
            return call == (entry->constant == 0) ? entry : NULL;
    return NULL;
}

struct suggestion functions_suggest(const char *word) {
    const char *names[LENGTH(functions)];
    size_t count = 0;
    for (size_t i = 0; functions[i].name; i++)
        if (functions[i].constant == 0)
            names[count++] = functions[i].name;
    return suggest(word, count, names);
}
