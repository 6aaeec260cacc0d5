#include "tool/policy/c_syntax.h"

#include "common/base/memory.h"
#include "common/problem/clause.h"
#include "common/problem/functions.h"
#include "common/text/number.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void c_print_number(double value) {
    struct number_text number = number_format(value);
    printf("%s%s", number.text, strpbrk(number.text, ".e") ? "" : ".0");
}

void c_print_text(const char *text) {
    putchar('"');
    /* Octal for ? rules out trigraphs, and for * whatever could pass for a comment's end. */
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        printf(*at < ' ' || *at > '~' || strchr("\"\\?*", *at) ? "\\%03o" : "%c", *at);
    putchar('"');
}

void c_print_source(const char *prefix, const char *format, ...) {
    static const char stem[] = "lookup";
    va_list arguments;
    va_start(arguments, format);
    char *source = NULL;
    source = memory_require(vasprintf(&source, format, arguments) < 0 ? NULL : source);
    va_end(arguments);
    const char *at = source;
    for (const char *next; (next = strcasestr(at, "lookup_")); at = next + strlen(stem)) {
        printf("%.*s", (int)(next - at), at);
        for (const char *letter = prefix; *letter; letter++)
            putchar(isupper((unsigned char)*next) ? toupper((unsigned char)*letter) : *letter);
    }
    fputs(at, stdout);
    free(source);
}

struct translation {
    const char *prefix;
    const struct formula *formula;
};

static void print_expression(const struct translation *t, struct excerpt text);

/* Functions that C lacks or names otherwise. Those with a link chain any number of arguments. */
static const struct {
    const char *name, *function, *link;
} renamed[] = {
    {"abs", "fabs", NULL},
    {"ln", "log", NULL},
    {"sign", "lookup_sign", NULL},
    {"mod", "lookup_modulo", NULL},
    {"min", "lookup_least", ", "},
    {"max", "lookup_greatest", ", "},
    {"sum", "", " + "},
    {"avg", "", " + "},
};

static size_t count_arguments(struct excerpt arguments) {
    size_t count = 1;
    for (; (arguments.start = excerpt_find(arguments, ",")) < arguments.end; arguments.start++)
        count++;
    return count;
}

static void print_call(const struct translation *t, const char *name, struct excerpt arguments) {
    const char *function = name, *link = NULL;
    for (size_t i = 0; i < LENGTH(renamed); i++)
        if (strcmp(renamed[i].name, name) == 0) {
            function = renamed[i].function;
            link = renamed[i].link;
        }
    size_t count = count_arguments(arguments);
    c_print_source(t->prefix, "%s(", link ? "" : function);
    for (size_t i = 1; link && i < count; i++)
        c_print_source(t->prefix, "%s(", function);
    for (size_t i = 0; i < count; i++) {
        const char *end = excerpt_find(arguments, ",");
        fputs(i == 0 ? "" : link ? link : ", ", stdout);
        print_expression(t, (struct excerpt){arguments.start, end});
        fputs(i && link ? ")" : "", stdout);
        arguments.start = end + 1;
    }
    if (strcmp(name, "avg") == 0)
        printf(" / %zu.0", count);
    putchar(')');
}

static void print_operand(const struct translation *t, struct excerpt text) {
    if (!isalpha((unsigned char)*text.start)) {
        c_print_number(strtod(text.start, NULL));
        return;
    }
    if (*text.start == 'v') {
        printf("values[%zu]", formula_name_of(t->formula, strtoul(text.start + 1, NULL, 10)));
        return;
    }
    const char *open = memchr(text.start, '(', (size_t)excerpt_length(text));
    const struct function *function =
        functions_find(text.start, (size_t)((open ? open : text.end) - text.start), open != NULL);
    if (open)
        print_call(t, function->name, (struct excerpt){open + 1, text.end - 1});
    else
        c_print_number(function->constant);
}

/* Operands joined by operators of one precedence, which C groups in the same way. */
static void print_chain(const struct translation *t, struct excerpt text, const char *operators) {
    bool logical = strchr("|&", *operators);
    fputs(strchr("|&<", *operators) ? "(double)(" : "(", stdout);
    for (;;) {
        const char *sign = excerpt_find(text, operators);
        print_expression(t, (struct excerpt){text.start, sign});
        fputs(logical || (sign < text.end && *sign == '?') ? " != 0" : "", stdout);
        if (sign == text.end)
            break;
        int length = strchr("=|&", sign[1]) ? 2 : 1;
        printf(" %.*s ", length, sign);
        text.start = sign + length;
    }
    putchar(')');
}

static void print_expression(const struct translation *t, struct excerpt text) {
    static const char *const precedences[] = {"?:", "|", "&", "<>=!", "+-", "*/"};
    text = excerpt_unwrap(text);
    for (size_t i = 0; i < LENGTH(precedences); i++)
        if (excerpt_find(text, precedences[i]) < text.end) {
            print_chain(t, text, precedences[i]);
            return;
        }
    const char *power = excerpt_find(text, "^");
    if (strchr("+-", *text.start)) {
        printf("(%c", *text.start);
        print_expression(t, (struct excerpt){text.start + 1, text.end});
        putchar(')');
    } else if (power < text.end) {
        fputs("pow(", stdout);
        print_expression(t, (struct excerpt){text.start, power});
        fputs(", ", stdout);
        print_expression(t, (struct excerpt){power + 1, text.end});
        putchar(')');
    } else {
        print_operand(t, text);
    }
}

void c_print_formula(const char *prefix, const struct space *space, const struct formula *formula) {
    for (size_t k = 0; k < space->n_derivations; k++) {
        size_t i = space->derivations[k].value;
        if (formula_uses(formula, i, i + 1))
            printf("isnan(values[%zu]) ? NAN : ", i);
    }
    print_expression(&(struct translation){prefix, formula}, excerpt_of(formula_spelling(formula)));
}

static void print_comparison(const char *prefix, const struct space *space,
                             const struct comparison *comparison) {
    c_print_source(prefix, "%s(lookup_compare(", comparison->yes_or_no ? "lookup_test" : "");
    c_print_formula(prefix, space, comparison->gap);
    fputs(", ", stdout);
    if (comparison->size)
        c_print_formula(prefix, space, comparison->size);
    else
        c_print_number(0);
    const double numbers[] = {comparison->share, comparison->slack, comparison->scale};
    for (size_t i = 0; i < LENGTH(numbers); i++) {
        fputs(", ", stdout);
        c_print_number(numbers[i]);
    }
    printf(", %s))", comparison->strict ? "true" : "false");
}

static void print_clause(const char *prefix, const struct space *space,
                         const struct clause *clause) {
    if (clause->kind == CLAUSE_COMPARISON)
        print_comparison(prefix, space, &clause->comparison);
    for (size_t i = 1; i < clause->count; i++)
        c_print_source(prefix, clause->kind == CLAUSE_ANY ? "fmin(" : "lookup_greatest(");
    for (size_t i = 0; i < clause->count; i++) {
        fputs(i ? ", " : "", stdout);
        print_clause(prefix, space, clause->parts[i]);
        fputs(i ? ")" : "", stdout);
    }
}

void c_print_excess(const char *prefix, const struct space *space,
                    const struct constraint *constraint) {
    c_print_source(prefix, "lookup_finite(");
    print_clause(prefix, space, constraint->clause);
    fputs(", ", stdout);
    c_print_number(CLAUSE_UNDEFINED_EXCESS);
    putchar(')');
}
