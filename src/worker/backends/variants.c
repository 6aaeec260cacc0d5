#include "worker/backends/variants.h"

#include "common/base/memory.h"
#include "common/config/scenarios.h"
#include "common/text/number.h"
#include "worker/backends/backend.h"

#include <string.h>

/* Of [simulator] itself, and of an output's table. */
static const char *const run_keys[] = {"inputs", "start_time", "stop_time", "step_size", NULL};
static const char *const output_keys[] = {"measured", "column", "from", "to", "at", "target", NULL};

struct varied_key {
    struct config_node *node;
    char *pattern; /* the node's own text */
};

struct placeholder {
    const char *start, *end;
    char name[CONFIG_MAX_NAME + 1];
};

static bool next_placeholder(const char *text, struct placeholder *found) {
    found->start = strstr(text, "{{");
    const char *close = found->start ? strstr(found->start, "}}") : NULL;
    if (!close)
        return false;
    const char *first = found->start + 2 + strspn(found->start + 2, " ");
    found->end = close + 2;
    while (close > first && close[-1] == ' ')
        close--;
    snprintf(found->name, sizeof found->name, "%.*s", (int)(close - first), first);
    return true;
}

static void find_keys(struct variants *variants, const struct config_node *table,
                      const char *const *names) {
    for (struct placeholder found; *names; names++) {
        struct config_node *node = node_peek(table, *names);
        if (!node || node->kind != NODE_TEXT || !next_placeholder(node->text, &found))
            continue;
        variants->keys =
            memory_resize(variants->keys, variants->n_keys + 1, sizeof *variants->keys);
        variants->keys[variants->n_keys++] = (struct varied_key){node, node->text};
        node->text = memory_printf("%s", node->text);
    }
}

static void extend(char **text, const char *more, size_t length) {
    char *longer = memory_printf("%s%.*s", *text, (int)length, more);
    free(*text);
    *text = longer;
}

/* A placeholder that stands alone keeps its value's kind, so that a key can take a number. */
static bool fill_key(const struct varied_key *key, const struct config *config, size_t scenario,
                     struct error *error) {
    struct config_node *node = key->node;
    const char *rest = key->pattern;
    node->kind = NODE_TEXT;
    node->text = NEW(char, 1);
    for (struct placeholder found; next_placeholder(rest, &found); rest = found.end) {
        const struct config_node *value = scenario_value(config, scenario, found.name, error);
        if (!value)
            return node_blame(node, error);
        struct number_text number = number_format(value->number);
        const char *text = value->text ? value->text : number.text;
        extend(&node->text, rest, (size_t)(found.start - rest));
        extend(&node->text, text, strlen(text));
        if (found.start == key->pattern && !*found.end) {
            node->kind = value->kind;
            node->number = value->number;
            node->integer = value->integer;
        }
    }
    extend(&node->text, rest, strlen(rest));
    return true;
}

static void retire_text(struct variants *variants, struct config_node *node) {
    RESERVE(variants->texts, variants->texts_capacity, variants->n_texts + 1);
    variants->texts[variants->n_texts++] = node->text;
}

static bool fill(struct variants *variants, const struct config *config, size_t scenario,
                 struct error *error) {
    for (size_t i = 0; i < variants->n_keys; i++) {
        retire_text(variants, variants->keys[i].node);
        if (!fill_key(&variants->keys[i], config, scenario, error))
            return false;
    }
    return true;
}

bool variants_begin(struct variants *variants, struct config_node *table,
                    const struct config *config, struct error *error) {
    find_keys(variants, table, run_keys);
    const struct config_node *outputs = node_peek(table, "outputs");
    for (size_t i = 0; outputs && i < outputs->count; i++)
        find_keys(variants, outputs->items[i], output_keys);
    return fill(variants, config, 0, error);
}

/* The keys' present values in one text, for the caller to free. */
static char *signature(const struct variants *variants) {
    char *text = NEW(char, 1);
    for (size_t i = 0; i < variants->n_keys; i++) {
        extend(&text, variants->keys[i].node->text, strlen(variants->keys[i].node->text));
        extend(&text, "\n", 1);
    }
    return text;
}

static bool read_variant(struct backend_settings *settings, struct config_node *table,
                         struct config *config, size_t scenario, struct error *error) {
    struct variants *variants = &settings->variants;
    void *variant = memory_new(1, settings->backend->variant_size);
    variants->items[variants->count++] = variants->of_scenario[scenario] = variant;
    config->simulator.latest_variant = config->simulator.fits.variants[scenario] = variants->count;
    return settings->backend->read_variant(variant, settings->own, table, config, error);
}

static bool read_each(struct backend_settings *settings, struct config_node *table,
                      struct config *config, struct error *error) {
    struct variants *variants = &settings->variants;
    size_t count = space_scenarios(&config->space);
    char **signatures = NEW(char *, count);
    struct trace_fits *fits = &config->simulator.fits;
    trace_fits_vary(fits, count);
    signatures[0] = signature(variants);
    bool ok = true;
    for (size_t scenario = 1, twin; ok && scenario < count; scenario++) {
        ok = fill(variants, config, scenario, error);
        signatures[scenario] = signature(variants);
        for (twin = 0; strcmp(signatures[twin], signatures[scenario]) != 0;)
            twin++;
        variants->of_scenario[scenario] = variants->of_scenario[twin];
        fits->variants[scenario] = fits->variants[twin];
        ok = ok && (twin < scenario || read_variant(settings, table, config, scenario, error) ||
                    scenario_blame(config, scenario, error));
    }
    for (size_t scenario = 0; scenario < count; scenario++)
        free(signatures[scenario]);
    free(signatures);
    return ok;
}

bool variants_read(struct backend_settings *settings, struct config_node *table,
                   struct config *config, struct error *error) {
    struct variants *variants = &settings->variants;
    variants->items = NEW(void *, space_scenarios(&config->space));
    variants->of_scenario = NEW(void *, space_scenarios(&config->space));
    bool ok = variants->n_keys == 0 || read_each(settings, table, config, error);
    config->simulator.varies = variants->count > 0;
    for (size_t i = 0; i < variants->n_keys; i++) {
        struct config_node *node = variants->keys[i].node;
        retire_text(variants, node);
        node->kind = NODE_TEXT;
        node->text = memory_printf("%s", variants->keys[i].pattern);
    }
    return ok;
}

void variants_free(struct backend_settings *settings) {
    struct variants *variants = &settings->variants;
    for (size_t i = 0; i < variants->count; i++) {
        settings->backend->release_variant(variants->items[i]);
        free(variants->items[i]);
    }
    for (size_t i = 0; i < variants->n_keys; i++)
        free(variants->keys[i].pattern);
    for (size_t i = 0; i < variants->n_texts; i++)
        free(variants->texts[i]);
    free(variants->keys);
    free(variants->texts);
    free(variants->items);
    free(variants->of_scenario);
}

bool variants_use(const struct variants *variants, const char *name) {
    for (size_t i = 0; i < variants->n_keys; i++)
        for (struct placeholder found = {.end = variants->keys[i].pattern};
             next_placeholder(found.end, &found);)
            if (strcmp(found.name, name) == 0)
                return true;
    return false;
}
