#include "common/problem/functions.h"

#include "common/base/memory.h"

#include <math.h>
#include <string.h>

static double sign(double x) {
    return x > 0 ? 1 : x < 0 ? -1 : x;
}

static double modulo(double x, double y) {
    return x - y * floor(x / y);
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

static const struct {
    const char *name;
    muFun1_t of_one;
    muFun2_t of_two;
    muMultFun_t of_many;
    double constant;
} functions[] = {
    {"abs", .of_one = fabs},    {"sqrt", .of_one = sqrt},    {"exp", .of_one = exp},
    {"log", .of_one = log},     {"ln", .of_one = log},       {"log10", .of_one = log10},
    {"log2", .of_one = log2},   {"min", .of_many = least},   {"max", .of_many = greatest},
    {"sum", .of_many = sum},    {"avg", .of_many = average}, {"pow", .of_two = pow},
    {"hypot", .of_two = hypot}, {"sin", .of_one = sin},      {"cos", .of_one = cos},
    {"tan", .of_one = tan},     {"asin", .of_one = asin},    {"acos", .of_one = acos},
    {"atan", .of_one = atan},   {"atan2", .of_two = atan2},  {"sinh", .of_one = sinh},
    {"cosh", .of_one = cosh},   {"tanh", .of_one = tanh},    {"floor", .of_one = floor},
    {"ceil", .of_one = ceil},   {"round", .of_one = round},  {"sign", .of_one = sign},
    {"mod", .of_two = modulo},  {"pi", .constant = M_PI},    {"e", .constant = M_E},
};

void functions_define(muParserHandle_t parser) {
    mupClearFun(parser);
    mupClearConst(parser);
    for (size_t i = 0; i < LENGTH(functions); i++) {
        if (functions[i].of_one)
            mupDefineFun1(parser, functions[i].name, functions[i].of_one, true);
        else if (functions[i].of_two)
            mupDefineFun2(parser, functions[i].name, functions[i].of_two, true);
        else if (functions[i].of_many)
            mupDefineMultFun(parser, functions[i].name, functions[i].of_many, true);
        else
            mupDefineConst(parser, functions[i].name, functions[i].constant);
    }
}

bool functions_have(const char *word, size_t length, bool call) {
    for (size_t i = 0; i < LENGTH(functions); i++)
        if (strncmp(functions[i].name, word, length) == 0 && !functions[i].name[length])
            return call == (functions[i].constant == 0);
    return false;
}

struct suggestion functions_suggest(const char *word) {
    const char *names[LENGTH(functions)];
    size_t count = 0;
    for (size_t i = 0; i < LENGTH(functions); i++)
        if (functions[i].constant == 0)
            names[count++] = functions[i].name;
    return suggest(word, count, names);
}
