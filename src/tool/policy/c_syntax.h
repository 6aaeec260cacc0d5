/* Numbers, text, formulas and constraints as C source, on standard output. */
#pragma once

#include "common/problem/constraint.h"

/* A literal of type double that reads back exactly. */
void c_print_number(double value);
/* A string literal in plain ASCII, whatever the text holds. */
void c_print_text(const char *text);
/* Prints source in which "lookup_" and "LOOKUP_" give way to the prefix. Not for a user's text. */
void c_print_source(const char *prefix, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Expressions over an array `values`, which call the functions of lookup/formulas.h. They give what
 * formula_evaluate and constraint_excess give. */
void c_print_formula(const char *prefix, const struct space *space, const struct formula *formula);
void c_print_excess(const char *prefix, const struct space *space,
                    const struct constraint *constraint);
