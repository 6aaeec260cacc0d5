#include "common/config/node.h"

#include "common/base/memory.h"
#include "common/text/number.h"
#include "common/text/suggest.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct config_node *pick(struct config_node *node, const char *key) {
    if (node && !key)
        node->known = true;
    return key ? node_find(node, key) : node;
}

bool node_mismatch(const struct config_node *node, const char *wanted, struct error *error) {
    if (node->kind == NODE_TEXT)
        return node_fail(node, error, "must be %s, not the text \"%.200s\"", wanted, node->text);
    struct number_text number = number_format(node->number);
    const char *found = number.text;
    if (node->kind == NODE_TABLE || node->kind == NODE_ARRAY)
        found = node->kind == NODE_TABLE ? "a table" : "a list";
    else if (node->kind == NODE_FLAG)
        found = node->flag ? "true" : "false";
    else if (node->kind == NODE_DATE)
        found = node->text;
    return node_fail(node, error, "must be %s, not %s", wanted, found);
}

static bool get_kind(struct config_node *node, enum node_kind kind, const char *wanted,
                     struct config_node **value, struct error *error) {
    if (node && node->kind != kind)
        return node_mismatch(node, wanted, error);
    if (node)
        *value = node;
    return true;
}

bool node_table(struct config_node *node, const char *key, struct config_node **value,
                struct error *error) {
    return get_kind(pick(node, key), NODE_TABLE, "a table of keys", value, error);
}

bool node_array(struct config_node *node, const char *key, struct config_node **value,
                struct error *error) {
    return get_kind(pick(node, key), NODE_ARRAY, "a list in [brackets]", value, error);
}

bool node_flag(struct config_node *node, const char *key, bool *value, struct error *error) {
    struct config_node *flag = NULL;
    if (!get_kind(pick(node, key), NODE_FLAG, "true or false", &flag, error))
        return false;
    if (flag)
        *value = flag->flag;
    return true;
}

bool node_text(struct config_node *node, const char *key, const char **value, struct error *error) {
    node = pick(node, key);
    if (node && !node->text)
        return node_mismatch(node, "text in \"quotes\"", error);
    if (node)
        *value = node->text;
    return true;
}

static bool is_number(const struct config_node *node) {
    return node->kind == NODE_INTEGER || node->kind == NODE_REAL;
}

static bool refuse_range(const struct config_node *node, const char *noun, double min, double max,
                         struct error *error) {
    char wanted[128];
    if (min <= -1e300)
        snprintf(wanted, sizeof wanted, "a finite %s", noun);
    else if (max >= 1e15 && !(is_number(node) && isfinite(node->number) && node->number > max))
        snprintf(wanted, sizeof wanted, "a %s%s of at least %s",
                 isinf(node->number) ? "finite " : "", noun, number_format(min).text);
    else
        snprintf(wanted, sizeof wanted, "a %s from %s to %s", noun, number_format(min).text,
                 number_format(max).text);
    return node_mismatch(node, wanted, error);
}

bool node_number(struct config_node *node, const char *key, double min, double max, double *value,
                 struct error *error) {
    node = pick(node, key);
    if (!node)
        return true;
    if (!is_number(node) || !(node->number >= min && node->number <= max))
        return refuse_range(node, "number", min, max, error);
    *value = node->number;
    return true;
}

bool node_count(struct config_node *node, const char *key, size_t min, size_t max, size_t *value,
                struct error *error) {
    node = pick(node, key);
    if (!node)
        return true;
    bool whole = is_number(node) && node->number >= 0 && node->number <= 0x1p63 &&
                 node->number == floor(node->number);
    size_t count = 0;
    if (whole)
        count = node->kind == NODE_INTEGER ? (size_t)node->integer : (size_t)node->number;
    if (!whole || count < min || count > max)
        return refuse_range(node, "whole number", (double)min, (double)max, error);
    *value = count;
    return true;
}

bool node_choice(struct config_node *node, const char *key, const char *const *choices, int *value,
                 struct error *error) {
    const char *text = NULL;
    if (!node_text(node, key, &text, error))
        return false;
    if (!text)
        return true;
    size_t n = 0;
    while (choices[n] && strcmp(choices[n], text) != 0)
        n++;
    if (!choices[n])
        return node_fail(pick(node, key), error, "\"%.200s\" is not a choice; %s", text,
                         suggest(text, n, choices).text);
    *value = (int)n;
    return true;
}

/* Slurm's [D-]HH:MM:SS. "11:30" is left out: Slurm reads minutes where people mean hours. */
static double parse_clock(const char *text) {
    static const double seconds[] = {86400, 3600, 60, 1};
    double total = 0;
    for (size_t i = strchr(text, '-') ? 0 : 1; i < LENGTH(seconds); i++) {
        char *end = NULL;
        total += seconds[i] * strtod(text, &end);
        if (!isdigit((unsigned char)*text) || *end != "-::"[i])
            return NAN;
        text = end + 1;
    }
    return total;
}

static double parse_units(const char *text) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ms", 1e-3}, {"s", 1}, {"min", 60}, {"m", 60}, {"h", 3600}, {"d", 86400}};
    double total = 0;
    for (const char *at = text; *at;) {
        char *end = NULL;
        double amount = strtod(at, &end);
        if (end == at || !(amount >= 0))
            return NAN;
        if (at == text && !*end)
            return amount;
        at = end + strspn(end, " ");
        size_t u = 0;
        while (u < LENGTH(units) && strncmp(at, units[u].name, strlen(units[u].name)) != 0)
            u++;
        if (u == LENGTH(units))
            return NAN;
        total += amount * units[u].seconds;
        at += strlen(units[u].name);
    }
    return total;
}

bool node_duration(struct config_node *node, const char *key, double *value, struct error *error) {
    node = pick(node, key);
    if (!node)
        return true;
    double seconds = NAN;
    if (is_number(node))
        seconds = node->number;
    else if (node->text)
        seconds = strchr(node->text, ':') ? parse_clock(node->text) : parse_units(node->text);
    if (!(seconds > 0))
        return node_mismatch(node, "a time above zero, such as \"90s\", \"11h30m\" or \"11:30:00\"",
                             error);
    *value = seconds;
    return true;
}

bool node_path(struct config_node *node, const char *key, char **value, struct error *error) {
    const char *path = NULL;
    if (!node_text(node, key, &path, error))
        return false;
    if (!path)
        return true;
    if (!*path)
        return node_mismatch(pick(node, key), "a path", error);
    while (strncmp(path, "./", 2) == 0)
        path += 1 + strspn(path + 1, "/");
    *value = *path == '/' ? memory_printf("%s", path)
                          : memory_printf("%s/%s", node_root(node)->folder, path);
    return true;
}

bool node_existing_path(struct config_node *node, const char *key, char **value,
                        struct error *error) {
    char *path = NULL;
    if (!node_path(node, key, &path, error))
        return false;
    if (path && access(path, F_OK) != 0) {
        node_fail(pick(node, key), error, "%s: %s (paths start at the config's folder)", path,
                  strerror(errno));
        free(path);
        return false;
    }
    if (path)
        *value = path;
    return true;
}
