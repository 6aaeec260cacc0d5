/* Reads cases or contexts from a CSV file with a row for each. */
#include "common/config/scenarios.h"

#include "common/base/memory.h"
#include "common/display/text.h"
#include "common/text/file.h"
#include "common/text/headings.h"
#include "common/text/number.h"
#include "common/text/sheet.h"

#include <ctype.h>
#include <string.h>

struct column {
    char *name, *unit;
    bool target;
    const char *key; /* in the target's table */
    bool textual;    /* its cells are text, even those that look like numbers */
};

/* The spelling in a table's keys or a list's texts that the heading stands for, or NULL. */
static const char *find_spelling(const struct config_node *names, const char *heading) {
    const char *similar = NULL;
    for (size_t i = 0; names && i < (names->count ? names->count : 1); i++) {
        const struct config_node *item = names->count ? names->items[i] : names;
        const char *name = names->kind == NODE_TABLE && names->count ? item->key : item->text;
        enum heading_match match = name ? heading_match(heading, name) : HEADING_OTHER;
        if (match == HEADING_EXACT)
            return name;
        similar = match == HEADING_SIMILAR && !similar ? name : similar;
    }
    return similar;
}

/* Takes " [unit]" or " (unit)" off the end of a heading. x[2] and v(out) are names. */
static char *split_unit(char *heading) {
    char *open = heading + strcspn(heading, "[(");
    while (*open && (open == heading ||
                     (open[-1] != ' ' && (*open == '(' || isdigit((unsigned char)open[1])))))
        open += 1 + strcspn(open + 1, "[(");
    size_t length = strlen(open);
    if (length < 2 || !strchr("])", open[length - 1]))
        return NULL;
    char *unit = memory_printf("%.*s", (int)length - 2, open + 1);
    while (open > heading && open[-1] == ' ')
        open--;
    *open = '\0';
    return unit;
}

static char *unit_below(const struct sheet *sheet, size_t index) {
    const char *cell = sheet_subheading(sheet, index);
    size_t length = strlen(cell), brackets = length >= 2 && strchr("[(", *cell);
    return length ? memory_printf("%.*s", (int)(length - 2 * brackets), cell + brackets) : NULL;
}

const char *scenarios_target_key(const char *heading) {
    static const char *const keys[] = {"value", "weight", "sigma", "min", "max"};
    const char *dot = strrchr(heading, '.');
    for (size_t i = 0; dot && i < LENGTH(keys); i++)
        if (strcasecmp(dot + 1, keys[i]) == 0)
            return keys[i];
    return NULL;
}

/* "speed.sigma" is a key of the target for the output "speed". */
static const char *split_target_key(char *heading, const struct config_node *outputs) {
    const char *key = scenarios_target_key(heading);
    if (!key || find_spelling(outputs, heading))
        return "value";
    char *dot = heading + strlen(heading) - strlen(key) - 1;
    *dot = '\0';
    if (find_spelling(outputs, heading))
        return key;
    *dot = '.';
    return "value";
}

static bool is_numeric(const char *text) {
    double number = 0;
    return number_parse(text, strlen(text), strchr(text, ',') ? ',' : '.', &number);
}

/* One number makes a column numeric, so that a slip such as 1O0 is an error and not a text. */
static bool holds_text(const struct sheet *sheet, size_t index) {
    for (size_t row = 0; row < sheet_rows(sheet); row++)
        if (is_numeric(sheet_text(sheet, row, index)))
            return false;
    return true;
}

static struct column read_heading(const struct config *config, const struct sheet *sheet,
                                  size_t index) {
    const struct config_node *outputs = node_peek(node_peek(config->root, "simulator"), "outputs");
    const struct config_node *parameters = node_peek(config->root, "parameters");
    char *heading = memory_printf("%s", sheet_heading(sheet, index));
    struct column column = {.unit = split_unit(heading)};
    column.unit = column.unit ? column.unit : unit_below(sheet, index);
    column.key = split_target_key(heading, outputs);
    const char *known = node_peek(parameters, heading) ? heading : find_spelling(outputs, heading);
    column.target = known && known != heading;
    known = known ? known : find_spelling(parameters, heading);
    bool is_name = !known && strcasecmp(heading, "name") == 0;
    column.name = text_line(is_name ? "name" : known ? known : heading);
    column.textual = is_name || (!column.target && holds_text(sheet, index));
    free(heading);
    return column;
}

static bool is_weighting(const char *word) {
    static const char *const words[] = {"sigma", "sd", "std", "stdev", "weight"};
    for (size_t i = 0; i < LENGTH(words); i++)
        if (strcasecmp(word, words[i]) == 0)
            return true;
    return false;
}

/* Such as rate.sgima, rate_sigma, sigma_rate or a bare sigma, which as a variable would leave the
 * targets weighted wrongly without a word. */
static bool resembles_target_key(const char *name, const struct config_node *outputs) {
    bool resembles = strcasecmp(name, "sigma") == 0;
    for (const char *mark = name; !resembles && (mark = strpbrk(mark, "._- ")); mark++) {
        char *before = memory_printf("%.*s", (int)(mark - name), name);
        resembles = (find_spelling(outputs, before) && (*mark == '.' || is_weighting(mark + 1))) ||
                    (find_spelling(outputs, mark + 1) && is_weighting(before));
        free(before);
    }
    return resembles;
}

static struct config_node *new_node(enum node_kind kind, const char *key, const char *file,
                                    size_t line) {
    struct config_node *node = node_new(kind, key, line);
    node->file = memory_printf("%s", file);
    return node;
}

static struct config_node *inner_table(struct config_node *table, const char *key) {
    size_t i = node_index(table, key);
    if (i == table->count)
        node_add(table, new_node(NODE_TABLE, key, table->file, table->line));
    return table->items[i];
}

static bool read_value(const struct sheet *sheet, size_t row, size_t index, bool textual,
                       struct config_node *node, struct error *error) {
    const char *text = sheet_text(sheet, row, index);
    node->flag = strcasecmp(text, "true") == 0;
    bool is_flag = node->flag || strcasecmp(text, "false") == 0;
    bool is_whole = !text[strspn(text, "+-0123456789")] && strlen(text) < 16;
    node->kind = textual ? (is_flag ? NODE_FLAG : NODE_TEXT) : is_whole ? NODE_INTEGER : NODE_REAL;
    if (node->kind != NODE_REAL)
        node->text = text_line(text);
    if (!textual && !sheet_number(sheet, row, index, &node->number, error))
        return false;
    node->integer = node->kind == NODE_INTEGER ? (int64_t)node->number : 0;
    return true;
}

static bool add_cell(const struct sheet *sheet, size_t row, size_t index,
                     const struct column *column, struct config_node *table, struct error *error) {
    struct config_node *parent =
        column->target ? inner_table(inner_table(table, "targets"), column->name) : table;
    const char *key = column->target ? column->key : column->name;
    if (!*column->name || node_index(parent, key) < parent->count) {
        error_set(error, ERROR_USAGE,
                  *column->name ? "another column has this heading too"
                                : "this column needs a heading");
        return sheet_blame(sheet, row, index, error);
    }
    struct config_node *node = new_node(NODE_TEXT, key, table->file, table->line);
    node_add(parent, node);
    if (column->unit && column->unit[strspn(column->unit, "-")] &&
        strcmp(column->key, "weight") != 0)
        node->unit = text_line(column->unit);
    return read_value(sheet, row, index, column->textual, node, error);
}

/* As in the file, a formula from the command line replaces the targets. */
static bool targets_are_replaced(const struct config *config) {
    const struct config_node *objective = node_peek(config->root, "objective");
    const struct config_node *goal = node_peek(objective, "minimize");
    goal = goal ? goal : node_peek(objective, "maximize");
    return goal && goal->line == 0;
}

static bool check_variables(const struct config *config, const struct config_node *row,
                            struct error *error) {
    const struct config_node *outputs = node_peek(node_peek(config->root, "simulator"), "outputs");
    const struct config_node *parameters = node_peek(config->root, "parameters");
    const struct config_node *objective = node_peek(config->root, "objective");
    bool is_fit = !node_peek(objective, "minimize") && !node_peek(objective, "maximize");
    for (size_t i = 0; is_fit && i < row->count; i++) {
        const char *name = row->items[i]->key;
        if (!node_peek(parameters, name) && resembles_target_key(name, outputs))
            return error_set(error, ERROR_USAGE,
                             "%s:%zu: %s: name a target's column OUTPUT.sigma, .weight, .min or "
                             ".max; if this is a variable, give it a value in [parameters]",
                             row->file, row->line, name);
    }
    return true;
}

/* A spreadsheet's closing row would pass for one more experiment. */
static bool check_last_row(const struct config_node *list, struct error *error) {
    const struct config_node *row = list->items[list->count - 1], *name = node_peek(row, "name");
    static const char *const labels[] = {"total", "totals", "sum"};
    for (size_t i = 0; name && name->text && i < LENGTH(labels); i++)
        if (strcasecmp(name->text, labels[i]) == 0)
            return error_set(
                error, ERROR_USAGE,
                "%s:%zu: \"%s\" looks like a row of sums; delete it, or give it another name",
                row->file, row->line, name->text);
    return true;
}

static bool read_rows(const struct config *config, const struct sheet *sheet, const char *file,
                      struct config_node *list, struct error *error) {
    for (size_t row = 0; row < sheet_rows(sheet); row++)
        node_add(list, new_node(NODE_TABLE, NULL, file, sheet_line(sheet, row)));
    bool ok = true;
    for (size_t index = 0; ok && index < sheet_columns(sheet); index++) {
        struct column column = read_heading(config, sheet, index);
        bool wanted = !column.target || !targets_are_replaced(config);
        for (size_t row = 0; ok && wanted && row < list->count; row++)
            ok = !*sheet_text(sheet, row, index) ||
                 add_cell(sheet, row, index, &column, list->items[row], error);
        free(column.name);
        free(column.unit);
    }
    for (size_t row = 0; ok && row < list->count; row++)
        ok = check_variables(config, list->items[row], error);
    ok = ok && (list->count < 2 || check_last_row(list, error));
    for (size_t row = 0; row < list->count; row++)
        if (!node_peek(list->items[row], "name")) {
            struct config_node *name = node_new(NODE_TEXT, "name", list->items[row]->line);
            name->text = memory_printf("%zu", row + 1);
            node_add(list->items[row], name);
        }
    return ok;
}

/* The config keeps the text, so that its archive can be analysed without the file. */
static struct sheet *open_sheet(struct config *config, struct config_node *file,
                                struct error *error) {
    struct config_sheet *kept = &config->sheets[config->n_sheets++];
    const char *name = NULL;
    if (!node_text(file, NULL, &name, error))
        return NULL;
    kept->name = memory_printf("%s", name);
    kept->text = config->schema->recall_sheet ? config->schema->recall_sheet(config, name) : NULL;
    size_t size = kept->text ? strlen(kept->text) : 0;
    char *path = NULL;
    if (!kept->text && node_existing_path(file, NULL, &path, error) &&
        !(kept->text = file_read(path, CONFIG_MAX_BYTES, &size, error)))
        node_blame(file, error);
    free(path);
    return kept->text ? sheet_parse(name, kept->text, size, 0, NULL, error) : NULL;
}

struct config_node *scenarios_read_sheet(struct config *config, struct config_node *file,
                                         struct error *error) {
    struct sheet *sheet = open_sheet(config, file, error);
    if (!sheet)
        return NULL;
    struct config_node *list = node_new(NODE_ARRAY, NULL, file->line);
    bool fits =
        sheet_rows(sheet) <= CONFIG_MAX_CONTEXTS && sheet_columns(sheet) <= CONFIG_MAX_VALUES;
    if (!fits)
        node_fail(file, error, "has more than the limit of %d rows or %d columns",
                  CONFIG_MAX_CONTEXTS, CONFIG_MAX_VALUES);
    if (!fits || !read_rows(config, sheet, file->text, list, error)) {
        node_free(list);
        list = NULL;
    }
    sheet_free(sheet);
    return list;
}
